#include <liburing.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>
#include <vector>

#include "exchange.hpp"

namespace tandem::floor {
namespace {

void require_uring(int result) {
  if (result < 0)
    throw std::system_error(-result, std::generic_category(), "io_uring is not available");
}

/// Receives with one standing request a connection, into buffers that the kernel picks.
class UringLoop {
 public:
  explicit UringLoop(const Exchange& exchange) : exchange_(exchange) {
    io_uring_params params{
        .cq_entries = 1 << 16,
        .flags = IORING_SETUP_CQSIZE | IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN};
    require_uring(io_uring_queue_init_params(4096, &ring_, &params));
    spare_ = static_cast<io_uring_buf_ring*>(mmap(nullptr, buffer_count * sizeof(io_uring_buf),
                                                  PROT_READ | PROT_WRITE,
                                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    io_uring_buf_reg registration{.ring_addr = reinterpret_cast<std::uintptr_t>(spare_),
                                  .ring_entries = buffer_count};
    require_uring(io_uring_register_buf_ring(&ring_, &registration, 0));
    for (unsigned id = 0; id < buffer_count; ++id) give_back(id);
  }

  void run() {
    if (exchange_.listener >= 0) accept_all();
    for (std::size_t i = 0; i < exchange_.connections; ++i) adopt(exchange_.connect());
    while (exchange_.goes_on(messages_)) {
      io_uring_cqe* completion = nullptr;
      __kernel_timespec patience{.tv_nsec = 100'000'000};
      io_uring_submit_and_wait_timeout(&ring_, &completion, 1,
                                       exchange_.connect ? &patience : nullptr, nullptr);
      while (io_uring_peek_cqe(&ring_, &completion) == 0) {
        handle(*completion);
        io_uring_cqe_seen(&ring_, completion);
      }
    }
  }

 private:
  static constexpr unsigned buffer_count = 512;
  static constexpr unsigned buffer_size = (32 << 10) + 256;  // Odd, to spread over cache sets.
  enum Operation : std::uint8_t { accepting, receiving, sending };

  struct Slot {
    Stream stream;
    bool sending = false;
    bool ended = false;
  };

  void submit(Operation operation, int socket, auto prepare) {
    if (io_uring_sq_space_left(&ring_) == 0) io_uring_submit(&ring_);
    io_uring_sqe* const entry = io_uring_get_sqe(&ring_);
    prepare(entry);
    entry->user_data = static_cast<std::uint64_t>(socket) << 8 | operation;
  }

  char* buffer(unsigned id) { return buffers_.data() + std::size_t{id} * buffer_size; }

  void give_back(unsigned id) {
    io_uring_buf_ring_add(spare_, buffer(id), buffer_size, id, buffer_count - 1, 0);
    io_uring_buf_ring_advance(spare_, 1);
  }

  void accept_all() {
    submit(accepting, exchange_.listener, [this](io_uring_sqe* entry) {
      io_uring_prep_multishot_accept(entry, exchange_.listener, nullptr, nullptr, 0);
    });
  }

  void receive_all(int socket) {
    submit(receiving, socket, [socket](io_uring_sqe* entry) {
      io_uring_prep_recv_multishot(entry, socket, nullptr, 0, 0);
      entry->flags |= IOSQE_BUFFER_SELECT;
      entry->buf_group = 0;
    });
  }

  void adopt(int socket) {
    slots_.resize(std::max<std::size_t>(slots_.size(), socket + 1));
    slots_[socket] = {exchange_.start(socket)};
    receive_all(socket);
    advance(slots_[socket]);
  }

  void advance(Slot& slot) {
    const int socket = slot.stream.socket;
    if (slot.sending) return;
    if (slot.ended) {
      close(socket);
      if (exchange_.connect) adopt(exchange_.connect());
    } else if (slot.stream.owed != 0) {
      slot.sending = true;
      submit(sending, socket, [socket, bytes = exchange_.output(slot.stream)](io_uring_sqe* entry) {
        io_uring_prep_send(entry, socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      });
    } else if (exchange_.spent(slot.stream)) {
      shutdown(socket, SHUT_WR);
    }
  }

  void handle(const io_uring_cqe& completion) {
    const auto socket = static_cast<int>(completion.user_data >> 8);
    const auto operation = static_cast<Operation>(completion.user_data & 0xff);
    const bool stands = (completion.flags & IORING_CQE_F_MORE) != 0;
    if (operation == accepting) {
      if (completion.res >= 0) adopt(completion.res);
      if (!stands) accept_all();
      return;
    }
    Slot& slot = slots_[socket];
    if (operation == sending) {
      slot.sending = false;
      exchange_.wrote(slot.stream, completion.res >= 0 ? completion.res : slot.stream.owed);
    } else {
      if (completion.res > 0)
        take(slot.stream, completion.flags >> IORING_CQE_BUFFER_SHIFT, completion.res);
      slot.ended = completion.res <= 0 && completion.res != -ENOBUFS;
      if (!stands && !slot.ended) receive_all(socket);
    }
    advance(slot);
  }

  void take(Stream& stream, unsigned id, std::size_t size) {
    messages_ += exchange_.take(stream, {buffer(id), size});
    give_back(id);
  }

  const Exchange& exchange_;
  io_uring ring_{};
  io_uring_buf_ring* spare_ = nullptr;
  std::vector<char> buffers_ = std::vector<char>(std::size_t{buffer_count} * buffer_size);
  std::vector<Slot> slots_;  ///< By descriptor.
  std::uint64_t messages_ = 0;
};

}  // namespace

void run_on_uring(const Exchange& exchange) { UringLoop(exchange).run(); }

}  // namespace tandem::floor
