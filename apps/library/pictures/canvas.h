#pragma once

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

  /// Whether nothing has been drawn here.
  [[nodiscard]] bool is_blank(int x, int y) const {
    return !holds(x, y) || pixels_[index(x, y)] == kPaper;
  }

  void set(int x, int y, Colour colour) {
    if (holds(x, y)) pixels_[index(x, y)] = colour;
  }
  void blend(int x, int y, Colour colour, double opacity) {
    if (holds(x, y)) pixels_[index(x, y)] = mix(pixels_[index(x, y)], colour, opacity);
  }
  void fill(Rectangle area, Colour colour, double opacity = 1);
  /// A line of one pixel just outside `area`.
  void border(Rectangle area, Colour colour);
  /// Anti-aliased, with round ends: a line from a point to itself is a dot.
  void line(Pixel from, Pixel to, Pen pen);
  void polyline(std::span<const Pixel> points, Pen pen);

  /// The contents of a PNG file.
  [[nodiscard]] std::string png() const;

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
