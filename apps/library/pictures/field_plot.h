#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/library/mesh/surface.h"
#include "apps/library/pictures/pictograms.h"

namespace biritz::app {

struct Panel {
  std::string caption;
  const Surface* surface = nullptr;
  std::vector<double> values;  ///< At the surface's nodes.
};

/// One field on one surface, or on several side by side, with a colour bar.
struct FieldPlot {
  enum class Style : unsigned char {
    contours,   ///< Bands between labelled lines.
    magnitude,  ///< Smooth, for an error, which is too rough for lines.
  };

  Heading heading;
  std::string value_name;
  Box bounds;                ///< Of the domain.
  std::optional<Axes> axes;  ///< In place of x and y at equal scales.
  Style style = Style::contours;
  /// The field has a singular point. Its scale then covers all but the most extreme nodes.
  bool unbounded = false;
  /// Its sign has a meaning, so it is blue below 0 and red above, even if it has only one sign.
  bool is_signed = false;
  bool points_down = false;  ///< On a line, whether positive values are drawn downward.
  std::vector<Panel> panels;
  std::vector<Pictogram> pictograms;
  std::vector<Marker> markers;
  std::vector<double> extremes;  ///< Values between the nodes, which the scale must reach.
  /// Drawn in place of the contours. Each has two points or more, and runs with the flow.
  std::vector<std::vector<Vec2>> streamlines;
};

Canvas draw(const FieldPlot& plot);

}  // namespace biritz::app
