// Reading and writing whole files. What is written appears complete or not at all, whenever the
// process dies, and a write that fails (a full disk) is an error that names the file.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace lanecheck {

constexpr uint64_t maxFileMebibytes = 64;

/// `-` is standard input. Refuses more than `maxFileMebibytes`.
llvm::Expected<std::string> readFile(const llvm::Twine &path);

/// Creates the folders above it, and replaces an older file. A link or a device is written through.
llvm::Error writeFile(const llvm::Twine &path, llvm::StringRef contents);

struct NamedFile {
  /// Relative to its folder. It may have folders of its own.
  std::string name;
  std::string contents;
};

/// False if the folder is there already, in which case it is left as it is. It is drafted under a
/// hidden name beside its place, or in `draftFolder`, which must be on the same file system.
llvm::Expected<bool> writeFolder(const llvm::Twine &path, llvm::ArrayRef<NamedFile> files,
                                 llvm::StringRef draftFolder = "");

/// It need not exist. An empty path is the working folder.
std::string absolutePath(llvm::StringRef path);

/// It vanishes whole, by way of a hidden name in `draftFolder`. It need not be there.
llvm::Error removeFolder(const llvm::Twine &path, llvm::StringRef draftFolder);

/// With those above it. Only the umask limits who may use them.
std::error_code createFolders(const llvm::Twine &path);

/// The sorted paths in a folder, without those whose name starts with a dot.
llvm::Expected<std::vector<std::string>> listFolder(const llvm::Twine &path);

} // namespace lanecheck
