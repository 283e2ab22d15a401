#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "tandem/flux/flux.hpp"
#include "tandem/flux/schedulers/virtual_time.hpp"
#include "tandem/flux/subscribe.hpp"
#include "tandem/flux/testing/recording.hpp"

namespace tandem::flux {

struct VerificationError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A script of what a publisher should signal, for any test framework. A `verify` call subscribes,
/// plays the script, and throws VerificationError at the first step that does not hold.
///
///     StepVerifier(range(1, 3), 2).expect_next(1, 2).then_request(1).expect_next(3)
///         .verify_complete();
template <class T>
class StepVerifier {
 public:
  explicit StepVerifier(Flux<T> source, Demand first_request = unbounded)
      : source_(std::move(source)), first_request_(first_request) {}

  /// `then_await` and `expect_no_event` move this clock, and its due tasks run between steps.
  StepVerifier(Flux<T> source, VirtualTime& clock, Demand first_request = unbounded)
      : source_(std::move(source)), first_request_(first_request), clock_(&clock) {}

  /// How long, in real time, a step waits for its signal: 10 s unless set.
  StepVerifier& within(Duration patience) {
    patience_ = patience;
    return *this;
  }

  template <class... More>
  StepVerifier& expect_next(T first, More... more) {
    const auto expected = std::make_shared<const T>(std::move(first));
    expect_items(1, "item " + print(*expected), [expected](const T& t) { return t == *expected; });
    (expect_next(std::move(more)), ...);
    return *this;
  }

  StepVerifier& expect_next_matches(std::function<bool(const T&)> test) {
    return expect_items(1, "an item that passes the test", std::move(test));
  }

  StepVerifier& expect_next_count(Demand count) {
    return expect_items(count, "an item", [](const T& /*any*/) { return true; });
  }

  /// A signal right at the end of `time` is allowed, and left for the next step.
  StepVerifier& expect_no_event(Duration time) {
    return add([time](StepVerifier& self) {
      self.pass(time - Duration(1));
      if (auto signal = self.recording_->take({})) self.fail("no signal", describe(*signal));
      self.pass(Duration(1));
    });
  }

  StepVerifier& then_request(Demand n) {
    return add([n](StepVerifier& self) { self.recording_->subscription().request(n); });
  }

  StepVerifier& then_await(Duration time) {
    return add([time](StepVerifier& self) { self.pass(time); });
  }

  StepVerifier& then(std::function<void()> action) {
    return add([action = std::move(action)](StepVerifier& /*self*/) { action(); });
  }

  // One of the next three ends a script.

  StepVerifier& then_cancel() {
    has_ending_ = true;
    return add([](StepVerifier& self) { self.recording_->subscription().cancel(); });
  }

  StepVerifier& expect_complete() {
    has_ending_ = true;
    return expect("completion", [](const Signal& s) { return !s.item && !s.error; });
  }

  /// An error of type E whose message contains `text`.
  template <class E = std::exception>
  StepVerifier& expect_error(const std::string& text = "") {
    has_ending_ = true;
    return expect("an error of the given type" + (text.empty() ? "" : " that says \"" + text + '"'),
                  [text](const Signal& s) {
                    return s.error && holds<E>(s.error) &&
                           message_of(s.error).find(text) != std::string::npos;
                  });
  }

  void verify() {
    if (!has_ending_) {
      throw VerificationError("end the script with expect_complete, expect_error or then_cancel");
    }
    recording_ = std::make_shared<detail::Recording<T>>(first_request_, detail::plus(items_, 1));
    const Disposable subscription = source_ | subscribe_with(recording_);
    const Error error = detail::attempt([this] { play(); });
    subscription.dispose();
    if (clock_ != nullptr) clock_->run_due();
    if (error) std::rethrow_exception(error);
  }

  void verify_complete() { expect_complete().verify(); }

  template <class E = std::exception>
  void verify_error(const std::string& text = "") {
    expect_error<E>(text).verify();
  }

 private:
  using Signal = detail::Signal<T>;

  static std::string print(const T& item) {
    std::ostringstream text;
    if constexpr (requires { text << item; }) {
      text << item;
    } else {
      text << "(no operator<<)";
    }
    return text.str();
  }

  static std::string describe(const Signal& signal) {
    if (signal.item) return "item " + print(*signal.item);
    return signal.error ? "the error \"" + message_of(signal.error) + '"' : "completion";
  }

  StepVerifier& add(std::function<void(StepVerifier&)> step) {
    steps_.push_back(std::move(step));
    return *this;
  }

  StepVerifier& expect(std::string what, std::function<bool(const Signal&)> test, Demand n = 1) {
    return add([what = std::move(what), test = std::move(test), n](StepVerifier& self) {
      for (Demand i = 0; i < n; ++i) {
        const auto signal = self.recording_->take(self.patience_);
        if (!signal || !test(*signal)) self.fail(what, signal ? describe(*signal) : "nothing");
      }
    });
  }

  StepVerifier& expect_items(Demand count, std::string what, std::function<bool(const T&)> test) {
    items_ = detail::plus(items_, count);
    return expect(
        std::move(what),
        [test = std::move(test)](const Signal& s) { return s.item && test(*s.item); }, count);
  }

  void play() {
    for (step_ = 0; step_ < steps_.size(); ++step_) {
      pass(Duration::zero());
      steps_[step_](*this);
    }
  }

  void pass(Duration time) {
    clock_ != nullptr ? clock_->advance_by(time) : std::this_thread::sleep_for(time);
  }

  [[noreturn]] void fail(const std::string& expected, const std::string& got) const {
    throw VerificationError("step " + std::to_string(step_ + 1) + ": expected " + expected +
                            ", but got " + got);
  }

  Flux<T> source_;
  Demand first_request_;
  VirtualTime* clock_ = nullptr;
  Duration patience_ = std::chrono::seconds(10);
  std::vector<std::function<void(StepVerifier&)>> steps_;
  std::size_t step_ = 0;
  Demand items_ = 0;
  bool has_ending_ = false;
  std::shared_ptr<detail::Recording<T>> recording_;
};

template <Publisher S, class... Rest>
StepVerifier(S, Rest&&...) -> StepVerifier<ItemOf<S>>;

}  // namespace tandem::flux
