#include "apps/pictures/shading.h"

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

Triangle triangle_of(const std::array<int, 3>& corners, std::span<const Pixel> nodes,
                     std::span<const double> values) {
  const auto sample = [&](int node) { return Sample{nodes[node], values[node]}; };
  return {sample(corners[0]), sample(corners[1]), sample(corners[2])};
}

Sample between(const Sample& a, const Sample& b, double share) {
  return {{a.at.x + (b.at.x - a.at.x) * share, a.at.y + (b.at.y - a.at.y) * share},
          a.value + (b.value - a.value) * share};
}

/// The first pixel whose centre is at or past `place`.
int first_pixel(double place) { return static_cast<int>(std::ceil(place - 0.5)); }

void shade_triangle(Canvas& canvas, Triangle triangle, const Bands& bands) {
  std::ranges::sort(triangle, {}, [](const Sample& corner) { return corner.at.y; });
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
    for (int x = first_pixel(left.at.x); x < first_pixel(right.at.x); ++x) {
      canvas.set(x, y, bands.colours[bands.band_of(left.value + slope * (x + 0.5 - left.at.x))]);
    }
  }
}

}  // namespace

int Bands::band_of(double value) const {
  return static_cast<int>(std::clamp((value - first) / step, 0.0, count() - 1.0));
}

void shade(Canvas& canvas, const Surface& surface, std::span<const Pixel> nodes,
           std::span<const double> values, const Bands& bands) {
  for (const auto& corners : surface.triangles) {
    shade_triangle(canvas, triangle_of(corners, nodes, values), bands);
  }
}

std::vector<ContourPiece> contours(const Surface& surface, std::span<const Pixel> nodes,
                                   std::span<const double> values, const Bands& bands) {
  std::vector<ContourPiece> pieces;
  for (const auto& corners : surface.triangles) {
    Triangle triangle = triangle_of(corners, nodes, values);
    std::ranges::sort(triangle, {}, &Sample::value);
    const auto& [low, middle, high] = triangle;
    for (int level = bands.band_of(low.value) + 1; level <= bands.band_of(high.value); ++level) {
      const double value = std::clamp(bands.level(level), low.value, high.value);
      const auto cut = [value](const Sample& a, const Sample& b) {
        return a.value == b.value ? a.at
                                  : between(a, b, (value - a.value) / (b.value - a.value)).at;
      };
      pieces.push_back(
          {level, cut(low, high), value < middle.value ? cut(low, middle) : cut(middle, high)});
    }
  }
  return pieces;
}

}  // namespace biritz::app
