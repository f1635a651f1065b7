#include "harness/check/CaseOptions.h"

#include "harness/support/FunctionNames.h"
#include "harness/toolchain/Ptxas.h"
#include "oracles/judge/InputText.h"
#include "oracles/judge/PinnedArguments.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <functional>

using namespace llvm;

namespace lanecheck {

template <typename T>
static Error addOnce(std::vector<T> &values, Expected<T> value) {
  if (!value)
    return value.takeError();
  if (!is_contained(values, *value))
    values.push_back(*value);
  return Error::success();
}

Error CaseOptions::set(StringRef option, StringRef value) {
  if (option == "--function")
    return addOnce<std::string>(functions, value.ltrim('@').str());
  if (option == "--target")
    return addOnce(targets, Target::parse(value));
  if (option == "--strategy")
    return addOnce(strategies, parseStrategy(value));
  if (option == "--block")
    return BlockSize::parse(value).moveInto(block);
  if (option == "--warps") {
    if (value.getAsInteger(10, warps.emplace()) || !isPowerOf2_32(*warps) || *warps > 32)
      return createStringError("bad number of warps '" + value +
                               "'; choose from 1, 2, 4, 8, 16, 32");
    return Error::success();
  }
  if (option == "--grid")
    return GridSize::parse(value).moveInto(grid);
  if (option == "--arg") {
    auto [name, number] = value.rsplit('=');
    if (name.empty() || number.empty())
      return createStringError("bad argument '" + value + "'; write NAME=VALUE");
    if (arguments.try_emplace(name.str(), number).first->second != number)
      return createStringError("the argument '" + name + "' is given two values");
    return Error::success();
  }
  if (option == "--shared-bytes") {
    constexpr uint64_t mostBytes = 1 << 20;
    if (value.getAsInteger(10, sharedBytes.emplace()) || *sharedBytes > mostBytes)
      return createStringError("bad size '" + value + "'; write 0 to " + Twine(mostBytes));
    return Error::success();
  }
  if (option == "--input") {
    input = value;
    isInputGiven = !value.trim().empty();
    return InputEntries::parse(value).takeError();
  }
  if (option == "--opt") {
    if (value.getAsInteger(10, optLevel.emplace()) || *optLevel > 3)
      return createStringError("unknown level '" + value + "'; choose from 0, 1, 2, 3");
    return Error::success();
  }
  if (option == "--isel") {
    selector = value == nameOf(Selector::Dag) ? Selector::Dag : Selector::Global;
    if (value != nameOf(*selector))
      return createStringError("unknown selector '" + value + "'; choose from dag, global");
    return Error::success();
  }
  return createStringError("unknown option '" + option +
                           "'; choose from --function, --target, --strategy, --block, --grid, "
                           "--shared-bytes, --arg, --opt, "
                           "--isel, --backend-only");
}

//===- The header of a file -----------------------------------------------===//

/// The line's text after the comment sign. Nothing if the line holds code.
static std::optional<StringRef> commentIn(StringRef line) {
  line = line.trim();
  if (line.empty() || line.starts_with("//") || line.starts_with(";"))
    return line.ltrim("/; \t");
  return std::nullopt;
}

static constexpr StringLiteral optionsKey = "lanecheck:", inputKey = "lanecheck-input:",
                               foundKey = "lanecheck-found:", toolchainKey = "lanecheck-toolchain:",
                               byPtxas = " by ptxas";

static Error readHeaderLine(StringRef comment, CaseOptions &header) {
  if (comment.consume_front(inputKey))
    return header.set("--input", comment.trim());
  if (comment.consume_front(toolchainKey))
    return json::parse<std::vector<std::string>>(comment).moveInto(header.toolchain.record);
  if (comment.consume_front(foundKey)) {
    comment = comment.trim();
    header.foundByPtxas = comment.consume_back(byPtxas);
    header.found = parseVerdict(comment);
    return header.found ? Error::success() : createStringError("unknown verdict '" + comment + "'");
  }
  // Prose may start with the program's name too.
  if (!comment.consume_front(optionsKey) || !comment.ltrim().starts_with("--"))
    return Error::success();

  while (!comment.trim().empty()) {
    StringRef word;
    std::tie(word, comment) = getToken(comment);
    if (word == "--backend-only") {
      header.backendOnly = true;
      continue;
    }
    auto [option, value] = word.split('=');
    if (value.empty())
      std::tie(value, comment) = getToken(comment);
    if (Error error = header.set(option, value))
      return error;
  }
  return Error::success();
}

Expected<CaseOptions> CaseOptions::withHeaderOf(MemoryBufferRef text) const {
  CaseOptions merged;
  unsigned lineNumber = 0;
  for (StringRef line : split(text.getBuffer(), '\n')) {
    ++lineNumber;
    std::optional<StringRef> comment = commentIn(line);
    if (!comment)
      break;
    if (Error error = readHeaderLine(*comment, merged))
      return createStringError(text.getBufferIdentifier() + ":" + Twine(lineNumber) +
                               ":1: error: " + toString(std::move(error)));
  }

  auto prefer = [&]<typename T, typename Owner>(T Owner::*member) {
    if (this->*member != T())
      merged.*member = this->*member;
  };
  prefer(&CaseOptions::functions);
  prefer(&CaseOptions::clangFlags);
  prefer(&CaseOptions::targets);
  prefer(&CaseOptions::strategies);
  prefer(&CaseOptions::block);
  prefer(&CaseOptions::grid);
  prefer(&CaseOptions::warps);
  prefer(&CaseOptions::sharedBytes);
  for (const auto &[name, value] : arguments)
    merged.arguments[name] = value;
  prefer(&CaseOptions::optLevel);
  prefer(&CaseOptions::selector);
  prefer(&CaseOptions::backendOnly);
  prefer(&CaseOptions::input);
  merged.isInputGiven = isInputGiven;
  if (!followsRecordedToolchain)
    merged.toolchain = {};
  return merged;
}

std::string headerOf(const Result &result, Language language) {
  std::string header;
  auto addLine = [&](StringRef key, StringRef value) {
    header += formatv("{0} {1} {2}\n", language == Language::Mlir ? "//" : ";", key, value);
  };
  addLine(optionsKey, optionsOf(result.subject));
  if (!result.toolchain.empty())
    addLine(toolchainKey, formatv("{0}", json::Value(json::Array(result.toolchain))).str());
  if (!result.input.empty())
    addLine(inputKey, result.input);
  bool isByPtxas = StringRef(result.reason).starts_with(ptxasPrefix);
  if (isFinding(result.verdict))
    addLine(foundKey, nameOf(result.verdict).str() + (isByPtxas ? byPtxas.str() : ""));
  return header;
}

std::string withoutHeader(StringRef text) {
  std::string kept;
  while (!text.empty()) {
    auto [line, rest] = text.split('\n');
    std::optional<StringRef> comment = commentIn(line);
    if (!comment)
      break;
    if (none_of(std::array{optionsKey, toolchainKey, inputKey, foundKey},
                [&](StringRef key) { return comment->starts_with(key); }))
      kept += line.str() + "\n";
    text = rest;
  }
  return kept + text.str();
}

void doubtPassesWithoutPtxas(MutableArrayRef<Result> results) {
  for (Result &result : results)
    if (result.verdict <= Verdict::Tested &&
        !hasPtxasFor(*result.subject.configuration.target.chip))
      static_cast<Judgement &>(result) = {
          Verdict::Undecided,
          "it takes ptxas to see this finding, and none for the chip is on the PATH"};
}

//===- From options to cases ----------------------------------------------===//

std::vector<Target> targetsFor(std::optional<Vendor> vendor, const CaseOptions &options) {
  if (!options.targets.empty())
    return options.targets;
  static const std::array defaults = {cantFail(Target::parse("sm_90")),
                                      cantFail(Target::parse("gfx942")),
                                      cantFail(Target::parse("gfx1100"))};
  std::vector<Target> targets;
  copy_if(defaults, std::back_inserter(targets),
          [&](Target target) { return !vendor || *vendor == target.chip->vendor; });
  return targets;
}

static std::vector<Target> targetsFor(const SourceFunction &function, const CaseOptions &options) {
  if (!options.targets.empty())
    return options.targets;
  if (function.target)
    return {*function.target};

  std::vector<Target> ofItsVendor = targetsFor(function.vendor, options), ofTheStrategies;
  for (Target target : ofItsVendor)
    if (any_of(options.strategies,
               [&](Strategy strategy) { return applies(strategy, function, target); }))
      ofTheStrategies.push_back(target);
  return ofTheStrategies.empty() ? ofItsVendor : ofTheStrategies;
}

static Expected<BlockSize> blockFor(const SourceFunction &function, Target target,
                                    const CaseOptions &options) {
  std::optional<BlockSize> wanted = options.block;
  if (function.isTriton && !wanted && (options.warps || !function.exactBlock))
    wanted = BlockSize{options.warps.value_or(4) * target.waveSize};
  if (function.isTriton && wanted &&
      (!isPowerOf2_32(wanted->x) || wanted->x < target.waveSize ||
       wanted->threads() != std::min(wanted->x, BlockSize::maxThreads)))
    return createStringError("Triton cannot launch a block of " + wanted->name() + " on " +
                             target.name());
  if (!function.signature.isKernel)
    return BlockSize{target.waveSize};
  if (!wanted) {
    if (function.exactBlock)
      return *function.exactBlock;
    if (function.maxThreads < BlockSize::maxThreads)
      return BlockSize{function.maxThreads};
    return BlockSize{std::max(function.minThreads, target.waveSize)};
  }

  std::string bound;
  if (function.exactBlock && *function.exactBlock != *wanted)
    bound = "a block of " + function.exactBlock->name();
  else if (wanted->threads() < function.minThreads || wanted->threads() > function.maxThreads)
    bound = formatv("{0} to {1} threads", function.minThreads, function.maxThreads);
  else
    return *wanted;
  return createStringError("--block " + wanted->name() + " contradicts @" +
                           function.signature.name + ", which declares " + bound);
}

Expected<std::vector<Case>> planCases(const SourceModule &module, const CaseOptions &options) {
  std::vector<Case> cases;
  std::vector<const Signature *> signatures;
  for (const SourceFunction &function : make_pointee_range(module.source->functions())) {
    if (!options.functions.empty() &&
        none_of(options.functions, std::bind_front(isCalled, function.signature.name)))
      continue;
    signatures.push_back(&function.signature);
    if (auto stated = function.signature.exactGrid;
        stated && options.grid && *stated != *options.grid)
      return createStringError("--grid " + options.grid->name() + " contradicts @" +
                               function.signature.name + ", which declares a grid of " +
                               stated->name());
    for (Target target : targetsFor(function, options)) {
      Expected<BlockSize> block = blockFor(function, target, options);
      if (!block)
        return block.takeError();
      SmallVector<Strategy, 4> strategies = to_vector<4>(options.strategies);
      if (strategies.empty())
        strategies = options.choicesFor(function.constructs, target);
      for (Strategy strategy : strategies) {
        cases.push_back({function.signature.name, options.configurationFor(target, strategy),
                         *block, options.input, options.isInputGiven});
        cases.back().grid = options.grid;
        cases.back().arguments = options.arguments;
        cases.back().sharedBytes = options.sharedBytes;
        cases.back().isBlockOpen = function.signature.isKernel && !function.isTriton &&
                                   !options.block && !function.exactBlock;
        // A saved hang is small, so it is over at once if it is fixed.
        if (options.found == Verdict::Hang)
          cases.back().patience = Patience::Short;
      }
    }
  }
  if (Error error = checkPinnedArguments(options.arguments, signatures))
    return error;
  return cases;
}

} // namespace lanecheck
