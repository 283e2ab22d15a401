#include "tandem/loop/secure.hpp"

#include <utility>

namespace tandem::loop {
namespace {

class SecureStream final : public Stream, Stream::Listener, flux::Task {
 public:
  SecureStream(Loop& loop, StreamPtr transport, std::unique_ptr<tls::Engine> engine)
      : loop_(loop), engine_(std::move(engine)), transport_(std::move(transport)) {
    transport_->listen(*this);
  }

  void read() override {
    if (std::exchange(plain_was_given_, false)) {
      plain_.clear();
      net::trim(plain_);
    }
    owes_read_ = true;
    carry_on();
  }

  bool write(net::Outgoing& outgoing) override {
    // Encrypting is slower than a fast reader, so a large file would otherwise hold the loop.
    constexpr int batches_per_turn = 4;
    attempt([&] {
      for (int batch = 0; send() && engine_->is_established() && !outgoing.empty(); ++batch) {
        if (batch == batches_per_turn) break;
        engine_->encrypt_some(outgoing);
      }
    });
    if (outgoing.empty() && !is_sending_ && !error_) {
      net::trim(wire_);
      net::trim(engine_->output());
      return true;
    }
    owes_write_ = true;
    carry_on();
    return false;
  }

  void finish_writing() override {
    say_goodbye();
    transport_->finish_writing();
  }

  void finish_reading() override { transport_->finish_reading(); }

 private:
  void close() override {
    say_goodbye();
    if (is_posted_) loop_.cancel(*this);
    delete this;
  }

  void say_goodbye() {
    if (is_sending_ || !sending_.empty()) return;
    engine_->close();
    if (!engine_->output().empty()) transport_->write_last(engine_->output());
    engine_->abandon();
  }

  template <class Action>
  void attempt(Action action) {
    try {
      if (!error_) action();
    } catch (const std::system_error& error) {
      error_ = error.code();
    } catch (const std::bad_alloc&) {
      error_ = std::make_error_code(std::errc::not_enough_memory);
    }
  }

  /// True if the transport has taken all of the engine's output.
  bool send() {
    while (!is_sending_) {
      if (sending_.empty()) {
        wire_.clear();
        if (engine_->output().empty()) return true;
        wire_.swap(engine_->output());
        sending_ = {wire_};
      }
      is_sending_ = !transport_->write(sending_);
    }
    return false;
  }

  void on_read(std::string_view bytes, std::error_code error) override {
    is_receiving_ = false;
    if (!error_) error_ = error;
    attempt([&] {
      bytes.empty() ? engine_->take_end() : engine_->decrypt(bytes, plain_);
      transport_has_ended_ = bytes.empty();
      send();
    });
    report(false);
  }

  void on_writable(std::error_code error) override {
    is_sending_ = false;
    if (!error_) error_ = error;
    attempt([&] { send(); });
    report(true);
  }

  void run() noexcept override {
    is_posted_ = false;
    report(false);
  }
  void reject(flux::Error) noexcept override { is_posted_ = false; }

  bool can_report_read() const {
    return owes_read_ &&
           (!plain_.empty() || error_ || transport_has_ended_ || engine_->has_ended());
  }

  bool can_report_write(bool has_moved) const {
    return owes_write_ && (error_ || (engine_->is_established() && (has_moved || !is_sending_)));
  }

  /// Starts whatever the pending read and write are waiting for.
  void carry_on() {
    if ((can_report_read() || can_report_write(false)) && !std::exchange(is_posted_, true)) {
      loop_.post(*this);
    }
    const bool needs_input =
        owes_read_ ? !can_report_read() : owes_write_ && !engine_->is_established() && !error_;
    if (needs_input && !std::exchange(is_receiving_, true)) transport_->read();
  }

  /// Makes at most one call to the listener, and makes it last, since it may close this stream.
  void report(bool has_moved) {
    const bool reports_write = can_report_write(has_moved);
    const bool reports_read = !reports_write && can_report_read();
    if (reports_write) owes_write_ = false;
    if (reports_read) owes_read_ = false;
    carry_on();
    if (reports_write) return listener_->on_writable(error_);
    if (!reports_read) return;
    plain_was_given_ = true;
    listener_->on_read(plain_, plain_.empty() ? error_ : std::error_code());
  }

  Loop& loop_;
  std::unique_ptr<tls::Engine> engine_;
  std::string plain_;
  std::string wire_;
  net::Outgoing sending_;
  std::error_code error_;
  StreamPtr transport_;  // After what its pending write points into.
  bool owes_read_ = false;
  bool owes_write_ = false;
  bool is_receiving_ = false;
  bool is_sending_ = false;
  bool is_posted_ = false;
  bool plain_was_given_ = false;
  bool transport_has_ended_ = false;
};

}  // namespace

StreamPtr secure(Loop& loop, StreamPtr transport, std::unique_ptr<tls::Engine> engine) {
  if (!engine) return transport;
  return StreamPtr(new SecureStream(loop, std::move(transport), std::move(engine)));
}

}  // namespace tandem::loop
