#include "generators/triton/Layouts.h"

#include "generators/Random.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanecheck::gen::triton {

unsigned productOf(ArrayRef<unsigned> sizes) { return product_of(sizes); }

Shape resultShapeOf(const Reduction &reduction) {
  Shape shape = reduction.shape;
  if (reduction.op == Op::TritonReduce)
    shape.erase(shape.begin() + axisOf(reduction));
  return shape;
}

Shape axesInOrder(unsigned rank, unsigned number) {
  Shape left(reverse(seq(rank))), order;
  for (; !left.empty(); number /= left.size() + 1) {
    order.push_back(left[number % left.size()]);
    left.erase(left.begin() + number % left.size());
  }
  return order;
}

static std::string listOf(ArrayRef<unsigned> numbers) {
  return formatv("[{0}]", iterator_range(numbers));
}

static std::string blocked(const Shape &perThread, const Shape &lanes, const Shape &warps,
                           unsigned order) {
  return formatv("#ttg.blocked<{{sizePerThread = {0}, threadsPerWarp = {1}, warpsPerCTA = {2}, "
                 "order = {3}}>",
                 listOf(perThread), listOf(lanes), listOf(warps),
                 listOf(axesInOrder(lanes.size(), order)));
}

/// Each bit of a lane's or a warp's number selects any one bit of a coordinate, or none. The
/// registers take the rest.
static std::string linear(const Reduction &reduction, Target target) {
  Random random(reduction.salt, 1);
  size_t rank = reduction.shape.size();
  std::vector<std::string> bases;
  for (auto [axis, size] : enumerate(reduction.shape))
    for (unsigned bit = 1; bit < size; bit *= 2) {
      Shape basis(rank, 0);
      basis[axis] = bit;
      bases.insert(bases.begin() + random.below(bases.size() + 1), listOf(basis));
    }
  unsigned laneBits = Log2_32(target.waveSize), warpBits = Log2_32(productOf(reduction.warps));
  size_t slots = std::max<size_t>(bases.size() + random.percent(30),
                                  laneBits + warpBits + Log2_32(productOf(reduction.perThread)));
  while (bases.size() < slots)
    bases.insert(bases.begin() + random.below(bases.size() + 1), listOf(Shape(rank, 0)));
  ArrayRef<std::string> all = bases;
  return formatv("#ttg.linear<{{register = [{0}], lane = [{1}], warp = [{2}], block = []}>",
                 iterator_range(all.drop_front(laneBits + warpBits)),
                 iterator_range(all.take_front(laneBits)),
                 iterator_range(all.slice(laneBits, warpBits)));
}

/// That of the result of a matrix product on this chip.
static std::string matrix(const Reduction &reduction, Target target) {
  std::string warps = "warpsPerCTA = " + listOf(reduction.warps);
  bool isOtherForm = reduction.axisOrder % 2;
  unsigned version = target.chip->version;
  if (!target.isAmd()) {
    bool isOfWarpGroups = isOtherForm && version == 90 && reduction.warps[0] % 4 == 0;
    return formatv(
        "#ttg.nvidia_mma<{{versionMajor = {0}, versionMinor = 0, {1}, instrShape = {2}}>",
        isOfWarpGroups ? 3 : 2, warps, isOfWarpGroups ? "[16, 16, 16]" : "[16, 8]");
  }
  if (target.chip->generation() > 9)
    return formatv("#ttg.amd_wmma<{{version = {0}, isTranspose = {1}, {2}}>",
                   target.chip->generation() - 10, isOtherForm, warps);
  return formatv("#ttg.amd_mfma<{{version = {0}, {1}, instrShape = {2}, isTransposed = {3}}>",
                 target.chip->name == "gfx90a"   ? 2
                 : target.chip->name == "gfx950" ? 4
                                                 : 3,
                 warps, *min_element(reduction.shape) >= 32 ? "[32, 32, 8]" : "[16, 16, 16]",
                 isOtherForm);
}

std::string layoutOf(const Reduction &reduction, Target target) {
  auto tiled = [&] {
    return blocked(reduction.perThread, reduction.lanes, reduction.warps, reduction.axisOrder);
  };
  switch (reduction.layout) {
  case Layout::None:
    return "";
  case Layout::Blocked:
    return tiled();
  case Layout::Sliced:
    return sliceOf(tiled(), reduction.salt % reduction.lanes.size());
  case Layout::Linear:
    return linear(reduction, target);
  case Layout::Matrix:
    return matrix(reduction, target);
  }
  llvm_unreachable("not a layout");
}

std::string someBlockedLayout(unsigned rank, unsigned warps, Target target, uint64_t salt) {
  Random random(salt, 2);
  auto spread = [&](unsigned total) {
    Shape sizes(rank, 1);
    for (; total > 1; total /= 2)
      sizes[random.below(rank)] *= 2;
    return sizes;
  };
  Shape perThread = spread(1U << random.below(3)), lanes = spread(target.waveSize),
        waves = spread(warps);
  return blocked(perThread, lanes, waves, random.below(24));
}

std::string sliceOf(StringRef layout, unsigned axis) {
  return layout.empty() ? ""
                        : formatv("#ttg.slice<{{dim = {0}, parent = {1}}>", axis, layout).str();
}

} // namespace lanecheck::gen::triton
