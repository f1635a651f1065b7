#include "oracles/machine/ptx/Cell.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace lanecheck::ptx {

Term Cell::readGuarded(TermBuilder &terms, Term guard, unsigned width, llvm::StringRef name) {
  if (empty() || !implies(terms, guard, definedIf)) {
    Term arbitrary = terms.undefined(width, name + " before its first write");
    *this = {empty() ? arbitrary : terms.select(definedIf, value, arbitrary), Term::boolean(true)};
  }
  Term result = value;
  while (!guard.isTrue() && result.op() == Op::Select) {
    if (implies(terms, guard, result.operand(0)))
      result = result.operand(1);
    else if (implies(terms, guard, terms.bitNot(result.operand(0))))
      result = result.operand(2);
    else
      break;
  }
  return result;
}

/// The lowest offset of a value that can reach this byte.
static unsigned firstOverlapping(unsigned offset) {
  return offset - std::min(offset, maxWidth / 8 - 1);
}

bool ParameterBytes::isolate(TermBuilder &terms, unsigned offset, unsigned bytes) {
  if (cells.size() < offset + bytes)
    cells.resize(offset + bytes);
  if (!cells[offset].empty() && cells[offset].width() == 8 * bytes)
    return true;
  bool isUntouched = true;
  for (unsigned start = firstOverlapping(offset); start < offset + bytes; ++start) {
    Cell whole = cells[start];
    if (whole.empty() || start + whole.width() / 8 <= offset)
      continue;
    isUntouched = false;
    for (unsigned byte = 0; byte < whole.width() / 8; ++byte)
      cells[start + byte] = whole.slice(terms, 8 * byte, 8);
  }
  return isUntouched;
}

Term ParameterBytes::load(TermBuilder &terms, Term guard, unsigned offset, unsigned bytes,
                          llvm::StringRef name) {
  for (unsigned start = firstOverlapping(offset); start <= offset && start < cells.size(); ++start)
    if (Cell &cell = cells[start]; !cell.empty() && start + cell.width() / 8 >= offset + bytes)
      return terms.extract(cell.read(terms, guard, cell.width(), name), 8 * (offset - start),
                           8 * bytes);
  if (isolate(terms, offset, bytes))
    return cells[offset].read(terms, guard, 8 * bytes, name);
  llvm::SmallVector<Term, 16> parts;
  for (unsigned byte = 0; byte < bytes; ++byte)
    parts.push_back(cells[offset + byte].read(terms, guard, 8, name));
  return terms.concat(parts);
}

void ParameterBytes::store(TermBuilder &terms, Term guard, unsigned offset, Term value) {
  hasLocalCopy = false;
  unsigned bytes = value.width() / 8;
  if (isolate(terms, offset, bytes))
    return cells[offset].write(terms, guard, value);
  for (unsigned byte = 0; byte < bytes; ++byte)
    cells[offset + byte].write(terms, guard, terms.extract(value, 8 * byte, 8));
}

} // namespace lanecheck::ptx
