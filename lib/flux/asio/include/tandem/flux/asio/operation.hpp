#pragma once

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/error.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/system/system_error.hpp>
#include <memory>
#include <optional>
#include <utility>

#include "tandem/flux/sources/create_mono.hpp"
#include "tandem/flux/subscribe.hpp"

namespace tandem::flux {
namespace detail {

/// One run of an Asio operation. Only its executor touches it.
template <class T>
struct AsioCall {
  MonoSink<T> sink;
  boost::asio::cancellation_signal signal;

  template <class... Result>
  void complete(boost::system::error_code error, Result&&... result) {
    if (error) return sink.error(boost::system::system_error(error));
    sink.success(T(std::forward<Result>(result)...));
  }

  template <class Initiate>
  static void start(const std::shared_ptr<AsioCall>& call, Initiate& initiate) {
    if (call->sink.cancelled()) return;
    const Error error = attempt([&] {
      initiate(boost::asio::bind_cancellation_slot(
          call->signal.slot(), [call](boost::system::error_code code, auto... result) {
            call->complete(code, std::move(result)...);
          }));
    });
    if (error) call->sink.error(error);
  }
};

/// Subscribes for an Asio completion handler, which it calls on the handler's own executor.
template <class T, class Handler>
class HandlerSubscriber {
 public:
  explicit HandlerSubscriber(Handler handler)
      : work_(boost::asio::make_work_guard(handler)), handler_(std::move(handler)) {}
  HandlerSubscriber(const HandlerSubscriber&) = delete;
  HandlerSubscriber& operator=(const HandlerSubscriber&) = delete;

  /// A subscriber that has heard no end has been cancelled.
  ~HandlerSubscriber() {
    if (!work_.owns_work()) return;
    on_error(to_error(boost::system::system_error(boost::asio::error::operation_aborted)));
  }

  void on_subscribe(const Subscription& subscription) {
    auto slot = boost::asio::get_associated_cancellation_slot(handler_);
    if (slot.is_connected()) slot.assign([subscription](auto /*type*/) { subscription.cancel(); });
    subscription.request(unbounded);
  }

  void on_next(T&& item) { value_.emplace(std::move(item)); }
  void on_complete() { on_error(nullptr); }

  void on_error(Error error) {
    boost::asio::post(work_.get_executor(),
                      [handler = std::move(handler_), error = std::move(error),
                       value = std::move(value_)]() mutable {
                        std::move(handler)(std::move(error), std::move(value));
                      });
    work_.reset();
  }

 private:
  boost::asio::executor_work_guard<boost::asio::associated_executor_t<Handler>> work_;
  Handler handler_;
  std::optional<T> value_;
};

}  // namespace detail

/// A Mono of the Asio operation that `initiate(handler)` starts, on the executor of its I/O object.
/// T is the operation's result after the error code, if it has one; an error code becomes a
/// boost::system::system_error. A cancel reaches the operation as terminal cancellation.
///
///     from_asio<std::size_t>(socket.get_executor(),
///                            [&](auto done) { socket.async_read_some(buffer, std::move(done)); })
template <class T = Unit, class Initiate>
auto from_asio(const boost::asio::any_io_executor& executor, Initiate initiate) {
  return create_mono<T>([executor, initiate = std::move(initiate)](MonoSink<T> sink) mutable {
    using Call = detail::AsioCall<T>;
    const auto call = std::make_shared<Call>();
    sink.on_cancel([executor, running = std::weak_ptr(call)] {
      boost::asio::post(executor, [running] {
        const auto cancelled = running.lock();
        if (cancelled && cancelled->sink) {
          cancelled->signal.emit(boost::asio::cancellation_type::terminal);
        }
      });
    });
    call->sink = std::move(sink);
    boost::asio::dispatch(executor, [call, initiate = std::move(initiate)]() mutable {
      Call::start(call, initiate);
    });
  });
}

/// A Mono as an Asio operation with the signature `void(Error, std::optional<T>)`. In an Asio
/// coroutine: `co_await async_subscribe(mono, boost::asio::use_awaitable)`.
template <Publisher S, class Token>
auto async_subscribe(S mono, Token&& token) {
  static_assert(S::single, "flux: async_subscribe needs a Mono; use next() or collect_list()");
  using T = ItemOf<S>;
  return boost::asio::async_initiate<Token, void(Error, std::optional<T>)>(
      []<class Handler>(Handler handler, S source) {
        using Listener = detail::HandlerSubscriber<T, Handler>;
        detail::launch(std::move(source), std::make_unique<Listener>(std::move(handler)));
      },
      token, std::move(mono));
}

}  // namespace tandem::flux
