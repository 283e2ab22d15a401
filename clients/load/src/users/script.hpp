#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cookie_jar.hpp"
#include "escaping.hpp"
#include "extractor.hpp"
#include "tandem/net/address.hpp"
#include "tandem/replay/recording.hpp"
#include "tandem/spec/load.hpp"

namespace tandem::load {

/// What the users of a load do, made ready to send. The threads share it.
class Script {
 public:
  /// Literal text, and the value behind it.
  struct Part {
    enum class Kind : std::uint8_t { none, number, uuid, capture, cell };

    std::string literal;
    Kind kind = Kind::none;
    Escape escape = Escape::none;
    spec::Variable number;
    std::size_t capture = 0;
    spec::Column column;
  };
  using Text = std::vector<Part>;

  struct Capture {
    spec::Capture source;
    std::size_t slot = 0;  ///< Among a user's values.
    std::shared_ptr<const re2::RE2> pattern;
    bool goes_into_header = false;
  };

  struct Step {
    std::optional<spec::Pause> think;
    std::optional<std::size_t> once;  ///< Which of a user's flags says that it is done.
    std::uint32_t route = 0;
    bool follows_redirects = false;
    spec::RequestSpec request;
    Text target;
    Text fields;          ///< Whole lines, Host first, without the next two.
    Text content_fields;  ///< Those that describe the body.
    Text cookie;          ///< The value alone.
    Text body;            ///< Empty where it is sent as it is.
    std::vector<Capture> captures;
    bool reads_body = false;
  };

  struct Journey {
    std::string name;
    double weight = 1;
    bool cookies = false;
    std::uint32_t first_route = 0;
    std::vector<Step> steps;
    std::vector<std::size_t> tables;  ///< Those that it takes a row of.
  };

  struct Table {
    const spec::DataFile& file;
    std::vector<std::string_view> cells;
    mutable std::atomic<std::uint64_t> taken = 0;
  };

  /// `spec` is valid, and outlives it. A recording has a journey of one request for each route.
  Script(const spec::LoadSpec& spec, const net::Url& url);

  const spec::LoadSpec& spec() const { return spec_; }
  const net::Url& url() const { return url_; }
  const CookieJar::Origin& origin() const { return origin_; }
  const std::vector<Journey>& journeys() const { return journeys_; }
  const Table& table(std::size_t index) const { return tables_[index]; }
  std::size_t slots() const { return slots_; }
  std::size_t once_steps() const { return once_steps_; }
  /// One for each route. A journey's weight is on its first.
  std::vector<spec::RequestSpec> requests() const;

  /// The next number of a counter of this process, which leaves the others to the other ranks.
  std::uint64_t take(std::atomic<std::uint64_t>& counter) const {
    return spec_.rank + spec_.ranks * counter.fetch_add(1, std::memory_order_relaxed);
  }
  /// How far the rows in sequence have come.
  std::uint64_t numbers_used() const;

  /// Closed load: the next request of the recording. Null after the last.
  const replay::Request* take_recorded() const;
  bool has_played_all() const;
  /// For the warm-up, which goes round those that change nothing. Null if there is none.
  const replay::Request* take_harmless() const;

 private:
  void add(const spec::Journey& given);
  void compile(Step& step, Journey& journey);
  Text compile(std::string_view text, Escape escape, Journey& journey);

  const spec::LoadSpec& spec_;
  const net::Url& url_;
  CookieJar::Origin origin_;
  std::vector<Journey> journeys_;
  std::deque<Table> tables_;
  std::uint32_t routes_ = 0;
  std::size_t slots_ = 0;
  std::size_t once_steps_ = 0;
  std::vector<const replay::Request*> harmless_;
  mutable std::atomic<std::uint64_t> played_ = 0;
  mutable std::atomic<std::uint64_t> rehearsed_ = 0;
};

}  // namespace tandem::load
