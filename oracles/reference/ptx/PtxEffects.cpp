// The instructions of inline PTX that reach memory or other lanes.
#include "oracles/machine/ptx/Semantics.h"
#include "oracles/reference/ptx/PtxDecoder.h"

#include "llvm/ADT/StringSwitch.h"

using llvm::ArrayRef;
using llvm::StringRef;

namespace lanecheck::reference {

using Kind = ptx::Operand::Kind;
using ptx::Modifier;

static constexpr unsigned sharedSpace = 3, localSpace = 5;

static unsigned addressSpaceOf(const ptx::Form &form) {
  return form.has(Modifier::Shared) ? sharedSpace : form.has(Modifier::Local) ? localSpace : 0;
}

static ScalarType elementTypeOf(const ptx::Form &form) {
  return form.type.isFloat() ? ScalarType::floating(form.type.format)
                             : ScalarType::integer(form.type.elementWidth);
}

PtxDecoder::Handler PtxDecoder::effectHandler() const {
  bool lacksMask = llvm::is_contained({"shfl", "vote"}, form().name) && !hasSuffix("sync");
  if (lacksMask || form().has(Modifier::Param) || form().has(Modifier::Constant))
    return nullptr;
  return llvm::StringSwitch<Handler>(form().name)
      .Case("ld", &PtxDecoder::load)
      .Case("st", &PtxDecoder::store)
      .Cases({"atom", "red"}, &PtxDecoder::update)
      .Cases({"ldmatrix", "stmatrix"}, &PtxDecoder::moveMatrices)
      .Case("cvta", &PtxDecoder::convertAddress)
      .Case("isspacep", &PtxDecoder::testSpace)
      .Cases({"membar", "fence"}, &PtxDecoder::fence)
      .Case("shfl", &PtxDecoder::shuffle)
      .Case("vote", &PtxDecoder::vote)
      .Case("redux", &PtxDecoder::reduce)
      .Case("match", &PtxDecoder::match)
      .Case("activemask", &PtxDecoder::activeMask)
      .Cases({"bar", "barrier"}, &PtxDecoder::barrier)
      .Case("griddepcontrol", &PtxDecoder::controlDependentGrid)
      .Case("trap", &PtxDecoder::trap)
      .Cases({"prefetch", "prefetchu", "nanosleep"}, &PtxDecoder::nothing)
      .Default(nullptr);
}

//===- Memory -------------------------------------------------------------===//

Slot PtxDecoder::addressIn(const Operand &address) {
  if (address.kind != Kind::Register)
    refuse("the address '" + address.text + "'");
  Slot base = read(address, {ptx::Type::Kind::Unsigned, address.width});
  unsigned space = addressSpaceOf(form());
  // An address within a window may have wrapped round in its 32 bits.
  Slot sum = space ? builder.binary(Op::Add, builder.resize(base, wordType), word(address.value))
                   : builder.offset(builder.resize(base, addressType),
                                    builder.address(address.value), /*scale=*/1);
  Slot generic = builder.genericAddress(sum, space);
  return form().has(Modifier::Global) ? builder.castToSpace(generic, Space::Global) : generic;
}

void PtxDecoder::startAccess(bool isAtomic) {
  bool isVolatile = form().has(Modifier::Volatile);
  // A load that hides from the compiler is right only if the memory does not change.
  bool isInvariant = form().has(Modifier::NonCoherent) ||
                     (!code.mayAccessMemory && form().name == "ld" &&
                      form().has(Modifier::Global) && !form().has(Modifier::Strong));
  if (!code.mayAccessMemory && !isInvariant)
    undecided("the inline PTX '" + form().mnemonic +
              "' accesses memory, but is neither volatile nor clobbers it");
  Effect &effect = builder.effect = {.operation = builder.effect.operation};
  effect.isAtomic = isAtomic || (form().has(Modifier::Strong) && !isVolatile);
  effect.isVolatile = isVolatile;
  if (effect.isAtomic) {
    effect.scope = form().scope.value_or(Scope::Device);
    effect.order = form().order;
  }
  effect.isInvariant = isInvariant;
  effect.aliasClass = isInvariant ? code.invariantClass() : 0;
  if (!isAtomic)
    effect.operationBytes = form().type.width() / 8 * form().vectorLength;
}

ArrayRef<ptx::Operand> PtxDecoder::elementsOf(unsigned index, unsigned count) const {
  const Operand &whole = operand(index);
  if (count == 1 && whole.elements.size() != 1)
    return whole;
  if (whole.elements.size() != count)
    refuse("the vector operand '" + whole.text + "'");
  return whole.elements;
}

void PtxDecoder::load() {
  Slot address = addressIn(operand(1));
  startAccess(/*isAtomic=*/false);
  Slots values = builder.load(address, elementTypeOf(form()), form().vectorLength,
                              builder.effect.operationBytes);
  for (auto [element, value] : llvm::zip_equal(elementsOf(0, form().vectorLength), values))
    write(element, value, form().type.isSigned());
}

void PtxDecoder::store() {
  Slot address = addressIn(operand(0));
  Slots values;
  for (const Operand &element : elementsOf(1, form().vectorLength))
    values.push_back(as(elementTypeOf(form()), read(element, form().type)));
  startAccess(/*isAtomic=*/false);
  builder.store(address, values, builder.effect.operationBytes);
}

void PtxDecoder::update() {
  unsigned first = form().name == "atom";
  ScalarType type = elementTypeOf(form());
  Meaning meaning = hasSuffix("exch")  ? updating(AtomicKind::Exchange)
                    : hasSuffix("cas") ? updating(AtomicKind::CompareExchange)
                    : hasSuffix("inc") ? updating(AtomicKind::IncrementWrap)
                    : hasSuffix("dec") ? updating(AtomicKind::DecrementWrap)
                                       : updating(AtomicKind::Combine, ptx::combiningOp(form()));
  Slot address = addressIn(operand(first));
  builder.promiseAlignment(address, form().type.width() / 8 * form().vectorLength);
  startAccess(/*isAtomic=*/true);
  std::vector<Slots> given;
  for (const Operand &element : elementsOf(first + 1, form().vectorLength))
    given.push_back(builder.bitcast(read(element, form().type), type));
  for (auto [index, parts] : llvm::enumerate(given)) {
    for (Slot &part : parts) {
      Slots operands = {address, part};
      if (hasSuffix("cas"))
        operands.push_back(as(type, read(first + 2)));
      part = builder.emit(meaning, type, operands);
      address = builder.offset(address, builder.address(1), type.bytes());
    }
    if (first)
      write(elementsOf(0, form().vectorLength)[index],
            parts.size() == 1 ? parts[0] : builder.bitcast(parts, wordType)[0]);
  }
}

/// Lanes 8m to 8m + 7 give the rows of matrix m, and each lane holds two elements of each matrix.
void PtxDecoder::moveMatrices() {
  constexpr unsigned rowBytes = 16;
  constexpr ScalarType halfType = ScalarType::integer(16);
  bool loads = form().name == "ldmatrix", transposes = form().has(Modifier::Transposed);
  Slot address = addressIn(operand(loads));
  Slot present = builder.emit({Opcode::Ballot}, wordType, builder.constant(boolType, 1));
  builder.assume(builder.compare(IntPredicate::Eq, present, word(~0U)),
                 "a matrix load or store without some lanes of its warp");
  Slot lane = builder.id(Id::Lane, wordType);
  Slot group = builder.binary(Op::LShr, lane, word(2));
  Slot pair = builder.binary(Op::Shl, builder.binary(Op::And, lane, word(3)), word(1));
  auto elementAt = [&](unsigned matrix, Slot row, Slot column) {
    Slot start = builder.emit(
        variant(Opcode::ShuffleMembers, ShuffleMode::Index), addressType,
        {word(~0U), address, builder.binary(Op::Add, row, word(8 * matrix)), word(31)});
    builder.promiseAlignment(start, rowBytes);
    return builder.offset(builder.castToSpace(start, Space::Shared), column, halfType.bytes());
  };
  startAccess(/*isAtomic=*/false);
  builder.effect.operationBytes = 0;
  for (auto [matrix, fragment] : llvm::enumerate(elementsOf(!loads, form().vectorLength))) {
    Slots places = {transposes ? elementAt(matrix, pair, group) : elementAt(matrix, group, pair)};
    places.push_back(transposes ? elementAt(matrix, builder.binary(Op::Add, pair, word(1)), group)
                                : builder.offset(places[0], word(1), halfType.bytes()));
    if (loads) {
      for (Slot &place : places)
        place = builder.load(place, halfType, /*length=*/1)[0];
      write(fragment, builder.bitcast(places, wordType)[0]);
      continue;
    }
    Slots halves = builder.bitcast(read(fragment, {ptx::Type::Kind::Untyped, 32}), halfType);
    for (auto [place, half] : llvm::zip_equal(places, halves))
      builder.store(place, half);
  }
}

void PtxDecoder::convertAddress() {
  unsigned space = addressSpaceOf(form());
  Operand source = operand(1);
  source.isAddress = space == 0;
  Slot address = read(source, form().type);
  if (space == 0)
    return write(address);
  if (form().has(Modifier::To))
    builder.noteUseOfAddress();
  write(builder.offset(address, builder.address(windowOf(spaceNumbered(space))),
                       form().has(Modifier::To) ? -1 : 1));
}

void PtxDecoder::testSpace() {
  Operand address = operand(1);
  address.isAddress = true;
  write(builder.isInSpace(read(address, {ptx::Type::Kind::Unsigned, 64}),
                          spaceNumbered(addressSpaceOf(form()))));
}

void PtxDecoder::fence() { builder.fence(ptx::fenceOf(form())); }

void PtxDecoder::controlDependentGrid() { builder.takeForGranted(ptx::loneGridAssumption); }

void PtxDecoder::trap() { builder.trapUnless(builder.constant(boolType, 0), "a trap"); }

//===- Other lanes --------------------------------------------------------===//

void PtxDecoder::shuffle() {
  Meaning meaning = variant(Opcode::ShuffleMembers, hasSuffix("bfly")   ? ShuffleMode::Xor
                                                    : hasSuffix("up")   ? ShuffleMode::Up
                                                    : hasSuffix("down") ? ShuffleMode::Down
                                                                        : ShuffleMode::Index);
  Slots operands = {read(4), read(1), read(2), read(3)};
  write(builder.emit(meaning, builder.typeOf(operands[1]), operands));
  writeSecond([&] { return builder.emit(meaning.with(Validity), boolType, operands); });
}

void PtxDecoder::vote() {
  Slots operands = sources();
  auto over = [&](Op step) { return builder.apply({Opcode::ReduceMembers, step}, operands); };
  if (hasSuffix("ballot"))
    write(builder.emit({Opcode::Ballot}, wordType, operands));
  else if (hasSuffix("uni"))
    write(builder.compare(IntPredicate::Eq, over(Op::And), over(Op::Or)));
  else
    write(over(hasSuffix("all") ? Op::And : Op::Or));
}

void PtxDecoder::reduce() {
  Slot value = as(elementTypeOf(form()), read(1));
  if (form().has(Modifier::Abs))
    value = builder.apply({Opcode::FloatAbsolute}, value);
  write(builder.apply({Opcode::ReduceMembers, ptx::combiningOp(form())}, {value, read(2)}));
}

void PtxDecoder::match() {
  Slots operands = sources();
  if (hasSuffix("any"))
    return write(builder.emit({Opcode::Match}, wordType, operands));
  Slot agree = builder.emit(Meaning{Opcode::Match}.with(Validity), boolType, operands);
  Slot members =
      builder.emit({Opcode::Ballot}, wordType, {builder.constant(boolType, 1), operands[1]});
  write(builder.select(agree, members, word(0)));
  writeSecond([&] { return agree; });
}

void PtxDecoder::activeMask() {
  write(builder.emit(Meaning{Opcode::Ballot}.with(OfConvergedLanes), wordType,
                     builder.constant(boolType, 1)));
}

void PtxDecoder::barrier() {
  if (hasSuffix("warp")) {
    builder.emit({Opcode::WaveBarrier}, boolType, read(0));
    return;
  }
  bool reduces = hasSuffix("red");
  Slots identity;
  for (const Operand &number : instruction->operands.drop_front(reduces).drop_back(reduces))
    identity.push_back(read(number, {ptx::Type::Kind::Unsigned, 32}));
  // In a kernel all who meet at a barrier are run. A plain function may meet threads elsewhere.
  if (!code.isInKernel && (identity.size() > 1 || builder.constantOf(identity[0]) != 0))
    builder.noteUnchecked("the number of a barrier");
  else if (!code.isInKernel && form().name != "bar" && !form().has(Modifier::Aligned))
    builder.noteUnchecked("a barrier unaligned");

  builder.effect = {};
  if (!reduces) {
    builder.emit(Meaning{Opcode::Barrier}.with(form().has(Modifier::Arrive) ? OnlyArrives : 0U),
                 boolType, identity);
    return;
  }
  Slot vote = read(instruction->operands.back(), {ptx::Type::Kind::Predicate, 1});
  identity.insert(identity.begin(), builder.resize(vote, ScalarType::integer(form().type.width())));
  write(builder.apply({Opcode::ReduceWorkgroup, ptx::combiningOp(form())}, identity));
}

} // namespace lanecheck::reference
