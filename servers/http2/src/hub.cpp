#include "tandem/http2/hub.hpp"

#include "gateway.hpp"

namespace tandem::http2 {

Hub::Hub(app::Application& app, loop::Loop& loop, Serve serve)
    : app_(app), loop_(loop), serve_(std::move(serve)) {}

Hub::~Hub() { loop_.cancel(*this); }

void Hub::adopt(loop::StreamPtr stream, std::string_view input) {
  gateways_.push_front(std::make_unique<Gateway>(*this, std::move(stream)));
  sweep_later();
  gateways_.front()->start(gateways_.begin(), input);
}

void Hub::drain() {
  loop_.run_soon([this] {
    for (const auto& gateway : gateways_) gateway->go_away();
    sweep();
  });
}

void Hub::sweep() {
  const app::TimePoint now = app::Clock::now();
  for (const auto& gateway : gateways_) gateway->check_deadlines(now);
}

void Hub::sweep_later() {
  if (!std::exchange(sweep_is_coming_, true)) {
    loop_.post_at(*this, loop_.now() + app_.sweep_period());
  }
}

void Hub::run() noexcept {
  sweep_is_coming_ = false;
  sweep();
  if (!gateways_.empty()) sweep_later();
}

}  // namespace tandem::http2
