#include "apps/library/pictures/shading.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace biritz::app {
namespace {

struct Sample {
  Pixel at;
  double value;
};

using Triangle = std::array<Sample, 3>;

/// With its corners in rising order of `key`, a function of a node.
template <class Key>
Triangle triangle_of(std::array<int, 3> corners, std::span<const Pixel> nodes,
                     std::span<const double> values, Key key) {
  for (const int first : {0, 1, 0}) {
    if (key(corners[first + 1]) < key(corners[first]))
      std::swap(corners[first], corners[first + 1]);
  }
  const auto sample = [&](int node) { return Sample{nodes[node], values[node]}; };
  return {sample(corners[0]), sample(corners[1]), sample(corners[2])};
}

Sample between(const Sample& a, const Sample& b, double share) {
  return {{a.at.x + (b.at.x - a.at.x) * share, a.at.y + (b.at.y - a.at.y) * share},
          a.value + (b.value - a.value) * share};
}

/// The first pixel whose centre is at or past `place`.
int first_pixel(double place) { return static_cast<int>(std::ceil(place - 0.5)); }

void shade_triangle(Canvas& canvas, const Triangle& triangle, const Bands& bands) {
  const auto& [top, middle, bottom] = triangle;
  for (int y = first_pixel(top.at.y); y < first_pixel(bottom.at.y); ++y) {
    const double centre = y + 0.5;
    const auto cut = [centre](const Sample& a, const Sample& b) {
      return between(a, b, (centre - a.at.y) / (b.at.y - a.at.y));
    };
    Sample left = cut(top, bottom);
    Sample right = centre < middle.at.y ? cut(top, middle) : cut(middle, bottom);
    if (right.at.x < left.at.x) std::swap(left, right);
    const double slope = (right.value - left.value) / (right.at.x - left.at.x);
    for (int x = first_pixel(left.at.x), end = first_pixel(right.at.x); x < end; ++x) {
      canvas.set(x, y, bands.colours[bands.band_of(left.value + slope * (x + 0.5 - left.at.x))]);
    }
  }
}

}  // namespace

void shade(Canvas& canvas, const Surface& surface, std::span<const Pixel> nodes,
           std::span<const double> values, const Bands& bands) {
  for (const auto& corners : surface.triangles) {
    shade_triangle(canvas,
                   triangle_of(corners, nodes, values, [&](int node) { return nodes[node].y; }),
                   bands);
  }
}

std::vector<ContourPiece> contours(const Surface& surface, std::span<const Pixel> nodes,
                                   std::span<const double> values, const Bands& bands) {
  std::vector<ContourPiece> pieces;
  for (const auto& corners : surface.triangles) {
    const auto [low, middle, high] =
        triangle_of(corners, nodes, values, [&](int node) { return values[node]; });
    const double spacing = std::hypot(high.at.x - low.at.x, high.at.y - low.at.y) * bands.step /
                           (high.value - low.value);
    for (int level = bands.band_of(low.value) + 1; level <= bands.band_of(high.value); ++level) {
      const double value = std::clamp(bands.level(level), low.value, high.value);
      const auto cut = [value](const Sample& a, const Sample& b) {
        return a.value == b.value ? a.at
                                  : between(a, b, (value - a.value) / (b.value - a.value)).at;
      };
      pieces.push_back({level, cut(low, high),
                        value < middle.value ? cut(low, middle) : cut(middle, high), spacing});
    }
  }
  return pieces;
}

}  // namespace biritz::app
