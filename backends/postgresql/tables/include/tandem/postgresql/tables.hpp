#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tandem/process/child.hpp"

namespace tandem::postgresql {

/// A PostgreSQL schema with Tandem's tables, kept by the `tandem-tables` beside this program. It is
/// dropped with this object or, if this process is killed, a moment later.
class Tables {
 public:
  /// Absent from a build without libpq.
  static std::filesystem::path program();

  /// Waits until they are filled, and `setup` has run unless it is empty. `environment` may set
  /// TANDEM_DATABASE. Throws std::runtime_error with the cause, or once `keep_waiting` says no.
  Tables(const std::filesystem::path& setup, std::vector<std::string> environment,
         const std::function<bool()>& keep_waiting);
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;
  /// Says on standard error if the schema had to be left behind.
  ~Tables();

  const std::string& schema() const { return schema_; }

 private:
  process::Child child_;
  std::string schema_;
};

}  // namespace tandem::postgresql
