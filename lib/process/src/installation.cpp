#include "tandem/process/installation.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace tandem::process {

std::filesystem::path own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::filesystem::path sibling_program(std::string_view name) {
  return own_program().replace_filename(name);
}

std::filesystem::path data_folder(std::string_view name) {
  const auto folder = own_program().parent_path().parent_path() / "share/tandem" / name;
  std::error_code error;
  std::filesystem::path resolved = canonical(folder, error);
  if (!error) return resolved;
  throw std::runtime_error(
      fmt::format("cannot read {}: {}. Move an installation as a whole, or link to its programs",
                  folder.string(), error.message()));
}

std::filesystem::path spring_jar() {
  return own_program().parent_path().parent_path() / "share/tandem/spring/tandem-spring.jar";
}

}  // namespace tandem::process
