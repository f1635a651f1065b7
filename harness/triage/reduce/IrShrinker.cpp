#include "harness/triage/reduce/IrShrinker.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {

/// In lines. Shorter programs are not worth the edits that seldom help.
static constexpr size_t shortEnough = 12;
/// Edits of one op at a time wait until the function is this small.
static constexpr unsigned fewOps = 64;

static size_t linesIn(StringRef text) { return text.count('\n'); }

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
  if (!text || (edit != Edit::Isolate && sizeOf(*text) >= sizeOf(best.text)))
    return false;
  return attempts.attempt([&](Failure &failure, Case &changed) {
    failure.text = *text;
    if (edit == Edit::Return)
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
  for (Edit edit : {Edit::MakeArgument, Edit::MakeZero, Edit::DropFlags, Edit::DropValueFlags})
    progressed |= tryOnRanges(edit);
  progressed |= tryEdit(Edit::DropArguments);
  while (tryAny(editor->withShorterVectors(best.text)))
    progressed = true;
  return progressed;
}

/// The text after these passes, which run in the toolchain's process as they too may crash.
std::optional<std::string> IrShrinker::after(StringRef passes) {
  LoweringRequest request = {.source = best.text,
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

bool IrShrinker::takeDetours() {
  unsigned count = editor->opCount(best.text);
  if (best.language == Language::Mlir || linesIn(best.text) <= shortEnough || count > fewOps)
    return false;
  for (StringRef passes : {"sroa", "simplifycfg", "function(loop(loop-rotate),simplifycfg)",
                           "function(loop-unroll<no-partial;no-runtime;no-peeling>,simplifycfg)",
                           "scalarizer", "early-cse", "instcombine<no-verify-fixpoint>"}) {
    Failure start = best;
    std::optional<std::string> text = after(passes);
    // Pruning a much longer text costs more than the whole shrink so far.
    if (!text || *text == best.text || editor->opCount(*text) > 2 * count + 8 || !tryText(*text))
      continue;
    while (prune()) {
    }
    if (linesIn(best.text) < linesIn(start.text))
      return true;
    attempts.best = std::move(start);
  }
  return false;
}

bool IrShrinker::makePlainer() {
  if (linesIn(best.text) > shortEnough && (tryOnRanges(Edit::Reuse) || tryOnRanges(Edit::DropId)))
    return true;
  bool progressed = false;
  while (tryAny(editor->withPlainerTypes(best.text)))
    progressed = true;
  return progressed;
}

} // namespace lanecheck
