#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "solvers/fundamental/basis/radial.h"

// What poles and Laurent series share. Each is f = p(y) + ȳ·q(y), with y the offset from its site.
namespace biritz::fundamental {

/// The points that the vectorised sums take at a time.
inline constexpr std::size_t kLanes = 16;
using Lanes = std::array<double, kLanes>;

/// A short last batch repeats its last point.
inline Lanes gather(std::span<const Position> points, std::size_t first, int axis) {
  Lanes lanes;
  for (std::size_t i = 0; i < kLanes; ++i) {
    lanes[i] = points[std::min(first + i, points.size() - 1)][axis];
  }
  return lanes;
}

/// Entry n is a function's n-th derivative in y, times (−1)ⁿ/n!. For 1/y that is 1/yⁿ⁺¹.
using Slopes = std::array<Complex, 4>;
/// The same in each lane, with the real and imaginary parts apart.
using SlopeLanes = std::array<std::array<Lanes, 2>, 4>;

inline Slopes lane_of(const SlopeLanes& lanes, std::size_t i) {
  Slopes slopes;
  for (int n = 0; n < 4; ++n) slopes[n] = {lanes[n][0][i], lanes[n][1][i]};
  return slopes;
}

/// The jet of f, from the slopes of f itself and of q.
inline ComplexJet rational_jet(const Slopes& plain, const Slopes& mixed) {
  return {plain[0],       -plain[1], mixed[0], 2.0 * plain[2], -mixed[1], 0.0, -6.0 * plain[3],
          2.0 * mixed[2], 0.0,       0.0};
}

/// The jets of the real and imaginary parts of two functions.
inline std::array<Jet, 4> joined(const ComplexJet& first, const ComplexJet& second) {
  const std::array<Jet, 2> a = real_jets(first);
  const std::array<Jet, 2> b = real_jets(second);
  return {a[0], a[1], b[0], b[1]};
}

/// Those of q and of ȳ·q, where `mirror` is ȳ.
inline std::array<Jet, 4> jets_with_mirror(const Slopes& q, Complex mirror) {
  return joined(rational_jet(q, {}),
                rational_jet({mirror * q[0], mirror * q[1], mirror * q[2], mirror * q[3]}, q));
}

}  // namespace biritz::fundamental
