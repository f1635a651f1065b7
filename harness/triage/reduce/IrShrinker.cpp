#include "harness/triage/reduce/IrShrinker.h"

#include "harness/triage/identify/Traits.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {

static constexpr size_t shortEnough = 12, longest = 15;
/// Edits of one op at a time wait until the function is this small.
static constexpr unsigned fewOps = 64;

static size_t linesIn(StringRef text) { return text.count('\n'); }

bool isLong(StringRef text) { return linesIn(text) > shortEnough; }
bool isTooLong(StringRef text) { return linesIn(text) > longest; }

IrShrinker::IrShrinker(Attempts &attempts)
    : attempts(attempts), best(attempts.best),
      editor(makeEditor(best.language, attempts.subject().function)) {
  tryEdit(Edit::Isolate);
}

bool IrShrinker::strip() {
  bool progressed = tryEdit(Edit::DropAnnotations);
  return tryEdit(Edit::DropAttributes) || tryEdit(Edit::DropOtherAttributes) || progressed;
}

bool IrShrinker::tryText(const std::string &text) {
  return attempts.attempt([&](Failure &failure, Case &) { failure.text = text; });
}

bool IrShrinker::tryEdit(Edit edit, unsigned first, unsigned count) {
  std::optional<std::string> text = editor->apply(best.text, edit, first, count);
  auto sizeOf = [](StringRef text) { return std::pair(text.count('\n'), text.size()); };
  // Isolating also turns bitcode into text, and may spell the rest at greater length.
  bool mayGrow =
      edit == Edit::Isolate || (edit >= Edit::DropConstants && edit <= Edit::MakeMinimum);
  if (!text || (!mayGrow && sizeOf(*text) >= sizeOf(best.text)))
    return false;
  return attempts.attempt([&](Failure &failure, Case &changed) {
    failure.text = *text;
    if (edit == Edit::Return || edit == Edit::ReturnFromMemory)
      changed.block = {attempts.target().waveSize};
  });
}

/// On halves of the function, then on quarters, down to single ops.
bool IrShrinker::tryOnRanges(Edit edit) {
  bool progressed = false;
  for (unsigned count = bit_ceil(editor->opCount(best.text)); count; count /= 2)
    for (unsigned piece = divideCeil(editor->opCount(best.text), count);
         piece && attempts.checksLeft > 0; --piece)
      progressed |= tryEdit(edit, (piece - 1) * count, count);
  return progressed;
}

/// The earliest value that is wrong becomes the output.
bool IrShrinker::tryOnEarliest(Edit edit) {
  unsigned count = editor->opCount(best.text);
  return count <= fewOps && any_of(seq(count), [&](unsigned op) { return tryEdit(edit, op, 1); });
}

bool IrShrinker::tryAny(ArrayRef<std::string> texts) {
  return any_of(texts, [&](const std::string &text) { return tryText(text); });
}

bool IrShrinker::prune() {
  bool progressed = false;
  for (Edit edit : {Edit::Erase, Edit::Fold, Edit::KeepFirst, Edit::KeepLast})
    progressed |= tryOnRanges(edit);
  progressed |= tryOnEarliest(Edit::Return) || tryOnEarliest(Edit::Store);
  for (Edit edit :
       {Edit::MakeArgument, Edit::MakeZero, Edit::MakeOne, Edit::DropFlags, Edit::DropValueFlags})
    progressed |= tryOnRanges(edit);
  progressed |= tryEdit(Edit::DropArguments);
  while (tryAny(withShorterVectors(best.text, best.language)))
    progressed = true;
  return progressed;
}

/// The text after these passes, which run in the toolchain's process as they too may crash.
std::optional<std::string> IrShrinker::after(StringRef passes, StringRef start) {
  LoweringRequest request = {.source = start,
                             .language = best.language,
                             .functions = {{attempts.subject().function, attempts.subject().block}},
                             .configuration = {.target = attempts.target()},
                             .keepStages = true,
                             .patience = Patience::Least,
                             .tweaks = {.passes = passes.str()}};
  if (attempts.checksLeft-- <= 0)
    return std::nullopt;
  // Another release may not know these passes. If the toolchain is broken, the next check says so.
  std::optional<std::vector<Lowering>> lowerings =
      expectedToOptional(attempts.checker.toolchain().lower(request));
  if (!lowerings)
    return std::nullopt;
  ArrayRef<Stage> stages = lowerings->front().stages;
  if (stages.size() < 2 || stages.back().text == stages.front().text)
    return std::nullopt;
  std::optional<std::string> text = editor->apply(stages.back().text, Edit::DropAnnotations, 0, 0);
  return text ? editor->apply(*text, Edit::DropOtherAttributes, 0, 0) : text;
}

/// Goes to a text that may be longer and prunes that. Comes back unless it ends up smaller, or
/// without `mustGain` short.
bool IrShrinker::tryDetour(const std::optional<std::string> &text, bool mustGain) {
  Failure start = best;
  // Pruning a much longer text costs more than the whole shrink so far.
  if (!text || *text == best.text || editor->opCount(*text) > 2 * editor->opCount(best.text) + 8 ||
      !tryText(*text))
    return false;
  while (prune()) {
  }
  auto costOf = [&](StringRef text) {
    std::string traits = traitsOf(text, attempts.subject().function, Detail::Operations);
    return std::tuple(std::max(text.count('\n'), shortEnough), text.count(" label "),
                      count(traits, ','), text.count('\n'));
  };
  if (mustGain ? costOf(best.text) < costOf(start.text) : !isLong(best.text))
    return true;
  attempts.best = std::move(start);
  return false;
}

bool IrShrinker::takeDetours() {
  if (best.language == Language::Mlir || editor->opCount(best.text) > fewOps)
    return false;
  // The back end starts by expanding these, into operations that other cases have too.
  if (best.blame.isBackEnd() && StringRef(best.text).contains("@llvm.vp.") &&
      !std::exchange(hasExpanded, true) &&
      tryDetour(after("pre-isel-intrinsic-lowering,instcombine<no-verify-fixpoint>", best.text),
                /*mustGain=*/false))
    return true;
  // It narrows operations, so one fault of selection would have a title for each wide form.
  if (best.blame.isBackEnd() && attempts.target().isAmd() && !std::exchange(hasNarrowed, true) &&
      tryDetour(after("amdgpu-codegenprepare", best.text), /*mustGain=*/false))
    return true;
  for (StringRef passes : {"sroa", "simplifycfg", "function(loop(loop-rotate),simplifycfg)",
                           "function(loop-unroll<no-partial;no-runtime;no-peeling>,simplifycfg)",
                           "scalarizer", "early-cse", "instcombine<no-verify-fixpoint>"})
    if (tryDetour(after(passes, best.text)))
      return true;
  // On scalars, casts move past the steps of a reduction, and can then go.
  std::optional<std::string> unrolled = editor->apply(best.text, Edit::Unroll, 0, fewOps);
  if (tryDetour(after("scalarizer,instcombine<no-verify-fixpoint>", unrolled.value_or(best.text))))
    return true;
  if (!isLong(best.text))
    return false;
  for (Edit edit : {Edit::Flatten, Edit::EndEarly, Edit::TwoTrips})
    for (unsigned op : seq(editor->opCount(best.text)))
      if (tryDetour(editor->apply(best.text, edit, op, 1)))
        return true;
  return false;
}

bool IrShrinker::makePlainer() {
  if (isLong(best.text) && (tryOnRanges(Edit::Reuse) || tryOnEarliest(Edit::ReturnFromMemory) ||
                            tryOnRanges(Edit::DropId) || tryOnRanges(Edit::PassId)))
    return true;
  if (best.language == Language::Mlir)
    return false;
  bool progressed = false;
  while (tryAny(withPlainerTypes(best.text)))
    progressed = true;
  progressed |= tryOnRanges(Edit::DropConstants);
  // A lone operation is the subject of the fault. Another in its place may have its own.
  if (editor->opCount(best.text) <= 2)
    return progressed;
  progressed |= tryOnRanges(Edit::MakeOpaque);
  progressed |= tryOnRanges(Edit::MakeSum);
  progressed |= tryOnRanges(Edit::MakeSumOfArguments);
  return tryOnRanges(Edit::MakeMinimum) || progressed;
}

void IrShrinker::tryRandomStep(gen::Random &random) {
  std::string start = best.text;
  if (best.language == Language::LlvmIr && random.percent(10))
    if (std::vector<std::string> texts = withLongerVectors(start); !texts.empty())
      start = random.pick(texts);
  std::optional<std::string> text = editor->mutate(start, random);
  if (!text || *text == best.text || linesIn(*text) > linesIn(best.text))
    return;
  attempts.attempt([&](Failure &failure, Case &changed) {
    failure.text = *text;
    if (best.language == Language::LlvmIr && !StringRef(*text).contains("_kernel "))
      changed.block = {attempts.target().waveSize};
  });
}

bool IrShrinker::wander(uint64_t seed) {
  gen::Random random(seed, /*stream=*/0);
  Failure start = best;
  // Most draws give no valid text, and cost no check.
  for (int draws = 16 * attempts.checksLeft;
       draws > 0 && attempts.checksLeft > 0 && isTooLong(best.text); --draws)
    tryRandomStep(random);
  if (linesIn(best.text) < linesIn(start.text))
    return true;
  attempts.best = std::move(start);
  return false;
}

} // namespace lanecheck
