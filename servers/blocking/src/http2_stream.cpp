#include "http2_stream.hpp"

#include <array>

namespace tandem::blocking {

void Http2Stream::open(app::WorkerPool& workers, const Router& router, loop::Loop& loop,
                       loop::StreamPtr channel, app::SharedBudget budget) {
  auto* stream = new Http2Stream(workers, router, loop, std::move(channel), std::move(budget));
  stream->pump(Lock(stream->mutex_));
}

Http2Stream::Http2Stream(app::WorkerPool& workers, const Router& router, loop::Loop& loop,
                         loop::StreamPtr channel, app::SharedBudget budget)
    : workers_(workers),
      loop_(loop),
      connection_(workers.app, router, *this, workers.context, std::move(budget)),
      channel_(std::move(channel)) {
  channel_->listen(*this);
}

void Http2Stream::on_read(std::string_view bytes, std::error_code error) {
  is_reading_ = false;
  Lock lock(mutex_);
  if (error) error_ = error;
  input_has_ended_ |= bytes.empty();
  inbox_ += bytes;
  wants_input_ = false;
  pump(std::move(lock));
}

void Http2Stream::on_writable(std::error_code error) {
  is_writing_ = false;
  Lock lock(mutex_);
  if (error) error_ = error;
  pump(std::move(lock));
}

void Http2Stream::LoopTask::run() noexcept {
  Lock lock(stream.mutex_);
  stream.loop_task_is_coming_ = false;
  stream.pump(std::move(lock));
}

void Http2Stream::pump(Lock lock) {
  send_outbox();
  if (state_ == State::idle && (input_has_ended_ || error_)) state_ = State::over;
  if (state_ == State::in_turn && error_ && workers_.threads->cancel(*this)) state_ = State::over;
  const bool starts_turn = state_ == State::idle && !inbox_.empty();
  if (starts_turn) state_ = State::in_turn;
  // Asking for the next request is what frees the channel, so the last reply must be in it first.
  const bool reads = state_ == State::idle ? !is_writing_ : wants_input_ && !error_;
  if (reads && !std::exchange(is_reading_, true)) channel_->read();
  const bool is_done = state_ == State::over && !loop_task_is_coming_ && (!is_writing_ || error_);
  lock.unlock();
  changed_.notify_one();
  if (starts_turn) {
    queued_at_ = app::Clock::now();
    workers_.submit(*this);
  }
  if (is_done) delete this;
}

void Http2Stream::send_outbox() {
  while (!is_writing_ && !error_) {
    if (unsent_.empty()) {
      sending_.clear();
      if (outbox_.empty()) break;
      sending_.swap(outbox_);
      unsent_ = {sending_};
    }
    is_writing_ = !channel_->write(unsent_);
  }
  if (state_ == State::in_turn || is_writing_) return;
  for (std::string* buffer : {&sending_, &outbox_, &inbox_}) net::trim(*buffer);
}

void Http2Stream::PlaceWaiter::run() noexcept {
  stream.place_ = {stream.workers_.places, stream.queued_at_};
  stream.workers_.threads->post(stream);
}

void Http2Stream::run() noexcept {
  if (!workers_.is_bounded) return serve(Admission::by_request);
  const app::WorkerTurn turn(workers_.app.counters(), queued_at_);
  serve(Admission::granted);
}

void Http2Stream::serve(Admission admission) {
  const bool stays_open = connection_.serve(admission);
  place_.release();
  given_.clear();
  net::trim(given_);
  Lock lock(mutex_);
  state_ = stays_open ? State::idle : State::over;
  ask_loop(std::move(lock));
}

/// After a turn has ended, the loop may destroy this object as soon as it has the task.
void Http2Stream::ask_loop(Lock lock) {
  if (std::exchange(loop_task_is_coming_, true)) return;
  lock.unlock();
  loop_.post(loop_task_);
}

std::string_view Http2Stream::read(wait::Duration timeout) {
  const auto has_news = [this] { return !inbox_.empty() || input_has_ended_ || error_; };
  Lock lock(mutex_);
  if (!has_news() && timeout > wait::Duration::zero()) {
    wants_input_ = true;
    ask_loop(std::move(lock));
    lock = Lock(mutex_);
    changed_.wait_for(lock, timeout, has_news);
  }
  if (error_) throw std::system_error(error_, "read");
  if (!has_news()) throw std::system_error(std::make_error_code(std::errc::timed_out), "read");
  given_.clear();
  given_.swap(inbox_);
  return given_;
}

/// The channel keeps the time: it fails once its client has taken nothing for `--io-timeout`.
void Http2Stream::write(net::Outgoing outgoing, wait::Duration) {
  std::array<char, std::size_t{16} << 10> room;
  while (!outgoing.empty()) {
    Lock lock(mutex_);
    const auto has_room = [this] { return outbox_.size() < app::Session::high_water; };
    changed_.wait(lock, [&] { return has_room() || error_; });
    if (error_) throw std::system_error(error_, "write");
    for (bool has_file = false; has_room() && !outgoing.empty() && !has_file;) {
      // The disk may be slow, and the loop must not wait for it.
      has_file = outgoing.file >= 0;
      if (has_file) lock.unlock();
      const std::string_view part = net::take(outgoing, room);
      if (has_file) lock.lock();
      outbox_ += part;
    }
    ask_loop(std::move(lock));
  }
}

/// There is no reason to linger: the channel itself stops an upload that nobody will read.
void Http2Stream::finish_writing() {
  const Lock lock(mutex_);
  inbox_.clear();
  input_has_ended_ = true;
}

}  // namespace tandem::blocking
