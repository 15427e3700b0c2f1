#pragma once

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

/// With as much of the result as a model keeps.
Answer answer_of(const Model& model);

}  // namespace biritz::python
