#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "solvers/problem/problem.h"
#include "solvers/solution.h"

namespace biritz {

// Models and checkpoints are safetensors files that carry their problem, a format version and a
// checksum. Saving is atomic and throws std::system_error. Loading throws an InputError that names
// the file.

/// Raise it when a file that is written now would be misread by an earlier release.
constexpr int kFormatVersion = 1;

struct Model {
  Problem problem;
  std::shared_ptr<const Solution> solution;
  std::string warning;  ///< Why the run that made it did not converge. Empty if it did.
};

void save_model(const std::filesystem::path& path, const Problem& problem, const Solution& solution,
                const std::string& warning = {});
Model load_model(const std::filesystem::path& path);

void save_checkpoint(const std::filesystem::path& path, const Problem& problem,
                     const Archive& state);
/// Gives the state for `SolveOptions::resume_from`. Refuses the checkpoint of any other problem.
Archive load_checkpoint(const std::filesystem::path& path, const Problem& problem);

}  // namespace biritz
