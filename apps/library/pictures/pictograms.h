#pragma once

#include <functional>
#include <string>
#include <vector>

#include "apps/library/pictures/axes.h"
#include "apps/library/pictures/labeller.h"
#include "solvers/problem/problem.h"

// A problem's supports and loads as an engineer draws them: a plate's in plan, and a beam's from
// the side, on the line y = 0.
namespace biritz::app {

struct Pictogram {
  /// In the order in which they are drawn, and listed in a key.
  enum class Kind : unsigned char {
    clamped_edge,
    supported_edge,
    guided_edge,
    elastic_edge,
    cut,
    patch_load,
    line_load,
    wall,
    column,
    pin,
    spring,  ///< A pin that yields.
    point_load,
    unbounded,
    unconverged,
    note,  ///< Only its name, in the key.
  };

  Kind kind;
  /// One point, or a line with the domain on its left. In a beam's patch or column, its two ends.
  std::vector<Vec2> path;
  std::string name;
  bool points_up = false;  ///< For a beam's force.
};

/// Empty unless it is a plate or a beam, or has point sources in the plane.
std::vector<Pictogram> pictograms_of(const Problem& problem);

enum class Aspect : unsigned char { plan, side };

/// The pictograms are sorted by kind. The domain's outline is drawn over patches, and under walls.
void draw_pictograms(Labeller& labeller, const Axes& axes, const std::vector<Pictogram>& pictograms,
                     Aspect aspect, const std::function<void()>& draw_outline);
void name_pictograms(Labeller& labeller, const Axes& axes, const std::vector<Pictogram>& pictograms,
                     Aspect aspect);

/// Says what each kind of pictogram means, in rows below a plot.
class PictogramKey {
 public:
  PictogramKey(const std::vector<Pictogram>& pictograms, Aspect aspect, int canvas_width);

  [[nodiscard]] int height() const;
  /// At the bottom.
  void draw(Canvas& canvas) const;

 private:
  struct Entry {
    Pictogram::Kind kind;
    std::string words;
    Pixel at;
  };

  Aspect aspect_;
  std::vector<Entry> entries_;
};

}  // namespace biritz::app
