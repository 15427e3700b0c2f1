#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/loss.h"
#include "engine/network.h"
#include "engine/plan/plan.h"

namespace biritz::newton {

/// The residuals of networks that must be solved for together.
///
/// Each term of the plan is one residual, weighted so that the loss is the plain sum of its squares
/// over the points. Its cotangents are then those of a row of the Jacobian. The rows run through
/// the points of the first term, then those of the second, and so on.
struct ResidualPlan {
  /// Its networks are the trained ones, then those that it reads through `stop_gradient`.
  Plan plan;
  /// The columns of the Jacobian, which are the plan's first parameters.
  std::size_t unknowns = 0;
  /// For each of the plan's networks, where its parameters start among all the weights.
  std::vector<std::size_t> origins;

  [[nodiscard]] std::int64_t rows() const;
};

/// Splits a sum of squares into groups that share no trained network, in the order in which the
/// loss first names them. Throws std::invalid_argument for any other loss.
std::vector<ResidualPlan> plan_residuals(const Loss& loss, const std::vector<Network>& networks);

}  // namespace biritz::newton
