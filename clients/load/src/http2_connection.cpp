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
  explicit Http2Connection(WorkerContext& context) : Connection(context), queue_(context) {}

  void submit(Time due, std::size_t requests) override {
    add_under_way(requests);
    for (; requests != 0; --requests) {
      context().recorder.open(
          queue_.ready().emplace_back(Request{due, context().builder.pick_route()}));
    }
  }

  void submit(const Request& request) override {
    add_under_way(1);
    context().recorder.open(queue_.ready().emplace_back(request));
  }

  void hang_up() override { sessions_.clear(); }

  void flush() override {
    for (const auto& session : sessions_) session->send();
    update_sessions();
  }

  /// An event does not say which session it is for. Nearly always there is only one.
  Time on_ready(std::uint32_t events, Time now) override {
    // The oldest come first, so the newest sends at once what they put back.
    for (const auto& session : sessions_) now = session->exchange(events, now);
    update_sessions();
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

  void set_quota(ByteQuota quota) override {
    quota_ = quota;
    for (const auto& session : sessions_) session->transport().set_quota(quota);
  }

  bool is_open() const override { return !sessions_.empty(); }

 private:
  /// Drops the sessions that are done, and opens one if requests wait for it. A session that
  /// fails takes at least one request with it, so this ends.
  void update_sessions() {
    for (;;) {
      for (const auto& session : sessions_) session->review();
      std::erase_if(sessions_, [](const auto& session) { return session->has_closed(); });
      if (queue_.ready().empty() || (is_open() && !sessions_.back()->has_retired())) break;
      sessions_.push_back(std::make_unique<Http2Session>(context(), *this, queue_));
      sessions_.back()->transport().set_quota(quota_);
      sessions_.back()->send();
    }
    std::size_t left = queue_.size();
    for (const auto& session : sessions_) left += session->under_way();
    remove_under_way(under_way() - left);
  }

  Http2Queue queue_;
  std::vector<std::unique_ptr<Http2Session>> sessions_;  ///< All but the last have retired.
  ByteQuota quota_;
};

}  // namespace

std::unique_ptr<Connection> make_http2_connection(WorkerContext& context) {
  return std::make_unique<Http2Connection>(context);
}

}  // namespace tandem::load
