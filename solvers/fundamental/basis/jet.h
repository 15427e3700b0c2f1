#pragma once

#include <array>
#include <initializer_list>
#include <span>

#include "solvers/geometry/vec2.h"

namespace biritz::fundamental {

/// A point or a direction in up to three dimensions. The other entries are 0.
using Position = std::array<double, 3>;
/// How often a derivative is taken along each axis.
using Powers = std::array<int, 3>;

inline Position position_of(Vec2 point) { return {point.x, point.y, 0}; }
inline Vec2 in_plane(const Position& point) { return {point[0], point[1]}; }

inline constexpr int kJetSize = 10;

/// A function's partial derivatives at one point, in the order of `jet_layout`: to the third order
/// in one and two dimensions, and to the second in three. It also serves as the weights of a linear
/// differential operator.
struct Jet : std::array<double, kJetSize> {
  Jet& operator+=(const Jet& other) {
    for (int i = 0; i < kJetSize; ++i) (*this)[i] += other[i];
    return *this;
  }
};

inline Jet operator+(Jet a, const Jet& b) { return a += b; }

inline Jet operator*(double factor, Jet jet) {
  for (double& entry : jet) entry *= factor;
  return jet;
}

inline Jet operator-(const Jet& a, const Jet& b) { return a + -1.0 * b; }

inline double dot(const Jet& weights, const Jet& jet) {
  double sum = 0;
  for (int i = 0; i < kJetSize; ++i) sum += weights[i] * jet[i];
  return sum;
}

/// The derivatives that a jet holds, up to this order.
std::span<const Powers> jet_layout(int dimension, int order = 3);

/// Where a jet holds the derivative along these axes.
int jet_index(int dimension, std::initializer_list<int> axes);

/// The order of the highest derivative that the operator takes.
int order_of(int dimension, const Jet& weights);

/// The operator that differentiates along each of the directions in turn.
Jet along(int dimension, std::initializer_list<Position> directions);

/// The Laplacian, or its derivative along `direction`.
Jet laplacian_operator(int dimension);
Jet laplacian_operator(int dimension, const Position& direction);

}  // namespace biritz::fundamental
