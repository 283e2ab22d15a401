#include "connection.hpp"

#include <array>
#include <span>
#include <vector>

#include "tandem/net/socket.hpp"

namespace tandem::messaging::rabbitmq {
namespace {

constexpr std::string_view key_header = "tandem-key";
constexpr int heartbeat_seconds = 30;
constexpr int unused_queue_life_ms = 10 * 60 * 1000;

amqp_bytes_t bytes_of(std::string_view text) {
  return {text.size(), const_cast<char*>(text.data())};
}

std::string text_of(amqp_bytes_t bytes) {
  return {static_cast<const char*>(bytes.bytes), bytes.len};
}

amqp_table_entry_t text_entry(std::string_view name, std::string_view text) {
  return {bytes_of(name), {AMQP_FIELD_KIND_UTF8, {.bytes = bytes_of(text)}}};
}

amqp_table_entry_t flag_entry(std::string_view name) {
  return {bytes_of(name), {AMQP_FIELD_KIND_BOOLEAN, {.boolean = 1}}};
}

amqp_table_t table_of(std::span<amqp_table_entry_t> entries) {
  return {static_cast<int>(entries.size()), entries.data()};
}

void check_status(int status, std::string_view trouble = "lost the connection to RabbitMQ") {
  if (status < 0) throw BrokerError(std::string(trouble) + ": " + amqp_error_string2(status));
}

void check_method(const amqp_method_t& method) {
  const std::string refused = "RabbitMQ refused: ";
  if (method.id == AMQP_CONNECTION_CLOSE_METHOD) {
    throw BrokerError(refused +
                      text_of(static_cast<amqp_connection_close_t*>(method.decoded)->reply_text));
  }
  if (method.id == AMQP_CHANNEL_CLOSE_METHOD) {
    throw BrokerError(refused +
                      text_of(static_cast<amqp_channel_close_t*>(method.decoded)->reply_text));
  }
  if (method.id == AMQP_BASIC_CANCEL_METHOD) throw BrokerError("a queue in use was deleted");
}

void check_outcome(const amqp_rpc_reply_t& reply) {
  if (reply.reply_type == AMQP_RESPONSE_NORMAL) return;
  check_status(reply.library_error);
  check_method(reply.reply);
  throw BrokerError("RabbitMQ sent an unexpected reply");
}

}  // namespace

BrokerAddress::BrokerAddress(std::string url) {
  amqp_connection_info parts{};
  if (amqp_parse_url(url.data(), &parts) != AMQP_STATUS_OK || parts.ssl != 0) {
    throw BrokerError(
        "the broker's URL must be amqp://USER:PASSWORD@HOST:PORT/VHOST, with any of :/@% inside a "
        "part percent-encoded; amqps is not supported");
  }
  host = parts.host;
  port = parts.port;
  user = parts.user;
  password = parts.password;
  vhost = *parts.vhost == '\0' ? "/" : parts.vhost;
}

Connection::Connection(const BrokerAddress& account) {
  timeval patience{.tv_sec = 30};
  amqp_set_handshake_timeout(state_.get(), &patience);
  amqp_set_rpc_timeout(state_.get(), &patience);
  timeval connect_patience{.tv_sec = 10};
  check_status(amqp_socket_open_noblock(amqp_tcp_socket_new(state_.get()), account.host.c_str(),
                                        account.port, &connect_patience),
               "cannot reach RabbitMQ");
  log_in(account);
  amqp_channel_open(state_.get(), main_channel);
  check_reply();
}

void Connection::log_in(const BrokerAddress& account) {
  std::array capabilities{flag_entry("consumer_cancel_notify"), flag_entry("connection.blocked")};
  std::array entries{amqp_table_entry_t{
      bytes_of("capabilities"), {AMQP_FIELD_KIND_TABLE, {.table = table_of(capabilities)}}}};
  const amqp_table_t properties = table_of(entries);
  check_outcome(amqp_login_with_properties(state_.get(), account.vhost.c_str(),
                                           AMQP_DEFAULT_MAX_CHANNELS, AMQP_DEFAULT_FRAME_SIZE,
                                           heartbeat_seconds, &properties, AMQP_SASL_METHOD_PLAIN,
                                           account.user.c_str(), account.password.c_str()));
}

void Connection::check_reply() { check_outcome(amqp_get_rpc_reply(state_.get())); }

amqp_channel_t Connection::last_channel() const {
  return static_cast<amqp_channel_t>(amqp_get_channel_max(state_.get()));
}

void Connection::declare(const Exchange& exchange) {
  // A sender that counted more partitions than the receivers would lose messages. The broker
  // compares this argument between declarations, and so refuses the second to come.
  const std::string count = exchange.name + ":partitions=" + std::to_string(exchange.partitions);
  std::vector<amqp_table_entry_t> arguments;
  if (exchange.partitions > 1) arguments.push_back(text_entry("alternate-exchange", count));
  amqp_exchange_declare(state_.get(), main_channel, bytes_of(exchange.name), bytes_of("direct"),
                        /*passive=*/0, /*durable=*/1, /*auto_delete=*/exchange.temporary,
                        /*internal=*/0, table_of(arguments));
  check_reply();
}

void Connection::declare(const Queue& queue) {
  declare(queue.exchange);
  std::vector<amqp_table_entry_t> arguments;
  if (queue.exchange.partitions > 1) arguments.push_back(flag_entry("x-single-active-consumer"));
  if (queue.transient || queue.exchange.temporary) {
    arguments.push_back(
        {bytes_of("x-expires"), {AMQP_FIELD_KIND_I32, {.i32 = unused_queue_life_ms}}});
  }
  amqp_queue_declare(state_.get(), main_channel, bytes_of(queue.name), /*passive=*/0, /*durable=*/1,
                     /*exclusive=*/0, /*auto_delete=*/queue.transient, table_of(arguments));
  check_reply();
  amqp_queue_bind(state_.get(), main_channel, bytes_of(queue.name), bytes_of(queue.exchange.name),
                  bytes_of(std::to_string(queue.partition)), amqp_empty_table);
  check_reply();
}

void Connection::delete_exchange(const std::string& name) {
  amqp_exchange_delete(state_.get(), main_channel, bytes_of(name), /*if_unused=*/0);
  check_reply();
}

void Connection::delete_queue(const std::string& name) {
  amqp_queue_delete(state_.get(), main_channel, bytes_of(name), /*if_unused=*/0, /*if_empty=*/0);
  check_reply();
}

void Connection::ask_for_confirms() {
  amqp_confirm_select(state_.get(), main_channel);
  check_reply();
}

void Connection::publish(const std::string& exchange, std::size_t partition,
                         const Message& message) {
  std::vector<amqp_table_entry_t> headers;
  if (!message.key.empty()) headers.push_back(text_entry(key_header, message.key));
  for (const auto& [name, value] : message.headers) headers.push_back(text_entry(name, value));
  amqp_basic_properties_t properties{._flags = AMQP_BASIC_DELIVERY_MODE_FLAG,
                                     .headers = table_of(headers),
                                     .delivery_mode = AMQP_DELIVERY_PERSISTENT};
  if (!headers.empty()) properties._flags |= AMQP_BASIC_HEADERS_FLAG;
  check_status(amqp_basic_publish(state_.get(), main_channel, bytes_of(exchange),
                                  bytes_of(std::to_string(partition)), /*mandatory=*/0,
                                  /*immediate=*/0, &properties, bytes_of(message.body)));
}

void Connection::consume(amqp_channel_t channel, const std::string& queue, std::size_t prefetch) {
  amqp_channel_open(state_.get(), channel);
  check_reply();
  amqp_basic_qos(state_.get(), channel, 0, static_cast<std::uint16_t>(prefetch), /*global=*/0);
  check_reply();
  amqp_basic_consume(state_.get(), channel, bytes_of(queue), amqp_empty_bytes, /*no_local=*/0,
                     /*no_ack=*/0, /*exclusive=*/0, amqp_empty_table);
  check_reply();
}

void Connection::acknowledge(amqp_channel_t channel, std::uint64_t tag, bool and_earlier) {
  check_status(amqp_basic_ack(state_.get(), channel, tag, and_earlier));
}

void Connection::put_back(amqp_channel_t channel, std::uint64_t tag) {
  check_status(amqp_basic_reject(state_.get(), channel, tag, /*requeue=*/1));
}

void Connection::close_channel(amqp_channel_t channel) {
  check_outcome(amqp_channel_close(state_.get(), channel, AMQP_REPLY_SUCCESS));
}

void Connection::cork(bool on) { net::set_corked(socket(), on); }

std::optional<amqp_frame_t> Connection::next_frame() {
  if (last_read_) amqp_maybe_release_buffers_on_channel(state_.get(), *last_read_);
  amqp_frame_t frame;
  timeval at_once{};
  const int status = amqp_simple_wait_frame_noblock(state_.get(), &frame, &at_once);
  if (status == AMQP_STATUS_TIMEOUT) {
    amqp_maybe_release_buffers(state_.get());
    return std::nullopt;
  }
  check_status(status);
  last_read_ = frame.channel;
  if (frame.frame_type == AMQP_FRAME_METHOD) check_method(frame.payload.method);
  return frame;
}

void Connection::close() { check_outcome(amqp_connection_close(state_.get(), AMQP_REPLY_SUCCESS)); }

void read_properties(const amqp_basic_properties_t& properties, Message& message) {
  if ((properties._flags & AMQP_BASIC_HEADERS_FLAG) == 0) return;
  const auto count = static_cast<std::size_t>(properties.headers.num_entries);
  for (const auto& [name, value] : std::span(properties.headers.entries, count)) {
    if (value.kind != AMQP_FIELD_KIND_UTF8 && value.kind != AMQP_FIELD_KIND_BYTES) continue;
    std::string text = text_of(name);
    (text == key_header ? message.key : message.headers[std::move(text)]) =
        text_of(value.value.bytes);
  }
}

}  // namespace tandem::messaging::rabbitmq
