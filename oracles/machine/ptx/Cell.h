// One lane's register or parameter, written and read under guards.
//
// A cell remembers when it is defined. So a value made and used inside one data-dependent branch
// stays a plain term, and an `Undefined` variable appears only where one can really be read.
#pragma once

#include "oracles/terms/Implication.h"

namespace lanecheck::ptx {

class Cell {
public:
  bool empty() const { return !value; }
  /// Of a cell that is not empty.
  unsigned width() const { return value.width(); }

  /// The value where `guard` holds. `name` labels what was never written.
  Term read(TermBuilder &terms, Term guard, unsigned width, llvm::StringRef name) {
    return guard.isTrue() && definedIf.isTrue() ? value : readGuarded(terms, guard, width, name);
  }
  void write(TermBuilder &terms, Term guard, Term newValue) {
    if (guard.isTrue() || empty() || implies(terms, definedIf, guard))
      *this = {newValue, guard};
    else
      *this = {terms.select(guard, newValue, value), terms.bitOr(definedIf, guard)};
  }
  /// Some of its bits.
  Cell slice(TermBuilder &terms, unsigned lowest, unsigned width) const {
    return {terms.extract(value, lowest, width), definedIf};
  }

  Cell() = default;

private:
  Cell(Term value, Term definedIf) : value(value), definedIf(definedIf) {}
  Term readGuarded(TermBuilder &terms, Term guard, unsigned width, llvm::StringRef name);

  Term value;
  Term definedIf;
};

/// One lane's `.param` variable. Accesses are whole bytes, and the caller checks their bounds.
class ParameterBytes {
public:
  Term load(TermBuilder &terms, Term guard, unsigned offset, unsigned bytes, llvm::StringRef name);
  void store(TermBuilder &terms, Term guard, unsigned offset, Term value);

  /// Whether local memory has held a copy since the last store.
  bool hasLocalCopy = false;

private:
  /// Whether one cell holds exactly these bytes, or none holds any. If neither, it splits the cells
  /// that overlap them into single bytes.
  bool isolate(TermBuilder &terms, unsigned offset, unsigned bytes);

  /// A stored value is in the cell of its first byte.
  std::vector<Cell> cells;
};

} // namespace lanecheck::ptx
