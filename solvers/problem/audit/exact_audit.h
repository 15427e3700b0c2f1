#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solvers/geometry/sampler.h"
#include "solvers/problem/exact_solution.h"

namespace biritz {

/// Supplies the data that a file leaves to `exact`, and finds a formula that was meant for
/// comparison, whose data would change the problem.
class ExactAudit {
 public:
  /// The source, or one datum of one boundary condition.
  struct Datum {
    std::string name;         ///< Such as "the load".
    BoundarySampler sampler;  ///< Of the place where it holds. Inside, it has no normal.
    Expr left_side;           ///< What it equals, of `symbol_of_u`.
    double factor = 1;        ///< On the highest derivatives in that.
  };

  ExactAudit(ExactSolution solution, const Domain& domain);

  ExactSolution& solution() { return solution_; }

  /// The datum that the formula gives.
  Expr supply(const Datum& datum);
  void note_corner_force(const Point& corner);
  /// `patches` add to `given`.
  void note_given(Datum datum, Expr given, std::vector<PatchLoad> patches = {});

  /// Fills in the data that were supplied, and any doubt or warning about them.
  void conclude(Problem& problem);

 private:
  struct Given {
    Datum datum;
    Expr value;
    std::vector<PatchLoad> patches;
  };

  /// The size of a datum that would move the solution by about its own size.
  [[nodiscard]] double scale_of(const Datum& datum) const;
  /// Where and how the formula misses it, if it does.
  std::optional<std::string> misfit(const Given& given);

  ExactSolution solution_;
  double height_;
  double wave_number_;  ///< About that of the domain's lowest mode.
  bool supplies_source_ = false;
  std::size_t corner_forces_ = 0;
  std::vector<std::string> supplied_;  ///< The names of those that are more than rounding.
  std::vector<Given> given_;
};

}  // namespace biritz
