// What names mean while a module is parsed: nested `{ }` scopes over the special registers.
#pragma once

#include "oracles/machine/ptx/Module.h"

#include "llvm/ADT/DenseMap.h"

namespace lanecheck::ptx {

class Scopes {
public:
  static constexpr unsigned maxDepth = 256;

  /// `where` is blamed if scopes nest too deeply.
  void open(llvm::StringRef where);
  /// Resolves the uses of this scope's labels.
  void close();
  /// 1 at the module's level.
  size_t depth() const { return scopes.size(); }

  /// Declares `meaning.text`. It replaces a declaration in the same scope.
  void declare(const Operand &meaning);
  /// `%r<count>`: `first` is the register `%r0`, and its text is `%r`.
  void declareRange(const Operand &first, uint32_t count);
  void declareLabel(llvm::StringRef name, uint32_t instruction);

  /// A `Name` if nothing of that name is declared, but an undeclared register is an error.
  Operand lookUp(llvm::StringRef name) const;
  /// Turns a `Name` into a `Label` once the label's scope has closed.
  void awaitLabel(Operand &name) { scopes.back().labelUses.push_back(&name); }

private:
  struct Range {
    Operand first;
    uint32_t count = 0;
  };
  struct Scope {
    llvm::DenseMap<llvm::StringRef, Operand> names;
    llvm::SmallDenseMap<llvm::StringRef, Range, 16> ranges;
    llvm::DenseMap<llvm::StringRef, uint32_t> labels;
    std::vector<Operand *> labelUses;
  };

  std::vector<Scope> scopes = std::vector<Scope>(1);
};

} // namespace lanecheck::ptx
