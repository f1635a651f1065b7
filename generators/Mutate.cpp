#include "generators/Mutate.h"

#include "generators/Fields.h"
#include "generators/Matrix.h"
#include "generators/Mix.h"
#include "generators/Ops.h"
#include "generators/triton/Triton.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck::gen {

/// Sizes matter by their neighbours and their powers of two.
static unsigned nudged(unsigned size, Random &random) {
  return random.oneOf({size + 1, size - (size > 0), size * 2, size / 2, random.between(0, 9),
                       random.between(1, 17), 1U << random.between(0, 5)});
}

template <typename Field>
static void change(Field &field, Random &random) {
  if constexpr (std::is_enum_v<Field>) {
    field = random.pick(allOf<Field>());
  } else if constexpr (std::is_same_v<Field, bool>) {
    field = !field;
  } else if constexpr (std::is_same_v<Field, uint8_t>) {
    field ^= 1U << random.below(8);
  } else if constexpr (std::is_integral_v<Field>) {
    field = nudged(field, random);
  } else if constexpr (std::is_same_v<Field, ScalarType>) {
    field = random.percent(90) ? random.pick(commonTypes())
                               : ScalarType::integer(random.between(2, maxWidth));
  } else if (field.empty() || random.percent(15)) {
    field.insert(field.begin(), random.between(1, 5));
  } else if (random.percent(10)) {
    field.pop_back();
  } else {
    change(field[random.below(field.size())], random);
  }
}

static void changeAnyField(Reduction &reduction, Random &random) {
  unsigned count = 0;
  forEachField([&](StringRef, auto) { ++count; });
  unsigned before = random.below(count);
  bool resets = random.percent(20);
  forEachField([&](StringRef, auto member) {
    if (before-- != 0)
      return;
    if (resets)
      reduction.*member = Reduction().*member;
    else
      change(reduction.*member, random);
  });
}

/// The back end's paths part most by type and length, so those have a share of their own.
static void changeOnce(Recipe &recipe, Target target, Random &random) {
  auto &reductions = recipe.reductions;
  Reduction &reduction = reductions[random.below(reductions.size())];
  unsigned choice = random.below(100);
  if (recipe.isTriton() && choice >= 85)
    triton::chooseTensor(reduction, target, random);
  else if (choice < 14)
    change(reduction.type, random);
  else if (choice < 26)
    change(reduction.shape, random);
  else if (choice < 34)
    change(reduction.kind, random);
  else if (choice < 38)
    change(*random.oneOf({&recipe.block.x, &recipe.block.x, &recipe.block.y}), random);
  else if (choice < 40)
    change(recipe.isKernel, random);
  else if (choice < 44 && reductions.size() > 1)
    reductions.erase(&reduction);
  else
    changeAnyField(reduction, random);
}

static Recipe mutate(Recipe recipe, Target target, Random &random) {
  constexpr unsigned attempts = 30;
  // A mutant with fewer changes shows little that its parent did not.
  unsigned changesLeft = random.between(2, 6);
  // Many changes are to a field that the op does not have, and `repair` undoes them.
  for (unsigned attempt = 0; attempt < attempts && changesLeft; ++attempt) {
    Recipe changed = recipe;
    changeOnce(changed, target, random);
    repair(changed, target);
    if (changed.isTriton() != recipe.isTriton())
      continue;
    changesLeft -= changed != recipe;
    recipe = std::move(changed);
  }
  return recipe;
}

static Recipe crossOver(Recipe first, const Recipe &second, Target target, Random &random) {
  Reduction donor = random.pick(second.reductions);
  if (first.reductions.size() < 3 && random.percent(15)) {
    if (random.percent(50)) {
      donor.operand = Operand::Previous;
      donor.type = first.reductions.back().type;
    }
    first.reductions.push_back(std::move(donor));
  } else {
    Reduction &reduction = first.reductions[random.below(first.reductions.size())];
    forEachField([&](StringRef, auto member) {
      if (random.percent(40))
        reduction.*member = donor.*member;
    });
  }
  repair(first, target);
  return first;
}

static void changeConfiguration(Specimen &specimen, const Filters &filters, Random &random) {
  Configuration &configuration = specimen.configuration;
  unsigned choice = random.below(100);
  if (choice < 55)
    configuration.target = random.pick(targetsIn(filters));
  else if (choice < 70)
    configuration.optLevel = filters.optLevel.value_or(random.between(0, 3));
  else if (choice < 85)
    configuration.backendOnly = filters.backendOnly.value_or(!configuration.backendOnly);
  else
    configuration.selector = filters.selector.value_or(
        configuration.selector == Selector::Dag ? Selector::Global : Selector::Dag);
  repair(specimen);
}

Specimen mutate(Specimen specimen, Random &random) {
  Configuration &configuration = specimen.configuration;
  if (random.percent(25))
    changeConfiguration(specimen, {}, random);
  specimen.recipe = mutate(std::move(specimen.recipe), configuration.target, random);
  if (random.percent(25))
    configuration.strategy =
        random.pick(strategiesFor(specimen.recipe.constructs(), configuration.target));
  repair(specimen);
  return specimen;
}

Specimen crossOver(Specimen first, const Specimen &second, Random &random) {
  first.recipe =
      crossOver(std::move(first.recipe), second.recipe, first.configuration.target, random);
  repair(first);
  return first;
}

bool areAkin(const Specimen &first, const Specimen &second) {
  Target target = first.configuration.target;
  return target.isAmd() == second.configuration.target.isAmd() &&
         first.configuration.selector == second.configuration.selector &&
         first.recipe.language() == second.recipe.language() &&
         strategiesFor(first.recipe.constructs(), target) ==
             strategiesFor(second.recipe.constructs(), target);
}

/// Whether it passes the filters, and can be lowered in this batch.
static bool fits(const Recipe &recipe, const Batch &batch, const Filters &filters) {
  auto allows = [](const auto &choices, auto value) {
    return choices.empty() || is_contained(choices, value);
  };
  auto isAllowed = [&](const Reduction &reduction) {
    return allows(filters.ops, reduction.op) && allows(filters.kinds, reduction.kind) &&
           allows(filters.types, reduction.type);
  };
  const Configuration &configuration = batch.configuration;
  return recipe.language() == batch.language && (recipe.isKernel || !filters.block) &&
         all_of(recipe.reductions, isAllowed) &&
         is_contained(strategiesIn(filters, recipe, configuration.target), configuration.strategy);
}

Batch mutatedBatch(ArrayRef<Specimen> parents, size_t caseCount, const Filters &filters,
                   Random random) {
  constexpr unsigned attempts = 50;
  auto batchOf = [](const Specimen &specimen) {
    return Batch{
        specimen.configuration, specimen.recipe.language(), {specimen.configuration.strategy}};
  };
  // Their own configuration has already shown the parents' rare features, so try one near it.
  Specimen lead = parents.front();
  changeConfiguration(lead, filters, random);
  if (!fits(lead.recipe, batchOf(lead), filters))
    lead = parents.front();
  Batch batch = batchOf(lead);
  Target target = batch.configuration.target;

  unsigned refusalsLeft = drawsRefusedCases(random) ? refusedCasesPerBatch : 0;
  while (batch.recipes.size() < caseCount) {
    Recipe chosen = lead.recipe;
    for (unsigned attempt = 0; attempt < attempts; ++attempt) {
      Recipe recipe = random.pick(parents).recipe;
      recipe = random.percent(25)
                   ? crossOver(std::move(recipe), random.pick(parents).recipe, target, random)
                   : mutate(std::move(recipe), target, random);
      if (!fits(recipe, batch, filters) || is_contained(batch.recipes, recipe))
        continue;
      chosen = std::move(recipe);
      // Nearly any expression shows the guide something new, and they would crowd out the rest.
      if (chosen.hasExpression() && chosen.reductions.front().op != Op::Expression &&
          random.percent(85))
        continue;
      if ((refusalsLeft || !isUsuallyRefused(chosen, batch)) &&
          (!isOnlyTestable(chosen, target) || random.percent(3)))
        break;
    }
    if (refusalsLeft && isUsuallyRefused(chosen, batch))
      --refusalsLeft;
    batch.recipes.push_back(std::move(chosen));
  }
  return batch;
}

} // namespace lanecheck::gen
