#include "tandem/postgresql/reactive_repository.hpp"

#include "tandem/flux/operators/concat_map.hpp"
#include "tandem/flux/operators/publish_on.hpp"
#include "tandem/flux/operators/subscribe_on.hpp"
#include "tandem/flux/sources/create.hpp"
#include "tandem/flux/sources/generate.hpp"
#include "tandem/loop/waits.hpp"
#include "tandem/postgresql/blocking_repository.hpp"

namespace tandem::postgresql {
namespace {

/// Cursor's twin: where that waits, this returns to the loop. The sink's callbacks own it.
class RowPump final : public std::enable_shared_from_this<RowPump>, loop::Readiness::Waiter {
 public:
  RowPump(loop::Loop& loop, Pool& pool, Batch batch, wait::Lease permit)
      : loop_(loop),
        pool_(pool),
        batch_(std::move(batch)),
        loan_(std::make_shared<PooledConnection>(pool, std::move(permit))) {}

  void start(const flux::FluxSink<Row>& sink) {
    sink_ = sink;
    const std::shared_ptr<RowPump> self = shared_from_this();
    is_reconnecting_ = loan_->connection() == nullptr;
    if (is_reconnecting_) pool_.off_loop().post(*new ReconnectTask(*this));
    sink.on_cancel([self] { self->stop(); });
    sink.on_request([self](flux::Demand) { self->pump(false); });
  }

 private:
  /// Owns itself. It shares the loan, so that a cancel need not wait for it.
  struct ReconnectTask final : flux::Task {
    explicit ReconnectTask(RowPump& owner)
        : pump(owner.weak_from_this()), loan(owner.loan_), loop(owner.loop_) {}

    void run() noexcept override { reject(loan->reconnect()); }
    void reject(flux::Error error) noexcept override {
      loop.run_soon([pump = std::move(pump), error = std::move(error)] {
        if (const auto owner = pump.lock()) owner->on_reconnected(error);
      });
      delete this;
    }

    std::weak_ptr<RowPump> pump;
    std::shared_ptr<PooledConnection> loan;
    loop::Loop& loop;
  };

  void on_reconnected(const flux::Error& error) {
    is_reconnecting_ = false;
    error ? end(error) : pump(false);
  }

  void on_ready() noexcept override {
    awaited_.reset();
    pump(true);
  }

  void pump(bool has_input) {
    if (!loan_ || awaited_ || is_reconnecting_ || is_pumping_) return;
    const std::shared_ptr<RowPump> self = shared_from_this();
    is_pumping_ = true;
    try {
      if (!batch_.empty()) loan_->connection()->begin(std::exchange(batch_, {}));
      if (has_input) loan_->connection()->receive();
      emit_rows();
    } catch (...) {
      end(std::current_exception());
    }
    is_pumping_ = false;
  }

  /// Looks one row ahead of the demand, so that the end needs none.
  void emit_rows() {
    while (loan_) {
      Connection& connection = *loan_->connection();
      if (!ahead_) ahead_ = connection.take_row();
      if (!ahead_) return connection.is_busy() ? await(connection) : end(nullptr);
      if (sink_->requested() == 0) return;
      sink_->next(*std::exchange(ahead_, std::nullopt));
    }
  }

  void await(const Connection& connection) {
    loop_.readiness().await(connection.descriptor(), connection.awaited_events(), *this);
    awaited_ = connection.descriptor();
  }

  void end(const flux::Error& error) {
    if (const auto sink = stop()) error ? sink->error(error) : sink->complete();
  }

  std::optional<flux::FluxSink<Row>> stop() {
    if (awaited_) loop_.readiness().forget(*std::exchange(awaited_, std::nullopt));
    loan_.reset();
    return std::exchange(sink_, std::nullopt);
  }

  loop::Loop& loop_;
  Pool& pool_;
  Batch batch_;  ///< Until it is sent.
  std::shared_ptr<PooledConnection> loan_;
  std::optional<flux::FluxSink<Row>> sink_;
  std::optional<Row> ahead_;
  std::optional<int> awaited_;
  bool is_reconnecting_ = false;
  bool is_pumping_ = false;
};

}  // namespace

flux::Flux<Row> ReactiveRepository::rows(loop::Loop& loop, Batch batch) {
  return loop::lease(loop, pool_.permits()) |
         flux::concat_map([this, &loop, batch = std::move(batch)](wait::Lease permit) mutable {
           return way_ == spec::Repository::nonblocking
                      ? without_blocking(loop, std::move(batch), std::move(permit))
                      : from_cursor(loop, std::move(batch), std::move(permit));
         });
}

flux::Flux<Row> ReactiveRepository::without_blocking(loop::Loop& loop, Batch batch,
                                                     wait::Lease permit) {
  auto pump = std::make_shared<RowPump>(loop, pool_, std::move(batch), std::move(permit));
  return flux::create<Row>(
      [pump = std::move(pump)](const flux::FluxSink<Row>& sink) { pump->start(sink); });
}

flux::Flux<Row> ReactiveRepository::from_cursor(loop::Loop& loop, Batch batch, wait::Lease permit) {
  auto cursor = std::make_shared<Cursor>(threads_, pool_, std::move(batch), std::move(permit));
  auto rows = flux::generate([cursor = std::move(cursor)] { return cursor->next(); });
  if (way_ == spec::Repository::blocking) return rows;
  return std::move(rows) | flux::subscribe_on(pool_.off_loop()) | flux::publish_on(loop);
}

}  // namespace tandem::postgresql
