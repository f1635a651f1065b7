#include "oracles/machine/ptx/Scopes.h"

#include "oracles/machine/ptx/Lexer.h"

#include "llvm/ADT/STLExtras.h"

namespace lanecheck::ptx {
namespace {

using llvm::StringRef;

struct SpecialRegister {
  llvm::StringLiteral name;
  Special special;
  bool hasDimensions = false;
  unsigned value = 0;
};

constexpr SpecialRegister specialRegisters[] = {
    {"%tid", Special::ThreadId, true},
    {"%ntid", Special::BlockSize, true},
    {"%ctaid", Special::BlockId, true},
    {"%nctaid", Special::GridSize, true},
    {"%laneid", Special::LaneId},
    {"%lanemask_lt", Special::LaneMask, false, 1},
    {"%lanemask_eq", Special::LaneMask, false, 2},
    {"%lanemask_le", Special::LaneMask, false, 3},
    {"%lanemask_gt", Special::LaneMask, false, 4},
    {"%lanemask_ge", Special::LaneMask, false, 6},
    {"%clusterid", Special::BlockId, true},
    {"%nclusterid", Special::GridSize, true},
    {"%cluster_ctaid", Special::Zero, true},
    {"%cluster_nctaid", Special::One, true},
    {"%cluster_ctarank", Special::Zero},
    {"%cluster_nctarank", Special::One},
    {"%reserved_smem_offset_1", Special::ReservedShared},
};

/// How the names of the other special registers begin.
constexpr llvm::StringLiteral unknownRegisters[] = {
    "%aggr_smem_size",
    "%clock",
    "%current_graph_exec",
    "%dynamic_smem_size",
    "%envreg",
    "%globaltimer",
    "%gridid",
    "%nsmid",
    "%is_explicit_cluster",
    "%nwarpid",
    "%pm",
    "%total_smem_size",
    "%reserved_smem",
    "%smid",
    "%warpid",
};

Operand predefined(StringRef name) {
  Operand operand{.kind = Operand::Kind::Name, .text = name};
  if (name == "_")
    return {.kind = Operand::Kind::Sink, .text = name};
  if (name == "WARP_SZ")
    return {.kind = Operand::Kind::Integer, .value = 32, .text = name};
  if (!name.starts_with("%"))
    return operand;

  auto [stem, component] = name.split('.');
  for (const SpecialRegister &candidate : specialRegisters) {
    if (candidate.name != stem)
      continue;
    size_t dimension = component.size() == 1 ? StringRef("xyz").find(component) : StringRef::npos;
    if (candidate.hasDimensions ? dimension == StringRef::npos : !component.empty())
      return operand;
    operand.kind = Operand::Kind::Special;
    operand.index = static_cast<uint32_t>(candidate.special);
    operand.value = candidate.hasDimensions ? dimension : candidate.value;
    return operand;
  }
  if (llvm::any_of(unknownRegisters, [&](StringRef start) { return name.starts_with(start); }))
    return {.kind = Operand::Kind::Special,
            .index = static_cast<uint32_t>(Special::Unknown),
            .text = name};
  // A name with a component may be a part of a vector register.
  if (component.empty())
    throw SyntaxError(name, "the register '" + name + "' is not declared");
  return operand;
}

} // namespace

void Scopes::open(StringRef where) {
  if (scopes.size() > maxDepth)
    throw SyntaxError(where, "scopes nest more than " + llvm::Twine(maxDepth) + " deep");
  scopes.emplace_back();
}

void Scopes::close() {
  Scope &scope = scopes.back();
  for (Operand *use : scope.labelUses) {
    if (auto label = scope.labels.find(use->text); label != scope.labels.end()) {
      use->kind = Operand::Kind::Label;
      use->index = label->second;
    } else if (scopes.size() > 2) {
      scopes[scopes.size() - 2].labelUses.push_back(use);
    } else {
      throw SyntaxError(use->text, "the label '" + use->text + "' is not defined");
    }
  }
  scopes.pop_back();
}

void Scopes::declare(const Operand &meaning) { scopes.back().names[meaning.text] = meaning; }

void Scopes::declareRange(const Operand &first, uint32_t count) {
  scopes.back().ranges[first.text] = {first, count};
}

void Scopes::declareLabel(StringRef name, uint32_t instruction) {
  if (!scopes.back().labels.try_emplace(name, instruction).second)
    throw SyntaxError(name, "the label '" + name + "' is defined twice");
}

Operand Scopes::lookUp(StringRef name) const {
  StringRef stem = name.rtrim("0123456789");
  uint32_t number = 0;
  bool isNumbered = !name.drop_front(stem.size()).getAsInteger(10, number);
  for (const Scope &scope : llvm::reverse(scopes)) {
    Operand found;
    auto range = isNumbered ? scope.ranges.find(stem) : scope.ranges.end();
    if (range != scope.ranges.end() && number < range->second.count) {
      found = range->second.first;
      found.index += number;
    } else if (auto single = scope.names.find(name); single != scope.names.end()) {
      found = single->second;
    } else {
      continue;
    }
    found.text = name;
    return found;
  }
  return predefined(name);
}

} // namespace lanecheck::ptx
