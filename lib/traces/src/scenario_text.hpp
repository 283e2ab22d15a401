#pragma once

#include "fit.hpp"

namespace tandem::traces {

struct PoolSize {
  std::size_t size = 0;
  bool guessed = false;
};

struct ServiceModel {
  std::string name;
  std::size_t requests = 0;
  std::vector<RouteModel> routes;
  double rate = 0;
  std::string rate_guess;  ///< Empty if nothing about it was guessed.
  bool cpu_guessed = false;
  PoolSize threads;
  std::map<std::string, PoolSize> resources;
};

/// Three digits and no exponent.
std::string short_number(double number);
std::string scenario_text(const ServiceModel& service);

}  // namespace tandem::traces
