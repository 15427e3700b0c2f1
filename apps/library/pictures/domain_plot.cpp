#include "apps/library/pictures/domain_plot.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "apps/library/mesh/section.h"
#include "apps/library/pictures/pictograms.h"
#include "apps/library/pictures/shading.h"
#include "solvers/formula/spelling.h"
#include "solvers/problem/places.h"

namespace biritz::app {
namespace {

constexpr int kRoomForNames = 64;
constexpr std::size_t kMostLegendLines = 10;
constexpr Colour kInterior{236, 239, 243};
constexpr Colour kLoadedInterior{238, 208, 234};
constexpr std::size_t kMostNamedProbes = 50;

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

/// A 1-D domain is drawn as a line, with a bar at each end. Those are its two parts.
Box plane_bounds(const Domain& domain) {
  const Box& box = domain.bounds();
  if (domain.dimension() > 1) return box;
  return {{box.min[0], -domain.size() / 20}, {box.max[0], domain.size() / 20}};
}

std::vector<Loop> plane_outline(const Domain& domain) {
  if (domain.dimension() > 1) return projection_of(domain);
  Box bar = plane_bounds(domain);
  bar.min[1] /= 3;
  bar.max[1] /= 3;
  return {{{Segment{{bar.min[0], bar.max[1]}, {bar.min[0], bar.min[1]}}, 0},
           {Segment{{bar.max[0], bar.min[1]}, {bar.max[0], bar.max[1]}}, 1}}};
}

void fill_interior(Canvas& canvas, const Axes& axes, std::vector<Loop> outline, int dimension) {
  if (dimension > 2) outline.resize(1);  // Projected holes may overlap, and need not go through.
  const Surface surface = triangulate(std::move(outline), 64);
  shade(canvas, surface, axes.pixels(surface.nodes), std::vector<double>(surface.nodes.size()),
        {.colours = {kInterior}});
}

/// How often the lines, which together are closed, wind round each pixel of a row.
std::vector<int> windings_on(int row, int width, const std::vector<std::vector<Pixel>>& lines) {
  std::vector<int> windings(width + 1);
  const double y = row + 0.5;
  for (const std::vector<Pixel>& line : lines) {
    for (std::size_t i = 1; i < line.size(); ++i) {
      const Pixel from = line[i - 1];
      const Pixel to = line[i];
      if ((from.y < y) == (to.y < y)) continue;
      const double x = std::lerp(from.x, to.x, (y - from.y) / (to.y - from.y));
      windings[std::lround(std::clamp<double>(x, 0, width))] += from.y < y ? 1 : -1;
    }
  }
  std::partial_sum(windings.begin(), windings.end(), windings.begin());
  return windings;
}

/// A patch's rim alone does not show which side is loaded, as most of it may lie on the outline.
void tint_patches(Canvas& canvas, const Axes& axes, const std::vector<Loop>& outline,
                  const std::vector<Pictogram>& pictograms) {
  std::vector<std::vector<Pixel>> rims;
  for (const Pictogram& each : pictograms) {
    if (each.kind == Pictogram::Kind::patch_load) rims.push_back(axes.pixels(each.path));
  }
  if (rims.empty()) return;
  std::vector<std::vector<Pixel>> edges;
  for (const Curve& curve : outline | std::views::join) edges.push_back(axes.pixels(trace(curve)));
  for (int y = axes.area.top; y < axes.area.bottom(); ++y) {
    const std::vector<int> in_patches = windings_on(y, canvas.width(), rims);
    const std::vector<int> in_plate = windings_on(y, canvas.width(), edges);
    for (int x = 0; x < canvas.width(); ++x) {
      if (in_patches[x] != 0 && in_plate[x] != 0) canvas.set_run(x, x + 1, y, kLoadedInterior);
    }
  }
}

/// Whether the part is the first of the longest that have its name.
bool bears_name(const Domain& domain, int index) {
  const std::vector<Part>& parts = domain.parts();
  const auto is_other = [&](const Part& part) { return part.name != parts[index].name; };
  const auto first = std::find_if(parts.rend() - index, parts.rend(), is_other).base();
  const auto last = std::find_if(parts.begin() + index, parts.end(), is_other);
  return std::ranges::max_element(first, last, {}, &Part::share) == parts.begin() + index;
}

/// Draws the probes too, as all must be drawn before any is named.
void name_all(Labeller& labeller, const Axes& axes, const Problem& problem,
              const std::vector<Pictogram>& pictograms, Aspect aspect) {
  std::vector<Pixel> probes;
  probes.reserve(problem.probes.size());
  for (const Point& at : problem.probes) {
    probes.push_back(axes.pixel({at[0], problem.dimension() > 1 ? at[1] : 0}));
    labeller.stroke({&probes.back(), 1}, {kInk, 6});
  }
  name_pictograms(labeller, axes, pictograms, aspect);
  for (std::size_t i = 0; i < std::min(probes.size(), kMostNamedProbes); ++i)
    labeller.name_point(fmt::format("probe {}", i + 1), probes[i], kInk);
}

Heading heading_for(const Problem& problem) {
  const int dimension = problem.dimension();
  const std::string& load_case = problem.equation.plate.case_name;
  Heading heading{
      load_case.empty() ? "The domain and its parts" : "The loads of " + in_quotes(load_case, 60),
      "Each part has the colour of its condition"};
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
  const Heading heading = heading_for(problem);
  std::vector<LegendEntry> legend = legend_for(problem);
  list_hidden_faces(legend, problem);
  const Axes axes = Axes::around(plane_bounds(domain), 520, kRoomForNames);
  const Aspect aspect = domain.dimension() == 1 ? Aspect::side : Aspect::plan;
  std::vector<Pictogram> pictograms = pictograms_of(problem);
  std::erase_if(pictograms,
                [](const Pictogram& each) { return each.kind <= Pictogram::Kind::elastic_edge; });
  const int width = std::max(heading.width(), axes.area.right() + legend_width(legend));
  const PictogramKey key(pictograms, aspect, width);
  Canvas canvas(width, axes.area.bottom() + kBottomMargin + key.height());
  heading.draw(canvas);
  key.draw(canvas);
  axes.draw_x_axis(canvas);
  if (domain.dimension() > 1) axes.draw_y_axis(canvas);
  draw_legend(canvas, legend, axes.area);

  const std::vector<Loop> outline = plane_outline(domain);
  Labeller labeller(canvas, axes.area);
  if (aspect == Aspect::plan) {
    fill_interior(canvas, axes, outline, domain.dimension());
    tint_patches(canvas, axes, outline, pictograms);
  } else {
    labeller.stroke(
        axes.pixels(std::vector<Vec2>{{domain.bounds().min[0], 0}, {domain.bounds().max[0], 0}}),
        {kInk, 3});
  }
  draw_pictograms(labeller, axes, pictograms, aspect, [&] {
    for (const Curve& curve : outline | std::views::join)
      labeller.stroke(axes.pixels(trace(curve)), {colour_of(curve.part, problem, legend), 3.5});
  });
  name_all(labeller, axes, problem, pictograms, aspect);
  for (const Curve& curve : outline | std::views::join) {
    if (!bears_name(domain, curve.part)) continue;
    labeller.name_line(domain.parts()[curve.part].name, axes.pixels(trace(curve)),
                       colour_of(curve.part, problem, legend));
  }
  return canvas;
}

}  // namespace biritz::app
