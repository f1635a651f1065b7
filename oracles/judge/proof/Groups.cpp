#include "oracles/judge/proof/Groups.h"

#include "oracles/judge/proof/Shape.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace lanecheck {

static std::array<Term, 3> rootsOf(const Output &output) {
  return {output.expected.bits, output.expected.poison, output.actual()};
}

/// Outputs that share a choice must be proved together. Those that share more than a little work
/// are, so that it is done once.
static std::vector<OutputGroup> connectedGroups(ArrayRef<Output> outputs) {
  constexpr unsigned littleDepth = 4;
  struct Mark {
    /// Up to `littleDepth`.
    uint32_t depth = 0, firstOutput = 0;
  };
  TermTable<Mark> marks;
  IntEqClasses classes(outputs.size());
  for (auto [index, output] : enumerate(outputs)) {
    auto isMarked = [&](Term term) { return marks.contains(term); };
    for (Term term : postOrder(rootsOf(output), isMarked)) {
      if (isMarked(term)) {
        Mark mark = marks.lookup(term);
        if (mark.depth == littleDepth || term.containsChoice() ||
            term.contains(VariableKind::Unspecified))
          classes.join(mark.firstOutput, index);
        continue;
      }
      uint32_t depth = 0;
      for (Term operand : term.operands())
        if (!operand.isConstant())
          depth = std::max(depth, std::min(marks.lookup(operand).depth + 1, littleDepth));
      marks.insert(term, {depth, static_cast<uint32_t>(index)});
    }
  }
  classes.compress();
  std::vector<OutputGroup> groups(classes.getNumClasses());
  for (size_t index : seq(outputs.size()))
    groups[classes[index]].push_back(index);
  return groups;
}

std::vector<OutputGroup> distinctGroups(ArrayRef<Output> outputs, Term undefinedIf) {
  // A proof may assume that it is false, and it need not speak of all lanes alike.
  if (!undefinedIf.isConstant()) {
    auto all = seq(outputs.size());
    return {OutputGroup(all.begin(), all.end())};
  }
  std::vector<OutputGroup> groups = connectedGroups(outputs);
  if (groups.size() == 1)
    return groups;

  auto isRenamed = [](Term term) {
    return term.op() == Op::Variable &&
           (term.contains(VariableKind::Input) || term.contains(VariableKind::Undefined));
  };
  StringSet<> seen;
  SmallVector<Term> roots;
  std::vector<OutputGroup> distinct;
  for (OutputGroup &group : groups) {
    roots.clear();
    for (size_t index : group)
      append_range(roots, rootsOf(outputs[index]));
    std::string key = shapeOf(roots, isRenamed);
    for (size_t index : group)
      key += static_cast<char>(outputs[index].type().format);
    if (seen.insert(key).second)
      distinct.push_back(std::move(group));
  }
  return distinct;
}

} // namespace lanecheck
