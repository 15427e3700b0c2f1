#pragma once

#include <filesystem>
#include <istream>
#include <memory>
#include <optional>
#include <string>

#include "solvers/problem/problem.h"
#include "solvers/solve.h"
#include "solvers/storage/files.h"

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
  // As in `Result`. The files of release 0.1 lack these, and give the solution's kind as the
  // method.
  std::string method;
  std::optional<double> rel;
  std::optional<double> estimated_error;
  std::vector<TrainedParameter> parameters;
  decltype(Result::losses) losses;
  Choices choices;
};

/// `result` must have a solution.
Model model_of(const Problem& problem, const Result& result);
/// As much of the result as the model keeps.
Result result_of(const Model& model);

/// That of one load case or combination. Throws InputError if it has none of this name.
Model model_of_case(const Model& model, const std::string& name);

/// The contents of a model file.
std::string encode_model(const Model& model);
Model decode_model(std::istream& file, const std::string& file_name);

void save_model(FileWriter& writer, const std::filesystem::path& path, const Model& model);
/// With a writer of its own, so another file of that name is set aside. Returns a sentence that
/// says where, or nothing.
std::string save_model(const std::filesystem::path& path, const Model& model);
Model load_model(const std::filesystem::path& path);

void save_checkpoint(FileWriter& writer, const std::filesystem::path& path, const Problem& problem,
                     const Archive& state);
/// The text of the problem that a checkpoint belongs to.
std::string problem_of_checkpoint(const std::filesystem::path& path);
/// Gives the state for `SolveOptions::resume_from`. Refuses the checkpoint of any other problem.
Archive load_checkpoint(const std::filesystem::path& path, const Problem& problem);

}  // namespace biritz
