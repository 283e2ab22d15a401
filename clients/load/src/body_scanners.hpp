#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

// Each looks at a body part by part, however it is split, and keeps no more than it must.
namespace tandem::load {

class TextFinder {
 public:
  void start(std::string_view wanted) {
    wanted_ = wanted;
    tail_.clear();
  }

  void scan(std::string_view bytes) {
    if (found()) return;
    const std::size_t overlap = wanted_.size() - 1;
    if (is_in(bytes) || is_in(tail_.append(bytes.substr(0, overlap)))) return start({});
    if (bytes.size() > overlap) {
      tail_ = bytes.substr(bytes.size() - overlap);
    } else {
      tail_.erase(0, tail_.size() - std::min(tail_.size(), overlap));
    }
  }

  bool found() const { return wanted_.empty(); }

 private:
  bool is_in(std::string_view bytes) const {
    // memmem is linear in the worst case, but first builds a table.
    if (bytes.size() < 256) return bytes.find(wanted_) != std::string_view::npos;
    return memmem(bytes.data(), bytes.size(), wanted_.data(), wanted_.size()) != nullptr;
  }

  std::string_view wanted_;  ///< Empty once it is found.
  std::string tail_;         ///< The last bytes, where a match may have begun.
};

/// Counts server-sent events: blocks that hold a `data` line and end in an empty one. Lines end in
/// LF, CR or CRLF. A block of comments, such as a heartbeat, is no event.
class EventCounter {
 public:
  /// The events that `bytes` complete.
  unsigned scan(std::string_view bytes) {
    unsigned events = 0;
    for (const char c : bytes) {
      if (c == '\r' || (c == '\n' && !after_cr_)) {
        events += end_line() ? 1 : 0;
      } else if (c != '\n') {
        if (column_ < field.size() && c != field[column_]) is_data_ = false;
        ++column_;
      }
      after_cr_ = c == '\r';
    }
    return events;
  }

 private:
  static constexpr std::string_view field = "data:";

  bool end_line() {
    const bool ends_event = column_ == 0 && has_data_;
    has_data_ = column_ != 0 && (has_data_ || (is_data_ && column_ >= field.size() - 1));
    column_ = 0;
    is_data_ = true;
    return ends_event;
  }

  std::size_t column_ = 0;
  bool is_data_ = true;  ///< As far as the line has come.
  bool has_data_ = false;
  bool after_cr_ = false;
};

}  // namespace tandem::load
