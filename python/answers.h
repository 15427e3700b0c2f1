#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "apps/library/run/console.h"
#include "apps/library/run/options.h"
#include "python/interpreter.h"
#include "solvers/storage/model_file.h"

namespace biritz::python {

/// What a `biritz.Solution` is made of.
struct Answer {
  std::optional<Model> model;  ///< None after divergence.
  std::string json;            ///< Has "problem", "result" and "history".
};

/// As `biritz solve`, but with no files unless `common.out` names a folder.
Answer solve_problem(const Problem& problem, const app::CommonOptions& common,
                     const app::RunOptions& run, app::Console& console, Interpreter& interpreter);

/// `path` is a model file or the folder of a solve.
Answer load_answer(const std::filesystem::path& path);

}  // namespace biritz::python
