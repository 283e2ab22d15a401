#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/error.hpp"
#include "tandem/spec/option.hpp"
#include "tandem/spec/reading/document.hpp"
#include "tandem/spec/redactor.hpp"
#include "tandem/spec/server.hpp"

namespace tandem::spec::document {

/// Turns a document's values into settings, and keeps track of the secrets that it meets.
class Reader {
 public:
  Reader(std::filesystem::path file, const BackendRegistry& backends);

  const BackendRegistry& backends() const { return backends_; }
  const std::filesystem::path& folder() const { return folder_; }
  const Redactor& redactor() const { return redactor_; }
  /// The names of the environment variables that have been read.
  const std::set<std::string>& variables() const { return variables_; }

  /// Comes before any reading, so that no message shows a secret.
  void learn_secrets(const Value& root);
  /// For the content of files, which is in no document.
  void learn_secrets(const LoadSpec& load) {
    redactor_.learn(load);
    for (const DataFile& file : load.data) redactor_.learn(file);
  }

  /// A scalar's text, with each `${NAME}` replaced.
  std::string text(const Value& value);
  /// A command line. The shell replaces `${NAME}`, so that no value is ever run as a command.
  std::string command(const Value& value);
  /// A scalar's text for people, in which `${NAME}` stays.
  static const std::string& label(const Value& value);

  /// Gives each entry of `table` to the option of its name. The keys in `others` are the caller's
  /// to read; any further key is a mistake.
  void apply(const Value& table, const Options& options, std::vector<std::string> others = {});

  /// Every point holds its own bodies, so their sum is bounded.
  void count_body(const Value& table, std::size_t size);

  /// `root` as a file: without secrets, or whole.
  std::string write_redacted(const Value& root) const;
  std::string write_whole(const Value& root) const;
  /// The text of a scalar with a whole key, as `write_redacted` spells it.
  std::string redacted(const Value& value) const;

  /// Runs `read`, and turns a mistake into the error that the user sees.
  auto reporting(auto read) const {
    try {
      return read();
    } catch (const Mistake& mistake) {
      throw UsageError(describe(mistake));
    }
  }

 private:
  std::string environment(const Value& value, const std::string& name);
  void set(const Option& option, const Value& value, const std::string& prefix = "");
  void set_all(const Option& option, const Value& entry);
  std::string file_spelling(const Value& value) const;
  std::string describe(const Mistake& mistake) const;

  const BackendRegistry& backends_;
  std::filesystem::path file_;
  std::filesystem::path folder_;
  Redactor redactor_;
  std::set<std::string> variables_;
  std::size_t body_bytes_ = 0;
  std::set<std::string> duration_options_;  ///< Those places on the command line that set one.
};

/// A saved scenario must not send the mask in a secret's place.
void refuse_if_masked(const Value& value);

/// An option's name as a key: `idle_timeout`.
std::string key_of(const Option& option);

/// Runs `work`, and blames its UsageError on `value`.
auto blaming(const Value& value, auto work) {
  try {
    return work();
  } catch (const UsageError& error) {
    value.refuse(error.what());
  }
}

}  // namespace tandem::spec::document
