#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "apps/library/mesh/surface.h"
#include "apps/library/pictures/canvas.h"

namespace biritz::app {

/// Evenly spaced levels, with one colour between each two. The outer bands have no end.
struct Bands {
  double first = 0;
  double step = 1;
  std::vector<Colour> colours;

  [[nodiscard]] int count() const { return static_cast<int>(colours.size()); }
  /// The lower edge of band `index`.
  [[nodiscard]] double level(int index) const { return first + index * step; }
  [[nodiscard]] int band_of(double value) const {
    return static_cast<int>(std::clamp((value - first) / step, 0.0, count() - 1.0));
  }
};

// In both functions `nodes` and `values` belong to the surface's nodes, and the field is linear on
// each triangle. No value is NaN or infinite.

void shade(Canvas& canvas, const Surface& surface, std::span<const Pixel> nodes,
           std::span<const double> values, const Bands& bands);

struct ContourPiece {
  int level;  ///< See `Bands::level`.
  Pixel from;
  Pixel to;
  double spacing;  ///< About how many pixels lie between it and the next level.
};

/// The lines between the bands.
std::vector<ContourPiece> contours(const Surface& surface, std::span<const Pixel> nodes,
                                   std::span<const double> values, const Bands& bands);

}  // namespace biritz::app
