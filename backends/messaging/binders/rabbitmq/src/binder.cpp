#include <fmt/format.h>

#include "receiver.hpp"
#include "sender.hpp"

namespace tandem::messaging {
namespace rabbitmq {
namespace {

/// A destination is a direct exchange, whose routing keys are the numbers of its partitions.
class RabbitBinder final : public Binder {
 public:
  RabbitBinder(const RabbitOptions& broker, BinderOptions settings)
      : Binder(std::move(settings)),
        account_(broker.url),
        prefix_(broker.prefix),
        temporary_(broker.temporary),
        sender_(account_, options().capacity),
        receiver_(std::make_shared<Receiver>(account_)) {
    sender_.start();
    receiver_->start();
  }

  ~RabbitBinder() override { close(); }

  void close() override {
    if (closed_.exchange(true)) return;
    sender_.stop();
    receiver_->stop();
    if (!temporary_) return;
    if (const auto error = flux::detail::attempt([this] { delete_all(); })) {
      fmt::print(stderr, "messaging: left {}* to expire: {}\n", prefix_, flux::message_of(error));
    }
  }

 private:
  void create(const Group& group) override {
    if (closed_) throw BrokerError("the binder is closed");
    Connection connection(account_);  // So that a refusal disturbs no subscription.
    for (std::size_t i = 0; i < partitions(group.destination); ++i) {
      connection.declare(queue_of(group, i));
    }
    connection.close();
  }

  void publish(std::string destination, std::size_t partition, Message message,
               flux::MonoSink<Unit> confirmation) override {
    sender_.send(
        {&exchange_of(destination), partition, std::move(message), std::move(confirmation)});
  }

  std::shared_ptr<BinderSubscription> join(Member member) override {
    return receiver_->join(queue_of(member.group, member.partition), member.prefetch,
                           std::move(member.sink));
  }

  const Exchange& exchange_of(const std::string& destination) {
    const std::lock_guard lock(mutex_);
    const auto [entry, fresh] = exchanges_.try_emplace(destination);
    if (fresh) entry->second = {prefix_ + destination, partitions(destination), temporary_};
    return entry->second;
  }

  Queue queue_of(const Group& group, std::size_t partition) {
    const Exchange& exchange = exchange_of(group.destination);
    std::string name = fmt::format("{}:{}", exchange.name, group.name);
    if (exchange.partitions > 1) name += fmt::format(":{}", partition);
    const std::lock_guard lock(mutex_);
    if (temporary_) queues_.insert(name);
    return {std::move(name), exchange, partition, group.transient};
  }

  void delete_all() {
    const std::lock_guard lock(mutex_);
    if (exchanges_.empty()) return;
    Connection connection(account_);
    for (const std::string& queue : queues_) connection.delete_queue(queue);
    for (const auto& [name, exchange] : exchanges_) connection.delete_exchange(exchange.name);
    connection.close();
  }

  const BrokerAddress account_;
  const std::string prefix_;
  const bool temporary_;
  std::atomic<bool> closed_{false};
  std::mutex mutex_;
  std::map<std::string, Exchange> exchanges_;
  std::set<std::string> queues_;
  Sender sender_;
  std::shared_ptr<Receiver> receiver_;
};

}  // namespace
}  // namespace rabbitmq

std::unique_ptr<Binder> make_rabbitmq_binder(const RabbitOptions& broker, BinderOptions options) {
  return std::make_unique<rabbitmq::RabbitBinder>(broker, std::move(options));
}

}  // namespace tandem::messaging
