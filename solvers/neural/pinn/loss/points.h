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
/// residuals, and the rest are spread evenly. Each has a weight that undoes the bias, so the loss
/// stays the plain mean, and a singularity cannot take it over.
class AdaptedPoints {
 public:
  struct Counts {
    std::int64_t even = 0;
    std::int64_t chosen = 0;
    int steps = 0;  ///< Of a round.
  };

  /// `size` is an expression at the site's own points, and reads these networks.
  AdaptedPoints(const PointGroup& site, const Expr& size, const std::vector<Network>& networks,
                Counts counts, const SelectionOptions& options);

  /// The site, with the current step's points as its rows.
  [[nodiscard]] const PointGroup& site() const { return site_; }
  [[nodiscard]] Expr weight() const { return current_.column(current_.columns() - 1); }

  /// Depends on nothing but its arguments.
  void draw(const Weights& weights, std::int64_t round);
  void take_step(int step_of_round);

 private:
  Counts counts_;
  std::uint64_t seed_;
  ExprVector columns_;  ///< The coordinates, any normal, and the size.
  PointSet spread_;
  PointSelector selector_;
  Table chosen_;
  std::vector<double> even_;
  double mean_size_ = 0;
  Table current_;  ///< The same columns, but for the weight in place of the size.
  PointGroup site_;
};

}  // namespace biritz::pinn
