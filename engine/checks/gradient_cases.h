#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/loss.h"
#include "engine/network.h"

namespace biritz::checks {

struct Objective {
  Loss loss;
  Weights weights;
};

struct GradientCase {
  std::string name;
  std::function<Objective()> make;
};

/// Small losses on odd shapes, which between them use every scheme. Every back end runs this list.
const std::vector<GradientCase>& gradient_cases();

/// The same for sums of squares, which Gauss-Newton takes.
const std::vector<GradientCase>& residual_cases();

/// That of the case which has this name.
Objective objective_named(const std::vector<GradientCase>& cases, const std::string& name);

struct CaseShape {
  int dimension = 2;
  std::vector<int> widths;
  double fourier_scale = 0;  ///< 0 for a tanh first layer.
  int interior_points = 37;
  int boundary_points = 11;
};

/// Losses of the forms of the paper's methods, with made-up data on the unit cube.
Objective coupled_objective(const CaseShape& shape);
Objective direct_objective(const CaseShape& shape);

/// The residuals of a chain of two Poisson problems. With `joint`, a condition on u's slope ties
/// the two nets together.
Objective strong_objective(const CaseShape& shape, bool joint);

}  // namespace biritz::checks
