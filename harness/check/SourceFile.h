// Finds and reads the files that a user names: sources, folders of them, and standard input.
#pragma once

#include "oracles/config/Configuration.h"

#include "llvm/Support/MemoryBufferRef.h"

namespace lanecheck {

struct SourceFile {
  /// The path as it was given, or `<stdin>`.
  std::string name;
  Language language = Language::Mlir;
  std::string text;

  /// `-` is standard input. The extension tells the language, or else the text does.
  static llvm::Expected<SourceFile> read(llvm::StringRef path);

  llvm::MemoryBufferRef buffer() const { return {text, name}; }

  /// The modules in it, as pieces of `text`. MLIR tests put `// -----` between them.
  std::vector<llvm::StringRef> pieces() const;

  /// One of `pieces()`, after enough empty lines that its line numbers are the file's.
  std::string textOf(llvm::StringRef piece) const;
};

/// A file stands for itself, and a folder for the sources below it, in order. Of a finding's folder
/// only the case is taken, and of `sum.cu` and `sum.ll` only the IR.
llvm::Expected<std::vector<std::string>> findSourceFiles(llvm::StringRef path);

} // namespace lanecheck
