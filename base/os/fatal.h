#pragma once

#include <string>
#include <string_view>

// Ending the process from any thread, when no error can be returned.
namespace lockstep {

/// Prints the error, removes unfinished files and exits, without running destructors.
[[noreturn]] void exit_with_error(int code, std::string_view message);

/// From now on, running out of memory or threads is an error with exit code 2. For main() only.
void exit_when_out_of_memory();

/// Names a file or folder that exit_with_error removes, until it is forgotten.
void remember_unfinished(const std::string& path);
void forget_unfinished(const std::string& path);

}  // namespace lockstep
