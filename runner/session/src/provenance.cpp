#include "tandem/runner/provenance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <sys/stat.h>
#include <wordexp.h>

#include <array>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fstream>
#include <random>

#include "tandem/process/installation.hpp"
#include "tandem/runner/host.hpp"

namespace tandem::runner {
namespace {

/// The change time, unlike the time of writing, cannot be set back by a build or a copy.
std::string stamp_of(const std::filesystem::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  return fmt::format("{}@{}.{} ", status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

/// With variables, `~` and wildcards expanded.
std::vector<std::string> expansions_of(const std::string& word) {
  wordexp_t found{};
  if (::wordexp(word.c_str(), &found, WRDE_NOCMD) != 0) return {word};
  std::vector<std::string> words(found.we_wordv, found.we_wordv + found.we_wordc);
  ::wordfree(&found);
  return words;
}

/// Empty for a file that is no shell script.
std::string script_in(const std::filesystem::path& file, bool is_given_to_shell) {
  std::string text(std::size_t{64} << 10, '\0');
  text.resize(
      static_cast<std::size_t>(std::ifstream(file).readsome(text.data(), std::ssize(text))));
  const std::string first_line = text.substr(0, text.find('\n'));
  const bool says_so = first_line.starts_with("#!") && first_line.find("sh") != std::string::npos;
  return says_so || is_given_to_shell ? text : "";
}

void stamp_files_of(const std::string& command, std::filesystem::path folder, FileStamps& stamps) {
  std::vector<std::string> words;
  boost::split(words, command, boost::is_any_of(" \t\r\n'\"`=;:,&|<>()"), boost::token_compress_on);
  std::string previous;
  for (const std::string& word : words) {
    const bool is_new = !stamps.contains(word);
    for (const std::string& name : expansions_of(word)) {
      if (previous == "cd") folder /= name;
      if (!is_new || name.empty()) continue;
      if (const std::string stamp = stamp_of(folder / name); !stamp.empty()) {
        stamps[word] += stamp;
        stamp_files_of(script_in(folder / name, previous == "sh" || previous == "bash"), folder,
                       stamps);
      } else if (const auto program = process::find_program(name)) {
        stamps[word] += stamp_of(*program);
      }
    }
    previous = word;
  }
}

}  // namespace

Provenance provenance_of(std::span<const spec::Scenario> scenarios) {
  Provenance provenance;
  for (const spec::Scenario& scenario : scenarios) provenance.inputs += scenario.inputs + '\0';
  provenance.programs = [scenarios](const Slot& slot) {
    const spec::Scenario& scenario = scenarios[slot.scenario];
    const spec::Arm& arm = scenario.points[slot.point].arms[slot.arm];
    FileStamps stamps;
    if (arm.host.ssh.empty()) stamp_files_of(arm.command, scenario.folder, stamps);
    stamps["tandem"] = stamp_of(process::own_program());
    if (arm.kind == spec::Arm::Kind::model) stamps["tandem-server"] = stamp_of(server_program());
    if (arm.server.model && traits_of(*arm.server.model).is_spring) {
      stamps["tandem-spring.jar"] = stamp_of(process::spring_jar());
    }
    return stamps;
  };
  return provenance;
}

std::string digest_of(std::string_view inputs, const std::optional<std::string>& like) {
  std::random_device random;
  const std::string salt =
      like ? like->substr(0, like->find(':')) : fmt::format("{:08x}{:08x}", random(), random());
  std::array<unsigned char, 16> hash{};
  if (::EVP_PBE_scrypt(inputs.data(), inputs.size(),
                       reinterpret_cast<const unsigned char*>(salt.data()), salt.size(), 1 << 13, 8,
                       1, 0, hash.data(), hash.size()) != 1) {
    throw std::runtime_error("OpenSSL cannot compute scrypt");
  }
  return fmt::format("{}:{:02x}", salt, fmt::join(hash, ""));
}

FileStamps unchanged(FileStamps stamps, const FileStamps& later) {
  std::erase_if(stamps, [&](const auto& entry) {
    const auto found = later.find(entry.first);
    return found == later.end() || found->second != entry.second;
  });
  return stamps;
}

std::optional<std::string> changed_program(const Plan& plan, std::span<const Trial> trials,
                                           const Provenance& now) {
  std::map<Slot, FileStamps> steady;  // By the slot of the arm's first round.
  for (const Trial& trial : trials) {
    if (!trial.programs || !trial.outcome.counts()) continue;
    Slot slot = slot_of(plan, trial).value();
    slot.round = 1;
    FileStamps& stamps = steady.try_emplace(slot, *trial.programs).first->second;
    stamps = unchanged(stamps, *trial.programs);
  }
  for (const auto& [slot, stamps] : steady) {
    const FileStamps same = unchanged(stamps, now.programs(slot));
    for (const auto& [name, stamp] : stamps) {
      if (!same.contains(name)) return name;
    }
  }
  return std::nullopt;
}

}  // namespace tandem::runner
