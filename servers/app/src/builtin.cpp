#include "tandem/app/builtin.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/json/serializer.hpp>
#include <boost/json/static_resource.hpp>
#include <boost/json/value.hpp>
#include <charconv>

#include "tandem/app/work.hpp"

namespace tandem::app {
namespace {

constexpr std::string_view greeting = "Hello, World!";
constexpr std::uint64_t longest_wait_ms = 3'600'000;
constexpr std::uint64_t longest_cpu_us = 10'000'000;
constexpr std::uint64_t most_bytes = std::uint64_t{1} << 40;
constexpr std::uint64_t largest_event = std::uint64_t{1} << 20;
constexpr std::uint64_t endless = std::numeric_limits<std::int64_t>::max();

std::uint64_t number_in(std::string_view name, std::string_view text, std::uint64_t most) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number > most) {
    throw HttpError(400, fmt::format("{} must be a whole number from 0 to {}", name, most));
  }
  return number;
}

std::uint64_t path_number(const Request& request, std::string_view name, std::uint64_t most) {
  return number_in(name, request.variable(name), most);
}

Reply number_reply(std::uint64_t number, unsigned status = 200) {
  const fmt::format_int digits(number);
  return text_reply({digits.data(), digits.size()}, status);
}

}  // namespace

std::uint64_t query_number(const Request& request, std::string_view name, std::uint64_t usual,
                           std::uint64_t most) {
  const auto text = request.target.parameter(name);
  return text && !text->empty() ? number_in(name, *text, most) : usual;
}

Reply plaintext_reply(const Request&) { return {{}, Bytes::borrow(greeting)}; }

Reply json_reply(const Request&) {
  std::array<unsigned char, 256> memory;
  boost::json::static_resource arena(memory.data(), memory.size());
  boost::json::object message(1, &arena);
  message.emplace("message", greeting);
  std::array<char, 64> text;
  boost::json::serializer serializer;
  serializer.reset(&message);
  return {{.content_type = json_text}, Bytes::copy(serializer.read(text.data(), text.size()))};
}

Reply cpu_reply(const Request& request) {
  const std::uint64_t us = path_number(request, "us", longest_cpu_us);
  compute(std::chrono::microseconds(us));
  return number_reply(us);
}

Reply bytes_reply(const Request& request) {
  return filler_reply(path_number(request, "n", most_bytes));
}

Reply Delayed::reply() const {
  if (size == 0) return number_reply(number, status);
  Reply sized = filler_reply(size);
  sized.head.status = status;
  return sized;
}

Delayed delay_of(const Request& request) {
  const std::uint64_t ms = path_number(request, "ms", longest_wait_ms);
  return {std::chrono::milliseconds(ms), ms, 200};
}

Delayed upstream_delay_of(const Request& request) {
  const std::uint64_t us = query_number(request, "us", 0, longest_wait_ms * 1000);
  const std::uint64_t status = query_number(request, "status", 200, 599);
  if (status < 200) throw HttpError(400, "status must be from 200 to 599");
  return {std::chrono::microseconds(us), us, static_cast<unsigned>(status),
          query_number(request, "size", 0, most_bytes)};
}

spec::step::Stream stream_of(const Request& request) {
  const std::uint64_t items = query_number(request, "items", 10, endless);
  return {items == 0 ? endless : items,
          std::chrono::milliseconds(query_number(request, "interval_ms", 0, longest_wait_ms)),
          query_number(request, "size", 16, largest_event)};
}

std::optional<std::uint64_t> body_length(const Request& request) {
  if (request.head->framing == http::Framing::chunked) return std::nullopt;
  return request.head->content_length;
}

}  // namespace tandem::app
