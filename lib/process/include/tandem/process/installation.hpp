#pragma once

#include <filesystem>
#include <string_view>

// Tandem's own files, found from the running program. An installation and a build folder both have
// the programs in bin/ and the data in share/tandem/, so either can be anywhere.
namespace tandem::process {

/// The running program's file, and not a link that it was started through.
std::filesystem::path own_program();

/// Where this program of the same installation is, if it has one.
std::filesystem::path sibling_program(std::string_view name);

/// `scenarios` or `reports`, with links resolved. Throws std::runtime_error if it is not there.
std::filesystem::path data_folder(std::string_view name);

/// Where the jar of the Spring models is, if they have been built.
std::filesystem::path spring_jar();

}  // namespace tandem::process
