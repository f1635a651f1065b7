// lanecheck-knockouts CASES SEED: deletes or weakens each distinct instruction, modifier and
// directive in the assembly of proved cases, until its loss changes a verdict. It fails if one
// never does and has no reason in `oracles/machine/Ignored.cpp`, or if one that has a reason does.
#include "oracles/machine/Ignored.h"
#include "tests/benchmarks/Hosts.h"
#include "tests/benchmarks/Parts.h"
#include "tests/benchmarks/TellingCases.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"

#include <random>
#include <set>

using namespace lanecheck;
using namespace llvm;

namespace {

constexpr unsigned recipesOfEachBatch = 4;
/// A part that the assembler misses this often, and never does without, cannot be left out.
constexpr unsigned maxRefusals = 3;
constexpr unsigned maxTriesOfListed = 12;
/// In one case, of a part that is not on the list.
constexpr size_t maxPlaces = 8;

struct Settings {
  unsigned cases;
  uint64_t seed;
  /// With fewer, a part may just have been in places where it did nothing.
  unsigned enoughTries;
  std::string folder;
};

struct Tally {
  /// Why it is ignored, if it is on the list.
  StringRef reason;
  /// The cases that stayed proved, and those in which the assembler refused every edit.
  unsigned tries = 0, refusals = 0;
  /// What its loss made of a proof.
  std::optional<Verdict> verdict;

  bool isMandatory() const { return !verdict && tries == 0; }
  bool isSettled() const {
    return verdict || (tries == 0 && refusals >= maxRefusals) ||
           (!reason.empty() && tries >= maxTriesOfListed);
  }
};

class Experiment {
public:
  explicit Experiment(const Settings &settings) : settings(settings), random(settings.seed) {}

  Error run() {
    auto visit = [&](const Host &host) { return tryParts(host); };
    for (const gen::Specimen &specimen : tellingCases())
      if (Error error = visitIfProved(checker, specimen, Checker::Keep::Assembly, visit))
        return error;
    for (uint64_t index = 0, end = cases + settings.cases; cases < end; ++index)
      if (Error error = forEachHost(checker, settings.seed, index, recipesOfEachBatch,
                                    Checker::Keep::Assembly, visit))
        return error;
    return Error::success();
  }

  /// Returns whether the list is right.
  bool print(raw_ostream &out) const {
    printList(out);
    auto isUnexplained = [](const Tally &tally) {
      return tally.reason.empty() && !tally.verdict && tally.tries;
    };
    printParts(out, "tried too seldom to tell", [&](const Tally &tally) {
      return isUnexplained(tally) && tally.tries < settings.enoughTries;
    });
    unsigned errors = printParts(out, "ERROR: ignored without a reason", [&](const Tally &tally) {
      return isUnexplained(tally) && tally.tries >= settings.enoughTries;
    });
    errors += printParts(out, "ERROR: on the list, but its loss changes a verdict",
                         [](const Tally &tally) { return !tally.reason.empty() && tally.verdict; });

    auto count = [&](function_ref<bool(const Tally &)> holds) {
      return count_if(make_second_range(tallies), holds);
    };
    out << formatv(
        "{0} parts in {1} proved cases: the loss of {2} gives a finding and that of {3} stops the "
        "proof, "
        "{4} cannot be left out, {5} are ignored for a reason, {6} errors\n",
        tallies.size(), cases,
        count([](const Tally &tally) { return tally.verdict && isFinding(*tally.verdict); }),
        count([](const Tally &tally) { return tally.verdict && !isFinding(*tally.verdict); }),
        count(std::mem_fn(&Tally::isMandatory)), count([](const Tally &tally) {
          return !tally.reason.empty() && !tally.verdict && tally.tries;
        }),
        errors);
    return errors == 0;
  }

private:
  Error tryParts(const Host &host) {
    ++cases;
    for (const auto &[part, occurrences] : partsOf(host.assembly(), host.target())) {
      auto [entry, isNew] = tallies.try_emplace(part);
      if (isNew)
        entry->second.reason = whyIgnored(host.target().chip->vendor, part.family, part.name);
      if (entry->second.isSettled())
        continue;
      if (Error error = tryPart(host, part, occurrences, entry->second))
        return error;
    }
    return Error::success();
  }

  /// Each way to lose the part in this case, until one changes the verdict.
  Error tryPart(const Host &host, const Part &part, ArrayRef<Occurrence> occurrences,
                Tally &tally) {
    // All at once is likelier to matter, but two losses may cancel.
    std::vector<ArrayRef<Occurrence>> losses = {occurrences};
    size_t first = random() % occurrences.size();
    for (size_t index = 0;
         index < std::min(occurrences.size(), tally.reason.empty() ? maxPlaces : 1); ++index)
      losses.push_back(occurrences.slice((first + index) % occurrences.size(), 1));
    SetVector<std::string, std::vector<std::string>, std::set<std::string>> edits;
    for (ArrayRef<Occurrence> lost : losses)
      for (Loss loss : {Loss::Deleted, Loss::Weakened, Loss::MuchWeakened})
        edits.insert(knockOut(host.assembly(), lost, loss));

    const std::string *example = nullptr;
    unsigned refused = 0;
    for (const std::string &edited : edits) {
      if (!example && !tally.tries && refused == maxRefusals)
        break;
      Verdict verdict = verdictOf(host, edited);
      // The assembler is the slowest step, so it is asked only where its answer decides something.
      Expected<bool> isValid =
          verdict == Verdict::Proved && (tally.tries || example) ? true : host.assembles(edited);
      if (!isValid)
        return isValid.takeError();
      if (!*isValid) {
        ++refused;
        continue;
      }
      example = &edited;
      if (verdict != Verdict::Proved) {
        tally.verdict = verdict;
        break;
      }
    }
    if (!tally.verdict)
      ++(example ? tally.tries : tally.refusals);

    bool isAgainstList = tally.reason.empty()
                             ? tally.tries == settings.enoughTries && !tally.verdict
                             : tally.verdict.has_value();
    if (settings.folder.empty() || !example || !isAgainstList)
      return Error::success();
    std::string name = (part.family + " " + part.name).str();
    replace(name, ' ', '-');
    return host.save(settings.folder + "/" + name, *example);
  }

  Verdict verdictOf(const Host &host, StringRef text) {
    auto assembly = expectedToOptional(parseAssembly({text, "mutant"}, host.target()));
    const Executable *code = assembly ? (*assembly)->find(host.subject.function) : nullptr;
    return code ? checker.judge(host.module, host.subject, *code).verdict : Verdict::Undecided;
  }

  static void printList(raw_ostream &out) {
    for (const Ignored &row : ignoredParts())
      out << formatv("{0} {1}\n  {2}\n", row.vendor == Vendor::Amd ? "AMDGCN" : "PTX",
                     join(row.names, ", "), row.reason);
  }

  unsigned printParts(raw_ostream &out, StringRef heading,
                      function_ref<bool(const Tally &)> holds) const {
    unsigned count = 0;
    for (const auto &[part, tally] : tallies)
      if (holds(tally)) {
        if (count++ == 0)
          out << heading << ":\n";
        out << formatv("  {0} {1}, still proved in {2} cases\n", part.family, part.name,
                       tally.tries);
      }
    return count;
  }

  const Settings &settings;
  std::mt19937_64 random;
  Checker checker{{.toolchain = {.ptxas = ToolchainOptions::Ptxas::NewForms}}};
  unsigned cases = 0;
  std::map<Part, Tally> tallies;
};

} // namespace

int main(int argc, char **argv) try {
  cl::OptionCategory own("Options");
  cl::opt<unsigned> cases(cl::Positional, cl::Required, cl::desc("CASES"), cl::cat(own));
  cl::opt<uint64_t> seed(cl::Positional, cl::Required, cl::desc("SEED"), cl::cat(own));
  cl::opt<unsigned> tries(
      "tries", cl::init(20), cl::cat(own),
      cl::desc("Cases that must stay proved for a part to count as ignored (20)"));
  cl::opt<std::string> folder(
      "keep", cl::value_desc("folder"), cl::cat(own),
      cl::desc("Save a case here for each part that goes against the list"));
  cl::HideUnrelatedOptions(own);
  cl::ParseCommandLineOptions(argc, argv, "Finds what the machines ignore\n");

  Settings settings{cases, seed, tries, folder};
  Experiment experiment(settings);
  ExitOnError("error: ", 2)(experiment.run());
  return !experiment.print(outs());
} catch (const std::exception &error) {
  errs() << "error: " << error.what() << "\n";
  return 2;
}
