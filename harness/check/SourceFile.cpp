#include "harness/check/SourceFile.h"

#include "harness/check/Clang.h"
#include "harness/check/TritonCache.h"
#include "harness/support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace llvm;

namespace lanecheck {

static std::optional<Language> languageByName(StringRef path) {
  if (path.ends_with_insensitive(".mlir"))
    return Language::Mlir;
  if (path.ends_with_insensitive(".ll") || path.ends_with_insensitive(".bc"))
    return Language::LlvmIr;
  return std::nullopt;
}

static Language languageByText(StringRef text) {
  auto isLlvmIr = [](StringRef line) {
    return line.ltrim().starts_with("define ") || line.ltrim().starts_with("declare ");
  };
  if (identify_magic(text) == file_magic::bitcode || any_of(split(text, '\n'), isLlvmIr))
    return Language::LlvmIr;
  return Language::Mlir;
}

/// What to do with a file of a kind that users try, and that is no source.
static std::optional<StringRef> adviceFor(StringRef path) {
  StringRef extension = sys::path::extension(path);
  if (is_contained({".c", ".cpp", ".cuh", ".h"}, extension))
    return "include it from a .cu, .hip or .cl file, or use clang -S -emit-llvm first";
  if (is_contained({".ptx", ".s"}, extension))
    return "give assembly with --asm, beside a source that states the intent";
  return std::nullopt;
}

Expected<SourceFile> SourceFile::read(StringRef path) {
  if (std::optional<StringRef> advice = adviceFor(path))
    return createStringError(path + " is not a source: " + *advice);
  SourceFile file{path == "-" ? "<stdin>" : path.str()};
  if (Error error = readFile(path).moveInto(file.text))
    return error;
  constexpr StringLiteral byteOrderMark = "\xEF\xBB\xBF";
  if (StringRef(file.text).starts_with(byteOrderMark))
    file.text.erase(0, byteOrderMark.size());
  if (!StringRef(file.text).rtrim().contains('\n') &&
      identify_magic(file.text) != file_magic::bitcode)
    std::ranges::replace(file.text, '\r', '\n');
  std::optional<Language> language = languageByName(path);
  file.language = language ? *language : languageByText(file.text);
  return file;
}

std::vector<StringRef> SourceFile::pieces() const {
  std::vector<StringRef> found;
  const char *start = text.data();
  if (language == Language::Mlir)
    for (StringRef line : split(text, '\n'))
      if (line.trim() == "// -----") {
        found.emplace_back(start, line.begin() - start);
        start = line.end();
      }
  found.emplace_back(start, text.data() + text.size() - start);
  return found;
}

std::string SourceFile::textOf(StringRef piece) const {
  size_t linesBefore = StringRef(text).take_front(piece.data() - text.data()).count('\n');
  return std::string(linesBefore, '\n').append(piece);
}

/// Then its owner compiles it, with flags that are not known here.
static bool hasIrBeside(StringRef path) {
  StringRef stem = path.drop_back(sys::path::extension(path).size());
  return sys::fs::exists(stem + ".ll") || sys::fs::exists(stem + ".bc");
}

/// `seen` keeps a link to a folder above from being followed for ever.
static Error collect(StringRef folder, std::set<sys::fs::UniqueID> &seen,
                     std::vector<std::string> &files) {
  sys::fs::UniqueID identity;
  if (!sys::fs::getUniqueID(folder, identity) && !seen.insert(identity).second)
    return Error::success();
  Expected<std::vector<std::string>> paths = listFolder(folder);
  if (!paths)
    return paths.takeError();
  bool isFinding = sys::fs::exists(folder + "/finding.json");
  for (std::string &path : *paths) {
    if (isFinding && sys::path::stem(path) != "case")
      continue;
    if (sys::fs::is_directory(path)) {
      if (Error error = collect(path, seen, files))
        return error;
    } else if (languageByName(path) || isTritonSource(path) ||
               (kernelLanguageOf(path) && !hasIrBeside(path))) {
      files.push_back(std::move(path));
    }
  }
  return Error::success();
}

Expected<std::vector<std::string>> findSourceFiles(StringRef path) {
  if (!sys::fs::is_directory(path))
    return std::vector{path.str()};
  std::set<sys::fs::UniqueID> seen;
  std::vector<std::string> files;
  if (Error error = collect(path, seen, files))
    return error;
  if (files.empty())
    return createStringError(path +
                             " holds no .mlir, .ll, .bc, .cu, .hip, .cl, .ttir or .ttgir file");
  return files;
}

} // namespace lanecheck
