#pragma once

#include <map>
#include <optional>
#include <string>

#include "tandem/spec/units.hpp"
#include "tandem/traces/export.hpp"

namespace tandem::traces {

/// What traces do not hold. Whatever is left out is guessed.
struct Settings {
  std::optional<std::string> service;
  std::optional<spec::Duration> cpu;
  std::optional<std::size_t> pool;
  std::map<std::string, std::size_t> database_pools;  ///< By resource; "" stands for the rest.
  std::optional<double> sampled;
};

struct Imported {
  std::string scenario;
  std::string summary;  ///< For people: what was read, and how well the model fits.
};

/// The same spans always give the same scenario. Throws spec::UsageError.
Imported import_scenario(Export traces, const Settings& settings);

}  // namespace tandem::traces
