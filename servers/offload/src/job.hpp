#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "tandem/app/workers.hpp"
#include "tandem/blocking/exchange.hpp"
#include "tandem/flux/sources/create.hpp"
#include "tandem/flux/sources/create_mono.hpp"
#include "tandem/reactive/exchange.hpp"

namespace tandem::offload {

using http::Bytes;

/// One request on its way through a worker: a blocking Exchange whose reads and writes are tasks
/// for the loop. It is made and destroyed on the loop.
class Job final : blocking::Exchange, public flux::Task, public std::enable_shared_from_this<Job> {
 public:
  struct Input {
    const blocking::Router::Handler& handler;
    /// What the loop has read of the body: all of it, unless that is `may_gather` or more.
    std::optional<Bytes> body;
    wait::Lease place;
    app::TimePoint queued_at;
  };

  Job(app::WorkerPool& workers, reactive::Exchange& exchange, Input input,
      flux::MonoSink<reactive::Response> sink);

  /// If the request is cancelled before a worker has taken it, it leaves the queue and never runs.
  void post();

 private:
  using Batch = std::vector<Bytes>;

  // On the worker.
  void run() noexcept override;
  void reject(flux::Error error) noexcept override;
  void call_handler();
  void send_batch();
  /// Waits until the loop has taken all parts, or the reply is over; true for the former.
  bool await_parts_taken();
  void await_release();

  app::Request& request() override { return exchange_.request(); }
  wait::Context& context() override { return workers_.context; }
  Bytes read(std::size_t at_least) override;
  void send(app::Reply reply) override;
  void start(const app::ReplyHead& head, std::optional<std::uint64_t> length) override;
  void write(Bytes part) override;
  void flush() override;

  // On the loop.
  void forward(Batch parts);
  void conclude();
  void respond(reactive::Response response);
  void feed_subscriber();

  app::WorkerPool& workers_;
  reactive::Exchange& exchange_;
  loop::Loop& loop_;
  std::shared_ptr<void> pin_;
  std::shared_ptr<Job> self_;
  Input input_;

  // Written by the worker before it hands them over.
  std::optional<app::Reply> reply_;
  std::optional<std::uint64_t> length_;
  flux::Error failure_;
  Batch batch_;
  std::size_t batch_bytes_ = 0;
  bool is_in_parts_ = false;

  // The loop's own.
  flux::MonoSink<reactive::Response> sink_;
  std::optional<flux::FluxSink<Batch>> subscriber_;
  std::vector<Batch> unsent_;
  bool has_concluded_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool batch_is_out_ = false;
  bool is_released_ = false;
};

}  // namespace tandem::offload
