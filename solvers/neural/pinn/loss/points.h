#pragma once

#include <cstdint>
#include <vector>

#include "engine/point_selector.h"
#include "engine/table.h"
#include "solvers/geometry/cubature.h"
#include "solvers/neural/pinn/loss/terms.h"

namespace biritz::pinn {

/// The points that a site gets in each step, beside `inside` ones in the domain.
std::int64_t points_at(const Problem& problem, const PointGroup& site, std::int64_t inside);

/// The columns are the coordinates in space, and then weights whose mean is 1.
Table table_of(const Cubature& rule, int space);

/// The points of one site, for the steps of one round. A share of them is drawn by the size of the
/// residuals, and the rest are spread evenly.
class AdaptedPoints {
 public:
  struct Counts {
    std::int64_t even = 0;
    std::int64_t chosen = 0;
    int steps = 0;  ///< Of a round.
    int candidates_per_point = 8;
  };

  /// `size` is an expression at the site's own points, and reads these networks.
  AdaptedPoints(const PointGroup& site, const Expr& size, const std::vector<Network>& networks,
                Counts counts, const SelectionOptions& options);

  /// The site, with the current step's points as its rows.
  [[nodiscard]] const PointGroup& site() const { return site_; }
  /// It undoes the bias, so that a weighted mean over the points is a plain one over the site.
  [[nodiscard]] Expr weight() const;
  /// With this, the square of a residual that is far above the mean counts only by its first power,
  /// as in Huber's loss. So does its effect on the error, and a singularity cannot take over.
  [[nodiscard]] Expr robust_weight() const;

  /// Depends on nothing but its arguments.
  void draw(const Weights& weights, std::int64_t round);
  void take_step(int step_of_round);

 private:
  [[nodiscard]] Expr relative_size() const { return current_.column(current_.columns() - 1); }

  Counts counts_;
  std::uint64_t seed_;
  ExprVector columns_;  ///< The coordinates, any normal, and the size.
  PointSet spread_;
  PointSelector selector_;
  Table chosen_;
  std::vector<double> even_;
  double mean_size_ = 0;
  Table current_;  ///< The same columns, with the size in units of its mean.
  PointGroup site_;
};

}  // namespace biritz::pinn
