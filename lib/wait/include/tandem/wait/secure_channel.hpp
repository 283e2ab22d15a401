#pragma once

#include <memory>
#include <string>

#include "tandem/tls/engine.hpp"
#include "tandem/wait/context.hpp"

namespace tandem::wait {

/// TLS over another channel. The first read or write does the handshake, within its timeout.
class SecureChannel final : public Channel {
 public:
  SecureChannel(Channel& transport, std::unique_ptr<tls::Engine> engine)
      : transport_(transport), engine_(std::move(engine)) {}
  SecureChannel(std::unique_ptr<Channel> transport, std::unique_ptr<tls::Engine> engine)
      : transport_(*transport), engine_(std::move(engine)), owned_(std::move(transport)) {}

  /// Gives all that it could decrypt, so the next read needs news from the transport, unless it
  /// `has_ended`.
  std::string_view read(Duration timeout) override;
  void write(net::Outgoing outgoing, Duration timeout) override;
  void finish_writing() override;
  void rest() override;

  /// Takes what has come, without waiting. True if `read` would now return at once.
  bool poll();
  bool has_ended() const { return transport_has_ended_ || engine_->has_ended(); }
  /// Sends the closure alert, or a failure's, if that needs no wait.
  void say_goodbye() noexcept;
  /// For another transport to go on with. This channel can then only be destroyed.
  std::unique_ptr<tls::Engine> release() { return std::move(engine_); }

 private:
  template <class Done>
  void receive_until(Done done, Duration timeout);
  void receive(Duration timeout);
  void flush(Duration timeout);
  bool has_input() const { return !plain_.empty() || has_ended(); }
  void drop_given();

  Channel& transport_;
  std::unique_ptr<tls::Engine> engine_;
  std::unique_ptr<Channel> owned_;  // After what its pending write points into.
  std::string plain_;
  bool plain_was_given_ = false;
  bool transport_has_ended_ = false;
};

}  // namespace tandem::wait
