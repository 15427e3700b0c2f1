#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/loss.h"
#include "engine/network.h"
#include "engine/plan/plan.h"

namespace biritz::newton {

/// Some neighbouring points of one term of a plan.
struct PointRange {
  int term = 0;
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// What the outputs of one term of a plan stand for.
struct ResidualSet {
  std::vector<int> loss_terms;  ///< For each, its index in `Loss::terms`.
  /// Whether each is summed over the points into one row, or else has a row for each point.
  bool is_summed = false;
};

/// Residuals that are weighted so that the loss is the plain sum of their squares.
///
/// Those on one point set are the outputs of one term of the plan, so its networks run forward once
/// for all of them. The cotangents of an output are those of a row of the Jacobian.
struct ResidualPlan {
  /// Its networks are the trained ones, then those that it reads through `stop_gradient`.
  Plan plan;
  /// The columns of the Jacobian, which are the plan's first parameters.
  std::size_t unknowns = 0;
  /// For each of the plan's networks, where its parameters start among all the weights.
  std::vector<std::size_t> origins;
  std::vector<ResidualSet> sets;  ///< By term of the plan.

  [[nodiscard]] PointRange all_points(int term) const { return {term, 0, plan.terms[term].count}; }
  /// They run through the points for the first output, then for the second, and so on.
  [[nodiscard]] std::int64_t rows(PointRange points) const {
    return plan.terms[points.term].outputs() * (sets[points.term].is_summed ? 1 : points.count);
  }
  [[nodiscard]] std::int64_t rows() const;
};

/// Splits a sum of squares into groups that share no trained network, in the order in which the
/// loss first names them. Residuals that train nothing are left out. Throws std::invalid_argument
/// for any other loss.
std::vector<ResidualPlan> plan_residuals(const Loss& loss, const std::vector<Network>& networks);

/// All the residuals of a sum of squares, in the order of its terms. Every parameter is an unknown.
ResidualPlan plan_whole_loss(const Loss& loss, const std::vector<Network>& networks);

// These two have no unknowns, and are only evaluated.

/// One term with these outputs, as they are.
ResidualPlan plan_values(const ExprVector& outputs, const PointSet& points, unsigned series,
                         const std::vector<Network>& networks);
/// The outputs of any loss, in the order of its terms, whose sums over the points are its means.
ResidualPlan plan_means(const Loss& loss, const std::vector<Network>& networks);

}  // namespace biritz::newton
