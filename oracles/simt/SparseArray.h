// One value for each byte of a buffer. Most runs fill a buffer from its start, but a far workgroup
// touches a few bytes gigabytes in.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace lanecheck {

template <typename T>
class SparseArray {
public:
  /// `T()` where nothing was put.
  T at(uint64_t index) const {
    if (index < dense.size())
      return dense[index];
    auto entry = scattered.find(index);
    return entry == scattered.end() ? T() : entry->second;
  }

  /// The reference lasts until the next call.
  T &operator[](uint64_t index) {
    constexpr uint64_t widestGap = 1 << 16;
    if (index < dense.size())
      return dense[index];
    if (index > 2 * dense.size() + widestGap)
      return scattered[index];
    dense.resize(index + 1);
    for (auto entry = scattered.begin(); entry != scattered.end() && entry->first <= index;
         entry = scattered.erase(entry))
      dense[entry->first] = entry->second;
    return dense[index];
  }

  bool empty() const { return dense.empty() && scattered.empty(); }
  /// One more than the highest index.
  uint64_t size() const { return scattered.empty() ? dense.size() : scattered.rbegin()->first + 1; }

  /// Ranges of indices, each as its first and its count, that hold all that was put.
  std::vector<std::pair<uint64_t, uint64_t>> ranges() const {
    std::vector<std::pair<uint64_t, uint64_t>> found = {{0, dense.size()}};
    for (const auto &entry : scattered)
      if (found.back().first + found.back().second == entry.first)
        ++found.back().second;
      else
        found.emplace_back(entry.first, 1);
    return found;
  }

private:
  std::vector<T> dense;
  std::map<uint64_t, T> scattered;
};

} // namespace lanecheck
