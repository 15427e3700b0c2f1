#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/library/pictures/canvas.h"

namespace biritz::app {

/// Places short texts on a plot, where they hide the least. None covers another. It knows only what
/// it is told of, so all that matters is drawn before the first label.
class Labeller {
 public:
  static constexpr double kSize = 13;

  /// What a label would hide: a detail is only avoided, and ink is covered only by `mark`.
  enum class Cover : unsigned char { detail = 1, ink = 30 };

  Labeller(Canvas& canvas, Rectangle area);

  /// Notes a line of this width, or for one point a dot.
  void keep_clear(std::span<const Pixel> line, double width, Cover cover = Cover::ink);
  /// Draws one as far as it lies in the area, and notes it.
  void stroke(std::span<const Pixel> line, Pen pen);

  // Each of these draws nothing if there is no room.

  /// Centred on a point. Returns whether there was room.
  bool label(const std::string& text, Pixel centre);
  /// Near a point, with a leader if it must stand off.
  void name_point(const std::string& text, Pixel at, Colour colour);
  /// Beside a line, best near its middle and on its right as the picture shows it.
  void name_line(const std::string& text, std::span<const Pixel> line, Colour colour);
  /// Dots, each with a text that is placed even where it must cover ink.
  void mark(std::span<const std::pair<Pixel, std::string>> points);

 private:
  /// A label lies at a distance from its anchor, in a unit direction.
  struct Spot {
    Pixel anchor;
    Pixel direction;
    double distance = 0;
    double penalty = 0;
  };

  static std::vector<Spot> spots_round(Pixel at, double reach);
  bool place(const std::string& text, std::span<const Spot> spots, Colour colour, bool must);
  [[nodiscard]] std::optional<double> cost_of(Rectangle box, bool may_cover_ink) const;
  template <class Visit>
  static void visit_segments(std::span<const Pixel> line, const Visit& visit);
  template <class Visit>
  void visit_cells(Rectangle box, const Visit& visit) const;

  Canvas* canvas_;
  Rectangle area_;
  int columns_;
  std::vector<unsigned char> covers_;  ///< For each cell of a few pixels, its worst `Cover`.
};

}  // namespace biritz::app
