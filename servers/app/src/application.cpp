#include "tandem/app/application.hpp"

#include <algorithm>
#include <limits>

#include "tandem/app/cpu_burner.hpp"
#include "tandem/net/limits.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/wait/threads.hpp"

namespace tandem::app {

Application::Application(spec::ServerSpec settings)
    : spec_(std::move(settings)), offload_pool_(wait::elastic_pool(spec_.offload_pool)) {
  if (!spec_.loops) spec_.loops = net::allowed_cpus().size();
  if (spec_.shed && !spec_.queue) spec_.queue = 0;
  if (spec_.cert.empty() != spec_.key.empty()) {
    throw spec::UsageError("TLS needs both --cert and --key");
  }
  if (!spec_.cert.empty()) {
    tls_ = tls::Context::server({spec_.cert, spec_.key, {tls::http2, tls::http1}});
  }
  spec_.database = spec_.database || !spec::steps_of<spec::step::Query>(spec_.service).empty();
  if (spec_.database) spec_.service.resources.push_back({spec_.database_kind, spec_.database_pool});
  for (const spec::Resource& resource : spec_.service.resources) {
    resources_.emplace_back(resource.size);
  }
  offloads_ = spec_.database || !spec_.service.binding_work.empty();
  const auto prepare = [this](const std::string& name, const spec::Steps& steps) {
    spec::for_each_step(steps, [&](const spec::Step& step) {
      if (std::holds_alternative<spec::step::Call>(step.action) && spec_.upstream.empty()) {
        throw spec::UsageError(name +
                               " has a call step, which needs --backend with the URL of a second "
                               "tandem-server (tandem run starts one for you)");
      }
      if (std::holds_alternative<spec::step::Cpu>(step.action)) CpuBurner::of_this_machine();
      if (const auto* block = std::get_if<spec::step::Block>(&step.action))
        offloads_ |= block->offload;
    });
  };
  for (const auto& route : spec_.service.routes) prepare(route.path, route.steps);
  for (const auto& [name, work] : spec_.service.binding_work) prepare(name, work.steps);
}

std::optional<web::Options> Application::upstream() const {
  if (spec_.upstream.empty()) return std::nullopt;
  // A call with no timeout of its own waits for as long as the upstream takes.
  return web::Options{.base_url = spec_.upstream,
                      .read_timeout = std::chrono::hours(2),
                      .max_connections = spec_.client_connections,
                      .ca_file = spec_.upstream_cacert,
                      .insecure = spec_.upstream_insecure};
}

std::unique_ptr<tls::Engine> Application::make_tls_engine() const {
  return tls_ ? std::make_unique<tls::Engine>(*tls_) : nullptr;
}

std::size_t Application::capacity() const {
  return spec_.queue ? spec_.pool + *spec_.queue : std::numeric_limits<std::size_t>::max();
}

bool Application::try_admit() {
  if (in_progress_.fetch_add(1, std::memory_order_relaxed) < capacity()) return true;
  dismiss();
  return false;
}

Duration Application::sweep_period() const {
  return std::clamp<Duration>(std::min(spec_.idle_timeout, spec_.io_timeout) / 4,
                              std::chrono::milliseconds(10), std::chrono::seconds(1));
}

}  // namespace tandem::app
