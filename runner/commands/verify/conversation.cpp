#include "conversation.hpp"

#include <poll.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <stdexcept>
#include <utility>

#include "tandem/net/socket.hpp"
#include "tandem/spec/units.hpp"

namespace tandem::commands::verification {
namespace {

Reply reply_with(const http::Head& head) {
  Reply reply{.status = head.status, .keep_alive = head.keep_alive};
  for (const http::Field& field : head.fields) {
    reply.fields[boost::to_lower_copy(std::string(field.name))] = field.value;
  }
  return reply;
}

}  // namespace

Conversation::Conversation(const Server& server)
    : server_(server), socket_(net::connect_to(server.addresses, server.timeout)) {
  if (!server.tls) return;
  tls_.emplace(*server.tls, server.url.host);
  for (const auto deadline = Clock::now() + server.timeout; !tls_->is_established();) {
    if (!exchange_raw_bytes(deadline))
      throw std::runtime_error("the server closed during the TLS handshake");
  }
}

void Conversation::send(http::RequestHead head, std::string_view body) {
  std::string target = server_.url.target;
  if (target.ends_with('/')) target.pop_back();
  target += head.target;
  const std::string credentials = net::basic_authorization(server_.url.credentials);
  std::vector<http::Field> fields(head.fields.begin(), head.fields.end());
  if (!server_.url.credentials.empty()) fields.push_back({"Authorization", credentials});
  head.target = target;
  head.host = server_.url.authority;
  head.fields = fields;
  http::append_request_head(unsent_, head);
  unsent_ += body;
  if (tls_) tls_->encrypt(std::exchange(unsent_, {}));
}

bool Conversation::exchange_bytes(Clock::time_point deadline) {
  while (!(tls_ && tls_->has_ended()) && exchange_raw_bytes(deadline)) {
    if (!unread_.empty()) return true;
  }
  return false;
}

bool Conversation::exchange_raw_bytes(Clock::time_point deadline) {
  std::string& unsent = tls_ ? tls_->output() : unsent_;
  while (true) {
    const short events = unsent.empty() ? POLLIN : POLLIN | POLLOUT;
    const auto left = deadline - Clock::now();
    if (left <= Clock::duration::zero() || !net::wait_for(socket_.get(), events, left)) {
      throw std::runtime_error("still waiting after " + spec::format_duration(server_.timeout));
    }
    // A server that refuses a body may close early; its reply says more than the failed write.
    const ssize_t sent = ::send(socket_.get(), unsent.data(), unsent.size(), MSG_NOSIGNAL);
    if (sent >= 0 || errno != EAGAIN) unsent.erase(0, static_cast<std::size_t>(sent));
    const ssize_t received = ::recv(socket_.get(), buffer_.data(), buffer_.size(), 0);
    if (received < 0 && errno == EAGAIN) continue;
    if (received == 0 || (received < 0 && errno == ECONNRESET)) return false;
    unread_ = {buffer_.data(), static_cast<std::size_t>(net::checked(received, "reading a reply"))};
    ++reads_;
    if (tls_) {
      decrypted_.clear();
      tls_->decrypt(unread_, decrypted_);
      unread_ = decrypted_;
    }
    return true;
  }
}

http::Parser::Event Conversation::next_event(Clock::time_point deadline) {
  using Event = http::Parser::Event;
  Event event = parser_.next(unread_);
  while (event == Event::need_more && exchange_bytes(deadline)) event = parser_.next(unread_);
  if (event == Event::need_more) event = parser_.finish();
  if (event == Event::need_more) throw std::runtime_error("the server closed without a reply");
  if (event == Event::error) {
    throw std::runtime_error("the reply has " + std::string(http::describe(parser_.error())));
  }
  return event;
}

Reply Conversation::receive(bool to_head) {
  using Event = http::Parser::Event;
  const auto deadline = Clock::now() + server_.timeout;
  Reply reply;
  std::size_t last_read = 0;
  while (true) {
    const Event event = next_event(deadline);
    if (event == Event::head) {
      reply = reply_with(parser_.head());
      if (to_head) parser_.skip_body();
    } else if (event == Event::body) {
      if (std::exchange(last_read, reads_) != reads_) ++reply.body_reads;
      reply.body += parser_.body();
    } else if (reply.status >= 200) {
      return reply;
    }
  }
}

void Conversation::await_close() {
  if (!unread_.empty() || exchange_bytes(Clock::now() + server_.timeout)) {
    throw std::runtime_error("more bytes came after the last reply");
  }
}

}  // namespace tandem::commands::verification
