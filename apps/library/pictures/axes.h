#pragma once

#include <string>
#include <vector>

#include "apps/library/pictures/axis.h"
#include "apps/library/pictures/canvas.h"
#include "solvers/geometry/shape.h"

namespace biritz::app {

// The margins round a plot, in pixels.
constexpr int kHeadingHeight = 84;
constexpr int kLeftMargin = 96;
constexpr int kBottomMargin = 68;

struct Heading {
  std::string title;
  std::string subtitle;
  std::string warning;  ///< A third line, in red.

  /// The width of a canvas that shows it whole.
  [[nodiscard]] int width() const;
  void draw(Canvas& canvas) const;
};

struct Marker {
  Vec2 at;
  std::string text;
};

/// A part of a canvas with two axes.
struct Axes {
  Rectangle area;
  Axis x;
  Axis y;

  /// For the first two coordinates of `bounds`, at equal scales unless the box is very slender. The
  /// area's longer side is about `size`, and `padding` pixels of it stay free on every side.
  static Axes around(const Box& bounds, int size, int padding);

  [[nodiscard]] Pixel pixel(Vec2 point) const {
    return {area.left + x.share(point.x) * area.width,
            area.bottom() - y.share(point.y) * area.height};
  }
  [[nodiscard]] std::vector<Pixel> pixels(const std::vector<Vec2>& points) const;
  [[nodiscard]] std::vector<std::pair<Pixel, std::string>> pixels(
      const std::vector<Marker>& markers) const;

  void draw_grid(Canvas& canvas) const;
  void draw_x_axis(Canvas& canvas) const;
  void draw_y_axis(Canvas& canvas) const;
};

struct LegendEntry {
  std::string name;
  Colour colour;
};

/// The room that a legend needs to the right of a plot.
int legend_width(const std::vector<LegendEntry>& entries);
void draw_legend(Canvas& canvas, const std::vector<LegendEntry>& entries, Rectangle plot);

}  // namespace biritz::app
