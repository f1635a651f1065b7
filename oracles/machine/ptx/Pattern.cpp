#include "oracles/machine/ptx/Pattern.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using llvm::StringRef;

namespace lanecheck::ptx {

static StringRef choicesNamed(StringRef name) {
  return llvm::StringSwitch<StringRef>(name)
      .Case("$bits", "b16|b32|b64")
      .Case("$int", "u16|u32|u64|s16|s32|s64")
      .Case("$int2", "u16x2|s16x2")
      .Case("$word", "u32|u64|s32|s64")
      .Case("$float", "f16|bf16|f32|f64")
      .Case("$float2", "f16x2|bf16x2|f32x2")
      .Case("$half", "f16|bf16|f16x2|bf16x2")
      .Case("$data", "b8|b16|b32|b64|u8|u16|u32|u64|s8|s16|s32|s64|f32|f64")
      .Case("$data32", "b32|u32|s32|f32")
      .Case("$round", "rn|rz|rm|rp")
      .Case("$integral", "rni|rzi|rmi|rpi")
      .Case("$ordered", "eq|ne|lt|le|gt|ge")
      .Case("$unsigned", "lo|ls|hi|hs")
      .Case("$unordered", "equ|neu|ltu|leu|gtu|geu|num|nan")
      .Case("$logic", "and|or|xor")
      .Case("$space", "global|const|local|shared|shared::cta")
      .Case("$param", "param|param::entry|param::func")
      .Case("$order", "weak|volatile|relaxed|acquire|release|acq_rel")
      .Case("$scope", "cta|cluster|gpu|sys")
      .Case("$cache", "ca|cg|cs|lu|cv|wb|wt|L1::evict_normal|L1::evict_unchanged|L1::evict_first|"
                      "L1::evict_last|L1::no_allocate")
      .Case("$prefetch", "L2::64B|L2::128B|L2::256B")
      .Case("$vector", "v2|v4")
      .Default(name);
}

bool Row::matches(llvm::ArrayRef<StringRef> suffixes) const {
  uint32_t filled = 0;
  for (StringRef suffix : suffixes) {
    size_t index = 0;
    while (index < slots.size() &&
           (filled >> index & 1 || !llvm::is_contained(slots[index].choices, suffix)))
      ++index;
    if (index == slots.size())
      return false;
    filled |= 1U << index;
  }
  for (auto [index, slot] : llvm::enumerate(slots))
    if (!slot.isOptional && !(filled >> index & 1))
      return false;
  return true;
}

std::vector<Row> allRows() {
  return rowsOf({integerOpcodes(), bitOpcodes(), floatOpcodes(), comparisonOpcodes(),
                 memoryOpcodes(), warpOpcodes()});
}

std::vector<Row> rowsOf(llvm::ArrayRef<llvm::ArrayRef<Opcode>> tables) {
  std::vector<Row> rows;
  for (llvm::ArrayRef<Opcode> table : tables)
    for (const Opcode &opcode : table) {
      llvm::SmallVector<StringRef, 8> words;
      opcode.pattern.split(words, ' ');
      std::vector<Slot> slots;
      for (StringRef word : llvm::drop_begin(words)) {
        Slot &slot = slots.emplace_back();
        slot.isOptional = word.consume_back("?");
        for (StringRef choice : llvm::split(word, '|'))
          choicesNamed(choice).split(slot.choices, '|');
      }
      for (StringRef name : llvm::split(words.front(), '|'))
        rows.push_back({&opcode, name, slots});
    }
  return rows;
}

} // namespace lanecheck::ptx
