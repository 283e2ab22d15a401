#pragma once

namespace tandem::messaging::rabbitmq {

inline constexpr const char* binder_name = "rabbitmq";
inline constexpr const char* url_variable = "TANDEM_RABBITMQ_URL";
/// A word of the runner's, which makes a server's queues its own and temporary.
inline constexpr const char* trial_variable = "TANDEM_RABBITMQ_TRIAL";

}  // namespace tandem::messaging::rabbitmq
