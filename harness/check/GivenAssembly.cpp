#include "harness/check/GivenAssembly.h"

#include "harness/check/FunctionNames.h"
#include "harness/support/Files.h"
#include "harness/toolchain/Diagnosis.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanecheck {

std::optional<Target> targetNamedIn(StringRef assembly) {
  SmallVector<StringRef> match;
  if (!Regex("^[ \t]*\\.(amdgcn_)?target[ \t:].*(sm_[0-9]+a?|gfx[0-9a-f]+)", Regex::Newline)
           .match(assembly, &match))
    return std::nullopt;
  std::optional<Target> target = expectedToOptional(Target::parse(match[2]));
  if (!target)
    target = expectedToOptional(Target::parse(match[2].rtrim('a')));
  if (target && target->chip->hasBothWaveSizes &&
      Regex("\\.amdhsa_wavefront_size32[ \t]+0|\\.wavefront_size:[ \t]*64").match(assembly))
    target->waveSize = 64;
  return target;
}

Error GivenAssembly::read(const std::string &file, CaseOptions &options) {
  path = file;
  std::string assembly;
  if (Error error = readFile(path).moveInto(assembly))
    return error;
  if (StringRef lines = StringRef(assembly).rtrim(); lines.contains('\r') && !lines.contains('\n'))
    return createStringError(path + " ends its lines with CR alone; save it with LF or CRLF");
  if (options.strategies.empty())
    options.strategies = {Strategy::Native};
  std::optional<Target> named = targetNamedIn(assembly);
  if (!named && options.targets.empty())
    return createStringError(path + " names no known target; give --target");
  if (options.targets.empty())
    options.targets = {*named};
  // PTX runs on later chips too. AMDGCN is for one.
  for (Target target : options.targets)
    if (named && target.chip != named->chip &&
        (target.isAmd() || named->isAmd() || target.chip->version < named->chip->version))
      return createStringError(path + " is for " + named->name() + ", not " + target.name());
  text = std::make_shared<std::string>(std::move(assembly));
  return Error::success();
}

static bool isInSymbol(char character) {
  return isAlnum(character) || character == '_' || character == '$';
}

/// The mangled names of the functions that the text defines, by their bare C++ names.
static StringMap<SmallSetVector<StringRef, 1>> mangledFunctions(StringRef text,
                                                                const Assembly &assembly) {
  StringMap<SmallSetVector<StringRef, 1>> byBareName;
  for (size_t start = text.find("_Z"); start != StringRef::npos; start = text.find("_Z")) {
    StringRef symbol = text.substr(start).take_while(isInSymbol);
    text = text.substr(start + symbol.size());
    if (!assembly.find(symbol))
      continue;
    if (std::string name = bareNameOf(symbol); !name.empty())
      byBareName[name].insert(symbol);
  }
  return byBareName;
}

static const Executable *findAmong(const Assembly &assembly, StringRef function,
                                   ArrayRef<StringRef> overloads) {
  const Executable *code = assembly.find(function);
  return !code && overloads.size() == 1 ? assembly.find(overloads.front()) : code;
}

const Executable *findFunction(StringRef text, const Assembly &assembly, StringRef function) {
  return findAmong(assembly, function, mangledFunctions(text, assembly)[function].getArrayRef());
}

/// For each function that has an instruction that the assembler rejects, or calls one that has.
static Expected<StringMap<std::string>> complaintsAbout(StringRef text, Target target,
                                                        Toolchain &toolchain) {
  Expected<std::vector<protocol::Rejection>> rejections = toolchain.rejectionsIn(text, target);
  if (!rejections)
    return rejections.takeError();
  std::vector<Definition> definitions = definitionsIn(text);
  StringMap<std::string> complaints;
  for (const auto &[line, message] : *rejections)
    complaints.try_emplace(functionAtLine(definitions, line),
                           message + " (line " + utostr(line) + ")");
  for (size_t oldCount = 0; std::exchange(oldCount, complaints.size()) < complaints.size();)
    for (const Definition &caller : definitions)
      for (StringRef rest = caller.text; !(rest = rest.drop_until(isInSymbol)).empty();
           rest = rest.drop_while(isInSymbol))
        if (auto callee = complaints.find(rest.take_while(isInSymbol));
            callee != complaints.end() && !caller.name.empty())
          complaints.try_emplace(caller.name, callee->second);
  return complaints;
}

struct GivenAssembly::Parsed {
  std::unique_ptr<Assembly> assembly;
  StringMap<SmallSetVector<StringRef, 1>> mangled;
  StringMap<std::string> complaints;
};

Expected<std::shared_ptr<const GivenAssembly::Parsed>>
GivenAssembly::parsedFor(Target target, Toolchain &toolchain) const {
  std::scoped_lock lock(mutex);
  if (std::shared_ptr<const Parsed> known = byTarget.lookup(target.name()))
    return known;
  auto parsed = std::make_shared<Parsed>();
  if (Error error = parseAssembly({*text, path}, target).moveInto(parsed->assembly))
    return error;
  parsed->mangled = mangledFunctions(*text, *parsed->assembly);
  if (Error error = complaintsAbout(*text, target, toolchain).moveInto(parsed->complaints))
    return error;
  return byTarget[target.name()] = parsed;
}

Expected<std::vector<Result>> GivenAssembly::check(Checker &checker, const SourceModule &module,
                                                   ArrayRef<Case> cases) const {
  std::shared_ptr<const Parsed> parsed;
  if (Error error =
          parsedFor(cases.front().configuration.target, checker.toolchain()).moveInto(parsed))
    return error;
  const Assembly &assembly = *parsed->assembly;

  std::vector<Result> results;
  for (const Case &subject : cases) {
    SmallVector<StringRef, 1> overloads = parsed->mangled.lookup(subject.function).takeVector();
    if (const Executable *code = findAmong(assembly, subject.function, overloads)) {
      std::string complaint = parsed->complaints.lookup(
          assembly.find(subject.function) ? subject.function : overloads.front());
      // Where the text does not mark its functions, the instruction may be of any.
      if (complaint.empty())
        complaint = parsed->complaints.lookup("");
      results.push_back(complaint.empty() ? checker.judge(module, subject, *code)
                                          : Result{{Verdict::Invalid, complaint}, subject});
      continue;
    }
    std::string problem = overloads.empty()
                              ? " does not define this function"
                              : " defines it more than once; name it " + join(overloads, " or ");
    results.push_back({{Verdict::Undecided, path + problem}, subject});
  }
  return results;
}

} // namespace lanecheck
