#include "client_socket.hpp"

#include <algorithm>
#include <cerrno>

namespace tandem::load {

void ClientSocket::send() {
  for (int call = 0; has_output() && send_error_ == 0; ++call) {
    if (state_ == State::closed && !connect()) continue;
    if (call >= calls_per_turn) return context_.poller.remind(transport_.socket(), &owner_);
    if (!send_some()) return;
  }
}

bool ClientSocket::connect() {
  if (const int error = context_.dialer.dial(transport_, attempt_, &owner_)) {
    on_connect_error(error);
    return false;
  }
  state_ = State::connecting;
  context_.next_sweep = std::min(context_.next_sweep, address_deadline());
  return true;
}

/// Returns whether it is worth going on. The first send also tells how connecting went.
bool ClientSocket::send_some() {
  if (state_ == State::connecting) context_.dialer.take_winner(transport_, attempt_);
  std::string& fresh = context_.output;
  fresh.clear();
  const bool resumes = has_unsent();
  if (!resumes) unsent_body_ = write(fresh);
  const std::string_view text = resumes ? unsent_text_ : fresh;
  if (text.empty() && unsent_body_.empty()) return false;
  const auto [sent, error] = transport_.send(text, unsent_body_);
  const std::size_t of_text = std::min(sent, text.size());
  unsent_body_.remove_prefix(sent - of_text);
  if (resumes || of_text < text.size()) unsent_text_ = text.substr(of_text);
  context_.sent_bytes += sent;

  if (state_ == State::connecting && transport_.has_sent()) {
    state_ = State::open;
    opened_at_ = context_.clock.now();
    context_.dialer.on_success(attempt_);
    ++context_.opened;
    owner_.note_asked();
  }
  if (error == 0 || error == EAGAIN) return error == 0;
  if (state_ == State::connecting) {
    on_connect_error(error);
    return true;
  }
  // The server may have answered before it closed, so reading decides the outcome.
  send_error_ = error;
  context_.poller.remind(transport_.socket(), &owner_);
  return false;
}

/// Nothing has reached a server, so the host's next address may be tried with the same bytes.
void ClientSocket::on_connect_error(int error) {
  transport_.close();
  state_ = State::closed;
  const Dialer::Verdict verdict = context_.dialer.on_failure(attempt_, error);
  if (verdict == Dialer::Verdict::local_fault) give_up_all(context_.clock.now());
  if (verdict == Dialer::Verdict::server_fault)
    fail_all(context_.dialer.describe(attempt_.error), context_.clock.now());
}

Time ClientSocket::exchange(std::uint32_t events, Time now) {
  constexpr std::uint32_t ending = EPOLLRDHUP | EPOLLHUP | EPOLLERR;
  if (state_ == State::open && (events & (EPOLLIN | ending)) != 0) {
    now = receive((events & ending) != 0, now);
  }
  send();
  return now;
}

/// A short read has emptied the socket, which saves the call that would say so. Only an end that
/// came with the data gets no edge of its own.
Time ClientSocket::receive(bool until_end, Time now) {
  for (int call = 0; call < calls_per_turn; ++call) {
    // Body bytes that nothing will look at are counted without being copied.
    const std::uint64_t unwanted = unwanted_bytes();
    const std::size_t most = unwanted != 0
                                 ? std::min<std::uint64_t>(unwanted, context_.input.size())
                                 : context_.input.size();
    const auto [bytes, error, has_ended, is_all] =
        transport_.receive(std::span(context_.input).first(most), unwanted != 0);
    if (error == EAGAIN && bytes.empty()) return now;
    now = context_.clock.now();
    context_.read_bytes += bytes.size();
    if (!bytes.empty()) consume(bytes, now);
    if (has_ended && state_ == State::open) {
      const int cause = error != 0 ? error : send_error_;
      const std::string_view text = cause != 0 ? context_.dialer.describe(cause) : "";
      cause == tls_error ? fail_all(text, now) : on_closed_by_server(text, now);
    }
    if (state_ != State::open || (is_all && !until_end)) return now;
  }
  context_.poller.remind(transport_.socket(), &owner_);
  return now;
}

void ClientSocket::pass_over_address() {
  if (!context_.dialer.pass_over(transport_, attempt_)) return;
  state_ = State::closed;
  send();
}

void ClientSocket::disconnect() {
  transport_.close();
  state_ = State::closed;
  attempt_ = {};
  send_error_ = 0;
  unsent_text_.clear();
  unsent_body_ = {};
}

}  // namespace tandem::load
