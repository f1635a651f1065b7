#include "oracles/terms/TermPool.h"

#include "oracles/terms/MemoryBudget.h"

#include "llvm/Support/StringSaver.h"

#include <bit>

using namespace llvm;

namespace lanecheck {

TermPool::TermPool() : buckets(4096) { nodes.reserve(buckets.size()); }

void TermPool::failForWork() { throw TermError("the limit on work for one case was reached"); }

Term TermPool::allocate(Node header, ArrayRef<Term> words) {
  if (size() == maxTerms)
    throw TermError("more than " + std::to_string(maxTerms) + " terms");
  // A sum that an endless loop goes on adding to has few terms, each longer than the last.
  constexpr size_t maxMebibytes = 512;
  if (arena.getBytesAllocated() > maxMebibytes << 20)
    throw TermError("more than " + std::to_string(maxMebibytes) + " MiB of terms");
  if (const char *reason = MemoryBudget::shortage())
    throw TermError(reason);
  header.id = size();
  void *memory = arena.Allocate(sizeof(Node) + words.size() * sizeof(Term), alignof(Node));
  Node *node = new (memory) Node(header);
  std::uninitialized_copy(words.begin(), words.end(), reinterpret_cast<Term *>(node + 1));
  nodes.push_back(Term(reinterpret_cast<uint64_t>(node)));
  return nodes.back();
}

Term TermPool::variable(VariableKind kind, unsigned width, const Twine &label, StringRef rule) {
  if (width == 0 || width > maxWidth)
    throw TermError("a value of " + std::to_string(width) + " bits");
  if (std::optional<Bits> value = pin ? pin(kind) : std::nullopt)
    return constant(width, *value);
  StringRef saved;
  if (!label.isTriviallyEmpty()) {
    SmallVector<char, 64> storage;
    saved = label.toStringRef(storage).copy(arena);
  }
  Node header{.op = Op::Variable,
              .width = static_cast<uint8_t>(width),
              .contents = static_cast<uint8_t>(1U << static_cast<unsigned>(kind)),
              .attributes = {.number = static_cast<uint32_t>(variableTable.size())}};
  return variableTable.emplace_back(kind, saved, allocate(header, {}), rule).term;
}

Term TermPool::largeConstant(unsigned width, Bits value) {
  if (width > maxWidth)
    throw TermError("a value of " + std::to_string(width) + " bits");
  return findOrAdd({.op = Op::Constant, .width = static_cast<uint8_t>(width)},
                   {Term(static_cast<uint64_t>(value)), Term(static_cast<uint64_t>(value >> 64))});
}

Term TermPool::intern(Op op, unsigned width, ArrayRef<Term> operands, Attributes attributes) {
  spend(operands.size());
  uint8_t contents = isChoice(op) ? Node::choiceBit : 0;
  if (op == Op::OneOf && attributes.number)
    contents |= Node::expansionsBit;
  for (Term operand : operands)
    contents |= operand.contents();
  return inThisCase(findOrAdd({.op = op,
                               .width = static_cast<uint8_t>(width),
                               .contents = contents,
                               .operandCount = static_cast<uint32_t>(operands.size()),
                               .attributes = attributes},
                              operands));
}

Term TermPool::inThisCase(Term term) const {
  for (auto [known, value] : assumed)
    if (known == term)
      return value;
  return term;
}

Term TermPool::findOrAdd(Node header, ArrayRef<Term> words) {
  constexpr uint64_t multiplier = 0x9e3779b97f4a7c15;
  uint64_t hash = std::bit_cast<uint64_t>(header.attributes) * multiplier +
                  (static_cast<unsigned>(header.op) << 8 | header.width);
  for (Term word : words)
    hash = (std::rotl(hash, 23) ^ word.raw) * multiplier;
  hash >>= 32;

  size_t mask = buckets.size() - 1;
  size_t index = hash & mask;
  for (; buckets[index].id != Bucket::noId; index = (index + 1) & mask) {
    if (buckets[index].hash != hash)
      continue;
    Term candidate = nodes[buckets[index].id];
    const Node &node = candidate.node();
    if (node.op == header.op && node.width == header.width &&
        node.operandCount == header.operandCount && node.attributes == header.attributes &&
        std::equal(words.begin(), words.end(), reinterpret_cast<const Term *>(&node + 1)))
      return candidate;
  }
  Term added = allocate(header, words);
  buckets[index] = {static_cast<uint32_t>(hash), added.id()};
  if (++internedCount * 2 > buckets.size())
    grow();
  return added;
}

void TermPool::grow() {
  std::vector<Bucket> larger(buckets.size() * 4);
  size_t mask = larger.size() - 1;
  for (Bucket bucket : buckets) {
    if (bucket.id == Bucket::noId)
      continue;
    size_t index = bucket.hash & mask;
    while (larger[index].id != Bucket::noId)
      index = (index + 1) & mask;
    larger[index] = bucket;
  }
  buckets = std::move(larger);
}

} // namespace lanecheck
