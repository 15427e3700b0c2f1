#pragma once

#include <vector>

#include "solvers/problem/reading/boundary_cover.h"

namespace biritz {

/// The methods of the built-in equations take one condition on each part. So where covers have only
/// pieces of segments, arcs or circles, this puts a vertex at each change, and gives them the new
/// parts whole. A box or a disc becomes a polygon. It changes nothing if a piece is on an ellipse,
/// or the domain is not 2-D.
void split_edges(Domain& domain, std::vector<Cover>& covers);

}  // namespace biritz
