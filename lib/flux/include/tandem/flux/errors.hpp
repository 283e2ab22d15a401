#pragma once

#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

namespace tandem::flux {

/// What an error signal carries.
using Error = std::exception_ptr;

/// `timeout` saw no item in time.
struct TimeoutError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An item came with neither demand nor room for it.
struct OverflowError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A scheduler was full or had stopped.
struct RejectedError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// `repeat_when_empty` used up its repeats.
struct ExhaustedError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A blocking call was made on an event-loop thread.
struct BlockingError : std::logic_error {
  using std::logic_error::logic_error;
};

/// Whether `error` holds an E, or something derived from one.
template <class E>
bool holds(const Error& error) {
  try {
    std::rethrow_exception(error);
  } catch (const E&) {
    return true;
  } catch (...) {
    return false;
  }
}

inline std::string message_of(const Error& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& e) {
    return e.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

namespace detail {

inline Error to_error(Error error) {
  return error ? std::move(error) : std::make_exception_ptr(std::invalid_argument("a null error"));
}

template <class E>
Error to_error(E exception) {  // NOLINT(performance-unnecessary-value-param): most E can move
  return std::make_exception_ptr(std::move(exception));
}

/// Runs user code, and returns what it threw.
template <class F>
Error attempt(F&& action) noexcept {
  try {
    action();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

/// The last resort for an error that no subscriber can be told of.
inline void report_unhandled(const Error& error) {
  std::fprintf(stderr, "flux: unhandled error: %s\n", message_of(error).c_str());
}

template <class F>
void attempt_or_report(F&& action) noexcept {
  if (const Error error = attempt(action)) report_unhandled(error);
}

/// Checks an operator's argument when the pipeline is put together.
inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

}  // namespace detail
}  // namespace tandem::flux
