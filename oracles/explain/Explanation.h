// How emitted code combines its inputs, and where a wrong lowering departs from its source. It is
// read off one run on terms, and off the text of the lines that ran. It never changes a verdict.
#pragma once

#include "oracles/judge/Judge.h"
#include "oracles/simt/Effects.h"

namespace lanecheck {

enum class ReductionShape { None, Sequential, Tree, Split, Butterfly, Other };
llvm::StringRef nameOf(ReductionShape shape);

struct AssemblyLine {
  unsigned number = 0;
  std::string text;
};

/// Inputs that some outputs do not hold as often as the source says.
struct Miscount {
  /// `in[8..23]`, `out[0..7]`, and `0-7` for the lanes that produce those outputs.
  std::string elements, outputs, lanes;
  /// Unless the reduction is a sum or a product, these only tell 0 from 1.
  unsigned expected = 0, actual = 0;

  std::string sentence() const;
};

/// What a diagram shows: the steps that lead to one output of each lane.
struct Picture {
  struct Element {
    enum class State { Right, Missing, Miscounted };
    std::string name;
    /// In the output that is explained.
    State state = State::Right;
  };
  struct Node {
    /// Earlier nodes. The first nodes are the elements, and have none.
    std::vector<unsigned> operands;
    unsigned depth = 0;
    /// In a scan, the element that it is drawn under: the last that it holds.
    std::optional<unsigned> column;
    AssemblyLine line;
    bool leadsToFocus = false;
  };
  struct Result {
    std::string name;
    /// Nothing if it holds no input.
    std::optional<unsigned> node;
    bool isWrong = false, isFocus = false;
  };

  std::vector<Element> elements;
  std::vector<Node> nodes;
  std::vector<Result> results;
};

struct Explanation {
  /// Why the code could not be followed. If it is set, nothing else is.
  std::string obstacle;

  /// The output that the shape is of: the first wrong one, else the first with the most inputs.
  std::string output;
  ReductionShape shape = ReductionShape::None;
  /// What the shape's name leaves out.
  std::vector<std::string> remarks;
  unsigned elements = 0;
  /// The combining instructions on the longest way from an input to the output.
  unsigned depth = 0;
  /// See `ExecutedCode` for these three.
  unsigned instructions = 0, peakLiveValues = 0, loadsBeforeFirstStep = 0;
  std::optional<AssemblyLine> firstStep;

  std::vector<Miscount> miscounts;
  /// The first instruction that goes astray, and what it does wrong. With no such instruction,
  /// `whyAstray` says why there is none.
  std::optional<AssemblyLine> astray;
  std::string whyAstray;

  Picture picture;
};

/// `code` is a function of the text `assembly`, whose instructions have those `effects`, and
/// `judgement` is what the judge made of it in this trial, whose candidates are not used.
Explanation explain(const Trial &trial, const Executable &code, llvm::StringRef assembly,
                    llvm::ArrayRef<Effects> effects, const Judgement &judgement);

} // namespace lanecheck
