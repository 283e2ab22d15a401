#include "tandem/spec/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tandem/process/installation.hpp"
#include "tandem/spec/backend.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> stems_in(const fs::path& folder, std::string_view extension) {
  std::vector<std::string> stems;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == extension) stems.push_back(entry.path().stem());
  }
  std::ranges::sort(stems);
  return stems;
}

std::vector<std::string> read_suite(const fs::path& file) {
  const std::string content = document::Reader(file, BackendRegistry()).reporting([&] {
    return document::read_file(file);
  });
  std::vector<std::string> names = text::split(content, '\n');
  std::erase_if(names, [](const std::string& line) { return line.empty() || line[0] == '#'; });
  return names;
}

std::vector<fs::path> files_named(const std::string& name) {
  std::error_code absent;
  const fs::file_status status = fs::status(name, absent);
  const bool like_a_path = name.find_first_of("/.") != name.npos;
  if (like_a_path) return {name};
  const fs::path folder = bundled_folder();
  std::vector<std::string> known = stems_in(folder, ".toml");
  if (std::ranges::count(known, name) != 0) return {folder / (name + ".toml")};
  for (const Suite& suite : list_suites(folder)) {
    known.push_back(suite.name);
    if (suite.name != name) continue;
    std::vector<fs::path> files(suite.scenarios.size(), folder);
    for (std::size_t i = 0; i < files.size(); ++i) files[i] /= suite.scenarios[i] + ".toml";
    return files;
  }
  if (fs::is_regular_file(status)) return {name};
  if (fs::is_regular_file(name + ".toml", absent)) return {name + ".toml"};
  throw UsageError(fmt::format("no scenario, suite or file is called \"{}\"{}; see `tandem list`",
                               name, text::nearest_hint(name, known)));
}

}  // namespace

fs::path bundled_folder() { return process::data_folder("scenarios"); }

std::vector<Suite> list_suites(const fs::path& folder) {
  std::vector<Suite> suites;
  for (const std::string& name : stems_in(folder / "suites", ".txt")) {
    suites.push_back({name, read_suite(folder / "suites" / (name + ".txt"))});
  }
  // Its file gives the order of `all`, and a scenario that it leaves out comes last.
  if (const auto all = std::ranges::find(suites, "all", &Suite::name); all != suites.end()) {
    for (const std::string& name : stems_in(folder, ".toml")) {
      if (std::ranges::count(all->scenarios, name) == 0) all->scenarios.push_back(name);
    }
  }
  std::ranges::sort(suites, {}, [](const Suite& suite) { return suite.scenarios.size(); });
  return suites;
}

std::vector<fs::path> find_scenarios(std::span<const std::string> names) {
  std::vector<fs::path> files;
  for (const std::string& name : names) {
    for (const fs::path& file : files_named(name)) {
      const auto twin = std::ranges::find(files, file.stem(), &fs::path::stem);
      std::error_code absent;
      if (twin == files.end()) {
        files.push_back(file);
      } else if (*twin != file && !fs::equivalent(*twin, file, absent)) {
        throw UsageError(fmt::format("{} and {} would share a name in the results; rename one",
                                     twin->string(), file.string()));
      }
    }
  }
  return files;
}

}  // namespace tandem::spec
