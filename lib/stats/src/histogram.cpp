#include "tandem/stats/histogram.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tandem::stats {
namespace {

/// How many of `count` samples lie at or below a percentile. The nudge keeps 99.9% of 1000 at 999.
std::uint64_t samples_within(double percent, std::uint64_t count) {
  const double exact = percent / 100 * static_cast<double>(count);
  return std::clamp<std::uint64_t>(static_cast<std::uint64_t>(std::ceil(exact * (1 - 1e-14))), 1,
                                   count);
}

double in_milliseconds(Histogram::Duration value) {
  return std::chrono::duration<double, std::milli>(value).count();
}

}  // namespace

void Histogram::grow_to(std::size_t index) {
  const std::size_t start = index >> precision_bits << precision_bits;
  if (counts_.empty()) first_ = start;
  const std::size_t first = std::min(first_, start);
  const std::size_t size = std::max(first_ + counts_.size(), start + (1 << precision_bits)) - first;
  counts_.reserve(size);  // Exactly, as a mix has three histograms for each route and thread.
  counts_.insert(counts_.begin(), first_ - first, 0);
  counts_.resize(size);
  first_ = first;
}

Histogram::Duration Histogram::value_at(std::size_t index) const {
  const std::size_t shift = std::max<std::size_t>(index >> precision_bits, 1) - 1;
  const std::uint64_t highest = ((index - (shift << precision_bits) + 1) << shift) - 1;
  return Duration(std::min(highest, max_));
}

void Histogram::merge(const Histogram& other) {
  if (other.empty()) return;
  const std::size_t first = std::max(index_of(other.min_), other.first_);
  const std::size_t last = index_of(other.max_);
  grow_to(first);
  grow_to(last);
  for (std::size_t i = first; i <= last; ++i)
    counts_[i - first_] += other.counts_[i - other.first_];
  count_ += other.count_;
  sum_ += other.sum_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
}

Histogram Histogram::unpack(const Packed& packed) {
  Histogram histogram;
  for (const auto& [value, count] : packed.buckets) histogram.record(value, count);
  if (!histogram.empty()) histogram.min_ = static_cast<std::uint64_t>(packed.min.count());
  histogram.sum_ = packed.sum;
  return histogram;
}

void Histogram::clear() {
  counts_.clear();
  count_ = max_ = 0;
  sum_ = 0;
  min_ = UINT64_MAX;
}

Histogram::Duration Histogram::mean() const {
  return Duration(empty() ? 0 : std::llround(sum_ / static_cast<double>(count_)));
}

Histogram::Duration Histogram::deviation() const {
  if (empty()) return {};
  const Duration centre = mean();
  double squares = 0;
  for (const auto& [value, count] : buckets()) {
    const auto distance = static_cast<double>((value - centre).count());
    squares += distance * distance * static_cast<double>(count);
  }
  return Duration(std::llround(std::sqrt(squares / static_cast<double>(count_))));
}

Histogram::Duration Histogram::percentile(double percent) const {
  if (empty()) return {};
  const std::uint64_t wanted = samples_within(percent, count_);
  std::size_t i = 0;
  for (std::uint64_t seen = counts_[i]; seen < wanted;) seen += counts_[++i];
  return value_at(first_ + i);
}

std::vector<Histogram::Bucket> Histogram::buckets() const {
  std::vector<Bucket> filled;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    if (counts_[i] != 0) filled.push_back({value_at(first_ + i), counts_[i]});
  }
  return filled;
}

std::string percentile_text(const Histogram& histogram) {
  constexpr double lines_per_halving = 5;
  std::string text = fmt::format("{:>12} {:>14} {:>10} {:>14}\n\n", "Value", "Percentile",
                                 "TotalCount", "1/(1-Percentile)");
  double percent = 0;
  std::uint64_t seen = 0;
  for (const auto& [value, count] : histogram.buckets()) {
    seen += count;
    while (samples_within(percent, histogram.count()) <= seen) {
      const double rarity = 100 / (100 - percent);
      text += fmt::format("{:12.3f} {:2.12f} {:10} {:14.2f}\n", in_milliseconds(value),
                          percent / 100, seen, rarity);
      if (seen == histogram.count()) break;
      percent += 100 / (lines_per_halving * std::exp2(std::floor(std::log2(rarity)) + 1));
    }
  }
  const double max = in_milliseconds(histogram.max());
  if (seen != 0) text += fmt::format("{:12.3f} {:2.12f} {:10}\n", max, 1.0, seen);
  const auto octaves =
      std::bit_width(static_cast<std::uint64_t>(histogram.max().count()) >> 11) + 1;
  return text + fmt::format(
                    "#[Mean    = {:12.3f}, StdDeviation   = {:12.3f}]\n"
                    "#[Max     = {:12.3f}, Total count    = {:12}]\n"
                    "#[Buckets = {:12}, SubBuckets     = {:12}]\n",
                    in_milliseconds(histogram.mean()), in_milliseconds(histogram.deviation()), max,
                    seen, octaves, 2048);
}

}  // namespace tandem::stats
