// The rows of all opcode tables, with their patterns taken apart.
#pragma once

#include "oracles/machine/ptx/Form.h"

#include "llvm/ADT/SmallVector.h"

namespace lanecheck::ptx {

/// One place in a pattern, which takes at most one suffix.
struct Slot {
  llvm::SmallVector<llvm::StringRef, 8> choices;
  bool isOptional = false;
};

/// A row that has several names is one of these for each.
struct Row {
  const Opcode *opcode;
  llvm::StringRef name;
  std::vector<Slot> slots;

  bool matches(llvm::ArrayRef<llvm::StringRef> suffixes) const;
};

/// In the order in which a mnemonic tries them.
std::vector<Row> allRows();
std::vector<Row> rowsOf(llvm::ArrayRef<llvm::ArrayRef<Opcode>> tables);

} // namespace lanecheck::ptx
