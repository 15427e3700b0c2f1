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

/// The first pixel whose centre is at or past `place`. Without SSE4, `ceil` is slow.
int first_pixel(double place) {
  const auto whole = static_cast<int>(place);
  return whole + static_cast<int>(place > whole + 0.5);
}

void shade_triangle(Canvas& canvas, const Triangle& triangle, const Bands& bands) {
  const auto& [top, middle, bottom] = triangle;
  const int band = bands.band_of(top.value);
  const bool is_plain = band == bands.band_of(middle.value) && band == bands.band_of(bottom.value);
  for (int y = first_pixel(top.at.y), last = first_pixel(bottom.at.y); y < last; ++y) {
    const double centre = y + 0.5;
    const auto cut = [centre](const Sample& a, const Sample& b) {
      return between(a, b, (centre - a.at.y) / (b.at.y - a.at.y));
    };
    Sample left = cut(top, bottom);
    Sample right = centre < middle.at.y ? cut(top, middle) : cut(middle, bottom);
    if (right.at.x < left.at.x) std::swap(left, right);
    const int start = first_pixel(left.at.x);
    const int end = first_pixel(right.at.x);
    if (is_plain) {
      canvas.set_run(start, end, y, bands.colours[band]);
      continue;
    }
    const double slope = (right.value - left.value) / (right.at.x - left.at.x);
    for (int x = start; x < end; ++x) {
      const double value = left.value + slope * (x + 0.5 - left.at.x);
      canvas.set_run(x, x + 1, y, bands.colours[bands.band_of(value)]);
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
