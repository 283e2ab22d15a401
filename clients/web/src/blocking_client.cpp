#include "tandem/web/blocking_client.hpp"

#include "origin.hpp"
#include "tandem/wait/secure_channel.hpp"

namespace tandem::web {
namespace {

using ChannelOrigin = Origin<std::unique_ptr<wait::Channel>>;

std::unique_ptr<ChannelOrigin::Connection> open_connection(const ChannelOrigin& origin,
                                                           wait::Context& context) {
  auto connection = std::make_unique<ChannelOrigin::Connection>();
  connection->transport = context.connect(origin.addresses, origin.options.connect_timeout);
  connection->socket = connection->transport->descriptor();
  if (origin.base.secure) {
    connection->transport = std::make_unique<wait::SecureChannel>(std::move(connection->transport),
                                                                  origin.make_tls_engine());
  }
  return connection;
}

/// Sends the request and reads the head into `response`.
std::unique_ptr<ChannelOrigin::Connection> begin_call(ChannelOrigin& origin, wait::Context& context,
                                                      const Request& request, Response& response) {
  const std::string bytes = encode(origin.options, origin.base, request, false);
  const Duration timeout = origin.timeout_of(request);
  for (auto connection = origin.take(context.home(), http::is_idempotent(request.method));;
       connection = nullptr) {
    if (!connection) connection = open_connection(origin, context);
    connection->reader.expect(request, origin.options.max_body);
    try {
      connection->transport->write({bytes}, timeout);
      while (!connection->reader.read_head(response))
        connection->reader.feed(connection->transport->read(timeout));
      return connection;
    } catch (...) {
      if (const auto error = connection->reader.final_error(std::current_exception())) {
        std::rethrow_exception(error);
      }
    }
  }
}

}  // namespace

BlockingClient::BlockingClient(Options options)
    : origin_(std::make_unique<ChannelOrigin>(std::move(options))) {}

BlockingClient::~BlockingClient() = default;

Response BlockingClient::exchange(wait::Context& context, const Request& request) {
  return call(context, request, nullptr);
}

Response BlockingClient::retrieve(wait::Context& context, const Request& request) {
  return successful(exchange(context, request));
}

Response BlockingClient::stream(wait::Context& context, const Request& request,
                                const std::function<void(std::string_view)>& on_part) {
  return successful(call(context, request, &on_part));
}

Response BlockingClient::call(wait::Context& context, const Request& request,
                              const std::function<void(std::string_view)>* on_part) {
  const wait::Lease permit = origin_->permits ? context.lease(*origin_->permits) : wait::Lease();
  Response response;
  auto connection = begin_call(*origin_, context, request, response);
  const bool in_parts = on_part != nullptr && response.status < 400;
  while (!connection->reader.has_ended()) {
    while (!connection->reader.read_body(response.body, in_parts ? 1 : ResponseReader::whole)) {
      connection->reader.feed(connection->transport->read(origin_->timeout_of(request)));
    }
    if (in_parts && !response.body.empty()) (*on_part)(std::exchange(response.body, {}));
  }
  connection->transport->rest();
  origin_->give_back(context.home(), std::move(connection));
  return response;
}

}  // namespace tandem::web
