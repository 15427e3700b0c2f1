#pragma once

#include <array>
#include <functional>
#include <random>
#include <vector>

#include "solvers/intervals/enclosure.h"

namespace biritz::intervals {

/// As a fraction of the coordinates. Doubles can tell no more.
inline constexpr double kSmallestSide = 1e-13;
/// Of each side, which then has about that share of its length left.
inline constexpr int kMostHalvings = 44;

/// The point that lies this share of the way from the box's least corner to its greatest.
Point point_in(const Box& box, double share = 0.5);
std::array<Box, 2> halves(const Box& box, int axis);

/// Nested boxes, each half as wide as the one before.
struct Descent {
  std::vector<Box> boxes;
  bool is_complete = false;  ///< Whether the last is as small as doubles allow.
};

/// Halves a box along these axes towards some random place at which `holds` stays true. That is
/// called when the formula has its bounds on the box that it is given.
Descent close_in(Enclosure& formula, const AxisSet& axes, const Box& box,
                 const std::function<bool(const Box&)>& holds, std::minstd_rand& random);

}  // namespace biritz::intervals
