#pragma once

#include "solvers/geometry/sampler.h"
#include "solvers/intervals/region.h"
#include "solvers/problem/problem.h"

namespace biritz {

/// Uniform points of a constraint's place, with all the inputs. Only a boundary has a normal and a
/// part, and `Place::mean` gives the inside.
BoundarySampler sampler_of(const Problem& problem, const Constraint& constraint);

/// The same place, for interval bounds. It takes no account of `where`.
intervals::Region region_of(const Problem& problem, const Constraint& constraint);

/// The parts of the boundary that can take a condition: all but the faces that wrap round.
std::vector<int> bounding_parts(const Problem& problem);

}  // namespace biritz
