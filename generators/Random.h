// Random numbers that are the same on every platform, which <random>'s distributions are not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace lanecheck::gen {

/// SplitMix64.
class Random {
public:
  /// Each `stream` of one seed is a sequence of its own.
  Random(uint64_t seed, uint64_t stream) : state(scramble(scramble(seed + step) + stream)) {}

  uint64_t next() { return scramble(state += step); }
  unsigned below(unsigned bound) { return next() % bound; }
  /// Both ends are included.
  unsigned between(unsigned low, unsigned high) { return low + below(high - low + 1); }
  bool percent(unsigned chance) { return below(100) < chance; }
  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return std::data(choices)[below(choices.size())];
  }
  template <typename List>
  auto pick(const List &choices) {
    return choices[below(choices.size())];
  }
  /// Each is as likely as its weight. Not all may have none.
  template <typename List, typename Weight>
  const auto &pickBy(const List &choices, Weight weightOf) {
    unsigned total = 0;
    for (const auto &choice : choices)
      total += weightOf(choice);
    auto chosen = std::begin(choices);
    for (unsigned point = below(total); point >= weightOf(*chosen); ++chosen)
      point -= weightOf(*chosen);
    return *chosen;
  }

private:
  static constexpr uint64_t step = 0x9e3779b97f4a7c15;
  static constexpr uint64_t scramble(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t state;
};

} // namespace lanecheck::gen
