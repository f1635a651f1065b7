// ptxas may fuse a float `mul` with an `add` or `sub` if neither has a rounding modifier. Code must
// be right either way, so such a sum is a choice between the fused and the separate result.
#pragma once

#include "oracles/machine/ptx/Lane.h"

namespace lanecheck::ptx {

/// Follows the products of one warp through its registers.
class Contraction {
public:
  /// Sees each pure instruction before its result is written, and returns the result to write.
  Term adjust(const Lane &lane, const Sources &sources, Term result);

private:
  struct Product {
    /// What the register held. If it now holds something else, the entry is stale.
    Term rounded;
    Term left, right;
  };

  std::optional<Product> productIn(const Lane &lane, unsigned operand, Term value) const;
  Term fuse(const Lane &lane, const Sources &sources, Term separate) const;

  llvm::DenseMap<const Cell *, Product> products;
};

} // namespace lanecheck::ptx
