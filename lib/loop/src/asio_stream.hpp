#pragma once

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include "tandem/loop/stream.hpp"
#include "tandem/net/socket.hpp"
#include "turn_queue.hpp"

namespace tandem::loop {

namespace asio = boost::asio;

#ifdef BOOST_ASIO_HAS_IO_URING_AS_DEFAULT
inline constexpr bool is_io_uring = true;
#else
inline constexpr bool is_io_uring = false;
#endif

/// A TCP stream. It outlives its close until Asio has finished with its operations.
///
/// Those use Asio's per-thread recycler. A completion frees its block just before the next
/// operation asks for one, so an idle connection keeps none of its own.
class AsioStream final
    : public Stream,
      public boost::intrusive_ref_counter<AsioStream, boost::thread_unsafe_counter> {
 public:
  AsioStream(asio::io_context& io, TurnQueue<AsioStream>& readers, net::Descriptor socket)
      : socket_(io), readers_(readers) {
    // Asio asks for the family only to make endpoints, which this class never does.
    socket_.assign(asio::ip::tcp::v4(), socket.get());
    socket.release();
    intrusive_ptr_add_ref(this);
  }

  void read() override {
    wants_input_ = true;
    if (!is_delivering_) receive_later();
  }

  bool write(net::Outgoing& outgoing) override {
    // With epoll it tries the call itself first. With io_uring it leaves it to the ring's batches.
    int error = 0;
    while (!outgoing.empty() && error == 0 && (!is_io_uring || outgoing.file_bytes > 0)) {
      error = net::send_some(socket_.native_handle(), outgoing, false);
    }
    if (outgoing.empty()) return true;
    is_writing_ = true;
    if (error == 0) {
      send_later(outgoing);
    } else if (error == EAGAIN) {
      when_writable([] { return 0; });
    } else {
      asio::post(socket_.get_executor(), [self = Ref(this), error] { self->wrote(error); });
    }
    return false;
  }

  void write_last(std::string_view bytes) override {
    net::Outgoing outgoing{bytes};
    net::send_some(socket_.native_handle(), outgoing, false);
  }

  void await_connection() {
    is_writing_ = true;
    when_writable([socket = socket_.native_handle()] { return net::pending_error(socket); });
  }

  int descriptor() override { return socket_.native_handle(); }
  void finish_writing() override { ::shutdown(socket_.native_handle(), SHUT_WR); }
  void finish_reading() override { ::shutdown(socket_.native_handle(), SHUT_RD); }

 private:
  friend class TurnQueue<AsioStream>;

  using Code = boost::system::error_code;
  using Ref = boost::intrusive_ptr<AsioStream>;

  static std::error_code plain(const Code& error) {
    return {error.value(), std::generic_category()};
  }

  /// Asio and the ring both try a read at once, and right after a reply that finds nothing. Behind
  /// the other connections' turns it mostly finds the next request, which saves waiting for it.
  void receive_later() { readers_.push(this); }

  void take_turn() {
    if (listener_ == nullptr) return;
    const std::span<char> room = buffer_.prepare();
    is_receiving_ = true;
    socket_.async_receive(asio::buffer(room.data(), room.size()),
                          [self = Ref(this)](Code error, std::size_t size) {
                            self->is_receiving_ = false;
                            if (error == asio::error::eof) error = {};
                            if (self->listener_ != nullptr) self->deliver(size, plain(error));
                          });
  }

  /// Reads on while reads fill the buffer. If many uploads took turns read by read, each would have
  /// left the CPU's caches before it was whole, at twice the cost. A thread reads on by itself.
  void deliver(std::size_t size, std::error_code error) {
    constexpr int reads_per_turn = 20;
    for (int reads = 1;; ++reads) {
      wants_input_ = false;
      is_delivering_ = true;
      listener_->on_read(buffer_.commit(size), error);
      is_delivering_ = false;
      if (listener_ == nullptr || !wants_input_) return;
      if (!buffer_.was_filled() || reads == reads_per_turn) return receive_later();
      const std::span<char> room = buffer_.prepare();
      const ssize_t got = ::recv(socket_.native_handle(), room.data(), room.size(), MSG_DONTWAIT);
      if (got < 0 && errno == EAGAIN) return receive_later();
      if (got < 0) error = {errno, std::generic_category()};
      size = static_cast<std::size_t>(std::max<ssize_t>(got, 0));
    }
  }

  void send_later(net::Outgoing& outgoing) {
    const std::array parts{asio::buffer(outgoing.first), asio::buffer(outgoing.second)};
    socket_.async_send(parts, [self = Ref(this), &outgoing](Code error, std::size_t size) {
      if (self->listener_ != nullptr) outgoing.consume_memory(size);
      self->wrote(error.value());
    });
  }

  template <class Check>
  void when_writable(Check check) {
    socket_.async_wait(asio::socket_base::wait_write, [self = Ref(this), check](Code error) {
      if (self->listener_ != nullptr) self->wrote(error ? error.value() : check());
    });
  }

  void wrote(int error) {
    is_writing_ = false;
    if (listener_ != nullptr) listener_->on_writable({error, std::generic_category()});
  }

  /// Asio must never cancel an operation in the ring. In Boost 1.81 the cancellation keeps the tag
  /// of the entry's last use, so its result goes to another socket, and the closed socket's state
  /// is reused while its operation is still out. A shutdown ends those operations instead, without
  /// touching the bytes of a send, and the socket closes when the last of them lets go of it.
  void close() override {
    listener_ = nullptr;
    if (is_io_uring && (is_receiving_ || is_writing_)) {
      ::shutdown(socket_.native_handle(), SHUT_RDWR);
    } else {
      Code ignored;
      std::ignore = socket_.close(ignored);
    }
    intrusive_ptr_release(this);
  }

  asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type> socket_;
  TurnQueue<AsioStream>& readers_;
  bool is_receiving_ = false;
  bool is_writing_ = false;
  bool is_delivering_ = false;
  bool wants_input_ = false;
  // Its own, since io_uring needs it when the read is submitted: it cannot be borrowed at
  // readiness.
  net::ReadBuffer buffer_;
};

}  // namespace tandem::loop
