#include "tests/reference/Interpreted.h"

#include "oracles/terms/Evaluator.h"

#include <bit>

namespace lanecheck::test {
namespace {

uint64_t numberOf(Value value) {
  return value.poison.isTrue() ? Interpreted::poison : concrete(value.bits, "a test's result");
}

} // namespace

llvm::Expected<std::unique_ptr<Source>> tryToRead(llvm::StringRef text) {
  static SourceReader reader;
  bool isLlvmIr = text.contains("define ") || text.starts_with("BC");
  return reader.read({text, "input"}, isLlvmIr ? Language::LlvmIr : Language::Mlir);
}

std::unique_ptr<Source> read(llvm::StringRef text) {
  llvm::Expected<std::unique_ptr<Source>> source = tryToRead(text);
  if (!source)
    throw std::runtime_error(toString(source.takeError()));
  return std::move(*source);
}

Setup given(Numbers values) {
  auto next = std::make_shared<size_t>(0);
  return {[values = std::move(values), next](const Input &) { return values.at((*next)++); }};
}

Setup counting(BlockSize block, llvm::StringRef target) {
  return {
      [](const Input &input) { return 1 + (input.lane ? *input.lane : input.element.value_or(0)); },
      block, target};
}

uint64_t f32(float value) { return std::bit_cast<uint32_t>(value); }

Interpreted::Interpreted(llvm::StringRef text, const Setup &setup) : source(read(text)) {
  const SourceFunction &function = *source->functions()[setup.function];
  Launch::InputValues values;
  if (setup.inputs)
    values = [inputs = setup.inputs](const Input &input, unsigned) { return inputs(input); };
  launch.emplace(terms, function.signature, llvm::cantFail(Target::parse(setup.target)),
                 setup.block, values);
  run = runToEnd(function, *launch, Memory::Side::Source);
  // Tests read the buffers as thread 0.
  run->memory.barrier();
}

Numbers Interpreted::results() const {
  Numbers numbers;
  for (Value value : run->returned[0])
    numbers.push_back(numberOf(value));
  return numbers;
}

Numbers Interpreted::resultsOfLanes() const {
  Numbers numbers;
  for (const std::vector<Value> &values : run->returned)
    numbers.push_back(numberOf(values[0]));
  return numbers;
}

Numbers Interpreted::buffer(unsigned parameter, unsigned count, unsigned width) {
  uint64_t address = concrete(launch->argument(parameter, 0), "a buffer");
  Numbers numbers;
  for (unsigned index = 0; index < count; ++index)
    numbers.push_back(numberOf(run->memory.load(
        {.address = address + index * width / 8, .type = ScalarType::integer(width)})));
  return numbers;
}

bool Interpreted::allows(Value value, Bits bits) {
  Evaluator evaluator({value.bits, value.poison});
  evaluator.runOnSets([](Term variable) { return Allowed::anything(variable.width()); });
  return evaluator.setOfRoot(0).contains(bits) || evaluator.setOfRoot(1).contains(1);
}

std::string stopOf(llvm::StringRef text, const Setup &setup) {
  try {
    Interpreted interpreted(text, setup);
    return "";
  } catch (const Stop &stop) {
    std::string kind = stop.kind == Stop::Kind::Undecided ? "undecided: "
                       : stop.kind == Stop::Kind::Fault   ? "fault: "
                                                          : "concrete: ";
    return kind + stop.what();
  }
}

} // namespace lanecheck::test
