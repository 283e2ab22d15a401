#pragma once

#include <condition_variable>
#include <mutex>
#include <string>

#include "tandem/app/workers.hpp"
#include "tandem/blocking/connection.hpp"
#include "tandem/loop/loop.hpp"

namespace tandem::blocking {

/// Serves a stream channel of an HTTP/2 connection on workers, one for each request. To the worker
/// it is a channel that blocks, as a socket would: while no body comes, and while the client takes
/// no reply. It owns itself, and is made and destroyed on the channel's loop.
class Http2Stream final : wait::Channel, loop::Stream::Listener, flux::Task {
 public:
  static void open(app::WorkerPool& workers, const Router& router, loop::Loop& loop,
                   loop::StreamPtr channel, app::SharedBudget budget);

 private:
  friend class app::WorkerPool;

  using Lock = std::unique_lock<std::mutex>;
  enum class State : std::uint8_t { idle, in_turn, over };

  /// It is itself the worker's task. These wait for a place, and come back to the loop.
  struct PlaceWaiter final : wait::Semaphore::Waiter {
    explicit PlaceWaiter(Http2Stream& owner) : stream(owner) {}
    void run() noexcept override;
    Http2Stream& stream;
  };
  struct LoopTask final : flux::Task {
    explicit LoopTask(Http2Stream& owner) : stream(owner) {}
    void run() noexcept override;
    void reject(flux::Error) noexcept override {}
    Http2Stream& stream;
  };

  Http2Stream(app::WorkerPool& workers, const Router& router, loop::Loop& loop,
              loop::StreamPtr channel, app::SharedBudget budget);

  // On the worker.
  void run() noexcept override;
  void reject(flux::Error) noexcept override { serve(Admission::refused); }
  void serve(Admission admission);
  void ask_loop(Lock lock);
  std::string_view read(wait::Duration timeout) override;
  void write(net::Outgoing outgoing, wait::Duration timeout) override;
  void finish_writing() override;

  // On the loop.
  void on_read(std::string_view bytes, std::error_code error) override;
  void on_writable(std::error_code error) override;
  void pump(Lock lock);
  void send_outbox();
  bool reserve_room() { return connection_.reserve_room(); }
  void await_place() {
    if (workers_.places.acquire(place_waiter_)) place_waiter_.run();
  }

  app::WorkerPool& workers_;
  loop::Loop& loop_;
  PlaceWaiter place_waiter_{*this};
  LoopTask loop_task_{*this};

  // The turn's own.
  Connection connection_;
  wait::Lease place_;
  app::TimePoint queued_at_;
  std::string given_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string inbox_;
  std::string outbox_;
  std::error_code error_;
  State state_ = State::idle;
  bool wants_input_ = false;
  bool input_has_ended_ = false;
  bool loop_task_is_coming_ = false;

  // The loop's own.
  std::string sending_;
  net::Outgoing unsent_;
  loop::StreamPtr channel_;
  bool is_reading_ = false;
  bool is_writing_ = false;
};

}  // namespace tandem::blocking
