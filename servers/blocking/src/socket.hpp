#pragma once

#include <memory>
#include <string>

#include "tandem/app/application.hpp"
#include "tandem/wait/secure_channel.hpp"
#include "tandem/wait/threads.hpp"

namespace tandem::blocking {

/// A connection that has turned out to speak HTTP/2, on its way to another thread.
struct DetachedSocket {
  struct Uncount {
    void operator()(app::Application* app) const { --app->connections; }
  };

  std::unique_ptr<app::Application, Uncount> counted;
  net::Descriptor socket;
  std::unique_ptr<tls::Engine> engine;
  std::string input;
};

/// An accepted socket, behind TLS if the server has a certificate.
class Socket {
 public:
  Socket(const app::Application& app, net::Descriptor socket) : plain_(std::move(socket)) {
    if (auto engine = app.make_tls_engine()) {
      secure_ = std::make_unique<wait::SecureChannel>(plain_, std::move(engine));
    }
  }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() {
    if (secure_) secure_->say_goodbye();
  }

  wait::Channel& channel() { return secure_ ? static_cast<wait::Channel&>(*secure_) : plain_; }
  wait::SecureChannel* secure() { return secure_.get(); }
  int descriptor() const { return plain_.descriptor(); }

  DetachedSocket release(app::Application& app, std::string_view input) {
    ++app.connections;
    DetachedSocket detached;
    detached.counted.reset(&app);
    detached.input = input;
    detached.socket = plain_.release();
    if (secure_) detached.engine = std::exchange(secure_, nullptr)->release();
    return detached;
  }

 private:
  wait::SocketChannel plain_;
  std::unique_ptr<wait::SecureChannel> secure_;
};

}  // namespace tandem::blocking
