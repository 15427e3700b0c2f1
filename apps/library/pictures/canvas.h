#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "apps/library/pictures/colour.h"

namespace biritz::app {

/// A place on a canvas, from its top left corner. Pixel (i, j) has its centre at (i + ½, j + ½).
struct Pixel {
  double x = 0;
  double y = 0;
};

inline Pixel operator+(Pixel a, Pixel b) { return {a.x + b.x, a.y + b.y}; }
inline Pixel operator-(Pixel a, Pixel b) { return {a.x - b.x, a.y - b.y}; }
inline Pixel operator*(double factor, Pixel a) { return {factor * a.x, factor * a.y}; }

/// A point of a line, and the unit vector to the line's right as the picture shows it.
struct Station {
  Pixel at;
  Pixel right;
};

/// Evenly along a line, about `spacing` apart unless they would be thousands.
std::vector<Station> stations_along(std::span<const Pixel> line, double spacing);

struct Rectangle {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;

  [[nodiscard]] int right() const { return left + width; }
  [[nodiscard]] int bottom() const { return top + height; }
};

struct Pen {
  Colour colour = kInk;
  double width = 1;
  double opacity = 1;
};

/// An image to draw on, at first blank. What falls outside it is left out.
class Canvas {
 public:
  Canvas(int width, int height);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }

  /// The pixels of one row from `start` up to `end`.
  void set_run(int start, int end, int y, Colour colour) {
    if (y < 0 || y >= height_) return;
    Colour* const row = &pixels_[index(0, y)];
    for (int x = std::max(start, 0), last = std::min(end, width_); x < last; ++x) row[x] = colour;
  }
  void blend(int x, int y, Colour colour, double opacity) {
    if (holds(x, y)) pixels_[index(x, y)] = mix(pixels_[index(x, y)], colour, opacity);
  }
  void fill(Rectangle area, Colour colour, double opacity = 1);
  /// A line of one pixel just outside `area`.
  void border(Rectangle area, Colour colour);
  /// Anti-aliased, with round ends: a line from a point to itself is a dot.
  void line(Pixel from, Pixel to, Pen pen) { line(from, to, pen, {0, 0, width_, height_}); }
  /// Only the part of it that lies within `area`.
  void line(Pixel from, Pixel to, Pen pen, Rectangle area);
  void polyline(std::span<const Pixel> points, Pen pen);

  /// The contents of a PNG file.
  [[nodiscard]] std::string png() const;

  std::string title;  ///< What it shows, for those who cannot see it.

 private:
  [[nodiscard]] bool holds(int x, int y) const {
    return x >= 0 && x < width_ && y >= 0 && y < height_;
  }
  [[nodiscard]] std::size_t index(int x, int y) const {
    return static_cast<std::size_t>(y) * width_ + x;
  }

  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

}  // namespace biritz::app
