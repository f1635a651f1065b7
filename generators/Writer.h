// Writes one function as text. The context round a reduction is described once, against this
// interface, and comes out as MLIR or as LLVM IR.
#pragma once

#include "generators/Recipe.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

#include <memory>

namespace lanecheck::gen {

/// A scalar, or a vector of one dimension.
struct Type {
  ScalarType element;
  /// 0 for a scalar.
  unsigned length = 0;
  /// MLIR's `index`, which is a plain i32 in LLVM IR.
  bool isIndex = false;

  static Type index() { return {ScalarType::integer(32), 0, true}; }
  static Type integer(unsigned width) { return {ScalarType::integer(width)}; }
  Type with(ScalarType other) const { return {other, length}; }
  unsigned elementCount() const { return length ? length : 1; }
  bool operator==(const Type &) const = default;
};

/// An SSA name or a literal. Without a name it stands for no value.
struct Value {
  std::string name;
  Type type;

  explicit operator bool() const { return !name.empty(); }
};

/// What the source says of an array and of the plain accesses to it. Only LLVM IR says any of it.
struct Qualifiers {
  bool isNoAlias = false, isVolatile = false;
  Alignment alignment = Alignment::Access;
};

struct Array {
  std::string name;
  Type type;
  unsigned count = 0;
  AddressSpace space = AddressSpace::Generic;
  Qualifiers qualifiers;
};

/// For floats the signed predicates are the ordered ones, and the unsigned the unordered ones.
enum class Predicate { SignedGreater, SignedLess, UnsignedLess, UnsignedAtLeast, Equal, NotEqual };
constexpr unsigned predicateCount = static_cast<unsigned>(Predicate::NotEqual) + 1;

class Writer {
public:
  /// `number` is the function's place in its module.
  static std::unique_ptr<Writer> forMlir(const Recipe &recipe, Target target, unsigned number);
  static std::unique_ptr<Writer> forLlvm(const Recipe &recipe, Target target, unsigned number);
  virtual ~Writer() = default;

  const Recipe &recipe;
  const Target target;

  virtual std::string spell(Type type) const = 0;
  /// The type of the pointer or memref.
  virtual std::string spell(const Array &array) const = 0;
  /// The type and then the name, as LLVM IR writes an operand.
  std::string typed(const Value &value) const { return spell(value.type) + " " + value.name; }

  void line(const llvm::Twine &text);
  /// Writes `%hint = text`, under a name that is not yet taken.
  Value define(llvm::StringRef hint, Type type, const llvm::Twine &text);
  std::string freshName(llvm::StringRef hint);
  /// What `body` writes is indented one more level.
  Value indented(llvm::function_ref<Value()> body);

  /// One value fills a vector.
  virtual Value constant(Type type, llvm::ArrayRef<Bits> elements) = 0;
  Value index(unsigned value) { return constant(Type::index(), Bits(value)); }
  /// The number of the thread in its workgroup, with x fastest.
  Value threadId();
  /// The number of the workgroup in its grid, in the order of the recipe's `grid`.
  Value workgroupId();
  Value workgroupCount();

  virtual Value combine(Kind kind, const Value &left, const Value &right, uint8_t fastMath = 0,
                        NoWrap noWrap = NoWrap::None) = 0;
  virtual Value shiftLeft(const Value &value, const Value &amount) = 0;
  virtual Value shiftRight(const Value &value, const Value &amount) = 0;
  virtual Value negate(const Value &value) = 0;
  virtual Value absolute(const Value &value) = 0;
  /// Between integers, between floats, or from an integer to a float.
  virtual Value convert(const Value &value, Type type, bool isSigned = false) = 0;
  virtual Value compare(Predicate predicate, const Value &left, const Value &right,
                        uint8_t fastMath = 0) = 0;
  virtual Value select(const Value &condition, const Value &ifTrue, const Value &ifFalse,
                       uint8_t fastMath = 0) = 0;
  virtual Value splat(const Value &scalar, unsigned length) = 0;
  /// Picks from the elements of both vectors. `second` may be no value, and a position
  /// `anyElement`.
  virtual Value shuffle(const Value &first, const Value &second, llvm::ArrayRef<int> positions) = 0;
  static constexpr int anyElement = -1;
  /// The value of one lane, or else of the first that is active. Only for AMDGPU.
  virtual Value broadcast(const Value &value, std::optional<unsigned> lane) = 0;

  virtual Value argument(llvm::StringRef hint, Type type) = 0;
  /// Shared and private arrays belong to the function. Any other is a new argument.
  virtual Array array(llvm::StringRef hint, Type type, unsigned count, AddressSpace space,
                      Qualifiers qualifiers = {}) = 0;
  /// Writes `@name = text` before the function, and gives the name. Only for LLVM IR.
  std::string defineGlobal(llvm::StringRef hint, const llvm::Twine &text);
  virtual Value load(const Array &array, const Value &index) = 0;
  virtual void store(const Value &value, const Array &array, const Value &index) = 0;
  virtual void barrier() = 0;

  /// Gives the body's value where the condition holds, else `otherwise`. Both may be no value.
  virtual Value branch(const Value &condition, const Value &otherwise,
                       llvm::function_ref<Value()> body) = 0;
  /// `trips` is at least 1. The body takes the iteration and the carried value, which may be none.
  using LoopBody = llvm::function_ref<Value(const Value &, const Value &)>;
  /// Only LLVM IR has `properties`, which are the nodes of `!llvm.loop`.
  virtual Value loop(const Value &trips, const Value &initial, LoopBody body,
                     llvm::ArrayRef<std::string> properties = {}) = 0;

  /// What `body` writes goes into a function of its own, which takes the values that it uses. MLIR
  /// cannot keep a function from being inlined, and writes it in place.
  virtual Value call(Call, llvm::function_ref<Value()> body) { return body(); }

  /// The whole function. It returns `result`, which may be no value.
  virtual std::string finish(const Value &result) = 0;

protected:
  Writer(const Recipe &recipe, Target target, unsigned number);

  /// `axis` is 'x', 'y' or 'z'.
  virtual Value threadCoordinate(char axis) = 0;
  virtual Value workgroupCoordinate(char axis) = 0;
  virtual Value gridSize(char axis) = 0;
  /// What `body` writes goes to the start of the function, from where it dominates every use.
  Value atEntry(llvm::function_ref<Value()> body);

  const std::string name;
  std::vector<std::string> parameters;
  std::string globals, entry, text;
  /// What `define` has given.
  std::vector<Value> defined;
  unsigned depth = 1;

private:
  llvm::StringMap<unsigned> namesTaken;
  Value thread, workgroup, workgroups;
  bool isAtEntry = false;
};

/// `true`, `-3`, `0.5`. Nothing for a float that a short decimal does not give exactly.
std::optional<std::string> decimalLiteral(ScalarType type, Bits value);
/// `reassoc`, `nnan` and so on. Both languages spell them alike.
llvm::SmallVector<llvm::StringRef, 7> fastMathNames(uint8_t flags);
/// `nsw`, `nuw`. Likewise.
llvm::SmallVector<llvm::StringRef, 2> noWrapNames(NoWrap noWrap);
/// `sgt`, `ogt`. Likewise.
llvm::StringRef predicateName(Predicate predicate, ScalarType type);

/// How MLIR's `gpu` and `vector` dialects name a kind: `maxsi`, `minnumf`.
llvm::StringRef mlirNameOf(Kind kind);
/// `addf`, `minsi`.
std::string arithOpOf(Kind kind, ScalarType type);
/// The attribute that follows an op's operands, with a space before it.
std::string mlirFlags(uint8_t fastMath, NoWrap noWrap = NoWrap::None);

/// `v4f32`, for the name of an intrinsic.
std::string mangle(Type type);
/// Writes `%hint = call type @llvm.name(arguments)`. Only for LLVM IR, as are the next two.
Value callIntrinsic(Writer &writer, llvm::StringRef hint, Type type, const llvm::Twine &name,
                    llvm::ArrayRef<Value> arguments, uint8_t fastMath = 0);
/// An i32 or an i1 that an intrinsic takes as part of its instruction.
Value immediate(int64_t value);
Value immediateFlag(bool isSet);

} // namespace lanecheck::gen
