#include "apps/library/pictures/domain_plot.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "apps/library/mesh/section.h"
#include "apps/library/pictures/axes.h"
#include "apps/library/pictures/shading.h"
#include "solvers/formula/spelling.h"
#include "solvers/problem/places.h"

namespace biritz::app {
namespace {

constexpr int kRoomForNames = 64;
constexpr std::size_t kMostLegendLines = 10;
constexpr Colour kInterior{236, 239, 243};
constexpr Colour kLoadInk{176, 32, 48};
constexpr Colour kSupportInk{24, 96, 64};

std::string legend_name(const Problem& problem, int part) {
  constexpr std::size_t kLongest = 60;
  const std::string words = condition_in_words(problem, part);
  return words.size() <= kLongest ? words : in_quotes(words, kLongest);
}

/// One entry for each type of condition that the problem has.
std::vector<LegendEntry> legend_for(const Problem& problem) {
  std::vector<LegendEntry> legend;
  for (int part = 0; part < std::ssize(problem.domain.parts()); ++part) {
    const std::string name = legend_name(problem, part);
    if (std::ranges::count(legend, name, &LegendEntry::name) > 0) continue;
    legend.push_back({name, series_colour(legend.size())});
  }
  return legend;
}

Colour colour_of(int part, const Problem& problem, const std::vector<LegendEntry>& legend) {
  return std::ranges::find(legend, legend_name(problem, part), &LegendEntry::name)->colour;
}

/// Adds the faces of an outer box that a projection does not show.
void list_hidden_faces(std::vector<LegendEntry>& legend, const Problem& problem) {
  const std::vector<Part>& parts = problem.domain.parts();
  for (int part = 4; problem.dimension() > 2 && part < std::ssize(parts) && parts[part].shape == 0;
       ++part) {
    if (legend.size() >= kMostLegendLines) {
      legend.back() = {"…", kPaper};
      return;
    }
    legend.push_back({parts[part].name + " (out of view)", colour_of(part, problem, legend)});
  }
}

/// A 1-D domain is drawn as a slender bar, whose ends are its two parts.
Box plane_bounds(const Domain& domain) {
  const Box& box = domain.bounds();
  if (domain.dimension() > 1) return box;
  return {{box.min[0], -domain.size() / 20}, {box.max[0], domain.size() / 20}};
}

std::vector<Loop> plane_outline(const Domain& domain) {
  if (domain.dimension() > 1) return projection_of(domain);
  const Box bar = plane_bounds(domain);
  return {{{Segment{{bar.min[0], bar.max[1]}, {bar.min[0], bar.min[1]}}, 0},
           {Segment{{bar.max[0], bar.min[1]}, {bar.max[0], bar.max[1]}}, 1}}};
}

void fill_interior(Canvas& canvas, const Axes& axes, std::vector<Loop> outline, int dimension) {
  if (dimension > 2) outline.resize(1);  // Projected holes may overlap, and need not go through.
  const Surface surface = triangulate(std::move(outline), 64);
  shade(canvas, surface, axes.pixels(surface.nodes), std::vector<double>(surface.nodes.size()),
        {.colours = {kInterior}});
}

/// Whether the part is the first of the longest that have its name.
bool bears_name(const Domain& domain, int index) {
  const std::vector<Part>& parts = domain.parts();
  const auto is_other = [&](const Part& part) { return part.name != parts[index].name; };
  const auto first = std::find_if(parts.rend() - index, parts.rend(), is_other).base();
  const auto last = std::find_if(parts.begin() + index, parts.end(), is_other);
  return std::ranges::max_element(first, last, {}, &Part::share) == parts.begin() + index;
}

/// Outside the domain if there is room, at the first free place along the curve.
void name_part(Labeller& labeller, const Axes& axes, const Curve& curve, const std::string& name,
               Colour colour) {
  for (const double side : {1, -1}) {
    for (const double t : {0.5, 0.25, 0.75, 0.0}) {
      const Vec2 away = side * curve.normal(t);
      if (labeller.label_beside(name, axes.pixel(curve.point(t)), {away.x, -away.y}, colour))
        return;
    }
  }
}

void mark_loads_and_probes(Canvas& canvas, Labeller& labeller, const Axes& axes,
                           const Problem& problem) {
  const auto pixel = [&](const Point& point) {
    return axes.pixel({point[0], problem.dimension() > 1 ? point[1] : 0});
  };
  const Plate& plate = problem.equation.plate;
  const auto draw_region = [&](const Domain& region, const std::string& name, Colour ink) {
    for (const Loop& loop : plane_outline(region)) {
      for (const Curve& curve : loop) canvas.polyline(axes.pixels(trace(curve)), {ink, 1.2});
    }
    labeller.label(name, pixel(centre_of(region.bounds())), ink);
  };
  const auto draw_line = [&](const Curve& line, const std::string& name, Colour ink, double width) {
    canvas.polyline(axes.pixels(trace(line)), {ink, width});
    name_part(labeller, axes, line, name, ink);
  };
  for (const PlateSupport& support : plate.supports) {
    if (const auto* at = std::get_if<Point>(&support.place))
      labeller.mark(support.name, pixel(*at), kSupportInk);
    if (const auto* line = std::get_if<Segment>(&support.place))
      draw_line({*line}, support.name, kSupportInk, 5);
    if (const auto* region = std::get_if<Domain>(&support.place))
      draw_region(*region, support.name, kSupportInk);
  }
  for (const PatchLoad& patch : plate.patch_loads) draw_region(patch.region, "load", kLoadInk);
  for (const LineLoad& load : plate.line_loads) draw_line({load.line}, "line load", kLoadInk, 2);
  for (const PointLoad& load : plate.point_loads) {
    labeller.mark(fmt::format("force {:g}", load.force), pixel(load.at), kLoadInk);
  }
  for (std::size_t i = 0; i < problem.probes.size(); ++i) {
    labeller.mark(fmt::format("probe {}", i + 1), pixel(problem.probes[i]));
  }
}

Heading heading_for(int dimension) {
  Heading heading{"The domain and its parts", "Each part has the colour of its condition"};
  if (dimension > 2) {
    heading.subtitle += fmt::format(". Projected from {} dimensions onto the first two", dimension);
  }
  return heading;
}

}  // namespace

std::string condition_in_words(const Problem& problem, int part) {
  std::vector<std::string> texts;
  for (const Constraint& constraint : problem.pde.constraints) {
    if (std::ranges::count(constraint.parts, part) == 0) continue;
    if (constraint.text.empty() && problem.is_built_in()) return problem.condition_on(part).type;
    texts.push_back((constraint.text.empty() ? constraint.name : constraint.text) +
                    (constraint.where.constant() ? "" : " in part"));
  }
  if (!texts.empty()) return fmt::to_string(fmt::join(texts, ", "));
  return std::ranges::count(bounding_parts(problem), part) > 0 ? "no condition" : "periodic";
}

Canvas draw_domain(const Problem& problem) {
  const Domain& domain = problem.domain;
  const Heading heading = heading_for(domain.dimension());
  std::vector<LegendEntry> legend = legend_for(problem);
  list_hidden_faces(legend, problem);
  const Axes axes = Axes::around(plane_bounds(domain), 520, kRoomForNames);
  Canvas canvas(std::max(heading.width(), axes.area.right() + legend_width(legend)),
                axes.area.bottom() + kBottomMargin);
  heading.draw(canvas);
  axes.draw_x_axis(canvas);
  if (domain.dimension() > 1) axes.draw_y_axis(canvas);
  draw_legend(canvas, legend, axes.area);

  const std::vector<Loop> outline = plane_outline(domain);
  fill_interior(canvas, axes, outline, domain.dimension());
  Labeller labeller(canvas, axes.area);
  for (const Loop& loop : outline) {
    for (const Curve& curve : loop) {
      const Colour colour = colour_of(curve.part, problem, legend);
      canvas.polyline(axes.pixels(trace(curve)), {colour, 3.5});
      if (!bears_name(domain, curve.part)) continue;
      name_part(labeller, axes, curve, domain.parts()[curve.part].name, colour);
    }
  }
  mark_loads_and_probes(canvas, labeller, axes, problem);
  return canvas;
}

}  // namespace biritz::app
