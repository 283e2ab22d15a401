#include "tandem/testing/bind.hpp"

#include "tandem/blocking/connection.hpp"
#include "tandem/reactive/connection.hpp"
#include "tandem/wait/threads.hpp"

namespace tandem::testing {
namespace {

/// Both ends of a connection, in memory.
struct MemoryChannel final : wait::Channel {
  MemoryChannel(std::string_view bytes, std::size_t most) : input(bytes), read_size(most) {}

  std::string_view read(wait::Duration) override {
    const std::string_view bytes = input.substr(0, read_size);
    input.remove_prefix(bytes.size());
    return bytes;
  }

  void write(net::Outgoing outgoing, wait::Duration) override {
    output.append(outgoing.first).append(outgoing.second);
    if (outgoing.file_bytes == 0) return;
    output.resize(output.size() + outgoing.file_bytes);
    net::checked(::pread(outgoing.file, &output[output.size() - outgoing.file_bytes],
                         outgoing.file_bytes, static_cast<off_t>(outgoing.file_offset)),
                 "read");
  }

  void finish_writing() override {}

  std::string_view input;
  std::size_t read_size;
  std::string output;
};

/// Stops the loop when it is closed.
class MemoryStream final : public loop::Stream {
 public:
  MemoryStream(MemoryChannel& channel, loop::Loop& loop) : channel_(channel), loop_(loop) {}

  void read() override {
    loop_.run_soon([this] {
      if (listener_ != nullptr) listener_->on_read(channel_.read({}), {});
    });
  }
  bool write(net::Outgoing& outgoing) override {
    channel_.write(std::exchange(outgoing, {}), {});
    return true;
  }
  void finish_writing() override {}
  void finish_reading() override {}

 private:
  void close() override {
    listener_ = nullptr;
    loop_.stop();
  }

  MemoryChannel& channel_;
  loop::Loop& loop_;
};

}  // namespace

web::TestClient::Server bind(app::Application& app, blocking::Router router,
                             std::size_t read_size) {
  const auto context = std::make_shared<wait::ThreadContext>();
  return [&app, router = std::move(router), context, read_size](std::string_view input) {
    MemoryChannel channel{input, read_size};
    blocking::Connection connection(app, router, channel, *context);
    while (connection.serve()) {
    }
    return channel.output;
  };
}

web::TestClient::Server bind(app::Application& app, reactive::Router router,
                             std::size_t read_size) {
  struct Bound {
    std::unique_ptr<loop::Loop> loop;  // Outlives the connections that the router's clients keep.
    reactive::Router router;
  };
  const auto bound = std::make_shared<Bound>(Bound{loop::make_loop(), std::move(router)});
  return [&app, bound, read_size](std::string_view input) {
    MemoryChannel channel{input, read_size};
    MemoryStream stream(channel, *bound->loop);
    reactive::LoopState state{app, bound->router, *bound->loop, false};
    state.loop.run_soon([&] { reactive::Connection::open(state, loop::StreamPtr(&stream)); });
    state.loop.run();
    // The close has left tasks that point at `stream` and `state`.
    state.loop.run_soon([&] { state.loop.stop(); });
    state.loop.run();
    return channel.output;
  };
}

}  // namespace tandem::testing
