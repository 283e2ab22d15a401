#pragma once

#include <string>

#include "tandem/spec/load.hpp"
#include "tandem/spec/reading/reader.hpp"
#include "tandem/spec/service.hpp"

namespace tandem::spec::document {

/// Applies `table`, whose entry `key`, if any, is a duration or a table of quantiles. With it go
/// `spread`, `slow` and `slow_share`. The last two arguments are as for `Reader::apply`.
void apply_with_time(Reader& reader, const Value& table, const std::string& key, Time& time,
                     Options options, std::vector<std::string> others);
/// Sets a duration that a server waits or computes for, which is bounded.
Option::Setter set_step_duration(Duration& field);
/// The name of a destination or a group.
Option::Setter set_messaging_name(std::string& field);
Option::Setter set_message_size(std::uint64_t& field);

Steps read_steps(Reader& reader, const Value& list, const std::vector<Resource>& resources);

/// The routes that have steps, the resources, `[auth]` and the backends' tables.
Service read_service(Reader& reader, const Value& root);

/// The requests that the routes stand for, but those of weight 0.
std::vector<RequestSpec> read_requests(Reader& reader, const Value& root);

/// What a route and a journey's request share. `options` are bound to `request`, and the keys in
/// `others` are the caller's to read.
void read_request_keys(Reader& reader, const Value& table, const Options& options,
                       std::vector<std::string> others, RequestSpec& request);
/// 0 leaves a route or a journey out of the load.
Option::Setter set_weight(double& weight);

/// A path to request or to serve.
std::string read_path(Reader& reader, const Value& value);

}  // namespace tandem::spec::document
