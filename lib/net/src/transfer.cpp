#include "tandem/net/transfer.hpp"

#include <sys/sendfile.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

#include "tandem/net/descriptor.hpp"

namespace tandem::net {
namespace {

int send_file_part(int socket, Outgoing& outgoing) {
  auto offset = static_cast<off_t>(outgoing.file_offset);
  const ssize_t sent = ::sendfile(socket, outgoing.file, &offset, outgoing.file_bytes);
  if (sent < 0) return errno;
  outgoing.file_offset += static_cast<std::uint64_t>(sent);
  outgoing.file_bytes -= static_cast<std::uint64_t>(sent);
  return sent == 0 ? EIO : 0;  // The file has shrunk.
}

}  // namespace

void Outgoing::consume_memory(std::size_t bytes) {
  const std::size_t from_first = std::min(bytes, first.size());
  first.remove_prefix(from_first);
  second.remove_prefix(bytes - from_first);
}

int send_some(int socket, Outgoing& outgoing, bool may_wait) {
  if (outgoing.memory_bytes() == 0) return send_file_part(socket, outgoing);
  const int flags =
      MSG_NOSIGNAL | (may_wait ? 0 : MSG_DONTWAIT) | (outgoing.file_bytes > 0 ? MSG_MORE : 0);
  ssize_t sent = 0;
  if (outgoing.second.empty()) {
    sent = ::send(socket, outgoing.first.data(), outgoing.first.size(), flags);
  } else {
    std::array<iovec, 2> parts{
        {{const_cast<char*>(outgoing.first.data()), outgoing.first.size()},
         {const_cast<char*>(outgoing.second.data()), outgoing.second.size()}}};
    const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
    sent = ::sendmsg(socket, &message, flags);
  }
  if (sent < 0) return errno;
  outgoing.consume_memory(static_cast<std::size_t>(sent));
  return 0;
}

std::string_view take(Outgoing& outgoing, std::span<char> room) {
  if (outgoing.file >= 0 && outgoing.file_bytes == 0) {
    outgoing.file_bytes = std::exchange(outgoing.second, {}).size();
  }
  const std::size_t wanted = std::min<std::uint64_t>(outgoing.size(), room.size());
  const std::string_view front = outgoing.first.empty() ? outgoing.second : outgoing.first;
  if (front.size() >= wanted) {
    outgoing.consume_memory(wanted);
    return front.substr(0, wanted);
  }
  std::size_t size = outgoing.first.copy(room.data(), wanted);
  size += outgoing.second.copy(room.data() + size, wanted - size);
  outgoing.consume_memory(size);
  if (size == wanted) return {room.data(), size};
  const auto offset = static_cast<off_t>(outgoing.file_offset);
  const auto got = static_cast<std::size_t>(
      checked(::pread(outgoing.file, &room[size], wanted - size, offset), "read"));
  if (got == 0) throw std::system_error(EIO, std::generic_category(), "the file has shrunk");
  outgoing.file_offset += got;
  outgoing.file_bytes -= got;
  return {room.data(), size + got};
}

}  // namespace tandem::net
