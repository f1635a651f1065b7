#include "harness/gate/Difference.h"

#include "harness/gate/IrListing.h"

#include <csignal>
#include <cstring>
#include <map>

using namespace llvm;

namespace lanecheck {

Change changeBetween(Verdict base, Verdict patched) {
  if (isFinding(patched))
    return base == patched ? Change::StillFailing : Change::Regression;
  if (patched == Verdict::Undecided)
    return base == patched ? Change::Harmless : Change::NewlyUndecided;
  if (isFinding(base))
    return Change::Fixed;
  if ((base == Verdict::Declined) == (patched == Verdict::Declined))
    return Change::Harmless;
  return patched == Verdict::Declined ? Change::Regression : Change::NewlyLowered;
}

/// The judge's search for a counterexample may succeed on one side's code only. Tried on the other
/// side too, that input tells a fault that the patch made or mended from one that both have.
static void tryOtherSidesInput(Checker &checker, const SourceModule &module, Result &result,
                               const Lowering &lowering, const Result &other) {
  if (other.input.empty() || result.verdict == other.verdict || result.verdict == Verdict::Proved)
    return;
  Case subject = result.subject;
  subject.knownInput = other.input;
  Result again = checker.judge(module, subject, lowering).front();
  if (again.verdict == other.verdict)
    result = std::move(again);
}

static bool isBadAccess(const Lowering &lowering) {
  return lowering.status == Lowering::Status::Crash &&
         (lowering.message.starts_with(strsignal(SIGSEGV)) ||
          lowering.message.starts_with(strsignal(SIGBUS)));
}

/// A toolchain that reads out of bounds dies or not by what happens to lie there. So where only the
/// other side has died of that, this side is given a few more chances to.
static Error retryBadAccess(Checker &checker, const SourceModule &module, const Case &subject,
                            Lowering &lowering, const Lowering &other) {
  constexpr unsigned retries = 3;
  for (unsigned retry = 0;
       retry < retries && isBadAccess(other) && lowering.status != Lowering::Status::Crash;
       ++retry) {
    Expected<std::vector<Lowering>> again = checker.lower(module, subject);
    if (!again)
      return again.takeError();
    if (isBadAccess(again->front()))
      lowering = std::move(again->front());
  }
  return Error::success();
}

void Sides::keepComparable(Language language, std::vector<Case> &cases) const {
  for (Checker *side : {&base, &patched}) {
    const ToolchainOptions &options = side->toolchain().options;
    CaseSettings wanted;
    // Only code that the user gives can contradict the settings.
    cantFail(options.narrow(wanted, language, allTargets()));
    erase_if(cases, [&](const Case &subject) {
      const Configuration &configuration = subject.configuration;
      return (language == Language::Mlir && (!options.llc.empty() || !options.compiler.empty())) ||
             (wanted.isNativeOnly && configuration.strategy != Strategy::Native) ||
             (!wanted.targets.empty() && !is_contained(wanted.targets, configuration.target));
    });
  }
}

Expected<std::vector<Difference>> Sides::compare(const SourceModule &module,
                                                 ArrayRef<Case> cases) const {
  std::vector<Lowering> before, after;
  if (Error error = base.lower(module, cases).moveInto(before))
    return error;
  if (Error error = patched.lower(module, cases).moveInto(after))
    return error;

  for (auto [subject, first, second] : zip(cases, before, after)) {
    if (Error error = retryBadAccess(base, module, subject, first, second))
      return error;
    if (Error error = retryBadAccess(patched, module, subject, second, first))
      return error;
  }

  std::map<const std::string *, Listing> listings;
  auto listingOf = [&](const Lowering &lowering) -> const Listing & {
    return listings.try_emplace(lowering.assembly.get(), *lowering.assembly).first->second;
  };
  std::map<const std::string *, IrListing> irListings;
  auto hasSameIr = [&](const SharedIr &first, const SharedIr &second, StringRef function) {
    auto essenceIn = [&](const SharedIr &ir) {
      return irListings.try_emplace(ir.text.get(), ir).first->second.essenceOf(function);
    };
    if (*first.text == *second.text)
      return true;
    std::string essence = essenceIn(first);
    return !essence.empty() && essence == essenceIn(second);
  };
  auto isLowered = [](const Lowering &side) { return side.status == Lowering::Status::Lowered; };
  auto isSame = [&](const Lowering &first, const Lowering &second, StringRef function) {
    if (isBadAccess(first) && isBadAccess(second))
      return first.lastStep.value_or(Step()).pass == second.lastStep.value_or(Step()).pass;
    if (!isLowered(first) || !isLowered(second))
      return first.status == second.status && first.message == second.message;
    if (!first.assembly || !second.assembly)
      return !first.assembly && !second.assembly && hasSameIr(first.ir, second.ir, function);
    // A flag too many need not change the assembly.
    if (first.ir.text && second.ir.text && !hasSameIr(first.ir, second.ir, function))
      return false;
    if (*first.assembly == *second.assembly)
      return true;
    std::string essence = listingOf(first).essenceOf(function);
    return !essence.empty() && essence == listingOf(second).essenceOf(function);
  };
  auto sizeOf = [&](const Lowering &side, StringRef function) {
    return isLowered(side) && side.assembly ? listingOf(side).sizeOf(function) : CodeSize();
  };

  std::vector<Difference> differences;
  std::vector<Case> changed;
  std::vector<Lowering> changedBefore, changedAfter;
  for (auto [index, subject, first, second] : enumerate(cases, before, after)) {
    if (isSame(first, second, subject.function))
      continue;
    differences.push_back({.index = index,
                           .baseSize = sizeOf(first, subject.function),
                           .patchedSize = sizeOf(second, subject.function),
                           .hasOtherIr = first.ir.text && second.ir.text &&
                                         !hasSameIr(first.ir, second.ir, subject.function)});
    changed.push_back(subject);
    changedBefore.push_back(first);
    changedAfter.push_back(second);
  }

  // One judge for both, so that each lemma is proved once. But further blocks are lowered anew.
  bool mayLowerAgain = any_of(changed, std::mem_fn(&Case::isBlockOpen));
  std::vector<Result> baseResults =
      (mayLowerAgain ? base : patched).judge(module, changed, changedBefore);
  std::vector<Result> patchedResults = patched.judge(module, changed, changedAfter);
  for (auto [index, difference] : enumerate(differences)) {
    difference.base = std::move(baseResults[index]);
    difference.patched = std::move(patchedResults[index]);
    tryOtherSidesInput(patched, module, difference.base, changedBefore[index], difference.patched);
    tryOtherSidesInput(patched, module, difference.patched, changedAfter[index], difference.base);
  }
  return differences;
}

} // namespace lanecheck
