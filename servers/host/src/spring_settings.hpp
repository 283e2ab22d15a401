#pragma once

#include <string>

#include "tandem/app/application.hpp"

namespace tandem::host {

/// The JSON of `Settings` in servers/spring. It may hold passwords. Throws where the folder of
/// files or the database cannot be opened.
std::string spring_settings(const app::Application& app);

}  // namespace tandem::host
