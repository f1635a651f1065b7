#include "harness/cli/SharedOptions.h"

#include "generators/Ops.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace lanecheck {

static void declareCaseOption(Syntax &syntax, CaseOptions &options, StringRef name,
                              StringRef valueName, StringRef help,
                              Syntax::Times times = Syntax::Times::AtMostOnce) {
  syntax.option(
      name, valueName, help, [&options, name](StringRef value) { return options.set(name, value); },
      times);
}

void declareCaseOptions(Syntax &syntax, CaseOptions &options) {
  declareCaseOption(syntax, options, "--target", "T",
                    "sm_90, gfx942, gfx1100, gfx1100:wave64, ... (repeats)", Syntax::Times::Any);
  declareCaseOption(syntax, options, "--strategy", "S",
                    "native, tree, shuffle, dpp, ... (repeats; default: all that apply).\n"
                    "Here and elsewhere, a wrong value lists the choices",
                    Syntax::Times::Any);
  declareCaseOption(syntax, options, "--block", "X[,Y[,Z]]", "The workgroup size of kernels");
  declareCaseOption(syntax, options, "--opt", "0..3", "The level of the middle end and back end");
  syntax.flag("--backend-only", "Skip the middle end, as llc alone does",
              [&options] { options.backendOnly = true; });
  declareCaseOption(syntax, options, "--isel", "dag|global", "The instruction selector");
}

void declareFunctionOptions(Syntax &syntax, CaseOptions &options) {
  declareCaseOption(syntax, options, "--function", "NAME",
                    "Only this function, by its symbol or C++ name (repeats)", Syntax::Times::Any);
  syntax.option("--clang-flag", "FLAG", "For compiling a .cu, .hip or .cl file (repeats)",
                textsInto(options.clangFlags), Syntax::Times::Any);
  declareCaseOption(syntax, options, "--warps", "N", "Triton's num_warps for a .ttir (default 4)");
  declareCaseOption(syntax, options, "--grid", "X[,Y[,Z]]",
                    "The number of workgroups (default: one, and several where it matters)");
  declareCaseOption(syntax, options, "--shared-bytes", "N",
                    "The launch's dynamic shared memory (default: what the source uses)");
  declareCaseOption(syntax, options, "--arg", "NAME=VALUE",
                    "Pin a scalar argument, and prove for that value (repeats)",
                    Syntax::Times::Any);
  declareCaseOption(syntax, options, "--input", "VALUES",
                    "An input to try first, as a finding prints it");
}

void declareCheckerOptions(Syntax &syntax, CheckerOptions &options) {
  declareToolchainOptions(syntax, options.toolchain);
  declareLimits(syntax, options);
}

void declareToolchainOptions(Syntax &syntax, ToolchainOptions &options, StringRef prefix) {
  for (const ToolchainOption &option : toolchainOptions()) {
    auto parse = [&](StringRef text) -> Error {
      std::string value;
      if (Error error = textInto(value)(text))
        return error;
      option.set(options, value);
      return Error::success();
    };
    syntax.option((prefix + option.name).str(), option.valueName,
                  prefix == "--" ? StringRef(option.help) : "", parse,
                  option.repeats() ? Syntax::Times::Any : Syntax::Times::AtMostOnce);
  }
}

void declareGivenCode(Syntax &syntax, ToolchainOptions &options) {
  auto readBy = [&options](Expected<GivenCode> (*read)(StringRef)) {
    return [&options, read](StringRef path) {
      return options.given ? createStringError("give only one of --asm and --lowered")
                           : read(path).moveInto(options.given);
    };
  };
  syntax.option("--asm", "FILE", "Lower nothing: take this PTX or AMDGCN as the source's code",
                readBy(GivenCode::readAssembly));
  syntax.option("--lowered", "FILE", "The same for MLIR or LLVM IR, which must refine the source",
                readBy(GivenCode::readIr));
}

void declareLimits(Syntax &syntax, CheckerOptions &options) {
  constexpr uint64_t secondsInADay = 24 * 60 * 60;
  syntax.option("--hang-time", "SECONDS",
                "Processor time after which the toolchain hangs on a function (default " +
                    std::to_string(options.toolchain.hangSeconds) + ")",
                numberInto(options.toolchain.hangSeconds, 1, secondsInADay));
  syntax.option("--dump-smt", "DIR", "Write each solver query there as SMT-LIB",
                textInto(options.smtFolder));
}

void declareJobs(Syntax &syntax, unsigned &jobs) {
  constexpr uint64_t maxJobs = 1024;
  syntax.option("-j,--jobs", "N", "The number of workers (default: every core)",
                numberInto(jobs, 1, maxJobs));
}

void declareKnown(Syntax &syntax, std::string &folder) {
  syntax.option("--known", "DIR|none", "Findings that are not new (default: those in corpus/)",
                textInto(folder));
}

void declareJson(Syntax &syntax, bool &json) {
  syntax.flag("--json", "JSON Lines on standard output, and nothing else there", json);
}

template <typename T>
static Syntax::Parser appendingTo(std::vector<T> &values, Expected<T> (*parse)(StringRef)) {
  return [&values, parse](StringRef text) { return parse(text).moveInto(values.emplace_back()); };
}

void FilterOptions::declare(Syntax &syntax) {
  syntax.option("--op", "OP", "Only gpu.all_reduce, gpu.subgroup_reduce, ... (repeats)",
                appendingTo(ops, gen::parseOp), Syntax::Times::Any);
  syntax.option("--kind", "K", "Only add, smax, maxnum, ... (repeats)",
                appendingTo(kinds, gen::parseKind), Syntax::Times::Any);
  syntax.option("--type", "T", "Only i32, f16, bf16, ... (repeats)",
                appendingTo(types, gen::parseType), Syntax::Times::Any);
  declareCaseOptions(syntax, caseOptions);
}

/// One chip for each way in which Triton lowers.
static std::vector<Target> tritonTargets() {
  std::vector<Target> targets;
  for (StringRef chip :
       {"sm_80", "sm_89", "sm_90", "sm_100", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"})
    targets.push_back(cantFail(Target::parse(chip)));
  return targets;
}

Expected<gen::Filters> FilterOptions::getFor(ArrayRef<ToolchainOptions> toolchains) const {
  gen::Filters filters = get();
  for (const ToolchainOptions &options : toolchains) {
    if (Error error = options.validate())
      return error;
    if (Error error = options.narrow(filters, Language::Mlir, allTargets()))
      return error;
    if (!options.llc.empty() && options.passes.empty())
      filters.backendOnly = true;
    else if (!options.passes.empty() || !options.compiler.empty())
      filters.backendOnly = filters.backendOnly.value_or(false);
    bool isTriton = !options.triton.empty();
    if (!options.compiler.empty() || isTriton) {
      // It has its own.
      filters.optLevel = Configuration().optLevel;
      filters.selector = Configuration().selector;
    }
    if (isTriton) {
      filters.backendOnly = false;
      if (filters.ops.empty())
        filters.ops = gen::opsFor(isTriton);
      if (filters.targets.empty())
        filters.targets = tritonTargets();
    }
    for (gen::Op op : filters.ops)
      if (gen::infoOf(op).has(gen::IsTriton) != isTriton)
        return createStringError(nameOf(op) + (isTriton
                                                   ? " is not one of Triton's ops"
                                                   : " needs --triton, on each side of a gate"));
    if (!filters.ops.empty())
      continue;
    Expected<std::optional<Language>> language = onlyLanguageOf(
        options, filters.targets.empty() ? allTargets().front() : filters.targets.front());
    if (!language)
      return language.takeError();
    copy_if(gen::opsFor(isTriton), std::back_inserter(filters.ops),
            [&](gen::Op op) { return gen::infoOf(op).language == *language; });
  }
  return filters;
}

void printJsonLine(json::Object object) { outs() << json::Value(std::move(object)) << "\n"; }

} // namespace lanecheck
