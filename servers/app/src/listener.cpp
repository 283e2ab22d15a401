#include <sys/eventfd.h>
#include <sys/socket.h>

#include <chrono>
#include <thread>

#include "tandem/app/server.hpp"
#include "tandem/net/socket.hpp"

namespace tandem::app {

Listener::Listener(const spec::ServerSpec& spec)
    : socket_(net::listen_on(spec.host, spec.port)), spare_(::eventfd(0, EFD_CLOEXEC)) {}

bool Listener::accept_ready(Sockets kind, const std::function<void(net::Descriptor)>& adopt) {
  // A whole backlog. A busy loop comes back here only after all its connections' turns, and
  // meanwhile a full backlog would cost new clients a second for each retry.
  constexpr int batch = SOMAXCONN;
  const int flags = SOCK_CLOEXEC | (kind == Sockets::non_blocking ? SOCK_NONBLOCK : 0);
  for (int taken = 0; taken < batch; ++taken) {
    if (!spare_) spare_.reset(::eventfd(0, EFD_CLOEXEC));
    net::Descriptor socket(::accept4(socket_.get(), nullptr, nullptr, flags));
    if (socket) {
      try {
        adopt(std::move(socket));
      } catch (const std::exception&) {
        continue;  // No thread or memory for it. The socket has closed.
      }
    } else if (errno == EMFILE || errno == ENFILE) {
      refuse_one();
      break;
    } else if (errno != ECONNABORTED) {
      return errno != EINVAL;
    }
  }
  return true;
}

void Listener::refuse_one() {
  spare_.reset();
  net::Descriptor(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC)).reset();
  spare_.reset(::eventfd(0, EFD_CLOEXEC));
  // Another thread took the freed descriptor, so the socket will stay readable.
  if (!spare_) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void Listener::stop() { ::shutdown(socket_.get(), SHUT_RD); }

}  // namespace tandem::app
