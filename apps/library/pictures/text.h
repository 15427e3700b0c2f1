#pragma once

#include <string>

#include "apps/library/pictures/canvas.h"

namespace biritz::app {

enum class Align : unsigned char { left, centre, right };

struct TextStyle {
  double size = 14;  ///< Of the em square, in pixels.
  Colour colour = kInk;
  Align align = Align::left;
  bool upward = false;  ///< Turned to read from the bottom to the top.
};

/// Draws one line of UTF-8. Half the height of a digit lies on either side of `anchor`.
void draw_text(Canvas& canvas, const std::string& text, Pixel anchor, const TextStyle& style = {});

double text_width(const std::string& text, double size);

}  // namespace biritz::app
