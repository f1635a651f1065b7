#include "Events.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Pass.h"
#include "llvm/Support/xxhash.h"

#include <cstring>

using namespace llvm;

namespace lanecheck::worker {

static bool isWanted;
static StringMap<std::vector<uint32_t>> eventsByFunction;
static std::string edgeOwner;

/// One for each instrumented library. They register before this file's statics are constructed.
static std::vector<MutableArrayRef<uint8_t>> &edgeCounters() {
  static std::vector<MutableArrayRef<uint8_t>> regions;
  return regions;
}

/// The same in every process, which `hash_combine` need not be.
static uint64_t hashOf(std::initializer_list<uint64_t> parts) {
  return xxh3_64bits(
      ArrayRef(reinterpret_cast<const uint8_t *>(parts.begin()), parts.size() * sizeof(uint64_t)));
}

void startEvents(const protocol::Job &job) {
  isWanted = job.wantsEvents;
  edgeOwner.clear();
  eventsByFunction.clear();
}

bool wantsEvents() { return isWanted; }

std::vector<protocol::Events> takeEvents() {
  countEdgesFor("");
  std::vector<protocol::Events> all;
  all.reserve(eventsByFunction.size());
  for (auto &[function, hashes] : eventsByFunction) {
    llvm::sort(hashes);
    hashes.erase(llvm::unique(hashes), hashes.end());
    all.push_back({function.str(), std::move(hashes)});
  }
  return all;
}

void noteEvent(StringRef function, StringRef what, uint64_t detail) {
  if (isWanted && !function.empty())
    eventsByFunction[function].push_back(hashOf({xxh3_64bits(what), detail}));
}

/// Types that a legaliser treats alike are one: odd widths by their next power of two, and long
/// vectors by whether their length is one.
static uint64_t classOf(const Type *type) {
  constexpr unsigned longestExact = 8;
  const auto *vector = dyn_cast<FixedVectorType>(type);
  unsigned length = vector ? vector->getNumElements() : 0;
  if (length > longestExact)
    length = longestExact + 1 + isPowerOf2_32(length);
  unsigned width = type->getScalarSizeInBits();
  return hashOf({type->getScalarType()->getTypeID(), bit_ceil(width), isPowerOf2_32(width), length,
                 type->isPtrOrPtrVectorTy() ? type->getPointerAddressSpace() : 0});
}

static uint64_t operationOf(const Value *value) {
  if (const auto *call = dyn_cast<IntrinsicInst>(value))
    return xxh3_64bits(Intrinsic::getBaseName(call->getIntrinsicID()));
  return isa<Constant>(value) ? 0 : value->getValueID();
}

void noteOperations(const Module &module, StringRef backEnd) {
  if (!isWanted)
    return;
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function)) {
      uint64_t operation = operationOf(&instruction);
      const Type *type = instruction.getType();
      const Type *firstType =
          instruction.getNumOperands() ? instruction.getOperand(0)->getType() : type;
      noteEvent(function.getName(), backEnd,
                hashOf({operation, classOf(type), classOf(firstType)}));
      unsigned flags = instruction.getRawSubclassOptionalData();
      if (isa<FPMathOperator>(instruction))
        flags = instruction.hasNoNaNs() + 2 * instruction.hasNoSignedZeros();
      for (const Value *operand : instruction.operand_values())
        noteEvent(function.getName(), backEnd,
                  hashOf({operation, flags, operationOf(operand),
                          classOf(operand->getType()->getScalarType())}));
    }
}

void countEdgesFor(StringRef function) {
  if (!isWanted || edgeCounters().empty() || function == edgeOwner)
    return;
  uint64_t before = 0;
  for (MutableArrayRef<uint8_t> counters : edgeCounters()) {
    // Nearly all are zero, and `memcmp` passes over those quickly.
    static constexpr uint8_t zeros[64] = {};
    for (size_t start = 0; start < counters.size(); start += sizeof zeros) {
      size_t size = std::min(sizeof zeros, counters.size() - start);
      if (std::memcmp(&counters[start], zeros, size) == 0)
        continue;
      for (size_t edge = start; edge < start + size; ++edge)
        if (std::exchange(counters[edge], 0))
          noteEvent(edgeOwner, "edge", before + edge);
    }
    before += counters.size();
  }
  edgeOwner = function;
}

Pass *createEdgeCountingPass() {
  static char id;
  struct EdgeCountingPass final : FunctionPass {
    EdgeCountingPass() : FunctionPass(id) {}
    void getAnalysisUsage(AnalysisUsage &usage) const override { usage.setPreservesAll(); }
    bool runOnFunction(Function &function) override {
      countEdgesFor(function.getName());
      return false;
    }
  };
  return isWanted && !edgeCounters().empty() ? new EdgeCountingPass() : nullptr;
}

} // namespace lanecheck::worker

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): SanitizerCoverage's.
extern "C" void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *stop) {
  auto &regions = lanecheck::worker::edgeCounters();
  if (regions.empty() || regions.back().data() != start)
    regions.emplace_back(start, stop);
}
