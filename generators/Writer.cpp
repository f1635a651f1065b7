#include "generators/Writer.h"
#include "generators/Generator.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using llvm::StringRef;
using llvm::Twine;

namespace lanecheck::gen {

Writer::Writer(const Recipe &recipe, Target target, unsigned number)
    : recipe(recipe), target(target), name(functionName(number)) {}

void Writer::line(const Twine &content) {
  std::string &destination = isAtEntry ? entry : text;
  destination.append(isAtEntry ? 2 : 2 * depth, ' ');
  destination += content.str();
  destination += '\n';
}

std::string Writer::freshName(StringRef hint) {
  unsigned earlier = namesTaken[hint]++;
  return ("%" + hint).str() + (earlier ? llvm::utostr(earlier) : "");
}

Value Writer::define(StringRef hint, Type type, const Twine &content) {
  Value value{freshName(hint), type};
  line(value.name + " = " + content);
  defined.push_back(value);
  return value;
}

std::string Writer::defineGlobal(StringRef hint, const Twine &content) {
  std::string global = "@" + name + "_" + freshName(hint).substr(1);
  globals += (global + " = " + content + "\n").str();
  return global;
}

Value Writer::indented(llvm::function_ref<Value()> body) {
  ++depth;
  Value value = body();
  --depth;
  return value;
}

Value Writer::atEntry(llvm::function_ref<Value()> body) {
  bool wasAtEntry = std::exchange(isAtEntry, true);
  Value value = body();
  isAtEntry = wasAtEntry;
  return value;
}

Value Writer::threadId() {
  if (thread)
    return thread;
  thread = atEntry([&] {
    const BlockSize &block = recipe.block;
    Value id = threadCoordinate('x');
    auto addAxis = [&](char axis, unsigned stride) {
      Value coordinate = threadCoordinate(axis);
      id = combine(Kind::Add, id, combine(Kind::Mul, coordinate, index(stride)));
    };
    if (block.y > 1)
      addAxis('y', block.x);
    if (block.z > 1)
      addAxis('z', block.x * block.y);
    return id;
  });
  return thread;
}

Value Writer::workgroupId() {
  if (workgroup)
    return workgroup;
  workgroup = atEntry([&] {
    Value id = workgroupCoordinate('z');
    for (char axis : StringRef(recipe.reductions.front().grid == Grid::YFirst ? "xy" : "yx")) {
      Value before = combine(Kind::Mul, id, gridSize(axis));
      id = combine(Kind::Add, before, workgroupCoordinate(axis));
    }
    return id;
  });
  return workgroup;
}

Value Writer::workgroupCount() {
  if (workgroups)
    return workgroups;
  workgroups = atEntry([&] {
    Value count = gridSize('x');
    for (char axis : {'y', 'z'})
      count = combine(Kind::Mul, count, gridSize(axis));
    return count;
  });
  return workgroups;
}

std::optional<std::string> decimalLiteral(ScalarType type, Bits value) {
  if (type.width == 1)
    return value ? "true" : "false";
  if (!type.isFloat())
    return llvm::toString(toAPInt(value, type.width), 10, /*Signed=*/true);
  double number = toDouble(type.format, value);
  bool isShort = std::abs(number) < 1e6 && number * 2 == std::trunc(number * 2);
  if (!isShort)
    return std::nullopt;
  return llvm::formatv("{0}{1:f1}", std::signbit(number) ? "-" : "", std::abs(number)).str();
}

llvm::SmallVector<StringRef, 7> fastMathNames(uint8_t flags) {
  if (flags == Fast)
    return {"fast"};
  static constexpr llvm::StringLiteral names[] = {"reassoc", "nnan",     "ninf", "nsz",
                                                  "arcp",    "contract", "afn"};
  llvm::SmallVector<StringRef, 7> present;
  for (auto [bit, flagName] : llvm::enumerate(names))
    if (flags >> bit & 1)
      present.push_back(flagName);
  return present;
}

llvm::SmallVector<StringRef, 2> noWrapNames(NoWrap noWrap) {
  llvm::SmallVector<StringRef, 2> present;
  if (noWrap == NoWrap::Signed || noWrap == NoWrap::Both)
    present.push_back("nsw");
  if (noWrap == NoWrap::Unsigned || noWrap == NoWrap::Both)
    present.push_back("nuw");
  return present;
}

StringRef predicateName(Predicate predicate, ScalarType type) {
  static constexpr llvm::StringLiteral integers[] = {"sgt", "slt", "ult", "uge", "eq", "ne"};
  static constexpr llvm::StringLiteral floats[] = {"ogt", "olt", "ult", "uge", "oeq", "une"};
  return (type.isFloat() ? floats : integers)[static_cast<unsigned>(predicate)];
}

} // namespace lanecheck::gen
