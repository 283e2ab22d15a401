#pragma once

#include <algorithm>
#include <type_traits>

#include "tandem/load/members.hpp"

namespace tandem::load {

/// Adds one thread's or rank's part to a total, member by member. Numbers add up, a flag is set if
/// any part's is, a duration is the longest and a text the first. A type that needs another rule
/// has a `merge` of its own.
inline constexpr struct Merge {
  template <class T>
  void operator()(T& total, const T& part) const {
    if constexpr (requires { total.merge(part); }) {
      total.merge(part);
    } else if constexpr (std::is_arithmetic_v<T>) {
      total += part;
    } else {
      [&]<std::size_t... I>(auto totals, auto parts, std::index_sequence<I...>) {
        ((*this)(std::get<I>(totals), std::get<I>(parts)), ...);
      }(members_of(total), members_of(part),
        std::make_index_sequence<std::tuple_size_v<decltype(members_of(part))>>());
    }
  }
  void operator()(bool& total, const bool& part) const { total = total || part; }
  void operator()(Duration& total, const Duration& part) const { total = std::max(total, part); }
  void operator()(std::string& total, const std::string& part) const {
    if (total.empty()) total = part;
  }
  /// `Totals::quickest`.
  void operator()(std::optional<Duration>& total, const std::optional<Duration>& part) const {
    if (part && (!total || *part < *total)) total = part;
  }
  void operator()(std::optional<Sample>& total, const std::optional<Sample>& part) const {
    if (!total) total = part;
    if (part && part->status == total->status) total->varies |= part->body_hash != total->body_hash;
  }
  void operator()(std::vector<results::ReplyCount>& total,
                  const std::vector<results::ReplyCount>& part) const {
    for (const results::ReplyCount& kind : part) results::add_replies(total, kind);
  }
  /// The total's limit comes from its own diagnosis.
  void operator()(Limit& /*total*/, const Limit& /*part*/) const {}
  template <class T>
  void operator()(std::optional<T>& total, const std::optional<T>& part) const {
    if (part) (*this)(total ? *total : total.emplace(), *part);
  }
  template <class T>
  void operator()(std::vector<T>& total, const std::vector<T>& part) const {
    total.resize(std::max(total.size(), part.size()));
    for (std::size_t i = 0; i < part.size(); ++i) (*this)(total[i], part[i]);
  }
  template <class Key, class T>
  void operator()(std::map<Key, T>& total, const std::map<Key, T>& part) const {
    for (const auto& [key, value] : part) (*this)(total[key], value);
  }
} merge;

}  // namespace tandem::load
