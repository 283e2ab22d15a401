#include <fmt/format.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <vector>

#include "exchange.hpp"
#include "tandem/http/head.hpp"
#include "tandem/spec/command_line.hpp"

// The server of the journeys. Their requests differ in length, so unlike floor-server it has to
// read them. It refuses one that lacks its user's cookie, token or item, and it does the counting,
// so that every generator is held to the same work and measured by the same clock.
namespace tandem::floor {
namespace {

/// What follows `opening` in `text`, up to the first of `ends`.
std::string_view after(std::string_view text, std::string_view opening, std::string_view ends) {
  const std::size_t at = text.find(opening);
  if (at == text.npos) return {};
  text.remove_prefix(at + opening.size());
  return text.substr(0, text.find_first_of(ends));
}

struct ShopRequest {
  std::string_view line;
  std::string_view cookie;
  std::string_view authorization;
  std::string_view body;
  std::size_t size = 0;  ///< 0 until all of it has come.
};

ShopRequest next_request(std::string_view bytes) {
  ShopRequest request;
  std::size_t length = 0;
  for (std::size_t at = 0, end = 0; (end = bytes.find('\n', at)) != bytes.npos; at = end + 1) {
    const std::string_view line = bytes.substr(at, end - at - 1);
    if (line.empty()) {
      request.body = bytes.substr(end + 1, length);
      if (request.body.size() == length) request.size = end + 1 + length;
      break;
    }
    const auto take = [line](std::string_view name, std::string_view& value) {
      const bool found = http::equals_ignoring_case(line.substr(0, name.size()), name);
      if (found) value = line.substr(name.size());
      return found;
    };
    std::string_view digits;
    if (at == 0) request.line = line;
    take("Cookie: ", request.cookie);
    take("Authorization: ", request.authorization);
    if (take("Content-Length: ", digits)) {
      std::from_chars(digits.data(), digits.data() + digits.size(), length);
    }
  }
  return request;
}

std::string json_reply(std::string_view body, std::string_view more_head = "",
                       std::string_view status = "200 OK") {
  return fmt::format(
      "HTTP/1.1 {}\r\nServer: floor\r\nDate: Thu, 01 Jan 2026 00:00:00 GMT\r\n"
      "Content-Type: application/json\r\n{}Content-Length: {}\r\n\r\n{}",
      status, more_head, body.size(), body);
}

class Shop {
 public:
  /// Holds until the next call.
  std::string_view answer(const ShopRequest& request) {
    if (request.line.starts_with("GET /counts ")) {
      return made_ = json_reply(fmt::format(R"({{"requests": {}, "carts": {}, "refused": {}}})",
                                            requests_, carts_, refused_));
    }
    ++requests_;
    if (request.line.starts_with("GET /open/")) return item_;
    if (request.line.starts_with("POST /login ")) return log_in(request.body);
    const std::string_view user = after(request.cookie, "session=", ";");
    if (user.empty() || after(request.authorization, "Bearer token-", " ") != user) return refuse();
    if (after(request.line, "GET /items?owner=", " ") == user) return list_;
    if (request.line.starts_with("GET /items/4711 ")) return item_;
    if (!request.line.starts_with("POST /cart ") || after(request.body, ":", "}") != "4711") {
      return refuse();
    }
    ++carts_;
    return cart_;
  }

 private:
  std::string_view log_in(std::string_view body) {
    const std::string_view user = after(body, R"("user":")", "\"");
    if (user.size() != anybody.size() || after(body, R"("password":"pw-)", "\"") != user) {
      return refuse();
    }
    user.copy(&login_[cookie_at_], user.size());
    user.copy(&login_[token_at_], user.size());
    return login_;
  }

  std::string_view refuse() {
    ++refused_;
    return refusal_;
  }

  static constexpr std::string_view anybody = "user00000";
  static constexpr std::string_view item = R"({"id":4711,"name":"A plain item","price":12.5})";

  std::string login_ = json_reply(R"({"token":"token-user00000","expires_in":3600})",
                                  "Set-Cookie: session=user00000; Path=/; HttpOnly\r\n");
  std::size_t cookie_at_ = login_.find(anybody);
  std::size_t token_at_ = login_.rfind(anybody);
  std::string list_ = json_reply(fmt::format("[{0},{0},{0},{0},{0}]", item));
  std::string item_ = json_reply(item);
  std::string cart_ = json_reply(R"({"items":1})");
  std::string refusal_ = json_reply("{}", "", "403 Forbidden");
  std::string made_;
  std::uint64_t requests_ = 0;
  std::uint64_t carts_ = 0;
  std::uint64_t refused_ = 0;
};

/// Answers what has come. False once the connection is finished.
bool serve_customer(Shop& shop, int socket, std::string& unread) {
  std::array<char, 16 << 10> buffer;
  const ssize_t size = recv(socket, buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (size <= 0) return size < 0 && errno == EAGAIN;
  unread.append(buffer.data(), static_cast<std::size_t>(size));
  while (!unread.empty()) {
    const ShopRequest request = next_request(unread);
    if (request.size == 0) break;
    const std::string_view reply = shop.answer(request);
    if (send(socket, reply.data(), reply.size(), MSG_NOSIGNAL) < 0) return false;
    unread.erase(0, request.size);
  }
  return true;
}

void serve_shop(const std::vector<std::string>& arguments) {
  std::uint16_t port = 0;
  const spec::Command command{
      "floor-shop",
      "Answers and counts the requests of a journey with a login, on loopback.",
      {{"port", "PORT", "0 picks a free one (0)", spec::set_count(port, 0, 65535)}}};
  if (!spec::parse_command_line(command, arguments)) return;

  const int listener = listen_on(port);
  const int epoll = checked(epoll_create1(EPOLL_CLOEXEC), "epoll_create1");
  const auto watch = [epoll](int socket) {
    epoll_event event{.events = EPOLLIN, .data = {.fd = socket}};
    checked(epoll_ctl(epoll, EPOLL_CTL_ADD, socket, &event), "epoll_ctl");
  };
  watch(listener);
  announce("http", port);
  Shop shop;
  std::vector<std::string> unread;  // By descriptor.
  for (std::array<epoll_event, 256> events{};;) {
    const int count = epoll_wait(epoll, events.data(), events.size(), -1);
    for (int i = 0; i < count; ++i) {
      if (const int socket = events[i].data.fd; socket == listener) {
        const int accepted = checked(accept(listener, nullptr, nullptr), "accept");
        unread.resize(std::max<std::size_t>(unread.size(), accepted + 1));
        watch(accepted);
      } else if (!serve_customer(shop, socket, unread[socket])) {
        unread[socket].clear();
        close(socket);
      }
    }
  }
}

}  // namespace
}  // namespace tandem::floor

int main(int argc, char** argv) {
  return tandem::floor::run_program([=] { tandem::floor::serve_shop({argv + 1, argv + argc}); });
}
