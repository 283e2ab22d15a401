#include "tandem/messaging/binder.hpp"

#include <boost/crc.hpp>

namespace tandem::messaging {
namespace {

void check_names(const Group& group) {
  spec::check_messaging_name(group.destination);
  spec::check_messaging_name(group.name);
}

}  // namespace

std::size_t Binder::partitions(std::string_view destination) const {
  const auto found = options_.partitions.find(destination);
  return found == options_.partitions.end() ? 1 : std::max<std::size_t>(found->second, 1);
}

std::size_t Binder::partition_for(std::string_view destination, std::string_view key) {
  const std::size_t count = partitions(destination);
  if (count == 1) return 0;
  if (key.empty()) return turn_.fetch_add(1, std::memory_order_relaxed) % count;
  boost::crc_32_type checksum;  // Unlike std::hash, the same in every program.
  checksum.process_bytes(key.data(), key.size());
  return checksum.checksum() % count;
}

void Binder::declare(const Group& group) {
  check_names(group);
  create(group);
}

Mono<> Binder::send(std::string destination, Message message) {
  return flux::create_mono([this, destination = std::move(destination),
                            message = std::move(message)](flux::MonoSink<Unit> sink) mutable {
    spec::check_messaging_name(destination);
    check(message);
    const std::size_t partition = partition_for(destination, message.key);
    publish(std::move(destination), partition, std::move(message), std::move(sink));
  });
}

Flux<Delivery> Binder::receive(const Group& group, std::size_t partition) {
  check_names(group);
  if (partition >= partitions(group.destination)) {
    throw std::invalid_argument(group.destination + " has no such partition");
  }
  return flux::create<Delivery>([=, this](const flux::FluxSink<Delivery>& sink) {
    // The sink destroys this function at the end, and the feed with it.
    sink.on_request(
        [=, this, feed = std::shared_ptr<BinderSubscription>()](flux::Demand demand) mutable {
          if (feed) return;
          const auto prefetch = static_cast<std::size_t>(std::min(demand, largest_prefetch));
          feed = join({group, partition, prefetch, sink});
        });
  });
}

}  // namespace tandem::messaging
