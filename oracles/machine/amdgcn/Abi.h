// The state in which a kernel or a plain function starts, as AMDGPUUsage describes it for the
// amdhsa operating system, and where a function leaves its results.
#pragma once

#include "oracles/machine/amdgcn/Wavefront.h"

namespace lanecheck::amdgcn {

/// Where a wave's scratch starts within that of the queue. A kernel must add it to its resource.
constexpr uint32_t scratchWaveOffset = 1 << 30;
/// The buffer resource that stands for the wave's scratch memory. Its base has 48 bits, and adding
/// the wave's offset to that of the queue carries.
constexpr Bits scratchResource = Bits(0x00ea4fac'ffffffff) << 64 | 0x8000'7e01'2000'0000;
/// The base of the queue's scratch, for flat accesses. Adding the wave's offset carries.
constexpr uint64_t flatScratchBase = 0x7e00'e000'0000;
/// For each thread. It is more than any chip has, and costs nothing until it is touched.
constexpr uint64_t scratchBytes = 1 << 20;

void runKernel(Run &run, const Module &module, const Function &function, const Kernel &kernel);
llvm::ArrayRef<KernelArgument> explicitArgumentsOf(const KernelMetadata &metadata);
void runFunction(Run &run, const Module &module, const Function &function);

// What the two have in common.

/// Otherwise the hardware sets FLAT_SCRATCH up, and there is no scratch resource.
bool usesBufferScratch(const Chip &chip);
void setFlatScratch(Wavefront &wave);

/// Memory that the runtime fills for a launch. Each workgroup gets its own copy, so that filling
/// it races with nothing.
uint64_t allocateLaunchRecord(Run &run, llvm::StringRef name, uint64_t size);

/// What the dispatch packet says of a kernel. A plain function does not know its kernel.
struct DispatchedKernel {
  uint64_t scratchBytes, sharedBytes, argumentsAddress;
};
/// Allocates the dispatch packet, and returns its address.
uint64_t createDispatchPacket(Run &run, std::optional<DispatchedKernel> kernel);
/// Stores the hidden arguments that the launch decides.
void storeHiddenArguments(Run &run, uint64_t address, llvm::ArrayRef<KernelArgument> arguments);
/// Their layout where no metadata gives one, beginning at `offset`.
std::vector<KernelArgument> standardHiddenArguments(const Module &module, uint64_t offset);
constexpr uint64_t hiddenArgumentBytes = 256;

/// The work-item's ids with ten bits each, the first `dimensions` of them.
Term packedIds(Run &run, unsigned thread, unsigned dimensions);
void setScalar(Wavefront &wave, unsigned first, unsigned count, Bits value);
void setWorkgroupId(Wavefront &wave, unsigned number, unsigned axis);
/// The ids of the workgroup and the wave, which gfx12 keeps in trap registers.
void setArchitectedIds(Wavefront &wave, bool hasY, bool hasZ);

/// The bits of one element of an argument. Pointers to LDS and scratch have 32.
unsigned elementWidth(const Parameter &parameter);
Term argumentElement(Run &run, unsigned parameter, unsigned thread, unsigned element);
/// In memory, a vector's elements lie bit to bit, and its size is rounded up to a power of two.
uint64_t allocatedSize(const Parameter &parameter);
uint64_t alignmentOf(const Parameter &parameter);
/// Stores a parameter for `thread`, as it lies in memory.
void storeArgument(Run &run, unsigned parameter, unsigned thread, uint64_t address);

} // namespace lanecheck::amdgcn
