// rabbitmq-c alone, on one thread with no queue or lock, and with the binder's batching.

#include <poll.h>

#include <array>
#include <set>
#include <stdexcept>

#include "amqp.hpp"
#include "tandem/net/socket.hpp"
#include "workload.hpp"

namespace tandem::peer {
namespace {

void expect(bool done, const char* step) {
  if (!done) throw std::runtime_error(std::string("RabbitMQ failed at: ") + step);
}

amqp_connection_state_t log_in(std::string url) {
  amqp_connection_info to{};
  expect(amqp_parse_url(url.data(), &to) == 0, "the URL");
  amqp_connection_state_t link = amqp_new_connection();
  expect(amqp_socket_open(amqp_tcp_socket_new(link), to.host, to.port) == 0, "connect");
  const amqp_rpc_reply_t reply = amqp_login(link, to.vhost, 0, AMQP_DEFAULT_FRAME_SIZE, 30,
                                            AMQP_SASL_METHOD_PLAIN, to.user, to.password);
  expect(reply.reply_type == AMQP_RESPONSE_NORMAL && amqp_channel_open(link, 1), "log in");
  return link;
}

void for_each_frame(amqp_connection_state_t link, auto take) {
  amqp_frame_t frame;
  timeval at_once{};
  int status = 0;
  for (int taken = 0; taken < 256 || amqp_data_in_buffer(link) || amqp_frames_enqueued(link);
       ++taken) {
    status = amqp_simple_wait_frame_noblock(link, &frame, &at_once);
    if (status != 0) break;
    take(frame);
  }
  expect(status == 0 || status == AMQP_STATUS_TIMEOUT, "read");
  amqp_maybe_release_buffers(link);
}

class BareLoop {
 public:
  explicit BareLoop(const Workload& workload) : workload_(workload) {
    const auto prefetch = static_cast<std::uint16_t>(workload.window);
    expect(amqp_exchange_declare(in_, 1, name_, amqp_cstring_bytes("direct"), 0, 1, 1, 0, {}) &&
               amqp_queue_declare(in_, 1, name_, 0, 1, 0, 1, {}) &&
               amqp_queue_bind(in_, 1, name_, name_, key_, {}) &&
               amqp_basic_qos(in_, 1, 0, prefetch, 0) &&
               amqp_basic_consume(in_, 1, name_, {}, 0, 0, 0, {}) && amqp_confirm_select(out_, 1),
           "declare");
  }
  BareLoop(const BareLoop&) = delete;
  BareLoop& operator=(const BareLoop&) = delete;
  ~BareLoop() {
    for (amqp_connection_state_t link : {out_, in_}) {
      amqp_connection_close(link, AMQP_REPLY_SUCCESS);
      amqp_destroy_connection(link);
    }
  }

  double run() {
    std::array<pollfd, 2> sockets{
        {{amqp_get_sockfd(out_), POLLIN}, {amqp_get_sockfd(in_), POLLIN}}};
    SendWindow window(workload_);
    for (publish(window.take_room()); !window.over(); publish(window.take_room())) {
      // A publish that had to wait may have read confirms already.
      const bool read_ahead = amqp_frames_enqueued(out_) || amqp_data_in_buffer(out_);
      expect(::poll(sockets.data(), sockets.size(), read_ahead ? 0 : 10'000) > 0 || read_ahead,
             "wait");
      if (read_ahead || sockets[0].revents != 0) read_confirms(window);
      if (sockets[1].revents != 0) read_messages(window);
    }
    return window.per_second();
  }

 private:
  void publish(std::uint64_t count) {
    const amqp_basic_properties_t persistent{._flags = AMQP_BASIC_DELIVERY_MODE_FLAG,
                                             .delivery_mode = AMQP_DELIVERY_PERSISTENT};
    const amqp_bytes_t body{body_.size(), body_.data()};
    if (count > 1) net::set_corked(amqp_get_sockfd(out_), true);
    for (std::uint64_t i = 0; i < count; ++i) {
      expect(amqp_basic_publish(out_, 1, name_, key_, 0, 0, &persistent, body) == 0, "publish");
    }
    if (count > 1) net::set_corked(amqp_get_sockfd(out_), false);
  }

  void read_confirms(SendWindow& window) {
    for_each_frame(out_, [&](const amqp_frame_t& frame) {
      expect(frame.payload.method.id == AMQP_BASIC_ACK_METHOD, "confirm");
      const auto* confirm = static_cast<amqp_basic_ack_t*>(frame.payload.method.decoded);
      const std::uint64_t tag = confirm->delivery_tag;
      if (confirm->multiple != 0) window.confirmed = std::max(window.confirmed, tag);
      if (confirm->multiple == 0) early_.insert(tag);
      for (; !early_.empty() && *early_.begin() <= window.confirmed + 1;
           early_.erase(early_.begin())) {
        window.confirmed = std::max(window.confirmed, *early_.begin());
      }
    });
  }

  void read_messages(SendWindow& window) {
    for_each_frame(in_, [&](const amqp_frame_t& frame) {
      if (frame.frame_type == AMQP_FRAME_BODY) bytes_read_ += frame.payload.body_fragment.len;
    });
    const std::uint64_t whole = bytes_read_ / workload_.size;
    if (whole > window.received) expect(amqp_basic_ack(in_, 1, whole, 1) == 0, "acknowledge");
    window.received = whole;
  }

  const Workload& workload_;
  std::string body_ = std::string(workload_.size, 'm');
  std::string name_text_ = workload_.prefix + "race";
  amqp_bytes_t name_ = amqp_cstring_bytes(name_text_.c_str());
  amqp_bytes_t key_ = amqp_cstring_bytes("0");
  amqp_connection_state_t out_ = log_in(workload_.url);
  amqp_connection_state_t in_ = log_in(workload_.url);
  std::uint64_t bytes_read_ = 0;
  std::set<std::uint64_t> early_;  ///< Confirmed ahead of an older message.
};

}  // namespace

double run_bare(const Workload& workload) { return BareLoop(workload).run(); }

}  // namespace tandem::peer
