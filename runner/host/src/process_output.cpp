#include "tandem/runner/process_output.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <utility>

namespace tandem::runner {
namespace {

constexpr std::size_t most_logged_bytes = std::size_t{8} << 20;
constexpr std::size_t lines_in_tail = 12;
constexpr std::size_t longest_tail_line = 300;

}  // namespace

std::string presentable(std::string_view text, const spec::Redactor& redactor) {
  std::string clean = boost::locale::conv::utf_to_utf<char>(redactor.prose(text));
  const auto is_control = [](unsigned char letter) { return letter < ' ' && letter != '\n'; };
  std::ranges::replace_if(clean, is_control, ' ');
  return clean;
}

ProcessOutput::ProcessOutput(process::Child& child, const Log& log,
                             std::optional<std::string> prefix, Filter filter)
    : child_(child),
      redactor_(log.redactor),
      log_(log.file, std::ios::app),
      prefix_(std::move(prefix)),
      filter_(std::move(filter)) {
  log_ << "==== " << log.heading << '\n';
  thread_ = std::jthread([this](const std::stop_token& stop) { pump(stop); });
}

void ProcessOutput::expect(std::string prefix) {
  const std::scoped_lock lock(mutex_);
  prefix_ = std::move(prefix);
  expected_.reset();
}

std::optional<ProcessOutput::Line> ProcessOutput::take(process::Duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [this] { return expected_ || ended_; });
  return std::exchange(expected_, std::nullopt);
}

std::string ProcessOutput::tail() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::milliseconds(300), [this] { return ended_; });
  std::string text;
  for (const std::string& line : last_lines_) {
    // Masked before it is cut, or the cut could leave half a secret that nothing recognises.
    text += '\n' + presentable(redactor_(line).substr(0, longest_tail_line), redactor_);
  }
  return text;
}

void ProcessOutput::pump(const std::stop_token& stop) {
  while (!child_.output_ended()) {
    std::optional<std::string> line = child_.read_line(process::Duration::zero());
    if (!line) {
      log_.flush();
      if (stop.stop_requested()) break;
      line = child_.read_line(std::chrono::milliseconds(200));
    }
    if (line && !(filter_ && filter_(*line))) keep(std::move(*line));
  }
  const std::scoped_lock lock(mutex_);
  if (logged_bytes_ > most_logged_bytes) {
    log_ << "==== Past 8 MiB, only the end is kept\n";
    for (const std::string& line : last_lines_) log_ << redactor_(line) << '\n';
  }
  log_.flush();
  ended_ = true;
  changed_.notify_all();
}

void ProcessOutput::keep(std::string line) {
  const std::scoped_lock lock(mutex_);
  if (prefix_ && line.starts_with(*prefix_)) {
    expected_ = {line.substr(prefix_->size()), std::chrono::steady_clock::now()};
    prefix_.reset();
    changed_.notify_all();
    return;
  }
  if (logged_bytes_ <= most_logged_bytes) log_ << redactor_(line) << '\n';
  logged_bytes_ += line.size() + 1;
  last_lines_.push_back(std::move(line));
  if (last_lines_.size() > lines_in_tail) last_lines_.pop_front();
}

}  // namespace tandem::runner
