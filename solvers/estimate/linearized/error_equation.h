#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/linalg/matrix.h"
#include "solvers/estimate/linearized/assessment.h"
#include "solvers/neural/pinn/ansatz/window.h"
#include "solvers/neural/pinn/loss/terms.h"

namespace biritz::linearized {

/// Some expressions at fresh points, and their derivatives in the parameters. The rows are scaled
/// so that the sum of a block's squares is a mean square.
struct WeightedRows {
  std::vector<double> values;
  std::vector<double> jacobian;     ///< Column-major.
  std::vector<std::int64_t> first;  ///< The first row of each block, and then the number of rows.

  [[nodiscard]] int count() const { return static_cast<int>(values.size()); }
  [[nodiscard]] int blocks() const { return static_cast<int>(first.size()) - 1; }
  [[nodiscard]] MatrixView columns(int first_column, int width) const;
  /// Of a column that has one entry for each row.
  template <class Number>
  [[nodiscard]] std::span<Number> block(std::span<Number> column, int index) const {
    return column.subspan(first[index], first[index + 1] - first[index]);
  }
};

/// The equation of one window's error, to the first order. A change d of the window's parameters
/// changes the residuals by `terms.jacobian`·d, and the answer by `unknowns.jacobian`·d.
struct ErrorEquation {
  int parameters = 0;     ///< Any further columns of `terms` are those of the window before.
  WeightedRows terms;     ///< A block for each of `Terms::list`, times its weight.
  WeightedRows unknowns;  ///< A block for each field, and then a row for each trained constant.
  std::vector<pinn::Scale> fields;  ///< The mean and the standard deviation of each.
  std::vector<double> term_weights;
  /// With these, the parameters move each block of `unknowns` by about as much as each term.
  std::vector<double> unknown_weights;
  /// The most that an equation outweighs its derivatives in t, for smooth changes. A wave that
  /// crosses the domain n times in the window makes it about n. It is 0 without time.
  double swiftness = 0;
};

/// Roughly the root mean square, from a few of the site's points.
double rms_at(const pinn::PointGroup& site, const Expr& expression, const Weights& weights);

/// Roughly how much a term's residual changes if each field makes a smooth change of this size,
/// or how much its derivatives in t do.
double smooth_response(const Problem& problem, const pinn::Terms& terms, int term,
                       const TimeWindow& window, std::span<const double> changes,
                       bool only_in_time = false);

ErrorEquation error_equation(const Problem& problem, const pinn::Terms& terms,
                             const TimeWindow& window, const AssessmentOptions& options);

}  // namespace biritz::linearized
