#pragma once

#include <span>
#include <string>

// The commands of `tandem`, each in the file of its name. A command returns its exit status, or
// throws spec::UsageError when it cannot start.
namespace tandem::commands {

/// What follows the command's name.
using Arguments = std::span<const std::string>;

int compare(Arguments arguments);
int import_traces(Arguments arguments);
int load(Arguments arguments);
int report(Arguments arguments);
int run(Arguments arguments);
int list(Arguments arguments);
int verify(Arguments arguments);

}  // namespace tandem::commands
