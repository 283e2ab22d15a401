#include <algorithm>

#include "client_socket.hpp"

namespace tandem::load {
namespace {

/// The state machine of HTTP/1.1, whose replies come in the order of the requests.
class Http1Connection final : public Connection, private ClientSocket {
 public:
  explicit Http1Connection(WorkerContext& context)
      : Connection(context),
        ClientSocket(context, *this),
        queue_(context.depth),
        depth_(context.depth) {}

  void submit(Time due, std::size_t requests) override;
  void submit(const Request& request) override;
  void hang_up() override { close(); }
  void flush() override { send(); }
  Time on_ready(std::uint32_t events, Time now) override { return exchange(events, now); }
  Time deadline() const override;
  void expire(Time now) override;
  void abandon() override;
  void set_quota(ByteQuota quota) override { transport().set_quota(quota); }
  bool is_open() const override { return state() != State::closed; }

 private:
  bool has_more_to_write() const override { return written_ < under_way(); }
  std::string_view write(std::string& out) override;
  std::uint64_t unwanted_bytes() const override { return reader_ ? reader_->unwanted_bytes() : 0; }
  void consume(std::string_view bytes, Time now) override;
  void on_closed_by_server(std::string_view error, Time now) override;
  void fail_all(std::string_view cause, Time now) override;
  void give_up_all(Time now) override { settle_all(Outcome::unsent, now); }

  Request& queued(std::size_t position);
  Request* next_in_ring(Request* request);
  Request pop(std::size_t requests = 1);
  void borrow_reader();
  std::size_t take_copies(std::string_view reply, std::string_view& bytes);
  bool finish_reply(Time now, std::size_t copies);
  void resend_idempotent(Time now);
  void start_over(Time now);
  void settle_all(Outcome outcome, Time now);
  void close();

  std::vector<Request> queue_;  ///< A ring, oldest first.
  std::size_t depth_;           ///< Its size, without a division at each use.
  std::size_t oldest_ = 0;
  std::size_t written_ = 0;              ///< How many of the queued have been turned into bytes.
  bool is_reused_ = false;               ///< The socket has carried a whole reply.
  std::unique_ptr<ReplyReader> reader_;  ///< Borrowed while a reply is partly read.
};

Request& Http1Connection::queued(std::size_t position) {
  const std::size_t index = oldest_ + position;
  return queue_[index < depth_ ? index : index - depth_];
}

Request* Http1Connection::next_in_ring(Request* request) {
  return request == &queue_.back() ? queue_.data() : request + 1;
}

Request Http1Connection::pop(std::size_t requests) {
  const Request request = queue_[oldest_];
  oldest_ += requests;
  if (oldest_ >= depth_) oldest_ -= depth_;
  remove_under_way(requests);
  written_ -= std::min(written_, requests);
  return request;
}

void Http1Connection::submit(Time due, std::size_t requests) {
  WorkerContext& shared = context();
  Request* slot = &queued(under_way());
  add_under_way(requests);
  for (; requests != 0; --requests, slot = next_in_ring(slot)) {
    *slot = {due, shared.builder.pick_route()};
    shared.recorder.open(*slot);
  }
}

void Http1Connection::submit(const Request& request) {
  context().recorder.open(queued(under_way()) = request);
  add_under_way(1);
}

std::string_view Http1Connection::write(std::string& out) {
  WorkerContext& shared = context();
  const Time now = shared.recorder.times_sending() ? shared.clock.now() : never;
  for (Request* request = &queued(written_); written_ < under_way() && out.size() < bytes_per_send;
       request = next_in_ring(request)) {
    ++written_;
    const std::string_view body =
        request->user ? request->user->outgoing().write(out) : shared.builder.write(*request, out);
    shared.recorder.note_sent(*request, now);
    if (!body.empty()) return body;
  }
  return {};
}

void Http1Connection::borrow_reader() {
  auto& spare = context().spare_readers;
  if (spare.empty())
    spare.push_back(std::make_unique<ReplyReader>(context().builder.mix(), context().recorder));
  reader_ = std::move(spare.back());
  spare.pop_back();
}

void Http1Connection::consume(std::string_view bytes, Time now) {
  if (!reader_) borrow_reader();
  while (!bytes.empty()) {
    if (written_ == 0) {
      // A server may say 408 as it drops an idle connection; anything else is a fault of its own.
      if (!bytes.starts_with("HTTP/1.1 408")) ++context().stray_replies;
      return close();
    }
    const std::string_view from_start = reader_->between_replies() ? bytes : std::string_view();
    const ReplyReader::Progress progress = reader_->read(bytes, queued(0), now);
    if (reader_->has_head()) note_answered(now);
    if (progress == ReplyReader::Progress::broken) return fail_all(reader_->fault(), now);
    if (progress == ReplyReader::Progress::partial) break;
    const std::size_t copies =
        from_start.empty()
            ? 0
            : take_copies(from_start.substr(0, from_start.size() - bytes.size()), bytes);
    if (!finish_reply(now, copies)) return;
  }
  if (reader_->between_replies()) context().spare_readers.push_back(std::move(reader_));
}

/// Pipelined requests that are alike tend to get replies that are byte for byte the same, and the
/// verdict on the first holds for those. Consumes them from `bytes`, and returns how many.
std::size_t Http1Connection::take_copies(std::string_view reply, std::string_view& bytes) {
  if (bytes.empty() || !reader_->can_repeat(queued(0))) return 0;
  std::size_t copies = 0;
  const Request first = queued(0);
  for (Request* next = &queued(1);
       copies + 1 < written_ && next->is_like(first) && bytes.starts_with(reply);
       next = next_in_ring(next)) {
    bytes.remove_prefix(reply.size());
    ++copies;
  }
  return copies;
}

/// Returns whether the connection stays open.
bool Http1Connection::finish_reply(Time now, std::size_t copies) {
  const bool cut_request_short = written_ == 1 + copies && has_unsent();
  Request request = pop(1 + copies);
  request.sent = std::max(request.sent, opened_at());
  const auto [outcome, keep_alive] = reader_->finish(request, copies);
  context().recorder.settle(request, outcome, now, 1 + copies);
  is_reused_ = true;
  if (keep_alive && !cut_request_short) return true;
  // A server processes nothing behind a reply that ends the connection (RFC 9112, section 9.6).
  start_over(now);
  return false;
}

void Http1Connection::on_closed_by_server(std::string_view error, Time now) {
  if (!reader_ && is_reused_) return resend_idempotent(now);
  if (!error.empty()) return fail_all(error, now);
  if (!reader_) return fail_all("a connection closed without a reply", now);
  if (reader_->read_end() == ReplyReader::Progress::broken) return fail_all(reader_->fault(), now);
  if (transport().was_cut_off()) return fail_all("a reply ended without TLS's closure alert", now);
  finish_reply(now, 0);
}

/// The close has most likely crossed the requests on the wire, but they may have been processed.
/// The oldest goes first on a socket that is not reused, so it has only this one more chance.
void Http1Connection::resend_idempotent(Time now) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < under_way(); ++i) {
    const Request request = queued(i);
    if (i < written_ && !is_idempotent(context().builder.mix(), request)) {
      context().recorder.fail(request, unsafe_to_resend, now);
    } else {
      queued(kept++) = request;
    }
  }
  remove_under_way(under_way() - kept);
  start_over(now);
}

/// What is queued goes out on a new socket, if it still has time.
void Http1Connection::start_over(Time now) {
  close();
  while (under_way() != 0 && queued(0).due + context().timeout <= now)
    context().recorder.settle(pop(), Outcome::timeout, now);
}

Time Http1Connection::deadline() const {
  if (under_way() == 0) return never;
  const Time timed_out = queue_[oldest_].due + context().timeout;
  if (state() == State::open) return timed_out;
  return std::min({timed_out, connect_deadline(), address_deadline()});
}

/// Requests that are pipelined behind one that timed out are lost with it.
void Http1Connection::expire(Time now) {
  if (address_deadline() <= now) pass_over_address();
  if (deadline() > now) return;
  if (state() != State::open) return give_up_all(now);
  note_timed_out();
  settle_all(Outcome::timeout, now);
}

void Http1Connection::abandon() {
  while (under_way() != 0) context().recorder.abandon(pop());
}

void Http1Connection::close() {
  disconnect();
  written_ = 0;
  is_reused_ = false;
  if (reader_) {
    reader_->reset();
    context().spare_readers.push_back(std::move(reader_));
  }
}

void Http1Connection::fail_all(std::string_view cause, Time now) {
  if (under_way() != 0) note_failed(now);
  while (under_way() != 0) context().recorder.fail(pop(), cause, now);
  close();
}

void Http1Connection::settle_all(Outcome outcome, Time now) {
  while (under_way() != 0) context().recorder.settle(pop(), outcome, now);
  close();
}

}  // namespace

std::unique_ptr<Connection> make_http1_connection(WorkerContext& context) {
  return std::make_unique<Http1Connection>(context);
}

}  // namespace tandem::load
