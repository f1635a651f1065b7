// A value for each term of one pool that is not a constant. It is an array by id, which an earlier
// table on this thread has left behind and which needs no clearing. So a table is as cheap to make
// as a hash map, however many terms there are, and much cheaper to use.
#pragma once

#include "oracles/terms/Term.h"

#include <vector>

namespace lanecheck {

/// Bounds the memory that a thread keeps after a large case. During one, large arrays must stay, or
/// each small walk would clear one.
class SpareTables {
public:
  static void dropLargeOnes() {
    for (auto drop : droppers())
      drop();
  }

protected:
  /// One for each type of table that this thread has used.
  static std::vector<void (*)()> &droppers() {
    thread_local std::vector<void (*)()> list;
    return list;
  }
};

template <typename T>
class TermTable : SpareTables {
public:
  TermTable() {
    if (!spares().empty()) {
      storage = std::move(spares().back());
      spares().pop_back();
    }
    clear();
  }
  TermTable(const TermTable &) = delete;
  TermTable &operator=(const TermTable &) = delete;
  ~TermTable() {
    if (spares().size() < mostSpares)
      spares().push_back(std::move(storage));
  }

  void clear() {
    if (++storage.stamp == 0)
      storage = {.stamp = 1};
  }

  bool contains(Term term) const {
    return term.id() < storage.entries.size() && storage.entries[term.id()].stamp == storage.stamp;
  }
  T lookup(Term term) const { return contains(term) ? storage.entries[term.id()].value : T(); }

  /// False if it has a value already, which then stays.
  bool insert(Term term, T value = T()) {
    if (term.id() >= storage.entries.size())
      growPast(term.id());
    Entry &entry = storage.entries[term.id()];
    if (entry.stamp == storage.stamp)
      return false;
    entry = {storage.stamp, value};
    return true;
  }
  /// The reference lasts until another term is added.
  T &operator[](Term term) {
    insert(term);
    return storage.entries[term.id()].value;
  }

private:
  static constexpr size_t largestSpare = 1 << 17, mostSpares = 12;

  struct Entry {
    uint32_t stamp = 0;
    T value = T();
  };
  struct Storage {
    /// Only the entries that have this stamp count.
    uint32_t stamp = 0;
    std::vector<Entry> entries;
  };
  [[gnu::noinline]] void growPast(size_t id) { storage.entries.resize(id + id / 4 + 64); }
  static std::vector<Storage> &spares() {
    thread_local std::vector<Storage> list = [] {
      droppers().push_back([] {
        std::erase_if(spares(), [](Storage &spare) { return spare.entries.size() > largestSpare; });
      });
      return std::vector<Storage>();
    }();
    return list;
  }

  Storage storage;
};

} // namespace lanecheck
