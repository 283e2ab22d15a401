#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

// What the blocking and the non-blocking transports share, so that both move bytes alike.
namespace tandem::net {

/// What is left to send: `first`, then `second`, then a range of an open file. With a `file` and
/// no range, `second` is a mapping of that file from its start.
struct Outgoing {
  std::string_view first;
  std::string_view second;
  int file = -1;
  std::uint64_t file_offset = 0;
  std::uint64_t file_bytes = 0;

  std::size_t memory_bytes() const { return first.size() + second.size(); }
  std::uint64_t size() const { return memory_bytes() + file_bytes; }
  bool empty() const { return size() == 0; }
  void consume_memory(std::size_t bytes);
};

/// One system call, which waits only if the socket is blocking and `may_wait`. Takes what was sent
/// off `outgoing`, and returns 0 or an `errno` value. Sending a file can raise SIGPIPE.
int send_some(int socket, Outgoing& outgoing, bool may_wait);

/// For a transport that must see the bytes. Takes as many as `room` holds off `outgoing`, copying
/// them there only if they are not in one piece already. A mapping is read through its file, since
/// touching one whose file has shrunk is SIGBUS. Throws std::system_error.
std::string_view take(Outgoing& outgoing, std::span<char> room);

/// Frees what a buffer has grown by, if that is too much for an idle connection to keep.
inline void trim(std::string& buffer) {
  constexpr std::size_t worth_keeping = 4096;
  if (buffer.capacity() > worth_keeping) buffer.shrink_to_fit();
}

/// Small enough to keep for an idle connection, and large while reads keep filling it.
class ReadBuffer {
 public:
  /// Room for the next read. What the last one gave is gone.
  std::span<char> prepare() {
    if (!was_filled_) {
      large_.reset();
    } else if (!large_) {
      large_ = std::make_unique_for_overwrite<Large>();
    }
    return room();
  }

  std::string_view commit(std::size_t bytes) {
    was_filled_ = bytes == room().size();
    return {room().data(), bytes};
  }

  /// Whether the last read may have left more behind.
  bool was_filled() const { return was_filled_; }

  void shrink() {
    was_filled_ = false;
    large_.reset();
  }

 private:
  using Large = std::array<char, std::size_t{64} << 10>;

  std::span<char> room() { return large_ ? std::span<char>(*large_) : small_; }

  std::unique_ptr<Large> large_;
  bool was_filled_ = false;
  std::array<char, 1024> small_;
};

}  // namespace tandem::net
