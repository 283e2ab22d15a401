#include "tandem/app/work.hpp"

#include <fmt/compile.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <thread>

#include "tandem/app/cpu_burner.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::app {
namespace {

constexpr std::size_t alphabet = 26;
constexpr std::uint64_t largest_whole_event = std::uint64_t{16} << 10;

}  // namespace

void require_runners(const spec::Service& service, bool can_query, bool can_send) {
  if (!can_query && !spec::steps_of<spec::step::Query>(service).empty()) {
    throw spec::UsageError(
        "the service has a query step, but this server has no database to run it");
  }
  if (!can_send && !spec::steps_of<spec::step::Send>(service).empty()) {
    throw spec::UsageError("the service has a send step, but this server has no binder to run it");
  }
}

void compute(Duration cpu_time) { CpuBurner::of_this_machine().burn(cpu_time); }

void block_thread(Duration time) { std::this_thread::sleep_for(time); }

void trace(const Application& app, const spec::Step& step, const Random& random) {
  if (!app.spec().trace) return;
  fmt::print(stderr, "trace: request {} step {} on {} thread {}\n", random.request() + 1,
             spec::name_of(step), flux::NonBlockingScope::active() ? "loop" : "worker", ::gettid());
}

void fail_by_chance(const spec::Step& step, const Random& random) {
  if (!std::holds_alternative<spec::step::Call>(step.action) && random.fails(step.fail_share)) {
    throw HttpError(500, "a step failed");
  }
}

Phases::Phases(const spec::Steps& steps) {
  namespace step = spec::step;
  const Overloaded starts_parts{[this](const WorkStep auto&) {
                                  handling = Handling::normal;
                                  return false;
                                },
                                [this](const step::Reply& reply) {
                                  reply_size = reply.size;
                                  return false;
                                },
                                [this](const step::Stream&) {
                                  content_type = event_stream;
                                  return true;
                                },
                                [](const OneOf<step::Write, step::Flush> auto&) { return true; }};
  const auto first = std::ranges::find_if(
      steps, [&](const spec::Step& each) { return std::visit(starts_parts, each.action); });
  before = {steps.begin(), first};
  in_parts = {first, steps.end()};
  if (!in_parts.empty()) handling = Handling::normal;
}

Bytes filler(std::uint64_t offset, std::uint64_t size) {
  static const std::string letters = [] {
    std::string text(largest_part + alphabet, '\0');
    for (std::size_t at = 0; at < text.size(); ++at) {
      text[at] = static_cast<char>('a' + at % alphabet);
    }
    return text;
  }();
  return Bytes::borrow(std::string_view(letters).substr(
      offset % alphabet, std::min<std::uint64_t>(size - offset, largest_part)));
}

Reply filler_reply(std::uint64_t size) {
  if (size <= largest_part) return {{.content_type = binary}, filler(0, size)};
  return {{.content_type = binary},
          Produced{size, [size](std::uint64_t offset) { return filler(offset, size); }}};
}

std::uint64_t parts_of_event(std::uint64_t size) {
  return size <= largest_whole_event ? 1 : 2 + (size + largest_part - 1) / largest_part;
}

Bytes event_part(Application& app, std::uint64_t size, std::uint64_t index) {
  constexpr std::string_view opening = "data: ";
  constexpr std::string_view closing = "\n\n";
  if (index == 0) app.counters().items_produced.add();
  if (size > largest_whole_event) {
    if (index == 0) return Bytes::borrow(opening);
    const std::uint64_t offset = (index - 1) * largest_part;
    return offset < size ? filler(offset, size) : Bytes::borrow(closing);
  }
  std::string event;
  event.reserve(opening.size() + size + closing.size());
  event.append(opening).append(filler(0, size).view()).append(closing);
  return event;
}

UpstreamCall::UpstreamCall(const spec::Step& step, const Random& random)
    : step_(step), random_(random) {}

web::Request UpstreamCall::next_request() {
  const auto& call = std::get<spec::step::Call>(step_.action);
  const Random attempt = random_.fork(attempts_++);
  const bool is_running = call.poll && Clock::now() - started_ < call.done_after;
  const unsigned status = attempt.fails(step_.fail_share) ? 500 : is_running ? 202 : 200;
  const auto time = std::chrono::round<std::chrono::microseconds>(attempt.draw(call.time));
  std::string path = fmt::format(FMT_COMPILE("/backend?us={}&status={}"), time.count(), status);
  if (call.size > 0 && status == 200) path += fmt::format(FMT_COMPILE("&size={}"), call.size);
  return {.path = std::move(path), .read_timeout = call.timeout};
}

HttpError UpstreamCall::failure(const std::exception_ptr& cause) {
  try {
    std::rethrow_exception(cause);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::timed_out) return {504, "the backend timed out"};
    return {502, "the backend failed: " + error.code().message()};
  } catch (const std::exception& error) {
    return {502, std::string("the backend failed: ") + error.what()};
  }
}

}  // namespace tandem::app
