#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "solvers/problem/problem.h"
#include "solvers/run/result.h"
#include "solvers/solution.h"

namespace biritz {

/// The answer under one load case or combination.
struct SolvedCase {
  const Problem* problem;  ///< As from `problem_of_case`. The solution owns it.
  std::shared_ptr<const Solution> solution;
  std::optional<double> estimated_error;
  bool has_converged = false;
};

/// The answer to a problem that `has_cases`.
class CaseSolutions final : public Solution {
 public:
  /// In the order of `Plate::cases`.
  explicit CaseSolutions(std::vector<SolvedCase> cases) : cases_(std::move(cases)) {}
  /// Throws InputError if the contents do not fit together.
  CaseSolutions(const Problem& problem, const Archive& archive);

  [[nodiscard]] const std::vector<SolvedCase>& cases() const { return cases_; }

  /// It can only `ask_for_a_case`.
  [[nodiscard]] Derivatives evaluate(std::span<const double> points, DerivativeRequest request,
                                     int threads) const override;
  [[nodiscard]] Archive archive() const override;

 private:
  std::vector<SolvedCase> cases_;
};

/// Throws std::bad_cast unless the solution's problem `has_cases`.
inline const std::vector<SolvedCase>& cases_of(const Solution& solution) {
  return dynamic_cast<const CaseSolutions&>(solution).cases();
}

/// Throws an InputError that names them.
[[noreturn]] void ask_for_a_case(const Solution& solution);

/// The result of the whole run, with the solution, the estimate and the verdict of one case.
Result result_of_case(Result whole, int index);

}  // namespace biritz
