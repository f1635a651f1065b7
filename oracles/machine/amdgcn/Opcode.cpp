#include "oracles/machine/amdgcn/Opcode.h"

#include "oracles/machine/amdgcn/HazardRoles.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"

#include <stdexcept>

using namespace llvm;

namespace lanecheck::amdgcn {

const Opcode *OpcodeTable::find(StringRef mnemonic) {
  static const OpcodeTable table = [] {
    OpcodeTable rows;
    addAtomicOpcodes(rows);
    addControlOpcodes(rows);
    addCrossLaneOpcodes(rows);
    addMathOpcodes(rows);
    addMemoryOpcodes(rows);
    addScalarOpcodes(rows);
    addVectorComparisonOpcodes(rows);
    addVectorFloatOpcodes(rows);
    addVectorIntegerOpcodes(rows);
    addWaitOpcodes(rows);
    return rows;
  }();
  auto found = table.opcodes.find(mnemonic);
  return found == table.opcodes.end() ? nullptr : &found->second;
}

void OpcodeTable::add(const Twine &names, const Opcode &opcode, Type type) {
  SmallString<128> storage;
  for (StringRef pattern : split(names.toStringRef(storage), ' ')) {
    auto [before, after] = pattern.split('%');
    SmallString<40> name = before;
    if (pattern.contains('%'))
      name.append({type.isFloat() ? "f" : type.isSigned ? "i" : "u", utostr(type.width), after});
    auto [row, isNew] = opcodes.try_emplace(name, opcode);
    if (!isNew)
      throw std::logic_error("two rows for " + std::string(name));
    row->second.roles = rolesOfMnemonic(name);
  }
}

} // namespace lanecheck::amdgcn
