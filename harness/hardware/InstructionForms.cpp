#include "harness/hardware/InstructionForms.h"

#include "harness/hardware/InstructionKernels.h"
#include "harness/hardware/KernelWriter.h"
#include "harness/toolchain/Ptxas.h"
#include "oracles/machine/ptx/Pattern.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace lanecheck::hardware {

constexpr size_t maxCombinations = 1024;

/// A suffix for each slot of a row, empty where it has none.
using Suffixes = SmallVector<StringRef, 8>;

static std::vector<Suffixes> allCombinations(ArrayRef<ptx::Slot> slots) {
  std::vector<Suffixes> combinations(1);
  for (const ptx::Slot &slot : slots)
    for (const Suffixes &before : std::exchange(combinations, {})) {
      if (slot.isOptional)
        combinations.emplace_back(before).emplace_back();
      for (StringRef choice : slot.choices)
        combinations.emplace_back(before).push_back(choice);
    }
  return combinations;
}

/// Each suffix alone and with each other. The other slots are empty, or take turns if they must not
/// be, because optional suffixes often exclude each other.
static std::vector<Suffixes> allPairs(ArrayRef<ptx::Slot> slots) {
  std::vector<std::pair<size_t, StringRef>> choices;
  for (auto [index, slot] : enumerate(slots))
    for (StringRef choice : slot.choices)
      choices.emplace_back(index, choice);
  std::vector<Suffixes> combinations;
  for (auto [index, first] : enumerate(choices))
    for (auto second : drop_begin(choices, index)) {
      if (first.first == second.first && first != second)
        continue;
      Suffixes &suffixes = combinations.emplace_back();
      for (const ptx::Slot &slot : slots)
        suffixes.push_back(
            slot.isOptional ? "" : slot.choices[combinations.size() % slot.choices.size()]);
      suffixes[first.first] = first.second;
      suffixes[second.first] = second.second;
    }
  return combinations;
}

std::vector<InstructionForm> modelledForms() {
  std::vector<InstructionForm> forms;
  StringSet<> seen;
  for (const ptx::Row &row : ptx::allRows()) {
    size_t count = 1;
    for (const ptx::Slot &slot : row.slots)
      count *= slot.choices.size() + slot.isOptional;
    for (const Suffixes &suffixes :
         count <= maxCombinations ? allCombinations(row.slots) : allPairs(row.slots)) {
      std::string mnemonic = row.name.str();
      for (StringRef suffix : suffixes)
        if (!suffix.empty())
          mnemonic.append(".").append(suffix);
      ptx::Form form = ptx::Form::decode(mnemonic);
      if (form.opcode != row.opcode || !seen.insert(mnemonic).second)
        continue;
      // A call's operands are optional only in that a function may have no results or arguments.
      unsigned most = form.operandLetters.size();
      for (unsigned operands :
           seq_inclusive(form.is(ptx::Control::Call) ? most : form.requiredOperands, most))
        forms.push_back({mnemonic, operands});
    }
  }
  return forms;
}

/// For each kernel, whether `ptxas` accepts it for the chip. They are assembled as one module.
static std::vector<bool> acceptedFor(StringRef chip, ArrayRef<StringRef> kernels) {
  std::string module = moduleHeader(chip);
  std::vector<size_t> lastLines;
  lastLines.reserve(kernels.size());
  size_t lines = StringRef(module).count('\n');
  for (StringRef kernel : kernels) {
    module += kernel;
    lastLines.push_back(lines += kernel.count('\n'));
  }
  std::vector<bool> isAccepted(kernels.size(), true);
  for (const protocol::Rejection &rejection :
       rejectionsOfPtxas(module, *cantFail(Target::parse(chip)).chip, /*onlyNewForms=*/false))
    isAccepted[lower_bound(lastLines, rejection.line) - lastLines.begin()] = false;
  return isAccepted;
}

Expected<std::vector<InstructionForm>> keepValidForms(std::vector<InstructionForm> forms) {
  // A `ptxas` that cannot be run rejects nothing.
  if (acceptedFor("sm_100a", {definitionsFor({"add.sat.f64", 3})}).front())
    return createStringError("the kernels for instructions need the ptxas of CUDA 12.9 or later on "
                             "the PATH, to tell which forms exist");
  std::vector<std::string> kernels;
  kernels.reserve(forms.size());
  for (InstructionForm &form : forms) {
    kernels.push_back(definitionsFor(form));
    form.target.clear();
  }
  auto accepted = [&](StringRef chip, ArrayRef<size_t> indices) {
    std::vector<bool> isAccepted = acceptedFor(
        chip, map_to_vector(indices, [&](size_t index) { return StringRef(kernels[index]); }));
    std::vector<size_t> kept;
    for (auto [position, index] : enumerate(indices))
      if (isAccepted[position])
        kept.push_back(index);
    return kept;
  };
  std::vector<size_t> left(seq(forms.size()).begin(), seq(forms.size()).end());
  for (StringRef chip :
       {"sm_70", "sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_100a", "sm_60"}) {
    for (size_t index : accepted(chip, left))
      forms[index].target = chip;
    erase_if(left, [&](size_t index) { return !forms[index].target.empty(); });
  }
  erase_if(forms, [](const InstructionForm &form) { return form.target.empty(); });
  return forms;
}

} // namespace lanecheck::hardware
