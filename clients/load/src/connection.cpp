#include "connection.hpp"

#include <algorithm>
#include <cerrno>

namespace tandem::load {
namespace {

/// One connection reads or sends at most so many times in a row, then lets the others have a turn.
constexpr int calls_per_turn = 8;
constexpr std::size_t bytes_per_send = std::size_t{64} << 10;

}  // namespace

std::unique_ptr<ReplyReader> Workbench::borrow_reader() {
  if (spare_readers.empty()) return std::make_unique<ReplyReader>(maker.script(), tally);
  std::unique_ptr<ReplyReader> reader = std::move(spare_readers.back());
  spare_readers.pop_back();
  return reader;
}

Request& Connection::queued(std::size_t position) {
  const std::size_t index = oldest_ + position;
  return queue_[index < queue_.size() ? index : index - queue_.size()];
}

Request Connection::pop(std::size_t requests) {
  const Request request = queue_[oldest_];
  oldest_ += requests;
  if (oldest_ >= queue_.size()) oldest_ -= queue_.size();
  queued_ -= requests;
  written_ -= std::min(written_, requests);
  return request;
}

void Connection::submit(Time due, std::size_t requests) {
  for (; requests != 0; --requests) {
    const Request request{due, bench_.maker.pick_route()};
    queued(queued_++) = request;
    bench_.tally.open(request);
  }
}

void Connection::flush() {
  for (int call = 0; has_output() && send_error_ == 0; ++call) {
    if (state_ == State::closed && !connect()) continue;
    if (call >= calls_per_turn) return bench_.poller.remind(transport_.socket(), this);
    if (!send_some()) return;
  }
}

bool Connection::connect() {
  int error = bench_.dialer.dial(transport_, attempt_);
  if (error == 0 && !bench_.poller.watch(transport_.socket(), this)) error = errno;
  if (error != 0) {
    on_connect_error(error);
    return false;
  }
  state_ = State::connecting;
  dialed_at_ = bench_.clock.now();
  return true;
}

/// Returns whether it is worth going on. The first send also tells how connecting went.
bool Connection::send_some() {
  std::string& fresh = bench_.output;
  fresh.clear();
  const bool resumes = !unsent_text_.empty() || !unsent_body_.empty();
  while (!resumes && written_ < queued_ && unsent_body_.empty() && fresh.size() < bytes_per_send) {
    unsent_body_ = bench_.maker.write(queued(written_++).route, fresh);
  }
  const std::string_view text = resumes ? unsent_text_ : fresh;
  const auto [sent, error] = transport_.send(text, unsent_body_);
  const bool whole = sent == text.size() + unsent_body_.size();
  const std::size_t of_text = std::min(sent, text.size());
  unsent_body_.remove_prefix(sent - of_text);
  if (resumes || of_text < text.size()) unsent_text_ = text.substr(of_text);
  bench_.sent_bytes += sent;

  if (state_ == State::connecting && sent != 0) {
    state_ = State::open;
    bench_.dialer.on_success(attempt_);
    ++bench_.opened;
    asked_ = asked_ || bench_.clock.now() < bench_.window.end;
  }
  if (error == 0 || error == EAGAIN) return whole;
  if (state_ == State::connecting) {
    on_connect_error(error);
    return true;
  }
  // The server may have answered before it closed, so reading decides the outcome.
  send_error_ = error;
  bench_.poller.remind(transport_.socket(), this);
  return false;
}

/// Nothing has reached a server, so the host's next address may be tried with the same bytes.
void Connection::on_connect_error(int error) {
  transport_.close();
  state_ = State::closed;
  const Dialer::Verdict verdict = bench_.dialer.on_failure(attempt_, error);
  if (verdict == Dialer::Verdict::local_fault) settle_all(Outcome::unsent, bench_.clock.now());
  if (verdict == Dialer::Verdict::server_fault)
    fail_all(describe_error(attempt_.error), bench_.clock.now());
}

Time Connection::on_ready(std::uint32_t events, Time now) {
  constexpr std::uint32_t ending = EPOLLRDHUP | EPOLLHUP | EPOLLERR;
  if (state_ == State::open && (events & (EPOLLIN | ending)) != 0) {
    now = receive((events & ending) != 0, now);
  }
  if (has_output()) flush();
  return now;
}

/// A short read has emptied the socket, which saves the call that would say so. Only an end that
/// came with the data gets no edge of its own.
Time Connection::receive(bool until_end, Time now) {
  for (int call = 0; call < calls_per_turn; ++call) {
    // Body bytes that nothing will look at are counted without being copied.
    const std::uint64_t unwanted = reader_ ? reader_->unwanted_bytes() : 0;
    const std::size_t most = unwanted != 0 ? std::min<std::uint64_t>(unwanted, bench_.input.size())
                                           : bench_.input.size();
    const auto [size, error] =
        transport_.receive(std::span(bench_.input).first(most), unwanted != 0);
    if (error == EAGAIN) return now;
    now = bench_.clock.now();
    bench_.read_bytes += size;
    if (size == 0) {
      on_end(error != 0 ? error : send_error_, now);
    } else {
      consume({bench_.input.data(), size}, now);
    }
    if (state_ != State::open || (size < most && !until_end)) return now;
  }
  bench_.poller.remind(transport_.socket(), this);
  return now;
}

void Connection::consume(std::string_view bytes, Time now) {
  if (!reader_) reader_ = bench_.borrow_reader();
  while (!bytes.empty()) {
    if (written_ == 0) {
      // A server may say 408 as it drops an idle connection; anything else is a fault of its own.
      if (!bytes.starts_with("HTTP/1.1 408")) ++bench_.stray_replies;
      return close();
    }
    const std::string_view from_start = reader_->between_replies() ? bytes : std::string_view();
    const ReplyReader::Progress progress = reader_->read(bytes, queued(0), now);
    if (!answered_ && reader_->has_head()) answered_ = now < bench_.window.end;
    if (progress == ReplyReader::Progress::broken) return fail_all(reader_->fault(), now);
    if (progress == ReplyReader::Progress::partial) break;
    const std::size_t copies =
        from_start.empty()
            ? 0
            : take_copies(from_start.substr(0, from_start.size() - bytes.size()), bytes);
    if (!finish_reply(now, copies)) return;
  }
  if (reader_->between_replies()) bench_.spare_readers.push_back(std::move(reader_));
}

/// Pipelined requests that are alike tend to get replies that are byte for byte the same, and the
/// verdict on the first holds for those. Consumes them from `bytes`, and returns how many.
std::size_t Connection::take_copies(std::string_view reply, std::string_view& bytes) {
  if (bytes.empty() || !reader_->can_repeat(queued(0))) return 0;
  std::size_t copies = 0;
  while (copies + 1 < written_ && queued(copies + 1) == queued(0) && bytes.starts_with(reply)) {
    bytes.remove_prefix(reply.size());
    ++copies;
  }
  return copies;
}

/// Returns whether the connection stays open.
bool Connection::finish_reply(Time now, std::size_t copies) {
  const bool cut_request_short =
      written_ == 1 + copies && (!unsent_text_.empty() || !unsent_body_.empty());
  const Request request = pop(1 + copies);
  const auto [outcome, keep_alive] = reader_->finish(request, copies);
  bench_.tally.settle(request, outcome, now, 1 + copies);
  if (keep_alive && !cut_request_short) return true;
  fail_all("a connection closed with pipelined requests unanswered", now);
  return false;
}

void Connection::on_end(int error, Time now) {
  if (error != 0) return fail_all(describe_error(error), now);
  if (!reader_) return fail_all("a connection closed without a reply", now);
  if (reader_->read_end() == ReplyReader::Progress::broken) return fail_all(reader_->fault(), now);
  finish_reply(now, 0);
}

Time Connection::deadline() const {
  if (queued_ == 0) return never;
  const Time timed_out = queue_[oldest_].due + bench_.timeout;
  // Connecting has its own half of the timeout. Under overload each request has nearly used up the
  // first half in the backlog, and no distant connection would ever be made.
  return state_ == State::open ? timed_out : std::min(timed_out, dialed_at_ + bench_.timeout / 2);
}

/// Requests that are pipelined behind one that timed out are lost with it.
void Connection::expire(Time now) {
  if (state_ == State::connecting) bench_.dialer.on_timeout(attempt_);
  settle_all(state_ == State::open ? Outcome::timeout : Outcome::unsent, now);
}

void Connection::abandon() {
  while (queued_ != 0) bench_.tally.abandon(pop());
}

void Connection::close() {
  transport_.close();
  state_ = State::closed;
  attempt_ = {};
  send_error_ = 0;
  written_ = 0;
  unsent_text_.clear();
  unsent_body_ = {};
  if (reader_) {
    reader_->reset();
    bench_.spare_readers.push_back(std::move(reader_));
  }
}

void Connection::fail_all(std::string_view cause, Time now) {
  while (queued_ != 0) bench_.tally.fail(pop(), cause, now);
  close();
}

void Connection::settle_all(Outcome outcome, Time now) {
  while (queued_ != 0) bench_.tally.settle(pop(), outcome, now);
  close();
}

}  // namespace tandem::load
