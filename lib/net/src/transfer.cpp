#include "tandem/net/transfer.hpp"

#include <sys/sendfile.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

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

}  // namespace tandem::net
