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

/// Beside `path`, so that renaming is atomic, and hidden from `listFolder`.
static SmallString<128> draftPathFor(StringRef path) {
  SmallString<128> draft(sys::path::parent_path(path)), name;
  fs::createUniquePath(".draft-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
  sys::path::append(draft, name);
  return draft;
}

static std::error_code writeToDisk(StringRef path, StringRef contents) {
  StringRef folder = sys::path::parent_path(path);
  if (std::error_code code = folder.empty() ? std::error_code() : fs::create_directories(folder))
    return code;
  int file = -1;
  if (std::error_code code = fs::openFileForWrite(path, file))
    return code;
  raw_fd_ostream stream(file, /*shouldClose=*/true, /*unbuffered=*/true);
  stream << contents;
  std::error_code syncError = ::fsync(file) == 0 ? std::error_code() : errnoAsErrorCode();
  stream.close();
  std::error_code writeError = stream.error();
  stream.clear_error();
  return writeError ? writeError : syncError;
}

Error writeFile(const Twine &path, StringRef contents) {
  SmallString<128> draft = draftPathFor(path.str());
  std::error_code code = writeToDisk(draft, contents);
  if (!code)
    code = fs::rename(draft, path);
  if (!code)
    return Error::success();
  ::unlink(draft.c_str());
  return cannot("write", path, code);
}

Expected<bool> writeFolder(const Twine &path, ArrayRef<NamedFile> files) {
  SmallString<128> draft = draftPathFor(path.str());
  scope_exit removeDraft([&] { std::ignore = fs::remove_directories(draft); });
  for (const NamedFile &file : files)
    if (std::error_code code = writeToDisk((draft + "/" + file.name).str(), file.contents))
      return cannot("write", path + "/" + file.name, code);
  std::error_code code = fs::rename(draft, path);
  if (code == std::errc::directory_not_empty || code == std::errc::file_exists)
    return false;
  if (code)
    return cannot("write", path, code);
  return true;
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
