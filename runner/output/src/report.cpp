#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "tandem/process/child.hpp"
#include "tandem/process/installation.hpp"
#include "tandem/runner/output.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::runner {

std::string draw_report(const std::vector<std::string>& arguments) {
  process::Launch launch{{process::data_folder("reports") / "tandem-report"}};
  launch.arguments.insert(launch.arguments.end(), arguments.begin(), arguments.end());
  const process::Finished finished = process::run(launch, std::chrono::hours(1));
  std::string output = boost::trim_copy(finished.output);
  if (finished.exit.succeeded()) return output.substr(output.rfind('\n') + 1);
  boost::erase_first(output, "tandem report: ");
  throw spec::UsageError(output.empty() ? "tandem-report " + finished.exit.describe() : output);
}

}  // namespace tandem::runner
