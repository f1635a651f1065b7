#include "harness/guidance/Features.h"

#include "generators/Generator.h"
#include "harness/toolchain/Diagnosis.h"
#include "harness/triage/identify/Message.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {
namespace {

class Observer {
public:
  explicit Observer(const Configuration &configuration)
      : chip(xxh3_64bits(configuration.target.name())),
        backEnd(stable_hash_combine(configuration.target.isAmd(),
                                    static_cast<unsigned>(configuration.selector))) {}

  Observation observe(const Lowering &lowering, ArrayRef<StringRef> functions,
                      const Result &result) {
    for (uint32_t event : lowering.events)
      add(event);
    unsigned instructions = 0;
    for (StringRef function : functions)
      for (StringRef line : split(function, '\n'))
        instructions += addInstruction(line);
    add(stable_hash_combine(backEnd, static_cast<unsigned>(result.verdict),
                            xxh3_64bits(nameOf(result.symptom).str() + signatureOf(result))));
    sort(features);
    features.erase(unique(features), features.end());
    return {std::move(features), costOf(result, instructions)};
  }

private:
  /// In instructions compiled. Running one for 64 threads costs about as much. A case with no
  /// proof meets every stage of the judge, or is compiled again.
  static unsigned costOf(const Result &result, unsigned instructions) {
    constexpr unsigned perCase = 60, perUnproved = 1000, threadsPerUnit = 64;
    unsigned threads = result.subject.block.threads() * std::max<size_t>(result.launches.size(), 1);
    return perCase + instructions * (1 + threads / threadsPerUnit) +
           (result.verdict == Verdict::Proved ? 0 : perUnproved);
  }

  void add(stable_hash hash) { features.push_back(static_cast<uint32_t>(hash) >> 1); }

  /// `v[4:5]` is taken for `v4`, `-|v1|` and `v1.h` for `v1`. Zero if it is no register.
  static stable_hash registerIn(StringRef operand) {
    operand = operand.ltrim(" \t-|[{");
    StringRef file = operand.take_while([](char byte) { return byte == '%' || isLower(byte); });
    StringRef digits = operand.drop_front(file.size()).ltrim('[');
    unsigned number = 0;
    if (file.empty() || digits.consumeInteger(10, number))
      return 0;
    return stable_hash_combine(xxh3_64bits(file), number);
  }

  /// Both assembly languages indent an instruction, and put its destination first.
  bool addInstruction(StringRef line) {
    if (line.size() < 2 || line[0] != '\t' || !isLower(line[1]))
      return false;
    auto [mnemonic, operands] = getToken(line);
    stable_hash opcode = xxh3_64bits(mnemonic);
    add(stable_hash_combine(chip, backEnd, opcode));
    auto [destination, sources] = operands.split(',');
    for (StringRef source : split(sources, ','))
      if (stable_hash writer = lastWriters.lookup(registerIn(source)))
        add(stable_hash_combine(backEnd, writer, opcode));
    if (stable_hash written = registerIn(destination))
      lastWriters[written] = opcode;
    return true;
  }

  const stable_hash chip, backEnd;
  std::vector<Feature> features;
  /// The opcode, by register.
  DenseMap<stable_hash, stable_hash> lastWriters;
};

} // namespace

Expected<Observed> checkAndObserve(Checker &checker, const SourceModule &module,
                                   ArrayRef<Case> cases) {
  Expected<std::vector<Lowering>> lowerings = checker.lower(module, cases, Checker::Keep::Events);
  if (!lowerings)
    return lowerings.takeError();
  Observed observed{checker.judge(module, cases, *lowerings)};

  // Each function with its callees.
  DenseMap<const std::string *, StringMap<SmallVector<StringRef, 1>>> functionsByModule;
  for (auto [lowering, result] : zip_equal(*lowerings, observed.results)) {
    auto [functions, isNew] = functionsByModule.try_emplace(lowering.assembly.get());
    if (isNew && lowering.assembly)
      for (const Definition &definition : definitionsIn(*lowering.assembly))
        functions->second[gen::callerOf(definition.name)].push_back(definition.text);
    observed.observations.push_back(
        Observer(result.subject.configuration)
            .observe(lowering, functions->second.lookup(result.subject.function), result));
  }
  return observed;
}

} // namespace lanecheck
