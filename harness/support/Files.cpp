#include "harness/support/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace lanecheck {

static Error cannot(StringRef verb, const Twine &path, std::error_code code) {
  return createStringError("cannot " + verb + " " + path + ": " + code.message());
}

Expected<std::string> readFile(const Twine &path) {
  int file = STDIN_FILENO;
  if (path.str() != "-")
    if (std::error_code code = fs::openFileForRead(path, file))
      return cannot("read", path, code);
  scope_exit closeFile([&] {
    if (file != STDIN_FILENO)
      std::ignore = fs::closeFile(file);
  });

  // In pieces, because a pipe does not tell its size.
  std::string contents;
  char piece[1 << 16];
  while (contents.size() <= maxFileMebibytes << 20) {
    Expected<size_t> size = fs::readNativeFile(file, piece);
    if (!size)
      return cannot("read", path, errorToErrorCode(size.takeError()));
    if (*size == 0)
      return contents;
    contents.append(piece, *size);
  }
  return createStringError(path + " is larger than the limit of " + Twine(maxFileMebibytes) +
                           " MiB");
}

/// A new name that is hidden from `listFolder`.
static SmallString<128> draftPathIn(StringRef folder) {
  SmallString<128> draft(folder), name;
  fs::createUniquePath(".draft-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
  sys::path::append(draft, name);
  return draft;
}

std::error_code createFolders(const Twine &path) {
  return fs::create_directories(path, /*IgnoreExisting=*/true, fs::all_all);
}

static std::error_code createFoldersAbove(StringRef path) {
  StringRef folder = sys::path::parent_path(path);
  return folder.empty() ? std::error_code() : createFolders(folder);
}

static std::error_code writeToDisk(StringRef path, StringRef contents) {
  if (std::error_code code = createFoldersAbove(path))
    return code;
  int file = -1;
  if (std::error_code code = fs::openFileForWrite(path, file))
    return code;
  raw_fd_ostream stream(file, /*shouldClose=*/true, /*unbuffered=*/true);
  stream << contents;
  bool isSynced = ::fsync(file) == 0 || errno == EINVAL; // A pipe has nothing to sync.
  std::error_code syncError = isSynced ? std::error_code() : errnoAsErrorCode();
  stream.close();
  std::error_code writeError = stream.error();
  stream.clear_error();
  return writeError ? writeError : syncError;
}

Error writeFile(const Twine &path, StringRef contents) {
  // Renaming would put a file in place of a link, a pipe or a device such as /dev/stdout.
  fs::file_status status;
  if (!fs::status(path, status, /*follow=*/false) && !fs::is_regular_file(status)) {
    std::error_code code = writeToDisk(path.str(), contents);
    return code ? cannot("write", path, code) : Error::success();
  }
  SmallString<128> draft = draftPathIn(sys::path::parent_path(path.str()));
  std::error_code code = writeToDisk(draft, contents);
  if (!code)
    code = fs::rename(draft, path);
  if (!code)
    return Error::success();
  ::unlink(draft.c_str());
  return cannot("write", path, code);
}

Expected<bool> writeFolder(const Twine &path, ArrayRef<NamedFile> files, StringRef draftFolder) {
  std::string place = StringRef(path.str()).rtrim('/').str();
  SmallString<128> draft =
      draftPathIn(draftFolder.empty() ? sys::path::parent_path(place) : draftFolder);
  scope_exit removeDraft([&] { std::ignore = fs::remove_directories(draft); });
  for (const NamedFile &file : files)
    if (std::error_code code = writeToDisk((draft + "/" + file.name).str(), file.contents))
      return cannot("write", path + "/" + file.name, code);
  std::error_code code = createFoldersAbove(place);
  if (!code)
    code = fs::rename(draft, place);
  if (code == std::errc::directory_not_empty || code == std::errc::file_exists)
    return false;
  if (code)
    return cannot("write", path, code);
  return true;
}

std::string absolutePath(StringRef path) {
  SmallString<128> absolute = path;
  // It fails only if there is no working folder, and then no relative path names anything.
  std::ignore = sys::fs::make_absolute(absolute);
  sys::path::remove_dots(absolute);
  return absolute.str().str();
}

Error removeFolder(const Twine &path, StringRef draftFolder) {
  SmallString<128> draft = draftPathIn(draftFolder);
  std::error_code code = fs::rename(path, draft);
  if (!code)
    code = fs::remove_directories(draft);
  return code && code != std::errc::no_such_file_or_directory ? cannot("remove", path, code)
                                                              : Error::success();
}

Expected<std::vector<std::string>> listFolder(const Twine &path) {
  std::vector<std::string> paths;
  std::error_code code;
  for (fs::directory_iterator entry(path, code), end; entry != end && !code; entry.increment(code))
    if (!sys::path::filename(entry->path()).starts_with("."))
      paths.push_back(entry->path());
  if (code)
    return cannot("read", path, code);
  sort(paths);
  return paths;
}

} // namespace lanecheck
