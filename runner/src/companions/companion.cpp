#include "companion.hpp"

#include "postgresql.hpp"
#include "rabbitmq.hpp"

namespace tandem::runner {
namespace {

struct CompanionKind {
  std::string name;
  bool (*is_needed)(const Occasion&);
  std::unique_ptr<Companion> (*start)(const Occasion&);
};

std::vector<CompanionKind> companion_kinds() {
  std::vector<CompanionKind> kinds;
  kinds.push_back({"postgresql", needs_postgresql, start_postgresql});
  kinds.push_back({"rabbitmq", needs_rabbitmq, start_rabbitmq});
  return kinds;
}

}  // namespace

void Companions::prepare(const spec::Point& point, const spec::Arm& arm,
                         const std::vector<int>& cpus, const Log& log) {
  in_use_.clear();
  environment_.clear();
  for (const CompanionKind& kind : companion_kinds()) {
    Occasion occasion{point, arm, cpus, log};
    occasion.log.file.replace_filename("tandem." + kind.name + ".log");
    if (!kind.is_needed(occasion)) continue;
    std::unique_ptr<Companion>& companion = started_[kind.name];
    if (!companion) companion = kind.start(occasion);
    const std::vector<std::string> variables = companion->prepare(occasion);
    environment_.insert(environment_.end(), variables.begin(), variables.end());
    in_use_.push_back(companion.get());
  }
}

std::optional<std::string> Companions::finish() {
  std::optional<std::string> obstacle;
  for (Companion* companion : in_use_) {
    if (auto found = companion->finish()) obstacle = std::move(found);
  }
  return obstacle;
}

}  // namespace tandem::runner
