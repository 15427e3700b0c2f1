#pragma once

#include <vector>

#include "solvers/geometry/shape.h"
#include "solvers/geometry/vec2.h"

namespace biritz::app {

/// A plane flow at side × side evenly spaced points of a box, with x running fastest.
struct FlowGrid {
  Box bounds;
  int side = 0;
  std::vector<Vec2> velocities;  ///< NaN outside the domain.
};

/// Lines along the flow that keep about the same distance from each other.
std::vector<std::vector<Vec2>> trace_streamlines(const FlowGrid& flow);

}  // namespace biritz::app
