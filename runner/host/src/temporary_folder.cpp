#include "tandem/runner/temporary_folder.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace tandem::runner {

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "tandem-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make " + name);
  }
  path_ = name;
  janitor_.emplace(process::Launch{.arguments = {"sleep", "infinity"}, .remove_at_end = path_});
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

std::filesystem::path TemporaryFolder::write(const std::string& name, std::string_view pattern,
                                             std::uint64_t size) const {
  std::filesystem::path path = path_ / name;
  std::ofstream file(path, std::ios::binary);
  std::string block(pattern);
  while (block.size() < std::min<std::uint64_t>(size, 1 << 18)) block += block;
  for (std::uint64_t left = size; left > 0 && file;) {
    const std::string_view part = std::string_view(block).substr(0, left);
    file << part;
    left -= part.size();
  }
  if (!file.flush()) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
  }
  return path;
}

}  // namespace tandem::runner
