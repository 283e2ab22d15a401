#include "tandem/http/multiplexer.hpp"

#include <nghttp2/nghttp2.h>

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <utility>

namespace tandem::http {
namespace {

constexpr std::int32_t connection_window = std::int32_t{1} << 30;
constexpr std::size_t frame_head_size = 9;

std::string_view as_text(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

auto as_pairs(std::span<const Field> fields) {
  const auto octets = [](std::string_view text) {
    return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.empty() ? "" : text.data()));
  };
  boost::container::small_vector<nghttp2_nv, 16> pairs;
  for (const auto& [name, value] : fields) {
    pairs.push_back({octets(name), octets(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE});
  }
  return pairs;
}

}  // namespace

std::string_view describe(Cause cause) {
  return ::nghttp2_http2_strerror(static_cast<std::uint32_t>(cause));
}

bool is_connection_specific(std::string_view name) {
  constexpr std::array<std::string_view, 5> names = {"connection", "keep-alive", "proxy-connection",
                                                     "transfer-encoding", "upgrade"};
  return std::ranges::any_of(names, [&](auto known) { return equals_ignoring_case(name, known); });
}

struct Multiplexer::Callbacks {
  template <auto function, class Result, class... Arguments>
  static constexpr auto guard(Result (*)(Multiplexer&, Arguments...)) {
    return +[](nghttp2_session*, Arguments... arguments, void* user) -> Result {
      auto& self = *static_cast<Multiplexer*>(user);
      try {
        return function(self, arguments...);
      } catch (...) {
        self.thrown_ = std::current_exception();
        return NGHTTP2_ERR_CALLBACK_FAILURE;
      }
    };
  }

  /// `function` as a C callback, which no exception leaves.
  template <auto function>
  static constexpr auto in_c() {
    return guard<function>(function);
  }

  static Stream* find(Multiplexer& self, std::int32_t id) {
    return static_cast<Stream*>(::nghttp2_session_get_stream_user_data(self.session_.get(), id));
  }

  static int begin_head(Multiplexer& self, const nghttp2_frame* frame) {
    if (frame->hd.type != NGHTTP2_HEADERS || frame->headers.cat != NGHTTP2_HCAT_REQUEST) return 0;
    const std::int32_t id = frame->hd.stream_id;
    Stream* stream = self.owner_.on_request();
    if (stream == nullptr) {
      return ::nghttp2_submit_rst_stream(self.session_.get(), 0, id, NGHTTP2_REFUSED_STREAM);
    }
    stream->id_ = id;
    stream->has_final_head_ = false;
    return ::nghttp2_session_set_stream_user_data(self.session_.get(), id, stream);
  }

  static int field(Multiplexer& self, const nghttp2_frame* frame, const std::uint8_t* name,
                   std::size_t name_size, const std::uint8_t* value, std::size_t value_size,
                   std::uint8_t) {
    Stream* stream = find(self, frame->hd.stream_id);
    if (stream == nullptr || stream->has_final_head_) return 0;
    const Field field{as_text(name, name_size), as_text(value, value_size)};
    if (field.name == ":status") stream->is_informed_ = field.value.starts_with('1');
    stream->on_field(field.name, field.value);
    return 0;
  }

  static int frame_received(Multiplexer& self, const nghttp2_frame* frame) {
    const std::uint8_t type = frame->hd.type;
    if (type == NGHTTP2_SETTINGS) self.has_peer_settings_ = true;
    if (type == NGHTTP2_GOAWAY) {
      self.peer_last_stream_ = frame->goaway.last_stream_id;
      self.owner_.on_goaway(Cause{frame->goaway.error_code});
    }
    if (type != NGHTTP2_HEADERS && type != NGHTTP2_DATA) return 0;
    Stream* stream = find(self, frame->hd.stream_id);
    if (stream == nullptr) return 0;
    const bool ends = (frame->hd.flags & NGHTTP2_FLAG_END_STREAM) != 0;
    if (type == NGHTTP2_HEADERS && !stream->has_final_head_) {
      stream->has_final_head_ = !std::exchange(stream->is_informed_, false);
      stream->on_head(!ends);
    }
    if (ends) stream->on_end();
    return 0;
  }

  static int frame_sent(Multiplexer& self, const nghttp2_frame* frame) {
    if (frame->hd.type == NGHTTP2_GOAWAY) self.failure_ = Cause{frame->goaway.error_code};
    if (frame->hd.type != NGHTTP2_HEADERS && frame->hd.type != NGHTTP2_DATA) return 0;
    if ((frame->hd.flags & NGHTTP2_FLAG_END_STREAM) == 0) return 0;
    if (Stream* stream = find(self, frame->hd.stream_id)) stream->on_sent();
    return 0;
  }

  static int data(Multiplexer& self, std::uint8_t, std::int32_t id, const std::uint8_t* bytes,
                  std::size_t size) {
    if (Stream* stream = find(self, id); stream != nullptr && size > 0) {
      stream->on_data(as_text(bytes, size));
    }
    if (!self.waits_for_demand_) return 0;
    return ::nghttp2_session_consume_connection(self.session_.get(), size);
  }

  static int closed(Multiplexer& self, std::int32_t id, std::uint32_t code) {
    if (Stream* stream = find(self, id)) {
      stream->id_ = 0;
      stream->on_close(Cause{code});
    }
    return 0;
  }

  /// Only measures the frame: `append_part` then copies it, once, straight to the output.
  static ssize_t measure_part(Multiplexer& self, std::int32_t, std::uint8_t*, std::size_t most,
                              std::uint32_t* flags, nghttp2_data_source* source) {
    const Stream::Part part = static_cast<Stream*>(source->ptr)->next_part(most);
    if (part.bytes.empty() && !part.is_last) return NGHTTP2_ERR_DEFERRED;
    self.part_ = part.bytes;
    *flags |= NGHTTP2_DATA_FLAG_NO_COPY;
    if (part.is_last) *flags |= NGHTTP2_DATA_FLAG_EOF;
    return std::ssize(part.bytes);
  }

  static int append_part(Multiplexer& self, nghttp2_frame*, const std::uint8_t* head, std::size_t,
                         nghttp2_data_source*) {
    self.out_->append(as_text(head, frame_head_size)).append(self.part_);
    return self.out_->size() < self.enough_ ? 0 : NGHTTP2_ERR_PAUSE;
  }

  static nghttp2_data_provider body_of(Stream& stream) {
    return {{.ptr = &stream}, in_c<measure_part>()};
  }

  static nghttp2_session* open(Multiplexer& self, Role role) {
    nghttp2_session_callbacks* table = nullptr;
    self.check(::nghttp2_session_callbacks_new(&table));
    const std::shared_ptr<void> table_owner(table, ::nghttp2_session_callbacks_del);
    ::nghttp2_session_callbacks_set_on_begin_headers_callback(table, in_c<begin_head>());
    ::nghttp2_session_callbacks_set_on_header_callback(table, in_c<field>());
    // Unless told to refuse it, newer nghttp2 drops an invalid field and passes the rest on.
    ::nghttp2_session_callbacks_set_on_invalid_header_callback(
        table, [](auto...) -> int { return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE; });
    ::nghttp2_session_callbacks_set_on_frame_recv_callback(table, in_c<frame_received>());
    ::nghttp2_session_callbacks_set_on_frame_send_callback(table, in_c<frame_sent>());
    ::nghttp2_session_callbacks_set_on_data_chunk_recv_callback(table, in_c<data>());
    ::nghttp2_session_callbacks_set_on_stream_close_callback(table, in_c<closed>());
    ::nghttp2_session_callbacks_set_send_data_callback(table, in_c<append_part>());

    nghttp2_option* options = nullptr;
    self.check(::nghttp2_option_new(&options));
    const std::shared_ptr<void> options_owner(options, ::nghttp2_option_del);
    ::nghttp2_option_set_no_auto_window_update(options, self.waits_for_demand_ ? 1 : 0);
    ::nghttp2_option_set_no_closed_streams(options, 1);
#if NGHTTP2_VERSION_NUM >= 0x013200
    // Servers pass on values with a space at either end, and curl and browsers take them.
    ::nghttp2_option_set_no_rfc9113_leading_and_trailing_ws_validation(
        options, role == Role::client ? 1 : 0);
#endif

    nghttp2_session* session = nullptr;
    const auto make =
        role == Role::server ? ::nghttp2_session_server_new2 : ::nghttp2_session_client_new2;
    self.check(make(&session, table, &self, options));
    return session;
  }
};

void Multiplexer::Free::operator()(nghttp2_session* session) const {
  ::nghttp2_session_del(session);
}

Multiplexer::Multiplexer(Role role, Owner& owner, Settings settings)
    : owner_(owner), waits_for_demand_(settings.waits_for_demand) {
  session_.reset(Callbacks::open(*this, role));
  const std::array<nghttp2_settings_entry, 3> entries{
      {{NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, settings.max_streams},
       {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, settings.stream_window},
       {NGHTTP2_SETTINGS_ENABLE_PUSH, 0}}};
  check(::nghttp2_submit_settings(session_.get(), 0, entries.data(), role == Role::client ? 3 : 2));
  check(::nghttp2_session_set_local_window_size(session_.get(), 0, 0, connection_window));
}

void Multiplexer::check(std::int64_t result) {
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  if (result < 0) throw MultiplexError(::nghttp2_strerror(static_cast<int>(result)));
}

void Multiplexer::receive(std::string_view bytes) {
  check(::nghttp2_session_mem_recv(
      session_.get(), reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()));
}

void Multiplexer::send(std::string& out, std::size_t enough) {
  out_ = &out;
  enough_ = enough;
  while (out.size() < enough) {
    const std::uint8_t* bytes = nullptr;
    const ssize_t size = ::nghttp2_session_mem_send(session_.get(), &bytes);
    check(size);
    if (size == 0) break;
    out += as_text(bytes, static_cast<std::size_t>(size));
  }
}

bool Multiplexer::request(Stream& stream, std::span<const Field> fields, bool has_body) {
  if (::nghttp2_session_check_request_allowed(session_.get()) == 0) return false;
  const auto pairs = as_pairs(fields);
  const nghttp2_data_provider body = Callbacks::body_of(stream);
  const std::int32_t id = ::nghttp2_submit_request(
      session_.get(), nullptr, pairs.data(), pairs.size(), has_body ? &body : nullptr, &stream);
  check(id);
  stream.id_ = id;
  stream.has_final_head_ = false;
  return true;
}

void Multiplexer::respond(Stream& stream, std::span<const Field> fields, bool has_body) {
  const auto pairs = as_pairs(fields);
  const nghttp2_data_provider body = Callbacks::body_of(stream);
  check(::nghttp2_submit_response(session_.get(), stream.id_, pairs.data(), pairs.size(),
                                  has_body ? &body : nullptr));
}

void Multiplexer::inform(Stream& stream, std::span<const Field> fields) {
  const auto pairs = as_pairs(fields);
  check(::nghttp2_submit_headers(session_.get(), 0, stream.id_, nullptr, pairs.data(), pairs.size(),
                                 nullptr));
}

void Multiplexer::resume(Stream& stream) {
  const int result = ::nghttp2_session_resume_data(session_.get(), stream.id_);
  if (result != NGHTTP2_ERR_INVALID_ARGUMENT) check(result);  // That one: it was not waiting.
}

void Multiplexer::consume(Stream& stream, std::size_t bytes) {
  check(::nghttp2_session_consume_stream(session_.get(), stream.id_, bytes));
}

void Multiplexer::reset(Stream& stream, Cause cause) {
  check(::nghttp2_submit_rst_stream(session_.get(), 0, stream.id_,
                                    static_cast<std::uint32_t>(cause)));
}

void Multiplexer::go_away() {
  check(::nghttp2_submit_goaway(session_.get(), 0,
                                ::nghttp2_session_get_last_proc_stream_id(session_.get()),
                                NGHTTP2_NO_ERROR, nullptr, 0));
}

bool Multiplexer::is_over() const {
  return ::nghttp2_session_want_read(session_.get()) == 0 &&
         ::nghttp2_session_want_write(session_.get()) == 0;
}

std::uint32_t Multiplexer::peer_max_streams() const {
  return ::nghttp2_session_get_remote_settings(session_.get(),
                                               NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS);
}

}  // namespace tandem::http
