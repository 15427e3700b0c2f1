#pragma once

#include <vector>

#include "engine/graph/expr.h"

namespace biritz {

// What both samplers are made of. Random number 0 chooses among pieces, or gives a radius. The
// later ones place the point.

/// A random index, whose chance is in proportion to its weight.
Expr weighted_index(std::vector<double> weights);

/// values[index], as a plain number where all are the same, which keeps the graph small.
Expr entry_of(std::vector<double> values, const Expr& index);

/// Uniform on the unit sphere, from 2-D up.
ExprVector random_direction(int dimension);

}  // namespace biritz
