#include "tandem/wait/secure_channel.hpp"

#include <utility>

namespace tandem::wait {

std::string_view SecureChannel::read(Duration timeout) {
  drop_given();
  receive_until([this] { return has_input(); }, timeout);
  plain_was_given_ = true;
  return plain_;
}

bool SecureChannel::poll() {
  drop_given();
  if (!has_input()) receive(Duration::zero());
  return has_input();
}

void SecureChannel::write(net::Outgoing outgoing, Duration timeout) {
  if (!engine_->is_established()) {
    flush(timeout);
    receive_until([this] { return engine_->is_established() || has_ended(); }, timeout);
  }
  while (!outgoing.empty()) {
    engine_->encrypt_some(outgoing);
    flush(timeout);
  }
}

/// The timeout is for all of it, or a peer could trickle a handshake for ever.
template <class Done>
void SecureChannel::receive_until(Done done, Duration timeout) {
  const flux::TimePoint start = std::chrono::steady_clock::now();
  for (Duration left = timeout; !done();) {
    receive(left);
    if (done()) return;
    left = timeout - (std::chrono::steady_clock::now() - start);
    if (left <= Duration::zero()) {
      throw std::system_error(std::make_error_code(std::errc::timed_out), "read");
    }
  }
}

void SecureChannel::receive(Duration timeout) {
  const std::string_view received = transport_.read(timeout);
  if (received.empty()) {
    engine_->take_end();
    transport_has_ended_ = true;
    return;
  }
  engine_->decrypt(received, plain_);
  flush(timeout);
}

void SecureChannel::flush(Duration timeout) {
  if (engine_->output().empty()) return;
  try {
    transport_.write({engine_->output()}, timeout);
  } catch (...) {
    engine_->abandon();
    throw;
  }
  engine_->output().clear();
}

void SecureChannel::say_goodbye() noexcept {
  try {
    engine_->close();
    flush(Duration::zero());
  } catch (const std::exception&) {
    return;  // The transport's own end will have to do.
  }
}

void SecureChannel::finish_writing() {
  say_goodbye();
  transport_.finish_writing();
}

void SecureChannel::drop_given() {
  if (std::exchange(plain_was_given_, false)) plain_.clear();
}

void SecureChannel::rest() {
  drop_given();
  net::trim(plain_);
  net::trim(engine_->output());
  transport_.rest();
}

}  // namespace tandem::wait
