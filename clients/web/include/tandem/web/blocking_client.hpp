#pragma once

#include <functional>
#include <memory>

#include "tandem/wait/context.hpp"
#include "tandem/web/message.hpp"

namespace tandem::web {

template <class Transport>
class Origin;

/// An HTTP client for threads and fibers, with a pool of keep-alive connections. Thread-safe.
class BlockingClient {
 public:
  /// Resolves the host now.
  explicit BlockingClient(Options options);
  ~BlockingClient();

  /// The whole response, whatever its status.
  Response exchange(wait::Context& context, const Request& request);
  /// The same, but a status of 400 or above throws StatusError.
  Response retrieve(wait::Context& context, const Request& request);
  /// Like `retrieve`, with the body given to `on_part` as it comes.
  Response stream(wait::Context& context, const Request& request,
                  const std::function<void(std::string_view)>& on_part);

 private:
  Response call(wait::Context& context, const Request& request,
                const std::function<void(std::string_view)>* on_part);

  std::unique_ptr<Origin<std::unique_ptr<wait::Channel>>> origin_;
};

}  // namespace tandem::web
