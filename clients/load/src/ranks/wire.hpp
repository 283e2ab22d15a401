#pragma once

#include <fmt/format.h>

#include <boost/algorithm/hex.hpp>
#include <charconv>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "tandem/load/members.hpp"
#include "tandem/replay/recording.hpp"
#include "tandem/spec/load_request.hpp"
#include "tandem/stats/histogram.hpp"

// Values as words of ASCII, without loss, for a launcher's standard streams. An aggregate is its
// members in order, so one that gains a member needs no change here.
namespace tandem::load::wire {

class Writer {
 public:
  void operator()(const auto&... values) { (put(values), ...); }
  std::string text;

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_enum_v<T> || std::is_same_v<T, bool>) {
      put(static_cast<int>(value));
    } else if constexpr (std::is_arithmetic_v<T>) {
      text += fmt::to_string(value) + ',';
    } else {
      std::apply(std::ref(*this), members_of(value));
    }
  }
  void put(const std::string& value) { text += boost::algorithm::hex(value) + ','; }
  void put(const std::filesystem::path& value) { put(value.string()); }
  void put(std::chrono::nanoseconds value) { put(value.count()); }
  void put(const spec::Body& value) { (*this)(std::string(value.bytes()), value.verbatim()); }
  void put(const stats::Histogram& value) { put(value.pack()); }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const std::shared_ptr<const T>& value) {
    put(value != nullptr);
    if (value) put(*value);
  }
  template <class T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }
  template <class Key, class T>
  void put(const std::map<Key, T>& values) {
    put(values.size());
    for (const auto& [key, value] : values) (*this)(key, value);
  }
};

/// Throws std::exception where the text does not fit the values.
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}
  void operator()(auto&... values) { (get(values), ...); }

 private:
  [[noreturn]] static void refuse() { throw std::runtime_error("the launcher garbled a message"); }

  std::string_view word() {
    const std::size_t end = rest_.find(',');
    if (end == std::string_view::npos) refuse();
    const std::string_view found = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return found;
  }
  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_enum_v<T> || std::is_same_v<T, bool>) {
      value = static_cast<T>(next<int>());
    } else if constexpr (std::is_arithmetic_v<T>) {
      const std::string_view digits = word();
      const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
      if (error != std::errc() || end != digits.end()) refuse();
    } else {
      std::apply(std::ref(*this), members_of(value));
    }
  }
  void get(std::string& value) { value = boost::algorithm::unhex(std::string(word())); }
  void get(std::filesystem::path& value) { value = next<std::string>(); }
  void get(std::chrono::nanoseconds& value) {
    value = std::chrono::nanoseconds(next<std::int64_t>());
  }
  void get(spec::Body& value) { value = spec::Body{next<std::string>(), next<bool>()}; }
  void get(stats::Histogram& value) {
    value = stats::Histogram::unpack(next<stats::Histogram::Packed>());
  }
  template <class T>
  void get(std::optional<T>& value) {
    value = next<bool>() ? std::optional(next<T>()) : std::nullopt;
  }
  template <class T>
  void get(std::shared_ptr<const T>& value) {
    value = next<bool>() ? std::make_shared<const T>(next<T>()) : nullptr;
  }
  template <class T>
  void get(std::vector<T>& values) {
    values.clear();
    for (auto left = next<std::size_t>(); left > 0; --left) values.push_back(next<T>());
  }
  template <class Key, class T>
  void get(std::map<Key, T>& values) {
    for (auto left = next<std::size_t>(); left > 0; --left) get(values[next<Key>()]);
  }

  std::string_view rest_;
};

}  // namespace tandem::load::wire
