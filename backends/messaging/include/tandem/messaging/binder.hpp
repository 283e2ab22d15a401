#pragma once

#include <atomic>
#include <memory>
#include <stdexcept>
#include <string>

#include "tandem/flux/flux.hpp"
#include "tandem/flux/mono.hpp"
#include "tandem/flux/sources/create.hpp"
#include "tandem/flux/sources/create_mono.hpp"
#include "tandem/messaging/message.hpp"
#include "tandem/spec/binding.hpp"

namespace tandem::messaging {

using flux::Flux;
using flux::Mono;
using flux::Unit;

/// The broker cannot be reached or has refused, or the binder is closed. It holds no credentials.
struct BrokerError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Each group gets every message of its destination, and gives it to one of its members.
struct Group {
  std::string destination;
  std::string name;
  bool transient = false;  ///< It ends with its last member.
};

struct BinderOptions {
  spec::Partitions partitions;
  /// Bytes that may wait in this process: for each group of the in-process binder, or for the
  /// broker's confirmation. Past it a send fails with flux::OverflowError.
  std::size_t capacity = std::size_t{64} << 20;
};

/// Carries messages between named destinations and pipelines, at least once. Thread-safe. Signals
/// may come on the binder's own threads, which must not be held up. It must outlive the start of
/// each pipeline that it gives; deliveries may outlive it.
class Binder {
 public:
  explicit Binder(BinderOptions options) : options_(std::move(options)) {}
  virtual ~Binder() = default;

  std::size_t partitions(std::string_view destination) const;

  /// Blocks. From now on the group's messages are kept for it, even while it has no member.
  void declare(const Group& group);

  /// Gives a Unit once the message is safe with every group that the destination has.
  Mono<> send(std::string destination, Message message);

  /// Joins the group. The first request is the prefetch, up to `largest_prefetch`: no more messages
  /// than that are ever unacknowledged here. Where there are several partitions, each goes to one
  /// member at a time. After a cancel, the member leaves with its last Delivery.
  Flux<Delivery> receive(const Group& group, std::size_t partition = 0);

  /// Fails the sends and subscriptions that are left, and all later ones.
  virtual void close() = 0;

  static constexpr flux::Demand largest_prefetch = 65'535;

 protected:
  struct Member {
    Group group;
    std::size_t partition;
    std::size_t prefetch;
    flux::FluxSink<Delivery> sink;
  };

  const BinderOptions& options() const { return options_; }

 private:
  virtual void create(const Group& group) = 0;
  virtual void publish(std::string destination, std::size_t partition, Message message,
                       flux::MonoSink<Unit> confirmation) = 0;
  virtual std::shared_ptr<BinderSubscription> join(Member member) = 0;

  std::size_t partition_for(std::string_view destination, std::string_view key);

  BinderOptions options_;
  std::atomic<std::size_t> turn_{0};
};

/// Queues in this process's memory, which end with it.
std::unique_ptr<Binder> make_in_process_binder(BinderOptions options = {});

}  // namespace tandem::messaging
