#pragma once

#include <memory>
#include <string>

#include "tandem/app/admission.hpp"
#include "tandem/wait/secure_channel.hpp"
#include "tandem/wait/threads.hpp"

namespace tandem::blocking {

/// A connection that has turned out to speak HTTP/2, on its way to another thread.
struct DetachedSocket {
  app::Counted counted;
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
    return {app::count_in(app.connections), plain_.release(),
            secure_ ? std::exchange(secure_, nullptr)->release() : nullptr, std::string(input)};
  }

 private:
  wait::SocketChannel plain_;
  std::unique_ptr<wait::SecureChannel> secure_;
};

}  // namespace tandem::blocking
