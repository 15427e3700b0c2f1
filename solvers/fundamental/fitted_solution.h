#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <vector>

#include "solvers/fundamental/results/forces.h"
#include "solvers/fundamental/setup/prepared_problem.h"
#include "solvers/solution.h"

namespace biritz::fundamental {

/// The error that a plate's moment or shear may have, as a share of its size or of its usual one.
inline constexpr double kAllowedForceError = 1e-3;

/// A rougher answer to the same problem. The error is about `share` times the difference from it.
struct Comparison {
  Expansion expansion;  ///< Empty if there is none.
  double share = 0;
};

/// An expansion in the user's units. Its archive holds the neurons themselves, so it does not
/// depend on the rules that placed them.
class FittedSolution final : public Solution {
 public:
  FittedSolution(std::shared_ptr<const PreparedProblem> prepared, Expansion expansion,
                 Comparison comparison, std::vector<double> reactions = {});
  /// Throws InputError if the contents do not fit together.
  FittedSolution(const Problem& problem, const Archive& archive);

  [[nodiscard]] const PreparedProblem& prepared() const { return *prepared_; }
  /// In scaled coordinates.
  [[nodiscard]] const Expansion& expansion() const { return expansion_; }
  [[nodiscard]] const UnitFrame& frame() const { return frame_; }
  /// As in `LevelFit`.
  [[nodiscard]] const std::vector<double>& fitted_reactions() const { return reactions_; }

  [[nodiscard]] bool has_comparison() const { return !comparison_.expansion.empty(); }
  [[nodiscard]] bool estimates_errors() const { return has_comparison() || again_.valid(); }
  /// Whether the estimated error solves the unloaded equation, and so fades away from the boundary.
  [[nodiscard]] bool errs_from_the_boundary() const;

  struct Estimated {
    std::vector<Jet> jets;
    std::vector<Jet> errors;  ///< Of either sign. They are 0 unless it `estimates_errors`.
  };
  struct Request {
    const FittedSolution* solution;
    std::span<const Position> points;  ///< Scaled.
    std::size_t checked;               ///< Only so many of the first get an error.
  };
  /// To the third order. The cases of one plate cost less together.
  static std::vector<Estimated> with_errors(std::span<const Request> requests);
  /// Those that `find` gives at the first call.
  [[nodiscard]] const ForceChecks& checks(const std::function<ForceChecks()>& find) const;

  [[nodiscard]] Derivatives evaluate(std::span<const double> points, DerivativeRequest request,
                                     int threads) const override;
  [[nodiscard]] Archive archive() const override;

 private:
  /// For a stored plate that has no comparison.
  void compare_with_new_solve(const Request& request, Estimated& found) const;

  std::shared_ptr<const PreparedProblem> prepared_;
  UnitFrame frame_;
  Operator equation_;
  Expansion expansion_;
  /// The comparison, less the terms that it shares with the expansion. It stands in for the
  /// expansion's first `replaced_` terms.
  Comparison comparison_;
  int replaced_ = 0;
  std::vector<double> reactions_;
  /// A stored plate that has no comparison is solved again, when its errors are first asked for.
  std::shared_future<std::shared_ptr<const Solution>> again_;
  mutable std::mutex mutex_;
  mutable std::optional<ForceChecks> checks_;
};

/// Throws std::bad_cast for the solution of another method.
inline const FittedSolution& as_fitted(const Solution& solution) {
  return dynamic_cast<const FittedSolution&>(solution);
}

}  // namespace biritz::fundamental
