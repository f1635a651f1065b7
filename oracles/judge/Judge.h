// Decides whether emitted code does what its source allows. It never throws: what stops a run
// becomes a verdict.
#pragma once

#include "oracles/judge/Solver.h"
#include "oracles/judge/Symptom.h"
#include "oracles/judge/Verdict.h"
#include "oracles/simt/Run.h"

namespace lanecheck {

class GivenInput;
struct Observations;

/// An input on which right lowerings of an unordered reduction round differently.
struct OrderWitness {
  /// `v[0]=16 v[1]=1e30 and the rest -0`, and the output that shows it.
  std::string input, output;
  /// That output in the source's own order.
  std::string inSequence;
  /// The same for each candidate, after its name.
  std::vector<std::pair<std::string, std::string>> byCandidate;

  std::string sentence() const;
};

struct Judgement {
  /// `Proved`, `Tested`, `Undecided`, `WrongCode` or `Race`.
  Verdict verdict = Verdict::Undecided;
  /// One line: why there is no proof, what is not modelled, or what goes wrong.
  std::string reason;
  /// A finding: further lines with the lanes, and the expected and actual values.
  std::vector<std::string> details;
  /// A finding: its input as one line, `in[0..23]=1 in[24]=0`, which `Trial::knownInput` takes.
  std::string input;
  Symptom symptom = Symptom::None;
  /// See `Stop::doesNotEnd`.
  bool doesNotEnd = false;
  /// Set for code that breaks a rule of the hardware or of the memory model: see `Stop::rule`.
  std::optional<std::string> rule;
  /// Contested readings, and remarks.
  std::vector<std::string> notes;
  /// What a pass takes for granted beyond what is always trusted.
  std::vector<std::string> assumes;
  /// The launches that were judged, as `block 64, grid 3,2`. Of a finding: the one that shows it.
  std::vector<std::string> launches;
  /// A finding: the names of the buffers that hold wrong outputs, and "result", in order.
  std::vector<std::string> wrongBuffers;
  /// It speaks of all right candidates of a thorough trial, and the last of them has it.
  std::optional<OrderWitness> witness;
  /// A finding: each wrong output is a zero of the wrong sign, whatever the symptom.
  bool confusesZeros = false;
  /// A finding in lowered IR that only allows a wrong result: by poison, undefined behaviour, an
  /// unspecified value or a free choice. The assembly that is made of it may still be right.
  bool isLeftOpen = false;
  /// The source races or has undefined behaviour on an input that was tried, or its symbolic run
  /// does not rule that out.
  bool sourceMayBeUndefined = false;
  /// Of the first launch, or of the one that shows a finding.
  Environment environment;
  /// Whether a side reads a thread id or block size in y or z.
  bool dependsOnBlockShape = false;
  /// The terms of the first launch's outputs, as a measure of what a larger block would cost.
  size_t size = 0;
  /// The source races, is undefined or passes a limit in this launch, so it shows nothing.
  bool isRuledOut = false;

  /// Makes a pass the worse of itself and the judgement of another launch.
  void include(Judgement further);
};

struct Candidate {
  /// The strategy, for messages.
  std::string name;
  /// Assembly, or a `SourceFunction`. Of that, every behaviour must be one of the source's.
  const Executable *code = nullptr;
};

/// One source function with one block size, and its lowerings by different strategies.
struct Trial {
  const Signature *signature = nullptr;
  const Executable *source = nullptr;
  Target target;
  BlockSize block;
  std::vector<Candidate> candidates;
  /// A saved counterexample, tried before any other input.
  std::string knownInput;
  /// Takes its place if the user gave the input. The caller asks it for a refusal afterwards.
  GivenInput *givenInput = nullptr;
  /// For a case that a person waits for: Z3 gets seconds instead of a fraction of one, and looks
  /// for an input on which right lowerings of an unordered reduction round differently.
  bool isThorough = false;
  /// Without it, what needs Z3 for a proof or for a counterexample is `tested`.
  bool usesSolver = true;
  /// Code that runs only on constants gets a few of the hostile inputs, and not all.
  bool triesFewInputs = false;
  uint64_t maxSourceSteps = stepsOfLongRun;
  /// If set, the only grid that is judged.
  std::optional<GridSize> grid;
  /// See `Environment::arguments` and `Environment::sharedBytes`.
  std::map<std::string, Bits> arguments;
  std::optional<uint64_t> sharedBytes;

  // The judge sets these for each launch.
  Environment environment;
  /// Another launch has had all the inputs that cost a run each.
  bool isFurther = false;
  /// Runs on constants add to it.
  Observations *observations = nullptr;
};

/// Keeps the lemmas that it has proved. Use one for each thread.
class Judge {
public:
  explicit Judge(Solver &solver);
  ~Judge();

  /// One judgement for each candidate: the worst of its launches.
  std::vector<Judgement> judge(const Trial &trial);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace lanecheck
