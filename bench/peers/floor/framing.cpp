// floor-framing: the floor's server for TLS and HTTP/2. It decrypts, and follows HTTP/2's frame
// lengths, but decodes no header.
#include <fmt/format.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <array>
#include <cstdio>
#include <optional>
#include <unordered_map>
#include <vector>

#include "exchange.hpp"
#include "tandem/http/multiplexer.hpp"
#include "tandem/net/descriptor.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/tls/engine.hpp"

namespace tandem::floor {
namespace {

using namespace std::string_view_literals;

/// Answers each HEADERS frame. It relies on the client's windows being far larger than a run needs.
class FrameAnswerer {
 public:
  void answer(std::string_view bytes, std::string& out) {
    std::string_view rest = unread_.append(bytes);
    if (!greeted_) {
      if (rest.size() < http::http2_preface.size()) return;
      rest.remove_prefix(http::http2_preface.size());
      // At most 1,000 streams.
      append(out, settings, 0, connection, "\x00\x03\x00\x00\x03\xe8"sv);
      greeted_ = true;
    }
    while (rest.size() >= head_size && rest.size() >= size_of(rest)) {
      if (rest[3] == headers) reply(out, rest.substr(5, 4));
      if (rest[3] == settings && rest[4] == 0) append(out, settings, ack, connection, {});
      rest.remove_prefix(size_of(rest));
    }
    unread_.erase(0, unread_.size() - rest.size());
  }

 private:
  static constexpr std::size_t head_size = 9;
  static constexpr char data = 0, headers = 1, settings = 4;
  static constexpr char ack = 1, end_stream = 1, end_headers = 4;
  static constexpr std::string_view connection = "\0\0\0\0"sv;

  static std::size_t size_of(std::string_view frame) {
    std::size_t length = 0;
    for (const char byte : frame.substr(0, 3))
      length = length << 8 | static_cast<std::uint8_t>(byte);
    return head_size + length;
  }

  static void append(std::string& out, char type, char flags, std::string_view stream,
                     std::string_view payload) {
    out.append({0, 0, static_cast<char>(payload.size()), type, flags})
        .append(stream)
        .append(payload);
  }

  /// As a real server does, it spells its four fields out once and then refers to HPACK's table.
  void reply(std::string& out, std::string_view stream) {
    constexpr std::string_view spelt =
        "\210\166\005floor\141\035Thu, 01 Jan 1970 00:00:00 GMT\137\012text/plain\134\00213";
    append(out, headers, end_headers, stream, replied_ ? "\210\301\300\277\276" : spelt);
    append(out, data, end_stream, stream, "Hello, World!");
    replied_ = true;
  }

  std::string unread_;
  bool greeted_ = false;
  bool replied_ = false;
};

class FramingServer {
 public:
  FramingServer(int listener, std::optional<tls::Context> context, bool http2)
      : listener_(listener), context_(std::move(context)), http2_(http2) {
    exchange_.listener = listener;
    watch(listener);
  }

  [[noreturn]] void run() {
    for (std::array<epoll_event, 256> events{};;) {
      const int count = epoll_wait(epoll_.get(), events.data(), events.size(), -1);
      for (int i = 0; i < count; ++i) handle(events[i].data.fd);
    }
  }

 private:
  struct Peer {
    net::Descriptor socket;
    std::optional<tls::Engine> tls;
    Stream stream;
    FrameAnswerer frames;
  };

  void watch(int socket) const {
    epoll_event event{.events = EPOLLIN, .data = {.fd = socket}};
    checked(epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, socket, &event), "epoll_ctl");
  }

  void admit() {
    const int socket = checked(accept(listener_, nullptr, nullptr), "accept");
    Peer& peer = peers_[socket];
    peer.socket = net::Descriptor(socket);
    if (context_) peer.tls.emplace(*context_);
    watch(socket);
  }

  void handle(int socket) {
    if (socket == listener_) return admit();
    try {
      if (!serve(peers_.at(socket))) peers_.erase(socket);
    } catch (const std::system_error&) {
      peers_.erase(socket);
    }
  }

  /// False at the connection's end. Replies are small, so sending may block.
  bool serve(Peer& peer) {
    const ssize_t size = recv(peer.socket.get(), buffer_.data(), buffer_.size(), 0);
    if (size <= 0) return false;
    std::string_view bytes(buffer_.data(), static_cast<std::size_t>(size));
    if (peer.tls) {
      plain_.clear();
      peer.tls->decrypt(bytes, plain_);
      bytes = plain_;
    }
    replies_.clear();
    if (!bytes.empty()) answer(peer, bytes);
    if (peer.tls) peer.tls->encrypt(replies_);
    std::string& out = peer.tls ? peer.tls->output() : replies_;
    const bool sent =
        out.empty() || send(peer.socket.get(), out.data(), out.size(), MSG_NOSIGNAL) > 0;
    out.clear();
    return sent;
  }

  void answer(Peer& peer, std::string_view bytes) {
    if (http2_) return peer.frames.answer(bytes, replies_);
    exchange_.take(peer.stream, bytes);
    replies_ = exchange_.output(peer.stream);
    exchange_.wrote(peer.stream, replies_.size());
  }

  int listener_;
  std::optional<tls::Context> context_;
  bool http2_;
  net::Descriptor epoll_{checked(epoll_create1(EPOLL_CLOEXEC), "epoll_create1")};
  Exchange exchange_{reply_with(13, false)};
  std::unordered_map<int, Peer> peers_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{256} << 10);
  std::string plain_;
  std::string replies_;
};

void serve_frames(const std::vector<std::string>& arguments) {
  std::uint16_t port = 0;
  bool http2 = false;
  tls::ServerOptions secrets;
  const spec::Command command{
      "floor-framing",
      "Answers small requests over TLS or HTTP/2 without parsing them, on loopback.",
      {{"port", "PORT", "0 picks a free one (0)", spec::set_count(port, 0, 65535)},
       {"cert", "FILE", "Speak TLS with this certificate",
        spec::set_text(secrets.certificate_file)},
       {"key", "FILE", "And this key", spec::set_text(secrets.key_file)},
       {"http2", "", "Speak HTTP/2 instead of HTTP/1.1", spec::set_flag(http2)}}};
  if (!spec::parse_command_line(command, arguments)) return;

  secrets.protocols = {http2 ? tls::http2 : tls::http1};
  std::optional<tls::Context> context;
  if (!secrets.certificate_file.empty()) context = tls::Context::server(secrets);
  FramingServer server(listen_on(port), context, http2);
  announce(context ? "https" : "http", port);
  server.run();
}

}  // namespace
}  // namespace tandem::floor

int main(int argc, char** argv) {
  return tandem::floor::run_program([=] { tandem::floor::serve_frames({argv + 1, argv + argc}); });
}
