#pragma once

// What operators do, said of plain lists.

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <set>
#include <utility>

#include "probe.hpp"

namespace tandem::flux::test {

using Model = std::function<Ints(Ints)>;

inline constexpr auto counted = [](auto number) { return Counted(static_cast<int>(number)); };
inline constexpr auto odd = [](int x) { return x % 2 != 0; };
inline constexpr auto small = [](int x) { return x < 5; };
inline constexpr auto add = [](int a, int b) { return Counted((a + b) % 1000); };
inline constexpr auto sum = [](const auto& list) {
  return std::accumulate(list.begin(), list.end(), Counted(0), add);
};

inline Ints same(Ints v) { return v; }

inline Model each(std::function<Ints(int)> expand) {
  return [expand = std::move(expand)](const Ints& v) {
    Ints out;
    for (const int x : v) std::ranges::copy(expand(x), std::back_inserter(out));
    return out;
  };
}

inline Ints with_next(Ints v) {
  return each([](int x) { return Ints{x, x + 1}; })(std::move(v));
}
inline Ints head(Ints v, std::size_t n) { return v.resize(std::min(v.size(), n)), v; }
inline Ints tail(Ints v, std::size_t n) {
  return v.erase(v.begin(), v.end() - std::ssize(head(v, n))), v;
}
inline Ints twice(Ints v) {
  return each([&](int) { return v; })({1, 2});
}
inline Ints doubled(Ints v) {
  return each([](int x) { return Ints{add(x, x)}; })(std::move(v));
}
inline Ints total(const Ints& v) { return {sum(v)}; }
inline Ints or_seven(Ints v) { return v.empty() ? Ints{7} : std::move(v); }
inline Ints nothing(const Ints& /*v*/) { return {}; }

inline Ints in_order(Ints v) {
  std::ranges::sort(v);
  return v;
}

inline Ints indices(Ints v) {
  std::iota(v.begin(), v.end(), 0);
  return v;
}

inline Ints running_sums(Ints v) {
  for (std::size_t i = 1; i < v.size(); ++i) v[i] = add(v[i - 1], v[i]);
  return v;
}

inline Ints firsts(const Ints& v) {
  std::set<int> seen;
  return each([&](int x) { return seen.insert(x).second ? Ints{x} : Ints{}; })(v);
}

inline Ints changes(Ints v) { return v.erase(std::unique(v.begin(), v.end()), v.end()), v; }

inline Ints sums_of_three(const Ints& v) {
  Ints out((v.size() + 2) / 3);
  for (std::size_t i = 0; i < v.size(); ++i) out[i / 3] = add(out[i / 3], v[i]);
  return out;
}

}  // namespace tandem::flux::test
