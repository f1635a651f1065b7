#include "oracles/explain/Diagram.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <map>

using namespace llvm;

namespace lanecheck {
namespace {

constexpr double pageWidth = 1240, margin = 20, left = 50, span = 800, lineHeight = 17;
constexpr double legendLeft = left + span + 30, characterWidth = 7.3;
constexpr StringLiteral ink = "#1c2128", faint = "#59636e", pale = "#c3cad2", blue = "#1f63b8",
                        green = "#2f8f4e", red = "#c9252d", orange = "#e08600";

/// ASCII, with other bytes as `\0A`, and cut to the room that there is.
std::string escaped(StringRef text, size_t room) {
  std::string plain, result;
  for (unsigned char byte : text)
    plain += isPrint(byte) ? std::string(1, static_cast<char>(byte)) : "\\" + toHex(byte);
  if (plain.size() > room)
    plain.replace(room - 3, std::string::npos, "...");
  raw_string_ostream out(result);
  printHTMLEscaped(plain, out);
  return result;
}

/// Where one of `count` things in a row goes.
double columnX(size_t index, size_t count) { return left + (index + 0.5) * span / count; }

class Painter {
public:
  void paint(const Panel &panel);
  std::string finish() const {
    return formatv(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:F0}" height="{1:F0}" )"
                   R"(viewBox="0 0 {0:F0} {1:F0}" font-family="monospace" font-size="12">)"
                   "\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{2}</svg>\n",
                   pageWidth, y + margin, body);
  }

private:
  void text(double x, double atY, StringRef color, StringRef words, StringRef style = "") {
    out << formatv("<text x=\"{0:F1}\" y=\"{1:F1}\" fill=\"{2}\" {3}>{4}</text>\n", x, atY, color,
                   style, escaped(words, (pageWidth - x) / characterWidth));
  }
  void sentence(StringRef color, StringRef words, StringRef style = "") {
    text(margin, y += lineHeight, color, words, style);
  }
  void box(size_t index, size_t count, double top, StringRef color, StringRef name);
  template <typename Named>
  void labelRow(const std::vector<Named> &row, double atY);
  void paintHeading(const Panel &panel);
  void paintSteps(const Explanation &explanation);
  void labelDepths(const Explanation &explanation, double top, double rowHeight);

  std::string body;
  raw_string_ostream out{body};
  double y = 0;
};

void Painter::box(size_t index, size_t count, double top, StringRef color, StringRef name) {
  constexpr size_t mostInTooltip = 200;
  double pitch = span / count, width = pitch < 4 ? pitch : std::min(pitch - 2, 24.0);
  out << formatv(R"(<rect x="{0:F2}" y="{1:F1}" width="{2:F2}" height="12" fill="{3}" )"
                 "shape-rendering=\"crispEdges\"><title>{4}</title></rect>\n",
                 columnX(index, count) - width / 2, top, width, color,
                 escaped(name, mostInTooltip));
}

/// Names every first, second, fourth, ... thing, whichever leaves room.
template <typename Named>
void Painter::labelRow(const std::vector<Named> &row, double atY) {
  constexpr size_t mostCharacters = 14;
  size_t longest = 0, stride = 1;
  for (const Named &named : row)
    longest = std::max(longest, std::min(named.name.size(), mostCharacters));
  while (stride < row.size() && stride * span / row.size() < (longest + 1) * characterWidth)
    stride *= 2;
  for (size_t index = 0; index < row.size(); index += stride)
    out << formatv(
        "<text x=\"{0:F1}\" y=\"{1:F1}\" fill=\"{2}\" text-anchor=\"middle\">{3}</text>\n",
        columnX(index, row.size()), atY, faint, escaped(row[index].name, mostCharacters));
}

void Painter::paintHeading(const Panel &panel) {
  constexpr size_t mostMiscounts = 4;
  const Explanation &explanation = *panel.explanation;
  y += margin;
  sentence(ink, panel.title, R"(font-weight="bold")");
  if (!explanation.obstacle.empty()) {
    sentence(faint, "Not drawn: " + explanation.obstacle);
    return;
  }
  sentence(ink, formatv("{0}: shape {1}, inputs {2}, depth {3}", explanation.output,
                        nameOf(explanation.shape), explanation.elements, explanation.depth)
                    .str());
  for (const std::string &remark : explanation.remarks)
    sentence(faint, remark);
  for (const Miscount &miscount : ArrayRef(explanation.miscounts).take_front(mostMiscounts))
    sentence(red, miscount.sentence());
  if (explanation.miscounts.size() > mostMiscounts)
    sentence(red, "and " + utostr(explanation.miscounts.size() - mostMiscounts) + " more");
  if (explanation.astray)
    sentence(red, "first astray, line " + utostr(explanation.astray->number) + ": " +
                      explanation.astray->text);
  if (!explanation.whyAstray.empty())
    sentence(red, explanation.whyAstray);
}

/// Beside each depth that has room, its first instruction.
void Painter::labelDepths(const Explanation &explanation, double top, double rowHeight) {
  std::map<unsigned, std::map<unsigned, StringRef>> lines;
  for (const Picture::Node &node : explanation.picture.nodes)
    if (node.depth)
      lines[node.depth][node.line.number] = node.line.text;
  auto stride = static_cast<unsigned>(std::ceil(14 / rowHeight));
  for (const auto &[depth, ofDepth] : lines) {
    if (depth % stride)
      continue;
    auto shown = explanation.astray ? ofDepth.find(explanation.astray->number) : ofDepth.end();
    bool isAstray = shown != ofDepth.end();
    auto [number, instruction] = isAstray ? *shown : *ofDepth.begin();
    std::string more = ofDepth.size() > 1 ? " +" + utostr(ofDepth.size() - 1) : "";
    text(legendLeft, top + depth * rowHeight + 4, isAstray ? red : faint,
         formatv("line {0}{1}: {2}", number, more, instruction).str());
  }
}

void Painter::paintSteps(const Explanation &explanation) {
  using State = Picture::Element::State;
  constexpr double tallest = 720, gapBeforeResults = 44;
  const Picture &picture = explanation.picture;
  size_t columns = picture.elements.size(), resultCount = picture.results.size();
  unsigned depth = 1;
  for (const Picture::Node &node : picture.nodes)
    depth = std::max(depth, node.depth);
  double rowHeight = std::min(34.0, tallest / depth), top = y + 46;
  double bottom = top + depth * rowHeight + gapBeforeResults;

  // A step sits below the middle of its operands, or in a chain below the newest.
  bool isChain = explanation.shape == ReductionShape::Sequential;
  std::vector<double> xs;
  std::vector<size_t> nodesAtDepth(depth + 1);
  for (auto [index, node] : enumerate(picture.nodes)) {
    double sum = 0, count = 0;
    bool takesElement = any_of(node.operands, [&](unsigned operand) { return operand < columns; });
    for (unsigned operand : node.operands)
      if (!isChain || !takesElement || operand < columns) {
        sum += xs[operand];
        ++count;
      }
    bool hasColumn = index < columns || node.column;
    xs.push_back(hasColumn ? columnX(node.column.value_or(index), columns) : sum / count);
    ++nodesAtDepth[node.depth];
  }
  auto yOf = [&](unsigned node) { return top + picture.nodes[node].depth * rowHeight; };

  for (bool isFocus : {false, true}) {
    out << formatv(R"(<path fill="none" stroke="{0}" stroke-width="{1:F1}" d=")",
                   isFocus ? blue : pale, columns > 128 ? 0.5 : 1.2);
    auto edge = [&](unsigned from, double toX, double toY) {
      out << formatv("M{0:F1} {1:F1}L{2:F1} {3:F1}", xs[from], yOf(from), toX, toY);
    };
    for (auto [index, node] : enumerate(picture.nodes))
      if (node.leadsToFocus == isFocus)
        for (unsigned operand : node.operands)
          edge(operand, xs[index], yOf(index));
    for (auto [index, result] : enumerate(picture.results))
      if (result.node && result.isFocus == isFocus)
        edge(*result.node, columnX(index, resultCount), bottom);
    out << "\"/>\n";
  }
  for (auto [index, node] : drop_begin(enumerate(picture.nodes), columns)) {
    bool isAstray = explanation.astray && explanation.astray->number == node.line.number;
    double radius = std::min({4.0, span / nodesAtDepth[node.depth] / 3, rowHeight / 2});
    out << formatv(R"(<circle cx="{0:F1}" cy="{1:F1}" r="{2:F1}" fill="{3}">)"
                   "<title>line {4}</title></circle>\n",
                   xs[index], yOf(index), isAstray ? radius + 2 : radius,
                   isAstray            ? red
                   : node.leadsToFocus ? blue
                                       : pale,
                   node.line.number);
  }
  labelDepths(explanation, top, rowHeight);

  labelRow(picture.elements, top - 18);
  for (auto [index, element] : enumerate(picture.elements))
    box(index, columns, top - 12,
        element.state == State::Missing      ? red
        : element.state == State::Miscounted ? orange
        : picture.nodes[index].leadsToFocus  ? blue
                                             : pale,
        element.name);
  text(legendLeft, top - 2, ink,
       explanation.miscounts.empty() ? "inputs" : "inputs (red: missing, orange: miscounted)");
  for (auto [index, result] : enumerate(picture.results))
    box(index, resultCount, bottom, result.isWrong ? red : green, result.name);
  labelRow(picture.results, bottom + 26);
  text(legendLeft, bottom + 10, ink,
       explanation.whyAstray.empty() ? "outputs, by lane" : "outputs, by lane (red: wrong)");
  y = bottom + 30;
}

void Painter::paint(const Panel &panel) {
  paintHeading(panel);
  if (panel.explanation->obstacle.empty())
    paintSteps(*panel.explanation);
}

} // namespace

std::string drawDiagram(ArrayRef<Panel> panels) {
  Painter painter;
  for (const Panel &panel : panels)
    painter.paint(panel);
  return painter.finish();
}

} // namespace lanecheck
