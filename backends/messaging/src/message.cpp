#include "tandem/messaging/message.hpp"

#include <stdexcept>
#include <utility>

namespace tandem::messaging {
namespace {

constexpr std::size_t largest_body = std::size_t{128} << 20;
constexpr std::size_t largest_head = std::size_t{64} << 10;
constexpr std::size_t longest_header_name = 128;

std::size_t head_size(const Message& message) {
  constexpr std::size_t framing = 6;
  std::size_t size = message.key.size();
  for (const auto& [name, value] : message.headers) size += name.size() + value.size() + framing;
  return size;
}

}  // namespace

void check(const Message& message) {
  if (message.body.size() > largest_body) {
    throw std::invalid_argument("a message's body passes the limit of 128 MiB");
  }
  if (head_size(message) > largest_head) {
    throw std::invalid_argument("a message's key and headers pass the limit of 64 KiB");
  }
  for (const auto& [name, value] : message.headers) {
    if (name.size() > longest_header_name) {
      throw std::invalid_argument("a header's name passes the limit of 128 bytes");
    }
    // RabbitMQ routes by the first two, and the third carries the key.
    if (name == "CC" || name == "BCC" || name == "tandem-key") {
      throw std::invalid_argument("the header " + name + " is reserved");
    }
  }
}

std::size_t weight_of(const Message& message) {
  constexpr std::size_t bookkeeping = 256;
  return message.body.size() + head_size(message) + bookkeeping;
}

Delivery& Delivery::operator=(Delivery&& other) noexcept {
  settle(false);
  message = std::move(other.message);
  redelivered = other.redelivered;
  feed_ = std::move(other.feed_);
  tag_ = other.tag_;
  return *this;
}

void Delivery::settle(bool done) {
  if (const auto feed = std::exchange(feed_, nullptr)) feed->settle(tag_, done);
}

}  // namespace tandem::messaging
