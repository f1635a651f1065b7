#include "generators/Specimen.h"

#include "generators/Fields.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace lanecheck::gen {

void repair(Specimen &specimen) {
  constexpr unsigned maxOptLevel = 3;
  Configuration &configuration = specimen.configuration;
  repair(specimen.recipe, configuration.target);
  auto strategies = strategiesFor(specimen.recipe.constructs(), configuration.target);
  if (!is_contained(strategies, configuration.strategy))
    configuration.strategy = strategies.front();
  if (!configuration.target.isAmd())
    configuration.selector = Selector::Dag;
  configuration.optLevel = std::min(configuration.optLevel, maxOptLevel);
}

template <typename Field>
static json::Value encode(const Field &field) {
  if constexpr (std::is_enum_v<Field>)
    return nameOf(field);
  else if constexpr (requires { field.name(); })
    return field.name();
  else if constexpr (std::is_integral_v<Field>)
    return field;
  else
    return json::Array(field);
}

template <typename Field>
static bool decodeName(const json::Value &value, Expected<Field> (*parse)(StringRef),
                       Field &field) {
  return !errorToBool(parse(value.getAsString().value_or("")).moveInto(field));
}

template <typename Field>
static bool decode(const json::Value &value, Field &field) {
  if constexpr (std::is_same_v<Field, Strategy>) {
    return decodeName(value, parseStrategy, field);
  } else if constexpr (std::is_same_v<Field, ScalarType>) {
    return decodeName(value, parseType, field);
  } else if constexpr (requires { Field::parse(""); }) {
    return decodeName(value, Field::parse, field);
  } else if constexpr (std::is_enum_v<Field>) {
    return any_of(allOf<Field>(), [&](Field choice) {
      field = choice;
      return value.getAsString() == nameOf(choice);
    });
  } else if constexpr (std::is_same_v<Field, bool>) {
    field = value.getAsBoolean().value_or(false);
    return value.getAsBoolean().has_value();
  } else if constexpr (std::is_integral_v<Field>) {
    field = static_cast<Field>(value.getAsUINT64().value_or(0));
    return value.getAsUINT64() == field;
  } else {
    const json::Array *array = value.getAsArray();
    return array && all_of(*array, [&](const json::Value &element) {
             return decode(element, field.emplace_back());
           });
  }
}

std::string textOf(const Specimen &specimen) {
  json::Array reductions;
  const Reduction plainest;
  for (const Reduction &reduction : specimen.recipe.reductions) {
    json::Object object;
    forEachField([&](StringRef name, auto member) {
      if (reduction.*member != plainest.*member)
        object[name] = encode(reduction.*member);
    });
    reductions.push_back(std::move(object));
  }
  const Configuration &configuration = specimen.configuration;
  json::Object object{{"target", encode(configuration.target)},
                      {"reductions", std::move(reductions)}};
  if (configuration.strategy != Configuration().strategy)
    object["strategy"] = encode(configuration.strategy);
  if (configuration.optLevel != Configuration().optLevel)
    object["opt"] = configuration.optLevel;
  if (configuration.backendOnly)
    object["backend_only"] = true;
  if (configuration.selector == Selector::Global)
    object["global_isel"] = true;
  if (specimen.recipe.isKernel)
    object["block"] = encode(specimen.recipe.block);
  return formatv("{0}", json::Value(std::move(object)));
}

/// A field that is left out keeps its value.
template <typename Field>
static bool read(const json::Value &value, StringRef name, Field &field, json::Path path) {
  const json::Object *object = value.getAsObject();
  if (object && (!object->get(name) || decode(*object->get(name), field)))
    return true;
  path.field(name).report("not a value that this field takes");
  return false;
}

static bool fromJSON(const json::Value &value, Reduction &reduction, json::Path path) {
  bool isValid = true;
  forEachField([&](StringRef name, auto member) {
    isValid = isValid && read(value, name, reduction.*member, path);
  });
  return isValid;
}

static bool fromJSON(const json::Value &value, Specimen &specimen, json::Path path) {
  specimen = {};
  auto &[configuration, recipe] = specimen;
  json::ObjectMapper mapper(value, path);
  std::vector<Reduction> reductions;
  bool usesGlobalIsel = false;
  if (!(mapper && mapper.map("reductions", reductions) &&
        read(value, "target", configuration.target, path) &&
        read(value, "strategy", configuration.strategy, path) &&
        read(value, "opt", configuration.optLevel, path) &&
        read(value, "backend_only", configuration.backendOnly, path) &&
        read(value, "global_isel", usesGlobalIsel, path) &&
        read(value, "block", recipe.block, path)))
    return false;
  if (!configuration.target.chip) {
    path.field("target").report("missing value");
    return false;
  }
  configuration.selector = usesGlobalIsel ? Selector::Global : Selector::Dag;
  recipe.reductions.assign(reductions.begin(), reductions.end());
  recipe.isKernel = value.getAsObject()->get("block");
  repair(specimen);
  return true;
}

Expected<Specimen> parseSpecimen(StringRef text) { return json::parse<Specimen>(text, "case"); }

} // namespace lanecheck::gen
