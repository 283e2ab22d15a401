#pragma once

#include <atomic>
#include <memory>

#include "tandem/app/application.hpp"

// What a connection and a request hold while the server has them in, whatever the model.
namespace tandem::app {

/// Who has decided whether there is room for a request.
enum class Admission : std::uint8_t {
  by_request,  ///< Nobody yet: each request asks the application.
  granted,     ///< The caller has found room.
  refused,     ///< There is none: answer 503, and close sooner than wait for anything.
};

struct CountOut {
  void operator()(std::atomic<std::size_t>* count) const { --*count; }
  void operator()(Application* app) const { app->dismiss(); }
};

/// One of `Application::connections` or `streams`. A drain waits until none is held.
using Counted = std::unique_ptr<std::atomic<std::size_t>, CountOut>;

inline Counted count_in(std::atomic<std::size_t>& count) {
  ++count;
  return Counted(&count);
}

/// One of the requests in progress that `--shed` allows. Null if there was no room.
using RequestSlot = std::unique_ptr<Application, CountOut>;

inline RequestSlot try_reserve(Application& app) {
  return RequestSlot(app.try_admit() ? &app : nullptr);
}

}  // namespace tandem::app
