#include "harness/hardware/InstructionForms.h"

#include "harness/hardware/InstructionKernels.h"
#include "harness/hardware/KernelWriter.h"
#include "harness/process/ChildProcess.h"
#include "harness/toolchain/Ptxas.h"
#include "oracles/machine/ptx/Pattern.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <map>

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
      unsigned most =
          form.is(ptx::Control::Call) ? form.requiredOperands : form.operandLetters.size();
      for (unsigned operands : seq_inclusive(form.requiredOperands, most))
        forms.push_back({mnemonic, operands});
    }
  }
  return forms;
}

static Expected<Exit> runPtxas(StringRef architecture, StringRef module) {
  return runProgram(
      {"ptxas", "-arch=" + architecture.str(), "-o", "/proc/self/fd/1", "/proc/self/fd/0"}, module);
}

/// Gives this target to each form that has none yet, unless `ptxas` rejects it there. It only
/// parses them, as one module, which takes a small part of the time of assembling.
static Error tryTarget(StringRef target, MutableArrayRef<InstructionForm> forms,
                       ArrayRef<std::string> kernels) {
  std::vector<size_t> candidates;
  for (auto [index, form] : enumerate(forms))
    if (form.target.empty()) {
      form.target = target;
      candidates.push_back(index);
    }
  // It stops at the first error of syntax, so it runs again on the forms that are left.
  for (;;) {
    std::string module = moduleHeader(target);
    std::map<size_t, size_t> formByLastLine;
    size_t lines = StringRef(module).count('\n');
    for (size_t index : candidates) {
      module += kernels[index];
      formByLastLine[lines += StringRef(kernels[index]).count('\n')] = index;
    }
    Expected<Exit> exit = runPtxas("compute_100a", module);
    if (!exit)
      return exit.takeError();
    if (exit->succeeded())
      return Error::success();
    for (StringRef line : split(exit->errors, '\n'))
      if (std::optional<protocol::Rejection> rejection = rejectionIn(line))
        if (auto found = formByLastLine.lower_bound(rejection->line); found != formByLastLine.end())
          forms[found->second].target.clear();
    if (std::erase_if(candidates, [&](size_t index) { return forms[index].target.empty(); }) == 0)
      return createStringError(StringRef(exit->errors).split('\n').first);
  }
}

/// Takes the target from those of the forms that do not assemble. `ptxas` parses a few that the
/// manual lacks, such as `ld.v8.b16`, and then dies with no word of where.
static Error assemble(ArrayRef<InstructionForm *> forms) {
  constexpr size_t kernelsInAModule = 64;
  if (forms.empty())
    return Error::success();
  if (forms.size() <= kernelsInAModule) {
    std::string &target = forms.front()->target;
    std::string module = moduleHeader(target);
    for (const InstructionForm *form : forms)
      module += definitionsFor(*form);
    // CUDA 13 makes no code for the oldest chips.
    Expected<Exit> exit =
        runPtxas(target == "sm_60" || target == "sm_70" ? "sm_75" : target, module);
    if (!exit || exit->succeeded())
      return exit.takeError();
    if (forms.size() == 1) {
      target.clear();
      return Error::success();
    }
  }
  size_t half = forms.size() / 2;
  return joinErrors(assemble(forms.take_front(half)), assemble(forms.drop_front(half)));
}

Expected<std::vector<InstructionForm>> keepValidForms(std::vector<InstructionForm> forms) {
  std::vector<std::string> kernels;
  kernels.reserve(forms.size());
  for (InstructionForm &form : forms) {
    kernels.push_back(definitionsFor(form));
    form.target.clear();
  }
  // With no forms, only the module's header can be at fault.
  if (Error error = tryTarget("sm_100a", {}, {}))
    return createStringError("the kernels for instructions need the ptxas of CUDA 12.9 or later on "
                             "the PATH, to tell which forms exist: " +
                             toString(std::move(error)));
  for (StringRef target :
       {"sm_70", "sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_100a", "sm_60"}) {
    if (Error error = tryTarget(target, forms, kernels))
      return error;
    std::vector<InstructionForm *> parsed;
    for (InstructionForm &form : forms)
      if (form.target == target)
        parsed.push_back(&form);
    if (Error error = assemble(parsed))
      return error;
  }
  erase_if(forms, [](const InstructionForm &form) { return form.target.empty(); });
  return forms;
}

} // namespace lanecheck::hardware
