#include "harness/check/Blocks.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

std::vector<std::vector<BlockSize>> furtherBlocks(const SourceFunction &function,
                                                  const Result &first) {
  unsigned wave = first.subject.configuration.target.waveSize;
  unsigned threads = first.subject.block.threads();
  std::vector<std::vector<BlockSize>> lists;
  auto add = [&](std::vector<BlockSize> blocks) {
    erase_if(blocks, [&](BlockSize block) {
      return block == first.subject.block || block.threads() < function.minThreads ||
             block.threads() > function.maxThreads;
    });
    if (!blocks.empty())
      lists.push_back(std::move(blocks));
  };

  // The largest block shows most, and is run where it costs little.
  constexpr size_t mostTerms = 50'000;
  std::vector<BlockSize> several = {{4 * wave}, {2 * wave}};
  if (first.size && first.size * BlockSize::maxThreads <= mostTerms * threads)
    several.insert(several.begin(), {BlockSize::maxThreads});
  if (threads > wave)
    add({{wave}});
  if (function.maxThreads == BlockSize::maxThreads)
    add(several);
  // The last wave need not be full.
  add({{wave + wave / 2 - 1}, {wave - 1}});
  if (first.dependsOnBlockShape)
    add({{wave / 2, 4, 2}, {wave, 2}, {wave / 8, 4, 2}, {wave / 2, 2}, {2, 2, 2}, {2, 2}});
  return lists;
}

BlockSize firstBlockFor(const Executable &code, const SourceFunction &function, BlockSize usual) {
  if (std::optional<BlockSize> required = code.requiredBlock())
    return function.allows(*required) ? *required : usual;
  // A bound of the source's own is one that the code must keep to.
  if (function.maxThreads == BlockSize::maxThreads)
    for (unsigned threads = usual.threads(); threads >= function.minThreads; --threads)
      if (code.allows({threads}))
        return {threads};
  return usual;
}

} // namespace lanecheck
