#include <algorithm>
#include <memory>
#include <vector>

#include "http2_session.hpp"

namespace tandem::load {
namespace {

/// After GOAWAY new requests go to a new session at once, while the old one sees its streams
/// through. Waiting for those would show as latency that no client has.
class Http2Connection final : public Connection {
 public:
  explicit Http2Connection(Workbench& bench) : Connection(bench), queue_(bench) {}

  void submit(Time due, std::size_t requests) override {
    add_under_way(requests);
    for (; requests != 0; --requests) {
      bench().tally.open(queue_.ready().emplace_back(Request{due, bench().maker.pick_route()}));
    }
  }

  void flush() override {
    for (const auto& session : sessions_) session->send();
    take_stock();
  }

  /// An event does not say which session it is for. Nearly always there is only one.
  Time on_ready(std::uint32_t events, Time now) override {
    // The oldest come first, so the newest sends at once what they put back.
    for (const auto& session : sessions_) now = session->exchange(events, now);
    take_stock();
    return now;
  }

  Time deadline() const override {
    Time first = queue_.deadline();
    for (const auto& session : sessions_) first = std::min(first, session->deadline());
    return first;
  }

  void expire(Time now) override {
    for (const auto& session : sessions_) session->expire(now);
    queue_.end_pauses(now);
    flush();
  }

  void abandon() override {
    for (const auto& session : sessions_) session->abandon();
    queue_.abandon();
    remove_under_way(under_way());
  }

  void allow(Allowance allowance) override {
    allowance_ = allowance;
    for (const auto& session : sessions_) session->transport().allow(allowance);
  }

  bool is_open() const override { return !sessions_.empty(); }

 private:
  /// Drops the sessions that are done, and opens one if requests wait for it. A session that
  /// fails takes at least one request with it, so this ends.
  void take_stock() {
    for (;;) {
      for (const auto& session : sessions_) session->review();
      std::erase_if(sessions_, [](const auto& session) { return session->has_closed(); });
      if (queue_.ready().empty() || (is_open() && !sessions_.back()->has_retired())) break;
      sessions_.push_back(std::make_unique<Http2Session>(bench(), *this, queue_));
      sessions_.back()->transport().allow(allowance_);
      sessions_.back()->send();
    }
    std::size_t left = queue_.size();
    for (const auto& session : sessions_) left += session->under_way();
    remove_under_way(under_way() - left);
  }

  Http2Queue queue_;
  std::vector<std::unique_ptr<Http2Session>> sessions_;  ///< All but the last have retired.
  Allowance allowance_;
};

}  // namespace

std::unique_ptr<Connection> make_http2_connection(Workbench& bench) {
  return std::make_unique<Http2Connection>(bench);
}

}  // namespace tandem::load
