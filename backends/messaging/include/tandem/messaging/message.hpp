#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace tandem::messaging {

struct Message {
  std::string body;
  /// Messages with one key go to one partition. Those with none are dealt out in turn.
  std::string key;
  std::map<std::string, std::string, std::less<>> headers;

  bool operator==(const Message&) const = default;
};

/// Throws std::invalid_argument for a message that a broker would refuse.
void check(const Message& message);

/// Roughly the bytes that `message` takes in a queue.
std::size_t weight_of(const Message& message);

/// A binder's end of one subscription. Destroying it ends the subscription. Thread-safe.
class BinderSubscription {
 public:
  virtual ~BinderSubscription() = default;
  /// Forgets a message that is `done`, and otherwise puts it back.
  virtual void settle(std::uint64_t tag, bool done) = 0;
};

/// A message on loan. Unless it is acknowledged, it goes back to its queue when this object is
/// destroyed or its process dies. It may be moved to any thread.
class Delivery {
 public:
  Delivery(Message content, bool again, std::shared_ptr<BinderSubscription> feed, std::uint64_t tag)
      : message(std::move(content)), redelivered(again), feed_(std::move(feed)), tag_(tag) {}
  Delivery(Delivery&&) noexcept = default;
  Delivery& operator=(Delivery&& other) noexcept;
  ~Delivery() { settle(false); }

  void acknowledge() { settle(true); }

  Message message;
  bool redelivered;

 private:
  void settle(bool done);

  std::shared_ptr<BinderSubscription> feed_;
  std::uint64_t tag_;
};

}  // namespace tandem::messaging
