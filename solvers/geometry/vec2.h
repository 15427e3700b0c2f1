#pragma once

#include <cmath>

namespace biritz {

/// A point or a direction in the plane.
struct Vec2 {
  double x = 0;
  double y = 0;

  bool operator==(const Vec2&) const = default;
};

inline Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
inline Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
inline Vec2 operator*(double factor, Vec2 a) { return {factor * a.x, factor * a.y}; }
inline double dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
/// Positive if `b` points to the left of `a`.
inline double cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
inline double norm(Vec2 a) { return std::sqrt(dot(a, a)); }
/// Anticlockwise from `a` to `b`, between −π and π.
inline double angle_between(Vec2 a, Vec2 b) { return std::atan2(cross(a, b), dot(a, b)); }
inline Vec2 rotated(Vec2 a, double angle) {
  return std::cos(angle) * a + std::sin(angle) * Vec2{-a.y, a.x};
}

}  // namespace biritz
