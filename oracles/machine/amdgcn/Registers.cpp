#include "oracles/machine/amdgcn/Registers.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

Registers::Registers(TermBuilder &terms, unsigned waveSize)
    : terms(&terms), cells{waveSize}, initialValues(std::make_shared<Cells>(waveSize)) {
  constexpr unsigned typicalRegisters = 12;
  cells.values.reserve(typicalRegisters * waveSize);
}

uint32_t Registers::Cells::add(Register id) {
  uint32_t start = starts[static_cast<unsigned>(id)] = values.size();
  values.resize(start + lanesOf(id));
  return start;
}

Term Registers::initialValue(Register id, unsigned lane) {
  Term &value = initialValues->at(id, lane);
  if (value)
    return value;
  auto number = static_cast<unsigned>(id);
  if (id == scalarRegister(Scc))
    return value = terms->undefined(1, "scc before its first write");
  if (id >= scalarRegister(VccLow))
    return value = terms->undefined(32, "a special register before its first write");
  const char *file = number < firstAccumulator ? "v" : number < vectorRegisterCount ? "a" : "s";
  return value = terms->undefined(32, file + Twine(number % 256) + " before its first write");
}

static bool overlap(Field a, Field b) { return !a.width || !b.width || a.lowest == b.lowest; }

/// `value`, except that the part which the load writes may be that of `other`.
Term Registers::race(const Outstanding &load, Term value, Term other) {
  unsigned lowest = load.field.lowest, width = load.field.width ? load.field.width : 32;
  Term part =
      terms->race(terms->extract(value, lowest, width), terms->extract(other, lowest, width),
                  load.line ? "the result of line " + Twine(load.line) + " is not waited for"
                            : Twine("the caller's load of an argument is not waited for"));
  return terms->insert(value, lowest, part);
}

Term Registers::raceWithLoads(Register id, unsigned lane, Term value) {
  for (const Outstanding &load : outstanding) {
    if (load.destination != id)
      continue;
    if (auto [old, loaded] = (*load.lanes)[lane]; loaded)
      value = race(load, value, old ? old : initialValue(id, lane));
  }
  return value;
}

Term Registers::raceWithOtherHalf(const Outstanding &load, unsigned lane, Term value) {
  Outstanding otherHalf = load;
  otherHalf.field.lowest ^= 16;
  Term old = (*load.lanes)[lane].first;
  return race(otherHalf, value, old ? old : initialValue(load.destination, lane));
}

Term Registers::overwrite(Register id, unsigned lane, Term value, Field field) {
  for (const Outstanding &load : outstanding) {
    if (load.destination != id)
      continue;
    Term loaded = (*load.lanes)[lane].second;
    if (loaded && overlap(load.field, field))
      value = race(load, value, loaded);
    else if (loaded && load.restoresOtherHalf)
      value = raceWithOtherHalf(load, lane, value);
  }
  return value;
}

void Registers::issue(Counter counter) {
  for (Outstanding &load : outstanding)
    load.issuedSince += load.counter == counter;
  order.issue(counter);
  wait(counter, counterLimit);
}

void Registers::beginLoad(const Load &load) {
  using Values = std::vector<std::pair<Term, Term>>;
  outstanding.push_back({load, 0, std::make_shared<Values>(cells.lanesOf(load.destination))});
  isAwaited.set(static_cast<unsigned>(load.destination));
  // No counter reaches this far, and it keeps an endless loop of loads in bounded memory.
  constexpr size_t maxOutstanding = 1024;
  if (outstanding.size() > maxOutstanding)
    outstanding.erase(outstanding.begin());
}

void Registers::deliver(unsigned lane, Term value) {
  const Outstanding &latest = outstanding.back();
  Register id = latest.destination;
  (*latest.lanes)[lane] = {cells.at(id, lane), value};
  for (const Outstanding &load : drop_end(outstanding)) {
    if (load.destination != id)
      continue;
    Term loaded = (*load.lanes)[lane].second;
    bool isSameOrder = load.counter == latest.counter && load.isInOrder && latest.isInOrder;
    if (!loaded || (isSameOrder && latest.writesInOrder))
      continue;
    if (overlap(load.field, latest.field))
      value = race(load, value, loaded);
    else if (load.restoresOtherHalf && !isSameOrder)
      value = raceWithOtherHalf(load, lane, value);
  }
  cells.at(id, lane) = value;
}

bool Registers::awaitsScalarLoad() const {
  return any_of(outstanding, [](const Outstanding &load) { return load.bytes != 0; });
}

void Registers::overtakeScalarLoads(const Access &store, Term value) {
  for (const Outstanding &load : outstanding) {
    for (unsigned byte = 0; load.bytes && byte < store.type.bytes(); ++byte) {
      uint64_t position = store.address + byte - load.address;
      if (position >= load.bytes)
        continue;
      Term &cell = cells.at(load.destination, 0);
      Term old = terms->extract(cell, 8 * position, 8);
      Term stored = terms->select(store.guard, terms->extract(value, 8 * byte, 8), old);
      cell =
          terms->insert(cell, 8 * position,
                        terms->race(old, stored,
                                    "the store at line " + Twine(store.line) +
                                        " may overtake the scalar load at line " + Twine(load.line),
                                    "a store overtakes a scalar load"));
    }
  }
}

void Registers::awaitArgument(Register id) {
  for (Counter counter : {Counter::Vector, Counter::Shared}) {
    beginLoad({.destination = id, .counter = counter});
    for (auto [lane, values] : enumerate(*outstanding.back().lanes))
      values.second = cells.at(id, lane);
  }
}

void Registers::wait(Counter counter, unsigned allowed) {
  order.wait(counter, allowed);
  size_t done = std::erase_if(outstanding, [&](const Outstanding &load) {
    return load.counter == counter && allowed <= (load.isInOrder ? load.issuedSince : 0);
  });
  if (!done)
    return;
  isAwaited.reset();
  for (const Outstanding &load : outstanding)
    isAwaited.set(static_cast<unsigned>(load.destination));
}

static bool isLaneMask(Term word) {
  return word.op() == Op::Concat &&
         any_of(word.operands(), [](Term part) { return part.width() == 1; });
}

Term Registers::mergeScalar(Conditions &conditions, Register id, Term condition, Formula otherwise,
                            Term other) {
  Term own = settled(id);
  if (!isLaneMask(own) && !isLaneMask(other))
    return conditions.merge(condition, own, otherwise, other, 0);
  // A mask of 64 lanes starts in an even register.
  unsigned firstLane = static_cast<unsigned>(id) % 2 * 32 % cells.waveSize;
  Lanes bits;
  for (unsigned bit = 0; bit < 32; ++bit)
    bits.push_back(conditions.merge(condition, terms->bit(own, bit), otherwise,
                                    terms->bit(other, bit), firstLane + bit));
  return terms->concat(bits);
}

void Registers::merge(Conditions &conditions, Term condition, Registers &others, Term otherwise) {
  Formula elsewhere = conditions.formulaOf(otherwise);
  for (unsigned number = 0; number < registerCount; ++number) {
    if (!cells.starts[number] && !others.cells.starts[number])
      continue;
    auto id = Register(number);
    for (unsigned lane = 0; lane < cells.lanesOf(id); ++lane) {
      if (cells.at(id, lane) == others.cells.at(id, lane))
        continue;
      Term other = others.settled(id, lane);
      cells.at(id, lane) =
          id < scalarRegister(0)
              ? conditions.merge(condition, settled(id, lane), elsewhere, other, lane)
              : mergeScalar(conditions, id, condition, elsewhere, other);
    }
  }

  // A load that is outstanding on either path is outstanding now.
  for (const Outstanding &load : others.outstanding) {
    auto same =
        find_if(outstanding, [&](const Outstanding &own) { return own.lanes == load.lanes; });
    if (same == outstanding.end())
      outstanding.push_back(load);
    else
      same->issuedSince = std::min(same->issuedSince, load.issuedSince);
  }
  isAwaited |= others.isAwaited;
  order.merge(others.order);
}

} // namespace lanecheck::amdgcn
