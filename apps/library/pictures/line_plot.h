#pragma once

#include <string>
#include <vector>

#include "apps/library/pictures/pictograms.h"

namespace biritz::app {

struct Series {
  std::string name;           ///< For the legend, which a single series does not get.
  std::vector<Vec2> points;   ///< A NaN leaves a gap.
  bool is_scattered = false;  ///< Dots, with no line through them.
};

struct LinePlot {
  Heading heading;
  std::string x_name;
  std::string y_name;
  bool logarithmic = false;  ///< In y.
  bool counts = false;       ///< Whether x is a whole number.
  std::vector<Series> series;
  std::vector<Marker> markers;
  bool points_down = false;           ///< Whether y rises downward.
  std::vector<Pictogram> pictograms;  ///< Of a beam, which is then drawn above the curves.
};

Canvas draw(const LinePlot& plot);

}  // namespace biritz::app
