#include "oracles/explain/Explanation.h"

#include "oracles/explain/Departure.h"
#include "oracles/explain/Folds.h"
#include "oracles/explain/ReductionShape.h"
#include "oracles/judge/InputText.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanecheck {

std::string Miscount::sentence() const {
  auto times = [](unsigned count) {
    return count == 1 ? "once" : count == 2 ? "twice" : std::to_string(count) + " times";
  };
  std::string how = actual == 0 ? "missing from"
                    : expected == 0
                        ? "taken in, but not wanted, by"
                        : "counted " + times(actual) + ", not " + times(expected) + ", in";
  bool isOneLane = all_of(lanes, isDigit);
  return elements + ": " + how + " " + outputs +
         (lanes.empty() ? "" : (isOneLane ? " (lane " : " (lanes ") + lanes + ")");
}

/// `in[0..7], in[9]`, or `x@0..31` for one scalar of several lanes.
static std::string namesOf(ArrayRef<const Input *> places) {
  SmallVector<std::string> runs;
  while (!places.empty()) {
    const Input &first = *places.front();
    auto lengthAlong = [&](auto Input::*rising, auto Input::*fixed) {
      size_t length = 1;
      while (first.*rising && !first.skew && length < places.size() &&
             places[length]->owner == first.owner && places[length]->*fixed == first.*fixed &&
             places[length]->*rising == *(first.*rising) + length)
        ++length;
      return length;
    };
    size_t elements = lengthAlong(&Input::element, &Input::lane);
    size_t lanes = lengthAlong(&Input::lane, &Input::element);
    std::string name = first.name();
    if (elements > 1)
      name.insert(name.rfind(']'), ".." + utostr(places[elements - 1]->element.value_or(0)));
    else if (lanes > 1)
      name += ".." + utostr(places[lanes - 1]->lane.value_or(0));
    runs.push_back(name);
    places = places.drop_front(std::max(elements, lanes));
  }
  return join(runs, ", ");
}

namespace {

class Explainer {
public:
  Explainer(const Trace &trace, const ExecutedCode &executed, const Judgement &judgement)
      : trace(trace), executed(executed), judgement(judgement), inputs(trace.launch.inputs()),
        usesCombiner(hasCombiner(trace)),
        tuples(usesCombiner ? tuplesOf(trace) : std::vector<Elements>()), source(trace, tuples),
        failing(failingRunOf(trace, judgement)) {
    focus = chooseFocus();
    reduction = usesCombiner ? Reduction{.type = focus->type()} : reductionOf(*focus);
    emitted.emplace(trace, tuples, reduction, failing.schedule);
    chooseScope();
  }

  Explanation explain() {
    explanation.output = focus->place.name();
    explanation.instructions = executed.instructions().size();
    explanation.peakLiveValues = executed.peakLiveValues();
    describeShape();
    describeFold();
    counts.resize(scope.size());
    if (isFinding(judgement.verdict))
      describeDeparture();
    draw();
    return std::move(explanation);
  }

private:
  const Partial &resultOf(const Output *output) { return emitted->of(output->actual()); }
  const Elements &wantedBy(const Output *output) {
    return source.of(output->expected.bits).elements;
  }
  const std::vector<Count> &countsOf(const Output *output) const {
    return counts[lower_bound(scope, output) - scope.begin()];
  }

  const Output *chooseFocus() {
    if (auto wrong = find(failing.isWrong, true); wrong != failing.isWrong.end())
      return &trace.outputs[wrong - failing.isWrong.begin()];
    // It is wrong only under another schedule, or with other undefined values.
    VariableKind suspect =
        judgement.verdict == Verdict::Race ? VariableKind::Schedule : VariableKind::Undefined;
    const Output *best = &trace.outputs.front();
    for (const Output &output : trace.outputs) {
      if (isFinding(judgement.verdict) && output.actual().contains(suspect))
        return &output;
      if (output.place.lane.value_or(0) == 0 && wantedBy(&output).size() > wantedBy(best).size())
        best = &output;
    }
    return best;
  }

  /// The lanes of a plain function that keep to their own arguments are alike, and one is enough.
  void chooseScope() {
    auto isOwn = [&](unsigned element) {
      return !inputs[element].lane || inputs[element].lane == focus->place.lane;
    };
    bool keepsToItself = focus->place.lane && all_of(wantedBy(focus), isOwn) &&
                         all_of(resultOf(focus).elements, isOwn);
    for (const Output &output : trace.outputs)
      if (!keepsToItself || output.place.lane == focus->place.lane)
        scope.push_back(&output);

    // The focus is the nth output of its lane, and its peers are the nth of the other lanes.
    std::map<std::optional<unsigned>, std::vector<const Output *>> byLane;
    for (const Output *output : scope)
      if (output->place.owner == focus->place.owner)
        byLane[output->thread].push_back(output);
    size_t position = find(byLane[focus->thread], focus) - byLane[focus->thread].begin();
    for (const std::vector<const Output *> &outputs : make_second_range(byLane))
      if (position < outputs.size())
        peers.push_back(outputs[position]);
    // One thread of the source may compute all of a scan.
    scan = scanAround(*focus, scope, source);
    if (scan.outputs.size() > peers.size())
      peers = scan.outputs;
  }

  void describeShape() {
    const Partial &result = resultOf(focus);
    Structure structure = structureOf(result, inputs);
    explanation.shape = structure.shape;
    explanation.elements = result.elements.size();
    explanation.depth = result.depth;
    if (!structure.remark.empty())
      explanation.remarks.push_back(explanation.output + ": " + structure.remark);
    if (!structure.firstStep)
      return;
    unsigned firstLine = trace.lineAt(structure.firstStep->moment);
    explanation.firstStep = executed.line(firstLine);
    explanation.loadsBeforeFirstStep = executed.loadsFeeding(firstLine);

    // Lanes that compute one value share one term, so only the instructions can tell whether each
    // lane computed the result or was given it.
    size_t holders = count_if(
        peers, [&](const Output *peer) { return resultOf(peer).elements == result.elements; });
    if (holders < 2 || none_of(
                           executed.instructions(),
                           [&](const ExecutedCode::Instruction &each) {
                             return each.role == ExecutedCode::Role::Exchange &&
                                    each.line <= trace.lineAt(result.moment);
                           }))
      return;
    for (const ExecutedCode::Instruction *later : executed.dependentsOf(firstLine))
      if (later->role == ExecutedCode::Role::Broadcast) {
        explanation.remarks.push_back(
            formatv("lanes exchange values until line {0} ({1}) hands one lane's value to others",
                    later->line, later->mnemonic));
        return;
      }
    if (structure.shape == ReductionShape::Tree || structure.shape == ReductionShape::Split)
      explanation.shape = ReductionShape::Butterfly;
  }

  std::string nameOfTuple(const Elements &tuple) const {
    return namesOf(map_to_vector(tuple, [&](unsigned element) { return &inputs[element]; }));
  }

  void describeFold() {
    if (!tuples.empty())
      explanation.remarks.push_back("each element is a tuple, such as (" +
                                    nameOfTuple(tuples.back()) + ")");
    if (scan.outputs.empty())
      return;
    auto places = map_to_vector(scan.outputs, [](const Output *output) { return &output->place; });
    auto results = map_to_vector(scan.outputs, [&](const Output *each) { return &resultOf(each); });
    explanation.remarks.push_back(
        formatv("{0}: {1}, for which the code takes {2} steps", namesOf(places), scan.name(),
                count_if(coneOf(results), std::mem_fn(&Partial::isStep))));
  }

  void describeDeparture() {
    Departure departure(trace, reduction, source, *emitted);
    counts = departure.count(scope);
    if (departure.skippedMeasuring)
      explanation.remarks.emplace_back("it is too large to look for elements counted twice");
    if (judgement.verdict == Verdict::Race)
      explanation.remarks.emplace_back("this follows one of the ways in which the race can go");
    listMiscounts();
    auto [line, why] =
        departure.blame(*focus, countsOf(focus), failing.values, judgement, executed);
    explanation.astray = executed.line(line);
    explanation.whyAstray = why;
  }

  /// One entry for all outputs that miscount the same elements in the same way. The focus comes
  /// first.
  void listMiscounts() {
    using Key = std::pair<std::pair<unsigned, unsigned>, std::vector<const Input *>>;
    MapVector<Key, std::vector<const Output *>, std::map<Key, unsigned>> groups;
    auto keysOf = [&](const Output *output) {
      std::map<Key::first_type, Key::second_type> byTimes;
      for (Count count : countsOf(output))
        byTimes[{count.expected, count.actual}].push_back(&inputs[count.element]);
      return byTimes;
    };
    for (const auto &key : keysOf(focus))
      groups.insert({key, {}});
    for (const Output *output : scope)
      for (const auto &key : keysOf(output))
        groups[key].push_back(output);
    for (const auto &[key, outputs] : groups) {
      std::vector<const Input *> places;
      std::set<unsigned> lanes;
      for (const Output *output : outputs) {
        places.push_back(&output->place);
        if (output->thread)
          lanes.insert(*output->thread);
      }
      explanation.miscounts.push_back({namesOf(key.second), namesOf(places),
                                       formatRanges(to_vector(lanes)), key.first.first,
                                       key.first.second});
    }
  }

  void draw() {
    using State = Picture::Element::State;
    Picture &picture = explanation.picture;
    SmallVector<const Partial *> results;
    DenseSet<const Elements *> sets;
    for (const Output *peer : peers) {
      results.push_back(&resultOf(peer));
      sets.insert(&wantedBy(peer));
      sets.insert(&results.back()->elements);
    }
    std::map<unsigned, unsigned> columnOf;
    for (const Elements *elements : sets)
      for (unsigned element : *elements)
        columnOf[element] = 0;
    Elements order(make_first_range(columnOf).begin(), make_first_range(columnOf).end());
    // A reverse scan reads its inputs from the last, and its outputs are drawn from the first.
    if (scan.isReverse)
      sort(order, [&](unsigned a, unsigned b) {
        return std::tuple(inputs[a].lane, inputs[a].element, a) <
               std::tuple(inputs[b].lane, inputs[b].element, b);
      });
    for (unsigned element : order) {
      const Elements &tuple = source.of(inputs[element].term).elements;
      if (element != tuple.front())
        continue;
      for (unsigned member : tuple)
        columnOf[member] = picture.elements.size();
      picture.elements.push_back({nameOfTuple(tuple)});
    }
    for (Count count : countsOf(focus))
      picture.elements[columnOf.at(count.element)].state =
          count.actual ? State::Miscounted : State::Missing;

    picture.nodes.resize(picture.elements.size());
    DenseMap<const Partial *, unsigned> nodeOf;
    for (const Partial *partial : coneOf(results)) {
      nodeOf[partial] =
          partial->isStep() ? picture.nodes.size() : columnOf.at(partial->elements.front());
      if (!partial->isStep())
        continue;
      Picture::Node &node = picture.nodes.emplace_back();
      for (const Partial *operand : partial->operands)
        node.operands.push_back(nodeOf.at(operand));
      node.depth = partial->depth;
      if (!scan.outputs.empty()) {
        auto columnOfNode = [&](unsigned index) {
          return picture.nodes[index].column.value_or(index);
        };
        auto columns = map_to_vector(node.operands, columnOfNode);
        node.column = scan.isReverse ? *min_element(columns) : *max_element(columns);
      }
      node.line = executed.line(trace.lineAt(partial->moment)).value_or(AssemblyLine());
    }
    for (const Partial *partial : coneOf(&resultOf(focus)))
      picture.nodes[nodeOf.at(partial)].leadsToFocus = true;
    for (auto [peer, result] : zip(peers, results))
      picture.results.push_back(
          {peer->place.name(),
           result->elements.empty() ? std::nullopt : std::optional(nodeOf.at(result)),
           failing.isWrong[peer - trace.outputs.data()] || !countsOf(peer).empty() ||
               (peer == focus && isFinding(judgement.verdict)),
           peer == focus});
  }

  const Trace &trace;
  const ExecutedCode &executed;
  const Judgement &judgement;
  ArrayRef<Input> inputs;
  bool usesCombiner;
  std::vector<Elements> tuples;
  Flow source;
  std::optional<Flow> emitted;
  Reduction reduction;

  FailingRun failing;
  const Output *focus = nullptr;
  /// The outputs whose elements are counted, and those of them that are drawn.
  std::vector<const Output *> scope, peers;
  Scan scan;
  /// For each of `scope`.
  std::vector<std::vector<Count>> counts;
  Explanation explanation;
};

} // namespace

Explanation explain(const Trial &trial, const Executable &code, StringRef assembly,
                    ArrayRef<Effects> effects, const Judgement &judgement) {
  try {
    Trace trace(trial, code);
    if (trace.outputs.empty())
      return {.obstacle = "the function has no output"};
    ExecutedCode executed(assembly, effects, trace.lines);
    return Explainer(trace, executed, judgement).explain();
  } catch (const Stop &stop) {
    bool needsValues = stop.kind == Stop::Kind::NeedsConcreteInputs;
    return {.obstacle =
                stop.what() + std::string(needsValues ? ", so the code runs only on "
                                                        "concrete inputs, which show no steps"
                                                      : "")};
  } catch (const TermError &error) {
    return {.obstacle = error.what()};
  }
}

} // namespace lanecheck
