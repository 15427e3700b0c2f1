#pragma once

#include <string>
#include <vector>

#include "apps/pictures/frame.h"

namespace biritz::app {

struct Series {
  std::string name;          ///< For the legend, which a single series does not get.
  std::vector<Vec2> points;  ///< Those that the axes cannot show, such as NaN, are left out.
};

struct LinePlot {
  Heading heading;
  std::string x_name;
  std::string y_name;
  bool logarithmic = false;  ///< In y.
  std::vector<Series> series;
};

Canvas draw(const LinePlot& plot);

}  // namespace biritz::app
