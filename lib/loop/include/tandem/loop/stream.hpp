#pragma once

#include <memory>
#include <string_view>
#include <system_error>

#include "tandem/net/transfer.hpp"

namespace tandem::loop {

/// A non-blocking transport, used only on its loop. One read and one write may be pending at a
/// time. The listener is never called from inside a call to the stream, nor after it is closed.
class Stream {
 public:
  class Listener {
   public:
    /// `bytes` hold until the next `read`. None and no error: the peer has closed.
    virtual void on_read(std::string_view bytes, std::error_code error) = 0;
    /// The pending write has moved on or failed. Call `write` again for what is left.
    virtual void on_writable(std::error_code error) = 0;

   protected:
    ~Listener() = default;
  };

  struct Close {
    void operator()(Stream* stream) const { stream->close(); }
  };

  void listen(Listener& listener) { listener_ = &listener; }

  virtual void read() = 0;
  /// True if all was sent at once. Otherwise the write is pending, and `outgoing` and its bytes
  /// must last until `on_writable` or the close.
  virtual bool write(net::Outgoing& outgoing) = 0;
  /// Sends what it can of `bytes` at once, and forgets the rest. Not while a write is pending.
  virtual void write_last(std::string_view /*bytes*/) {}
  /// Tells the peer that nothing more will be written.
  virtual void finish_writing() = 0;
  /// Reads give what has already come, and then the end.
  virtual void finish_reading() = 0;
  /// The socket that it reads directly, or -1.
  virtual int descriptor() { return -1; }

 protected:
  virtual ~Stream() = default;
  virtual void close() = 0;

  Listener* listener_ = nullptr;
};

using StreamPtr = std::unique_ptr<Stream, Stream::Close>;

}  // namespace tandem::loop
