#include "harness/check/GivenAssembly.h"

#include "harness/support/Files.h"
#include "harness/toolchain/Diagnosis.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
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

Expected<std::string> readGivenAssembly(const std::string &path, CaseOptions &options) {
  std::string assembly;
  if (Error error = readFile(path).moveInto(assembly))
    return error;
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
  return assembly;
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
    std::string terminated = symbol.str();
    ItaniumPartialDemangler demangler;
    if (demangler.partialDemangle(terminated.c_str()))
      continue;
    std::unique_ptr<char, decltype(&std::free)> name(
        demangler.getFunctionBaseName(nullptr, nullptr), std::free);
    if (name)
      byBareName[name.get()].insert(symbol);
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

Expected<std::vector<Result>> checkAgainst(MemoryBufferRef text, Checker &checker,
                                           const SourceModule &module, ArrayRef<Case> cases) {
  Target target = cases.front().configuration.target;
  Expected<std::unique_ptr<Assembly>> parsed = parseAssembly(text, target);
  if (!parsed)
    return parsed.takeError();
  const Assembly &assembly = **parsed;
  auto mangled = mangledFunctions(text.getBuffer(), assembly);
  Expected<StringMap<std::string>> complaints =
      complaintsAbout(text.getBuffer(), target, checker.toolchain());
  if (!complaints)
    return complaints.takeError();

  std::vector<Result> results;
  for (const Case &subject : cases) {
    ArrayRef<StringRef> overloads = mangled[subject.function].getArrayRef();
    if (const Executable *code = findAmong(assembly, subject.function, overloads)) {
      std::string complaint = complaints->lookup(
          assembly.find(subject.function) ? subject.function : overloads.front());
      // Where the text does not mark its functions, the instruction may be of any.
      if (complaint.empty())
        complaint = complaints->lookup("");
      results.push_back(complaint.empty() ? checker.judge(module, subject, *code)
                                          : Result{{Verdict::Invalid, complaint}, subject});
      continue;
    }
    std::string problem = overloads.empty()
                              ? " does not define this function"
                              : " defines it more than once; name it " + join(overloads, " or ");
    results.push_back({{Verdict::Undecided, text.getBufferIdentifier().str() + problem}, subject});
  }
  return results;
}

} // namespace lanecheck
