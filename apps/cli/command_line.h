#pragma once

#include <string>
#include <vector>

namespace biritz::app {

/// Runs `biritz ARGUMENTS...`, reports any error, and returns the exit status.
int run_command_line(std::vector<std::string> arguments);

}  // namespace biritz::app
