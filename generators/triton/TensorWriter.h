// Writes one Triton kernel as a module of its own, op by op.
#pragma once

#include "generators/triton/Layouts.h"

#include "llvm/ADT/StringMap.h"

namespace lanecheck::gen::triton {

/// All of a value's type but its element.
struct Form {
  /// Empty for a scalar.
  Shape shape;
  std::string layout;

  Form without(unsigned axis) const;
  std::string typeOf(llvm::StringRef element) const;
  bool operator==(const Form &) const = default;
};

struct Tensor {
  std::string name;
  ScalarType element;
  Form form;

  std::string type() const { return form.typeOf(element.name()); }
};
using Tuple = llvm::SmallVector<Tensor, 2>;

/// Where a tensor is in memory.
struct Place {
  /// The argument that points there.
  std::string array;
  /// In elements. Nothing is 0.
  std::optional<Tensor> start;
  /// See `axesInOrder`.
  unsigned order = 0;
  /// The axis that runs backwards, if one does.
  std::optional<unsigned> reversedAxis;
  bool isAligned = true;
};

class TensorWriter {
public:
  TensorWriter(Target target, unsigned warps, unsigned index)
      : target(target), warps(warps), index(index) {}

  /// A short name for a layout.
  std::string aliasOf(const std::string &layout);
  Tensor argument(const std::string &name, ScalarType type);
  Tensor constant(ScalarType type, const Form &form, int value);
  /// Each element's index along an axis.
  Tensor coordinate(const Form &form, unsigned axis);

  /// `%result = TEXT`.
  Tensor emit(ScalarType element, const Form &form, const llvm::Twine &text);
  /// An op whose operands and result have one type.
  Tensor apply(llvm::StringRef op, llvm::ArrayRef<Tensor> operands);
  /// An op of the form `OP %x ATTRIBUTES : A -> B`, which moves elements.
  Tensor move(llvm::StringRef op, const Tensor &value, const Form &form,
              const llvm::Twine &attributes = "");
  /// The inverse of a reduction along that axis.
  Tensor spread(const Tensor &value, const Form &form, unsigned axis);
  Tensor splat(const Tensor &scalar, const Form &form);
  Tensor convert(const Tensor &value, ScalarType type, bool isSigned = true);
  Tensor compare(llvm::StringRef predicate, const Tensor &left, const Tensor &right);
  Tensor select(const Tensor &condition, const Tensor &first, const Tensor &second);
  Tensor step(Kind kind, const Tensor &left, const Tensor &right);

  /// Masked elements are `other`.
  Tensor load(const Place &place, ScalarType type, const Form &form,
              const std::optional<Tensor> &mask = {}, int other = 0);
  void store(const Place &place, const Tensor &value, const std::optional<Tensor> &mask = {});
  void combineAtomically(const Place &place, Kind kind, const Tensor &value, bool isRelaxed);

  /// `tt.reduce` or `tt.scan`, whose results have that form.
  Tuple fold(llvm::StringRef op, const llvm::Twine &properties, const Tuple &operands,
             const Form &form, llvm::function_ref<Tuple(const Tuple &, const Tuple &)> combine);
  Tuple loop(const Tensor &trips, const Tuple &start,
             llvm::function_ref<Tuple(const Tensor &trip, const Tuple &)> body);
  Tuple branch(const Tensor &condition, llvm::function_ref<Tuple()> taken, const Tuple &otherwise);

  std::string finish() const;

  const Target target;
  const unsigned warps;

private:
  void line(const llvm::Twine &text);
  Tensor fresh(ScalarType element, const Form &form);
  Tuple freshLike(const Tuple &values);
  /// Writes a value once, at the start of the kernel, where every region can use it.
  Tensor hoisted(const std::string &key, llvm::function_ref<Tensor()> write);
  Tensor offsetsOf(const Place &place, const Form &form);
  /// The pointers' name and type.
  std::pair<std::string, std::string> addressOf(const Place &place, ScalarType type,
                                                const Form &form);

  const unsigned index;
  std::vector<std::string> layouts, parameters;
  llvm::StringMap<Tensor> hoistedValues;
  std::string preamble, body;
  std::string *current = &body;
  unsigned depth = 0, values = 0;
};

} // namespace lanecheck::gen::triton
