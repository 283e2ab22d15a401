#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace tandem::stats {

/// Counts durations to three significant digits, in buckets that widen with the value, as
/// HdrHistogram's do. Its size follows the logarithm of its range of values, never the count.
/// The figures of an empty histogram are zero.
class Histogram {
 public:
  using Duration = std::chrono::nanoseconds;

  struct Bucket {
    Duration value;  ///< The highest that the bucket can hold, or `max()` if that is less.
    std::uint64_t count;
  };

  /// All that a histogram knows, without its empty buckets.
  struct Packed {
    std::vector<Bucket> buckets;
    Duration min{};
    double sum = 0;
  };

  Packed pack() const { return {buckets(), min(), sum_}; }
  static Histogram unpack(const Packed& packed);

  /// A negative value counts as zero. `times` must be at least 1.
  void record(Duration value, std::uint64_t times = 1) {
    const auto ticks = static_cast<std::uint64_t>(std::max<Duration::rep>(value.count(), 0));
    const std::size_t index = index_of(ticks);
    if (!covers(index)) [[unlikely]]
      grow_to(index);
    counts_[index - first_] += times;
    count_ += times;
    sum_ += static_cast<double>(value.count() > 0 ? value.count() : 0) * static_cast<double>(times);
    min_ = std::min(min_, ticks);
    max_ = std::max(max_, ticks);
  }

  /// Exact: the same as recording the other's values here.
  void merge(const Histogram& other);
  /// Keeps the memory.
  void clear();

  std::uint64_t count() const { return count_; }
  bool empty() const { return count_ == 0; }
  Duration min() const { return Duration(empty() ? 0 : min_); }
  Duration max() const { return Duration(max_); }
  Duration mean() const;
  Duration deviation() const;
  /// The least value that `percent` of the samples do not exceed. It errs upwards, by under 0.1%.
  Duration percentile(double percent) const;
  /// Those that are not empty, in rising order.
  std::vector<Bucket> buckets() const;

 private:
  static constexpr int precision_bits = 10;

  static std::size_t index_of(std::uint64_t ticks) {
    const int shift = static_cast<int>(std::bit_width(ticks >> (precision_bits + 1)));
    return (static_cast<std::size_t>(shift) << precision_bits) + (ticks >> shift);
  }
  Duration value_at(std::size_t index) const;
  bool covers(std::size_t index) const { return index - first_ < counts_.size(); }
  void grow_to(std::size_t index);

  std::vector<std::uint64_t> counts_;
  std::size_t first_ = 0;  ///< The index of the first count.
  std::uint64_t count_ = 0;
  double sum_ = 0;
  std::uint64_t min_ = UINT64_MAX;
  std::uint64_t max_ = 0;
};

/// HdrHistogram's percentile distribution (`.hgrm`), with values in milliseconds.
std::string percentile_text(const Histogram& histogram);

}  // namespace tandem::stats
