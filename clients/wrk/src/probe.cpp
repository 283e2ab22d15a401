#include "probe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "refusal.hpp"
#include "tandem/http/parser.hpp"
#include "tandem/net/address.hpp"
#include "tandem/wait/secure_channel.hpp"
#include "tandem/wait/threads.hpp"

namespace tandem::wrk {
namespace {

using namespace std::chrono_literals;

bool asks_to_close(std::string_view request) {
  http::Parser parser(http::Parser::Kind::request);
  return parser.next(request) == http::Parser::Event::head && !parser.head().keep_alive;
}

/// One address of each family is taken for one host.
bool has_several_hosts(const std::vector<net::Address>& addresses) {
  return std::ranges::any_of(addresses, [&](const net::Address& one) {
    return std::ranges::any_of(addresses, [&](const net::Address& other) {
      return one.family() == other.family() && one.to_string() != other.to_string();
    });
  });
}

class Probe {
 public:
  Probe(const spec::LoadSpec& spec, const load::Control& control)
      : spec_(spec),
        control_(control),
        url_(net::parse_url(spec.url)),
        request_(load::first_request(spec)),
        asks_to_close_(asks_to_close(request_)),
        longest_stall_(std::min<spec::Duration>(spec.timeout, 3s)) {}

  bool run() {
    if (url_.secure && asks_to_close_) {
      refuse(fmt::format("{} with --no-keepalive", resumes_sessions));
    }
    addresses_ = net::resolve(url_.host, url_.port);
    if (has_several_hosts(addresses_)) {
      refuse(fmt::format("{} has several addresses, and wrk would load only one", url_.host));
    }
    const auto end = std::chrono::steady_clock::now() + 250ms;
    int replies = 0;
    while (replies < 20 && (replies == 0 || std::chrono::steady_clock::now() < end) && ask()) {
      ++replies;
    }
    return replies > 0;
  }

 private:
  /// False if no whole reply came, which is for the run itself to report.
  bool ask() {
    const bool is_reused = channel_ != nullptr;
    has_heard_ = false;
    try {
      if (!is_reused) connect();
      channel_->write({request_}, longest_stall_);
      read_reply();
      return true;
    } catch (const std::system_error& error) {
      if (!is_reused || has_heard_ || error.code() == std::errc::timed_out) return false;
    }
    channel_.reset();
    if (!ask()) return false;  // The server has gone down.
    refuse("the server closes kept connections without notice, and wrk counts each as an error");
  }

  void connect() {
    parser_.reset();
    channel_ = context_.connect(addresses_, longest_stall_);
    if (!url_.secure) return;
    tls_.emplace(tls::Context::client({"", true}));
    channel_ = std::make_unique<wait::SecureChannel>(
        std::move(channel_), std::make_unique<tls::Engine>(*tls_, url_.host));
  }

  void read_reply() {
    using Event = http::Parser::Event;
    const auto deadline = std::chrono::steady_clock::now() + spec_.timeout;
    std::string_view input;
    for (Event event = Event::need_more; event != Event::end; event = parser_.next(input)) {
      if (event == Event::need_more) input = receive(deadline);
      if (event == Event::head) check(parser_.head());
      if (event == Event::error) {
        refuse(fmt::format("the reply has {}, which wrk may not count as an error",
                           http::describe(parser_.error())));
      }
    }
    if (!input.empty()) refuse("the server sends more than one reply, and wrk counts them all");
    if (!parser_.head().keep_alive) channel_.reset();
  }

  /// In short waits, between which the caller may stop the run. A stop counts as a timeout.
  std::string_view receive(std::chrono::steady_clock::time_point deadline) {
    while (!control_.stopped() && std::chrono::steady_clock::now() < deadline) {
      try {
        const std::string_view bytes = channel_->read(100ms);
        if (bytes.empty()) throw std::system_error(ECONNRESET, std::generic_category());
        has_heard_ = true;
        return bytes;
      } catch (const std::system_error& error) {
        if (error.code() != std::errc::timed_out) throw;
      }
      if (control_.on_wait) control_.on_wait();
    }
    throw std::system_error(ETIMEDOUT, std::generic_category());
  }

  void check(const http::Head& head) const {
    const unsigned status = head.status;
    if (status < 200) {
      refuse(fmt::format("the server sends an interim reply ({}), which wrk counts as a whole one",
                         status));
    }
    if (status >= 300 && status < 400 && status != 304) {
      refuse(fmt::format("the server answers with a redirect ({}), which wrk counts as a success",
                         status));
    }
    if ((status == 204 || status == 304) &&
        (head.find("Transfer-Encoding") || head.find("Content-Length").value_or("0") != "0")) {
      refuse(fmt::format("the server's {} announces a body, which wrk would wait for", status));
    }
    if (head.framing == http::Framing::until_close) {
      refuse("the reply's body ends with the connection, which wrk counts as an error");
    }
    if (head.keep_alive && asks_to_close_) {
      refuse(
          "the reply lacks Connection: close, so wrk would use the connection again in spite of "
          "--no-keepalive");
    }
    if (!head.keep_alive && url_.secure) {
      refuse(fmt::format("the server closes connections, and {}", resumes_sessions));
    }
    if (!head.keep_alive && spec_.pipeline > 1) {
      refuse("the server closes connections, and wrk drops the rest of a --pipeline uncounted");
    }
  }

  const spec::LoadSpec& spec_;
  const load::Control& control_;
  net::Url url_;
  std::string request_;
  bool asks_to_close_;
  spec::Duration longest_stall_;  ///< Of connecting and writing, which a stop cannot cut short.
  std::vector<net::Address> addresses_;
  wait::ThreadContext context_;
  std::optional<tls::Context> tls_;
  std::unique_ptr<wait::Channel> channel_;
  http::Parser parser_{http::Parser::Kind::response};
  bool has_heard_ = false;
};

}  // namespace

bool probe(const spec::LoadSpec& spec, const load::Control& control) {
  return Probe(spec, control).run();
}

}  // namespace tandem::wrk
