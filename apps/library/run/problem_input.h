#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "apps/library/run/console.h"
#include "solvers/problem/problem.h"

namespace biritz::app {

/// Reads a problem from `text`, or else from the file at `path`, and shows its warnings.
/// With `resume`, input that has two readings passes, as a checkpoint of it must then exist.
Problem load_problem(const std::filesystem::path& path, const std::optional<std::string>& text,
                     const std::vector<std::string>& overrides, bool resume, Console& console);

}  // namespace biritz::app
