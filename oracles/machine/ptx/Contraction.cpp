#include "oracles/machine/ptx/Contraction.h"

#include "oracles/machine/ptx/Semantics.h"

namespace lanecheck::ptx {

/// Flips the sign of each element.
static Term negated(TermBuilder &terms, Type type, Term value) {
  Bits sign = signBit(type.elementWidth);
  return terms.bitXor(value, terms.constant(type.width(), sign | sign << type.elementWidth));
}

std::optional<Contraction::Product> Contraction::productIn(const Lane &lane, unsigned operand,
                                                           Term value) const {
  const Operand &source = lane.instruction.operands[operand];
  if (source.kind != Operand::Kind::Register)
    return std::nullopt;
  auto found = products.find(&lane.cell(source.index));
  if (found == products.end() || found->second.rounded != value)
    return std::nullopt;
  return found->second;
}

Term Contraction::fuse(const Lane &lane, const Sources &sources, Term separate) const {
  TermBuilder &terms = lane.terms;
  const Form &form = lane.form;
  Term result = separate;
  for (unsigned operand : {1, 2}) {
    std::optional<Product> product = productIn(lane, operand, operand == 1 ? sources.a : sources.b);
    if (!product)
      continue;
    Sources fused{terms, form, product->left, product->right, operand == 1 ? sources.b : sources.a};
    if (form.name == "sub") {
      Term &subtracted = operand == 1 ? fused.c : fused.a;
      subtracted = negated(terms, form.type, subtracted);
    }
    Term isFused = lane.warp.block.compilerChoice(lane.instruction, operand,
                                                  "whether ptxas fuses a product into the sum");
    // Element by element, so that each is a choice between two floats.
    Term whole = evaluate(fusedMultiplyAdd, fused);
    for (unsigned width = form.type.elementWidth, lowest = 0; lowest < whole.width();
         lowest += width)
      result = terms.insert(result, lowest,
                            terms.select(isFused, terms.extract(whole, lowest, width),
                                         terms.extract(result, lowest, width)));
  }
  return result;
}

Term Contraction::adjust(const Lane &lane, const Sources &sources, Term result) {
  const Form &form = lane.form;
  std::optional<Product> made;
  if (isFusableProduct(form)) {
    made = {result, sources.a, sources.b};
  } else if (form.name == "mov") {
    made = productIn(lane, 1, sources.a);
  } else if (leavesRoundingOpen(form) && form.name == "neg") {
    if (std::optional<Product> product = productIn(lane, 1, sources.a))
      made = {result, negated(lane.terms, form.type, product->left), product->right};
  } else if (isFusableSum(form)) {
    result = fuse(lane, sources, result);
  }

  const Operand &destination = lane.instruction.operands[0];
  if (destination.kind == Operand::Kind::Register && made)
    products[&lane.cell(destination.index)] = *made;
  else if (destination.kind == Operand::Kind::Register && lane.guard.isTrue())
    products.erase(&lane.cell(destination.index));
  return result;
}

} // namespace lanecheck::ptx
