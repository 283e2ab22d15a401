#pragma once

#include "tandem/spec/reading/reader.hpp"
#include "tandem/spec/scenario.hpp"

namespace tandem::spec::document {

/// The name of a destination or a group.
Option::Setter set_messaging_name(std::string& field);
Option::Setter set_message_size(std::uint64_t& field);

/// Adds `[destination.NAME]` and `[binding.NAME]` to a service that has its resources.
void read_bindings(Reader& reader, const Value& root, Service& service);

/// Refuses what a server could do, but a run could not follow to its end.
void check_messaging(const Value& root, const Arm& arm, std::string_view metric,
                     const LoadSpec& load);

/// From now on the password of the broker that the user has named is masked.
void learn_broker_secrets(Redactor& redactor);

}  // namespace tandem::spec::document
