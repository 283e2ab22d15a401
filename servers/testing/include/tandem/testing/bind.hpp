#pragma once

#include "tandem/app/application.hpp"
#include "tandem/blocking/exchange.hpp"
#include "tandem/reactive/exchange.hpp"
#include "tandem/web/test_client.hpp"

// A router as a function from a connection's input to its output, with no socket: the real
// connection code runs on the calling thread, and is given `read_size` bytes at a time. The
// application must outlive the function.
namespace tandem::testing {

web::TestClient::Server bind(app::Application& app, blocking::Router router,
                             std::size_t read_size = 1 << 16);
web::TestClient::Server bind(app::Application& app, reactive::Router router,
                             std::size_t read_size = 1 << 16);

}  // namespace tandem::testing
