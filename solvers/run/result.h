#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/device.h"
#include "solvers/solution.h"

namespace biritz {

/// One periodic test, or one level of refinement.
struct HistoryRow {
  std::int64_t step = 0;
  double seconds = 0;
  double loss = 0;
  std::optional<double> rel;  ///< Σ(ũ − u)²/Σu². Needs `exact`.
};

enum class Outcome : unsigned char { converged, not_converged, diverged, interrupted };

/// How reports speak of a method's work.
struct Wording {
  std::string by;  ///< Follows the method's name, as in " by Gauss-Newton".
  std::string step = "step";
  std::string step_in_full = "step";
  std::string loss = "loss";
};

struct TrainedParameter {
  std::string name;
  double value = 0;
  std::optional<double> deviation;
};

/// What a solver chose: each a topic, such as "networks", and words.
using Choices = std::vector<std::pair<std::string, std::string>>;

struct Result {
  std::string method;     ///< Never "auto".
  std::string optimizer;  ///< Of a network.
  Wording wording;
  Device device;       ///< Where the run ended. Never automatic.
  std::string path;    ///< Which kernels ran.
  std::string design;  ///< Of Adam's kernels on a GPU.
  /// Such as a setting that was ignored, or why a GPU or a design was given up.
  std::vector<std::string> notes;
  int threads = 0;  ///< Of each rank.
  int ranks = 1;    ///< That shared the work.
  std::int64_t steps = 0;
  double seconds = 0;
  Outcome outcome = Outcome::converged;
  std::string
      reason;  ///< For any other outcome than `converged`: what happened, and a likely cause.
  std::optional<double> rel;              ///< Against `exact` or `reference`.
  std::optional<double> estimated_error;  ///< Of sqrt(rel), made without `exact`.
  std::vector<HistoryRow> history;
  /// Null after divergence, or if the run was stopped before it had any.
  std::shared_ptr<const Solution> solution;
  std::vector<TrainedParameter> parameters;
  std::vector<std::pair<std::string, double>> losses;  ///< By the names of the problem's terms.
  Choices choices;
};

}  // namespace biritz
