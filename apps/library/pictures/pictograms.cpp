#include "apps/library/pictures/pictograms.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "apps/library/mesh/section.h"
#include "apps/library/pictures/text.h"
#include "solvers/formula/summands.h"
#include "solvers/fundamental/loads/regions.h"
#include "solvers/geometry/regions/rim.h"
#include "solvers/problem/describe.h"

namespace biritz::app {
namespace {

using Kind = Pictogram::Kind;
using Pixels = std::vector<Pixel>;

constexpr Colour kLoadInk{150, 20, 130};
constexpr Colour kSupportInk{0, 100, 60};
constexpr std::array kMeanings{"clamped",    "simply supported", "guided",    "elastic edge", "cut",
                               "patch load", "line load",        "wall",      "column",       "pin",
                               "spring",     "point load",       "unbounded", "not converged"};
constexpr int kKeyRow = 26;
constexpr int kKeySample = 26;

/// An edge that is free has no pictogram.
std::optional<Kind> kind_of(const BoundaryCondition& condition) {
  const bool holds_slope = condition.gives(Trace::slope);
  if (condition.gives(Trace::value)) return holds_slope ? Kind::clamped_edge : Kind::supported_edge;
  if (holds_slope) return Kind::guided_edge;
  const bool is_free =
      condition.spring(Trace::shear).is_zero() && condition.spring(Trace::moment).is_zero();
  return is_free ? std::nullopt : std::optional(Kind::elastic_edge);
}

Vec2 in_view(const Point& point) { return {point[0], point.size() > 1 ? point[1] : 0}; }

void add_edges(const Problem& problem, std::vector<Pictogram>& pictograms) {
  const Domain& domain = problem.domain;
  const bool is_beam = domain.dimension() == 1;
  for (int part = 0; part < std::ssize(domain.parts()); ++part) {
    const BoundaryCondition& condition = problem.condition_on(part);
    const std::vector<Vec2> path =
        is_beam ? std::vector{in_view(part == 0 ? domain.bounds().min : domain.bounds().max)}
                : trace(domain.curve(part));
    if (const std::optional<Kind> kind = kind_of(condition))
      pictograms.push_back({is_beam && kind == Kind::supported_edge ? Kind::pin : *kind, path});
    const Expr shear = condition.datum(Trace::shear);
    if (!shear.is_zero()) {
      pictograms.push_back({is_beam ? Kind::point_load : Kind::line_load, path, "",
                            shear.constant().value_or(0) < 0});
    }
    if (!condition.datum(Trace::moment).is_zero())
      pictograms.push_back({Kind::note, {}, "with a moment on the boundary"});
  }
}

void add_region(Kind kind, const Domain& region, std::string name,
                std::vector<Pictogram>& pictograms) {
  if (region.dimension() == 1)
    pictograms.push_back(
        {kind, {in_view(region.bounds().min), in_view(region.bounds().max)}, name});
  for (const Loop& loop : region.outline()) {
    Pictogram& pictogram = pictograms.emplace_back(Pictogram{kind, {}, std::exchange(name, "")});
    for (const Curve& curve : loop)
      std::ranges::copy(trace(curve), std::back_inserter(pictogram.path));
  }
}

std::string load_in_words(const std::string& kind, const Expr& load) {
  const std::optional<double> value = load.constant();
  return value ? kind + ' ' + short_number(*value) : "a varying " + kind;
}

/// Terms such as 5*(x < 2) are drawn as the patches that they are, and the rest is a note.
void add_formula_load(const Problem& problem, std::vector<Pictogram>& pictograms) {
  const Box& bounds = problem.domain.bounds();
  const bool is_beam = problem.dimension() == 1;
  const Vec2 centre = in_view(centre_of(bounds));
  const double unit = problem.domain.size();
  const Vec2 half_sides = 1 / unit * (in_view(bounds.max) - centre) + Vec2{0, is_beam ? 1.0 : 0};
  const ExprVector position{centre.x + unit * coordinate(0), centre.y + unit * coordinate(1)};
  ExprVector rest;
  for (const Expr& term : summands(problem.equation.source)) {
    const auto pieces = fundamental::has_switch(term)
                            ? fundamental::split_at_switches(substitute(term, position), half_sides)
                            : std::nullopt;
    if (!pieces || pieces->size() != 1) {
      rest.push_back(term);
      continue;
    }
    const auto& [rim, load] = pieces->front();
    const std::string name = load_in_words("load", load);
    if (is_beam) {
      const auto [low, high] = bounds_of(rim);
      pictograms.push_back(
          {Kind::patch_load, {{centre.x + unit * low.x, 0}, {centre.x + unit * high.x, 0}}, name});
      continue;
    }
    for (const Curve& curve : rim) {
      pictograms.push_back({Kind::patch_load, trace(curve.rescaled(-1 / unit * centre, 1 / unit)),
                            &curve == rim.data() ? name : ""});
    }
  }
  if (const Expr load = sum(rest); !load.is_zero())
    pictograms.push_back(
        {Kind::note, {}, load_in_words("load", load) + (load.constant() ? " all over" : "")});
}

void add_supports_and_loads(const Problem& problem, std::vector<Pictogram>& pictograms) {
  const Plate& plate = problem.equation.plate;
  for (const PlateSupport& support : plate.supports) {
    if (const auto* at = std::get_if<Point>(&support.place))
      pictograms.push_back(
          {support.stiffness ? Kind::spring : Kind::pin, {in_view(*at)}, support.name});
    if (const auto* line = std::get_if<Segment>(&support.place))
      pictograms.push_back({Kind::wall, {line->start, line->end}, support.name});
    if (const auto* region = std::get_if<Domain>(&support.place))
      add_region(Kind::column, *region, support.name, pictograms);
  }
  for (const auto& [name, line] : plate.cuts)
    pictograms.push_back({Kind::cut, {line.start, line.end}, name});
  for (const PatchLoad& patch : plate.patch_loads)
    add_region(Kind::patch_load, patch.region, load_in_words("load", patch.load), pictograms);
  for (const auto& [line, load] : plate.line_loads)
    pictograms.push_back(
        {Kind::line_load, {line.start, line.end}, load_in_words("line load", load)});
  add_formula_load(problem, pictograms);
  if (problem.analysis) {
    for (const PrincipalForce& force : problem.analysis->forces)
      pictograms.push_back({Kind::note, {}, force_in_words(force, problem.dimension())});
  }
  if (plate.foundation > 0) pictograms.push_back({Kind::note, {}, "on a foundation"});
}

Colour ink_of(Kind kind) {
  if (kind == Kind::patch_load || kind == Kind::line_load || kind == Kind::point_load)
    return kLoadInk;
  return kind != Kind::cut && kind < Kind::unbounded ? kSupportInk : kInk;
}

Pixels regular_polygon(Pixel centre, double radius, int sides) {
  Pixels corners(sides + 1);
  for (int i = 0; i <= sides; ++i) {
    const double angle = 2 * std::numbers::pi * i / sides;
    corners[i] = centre + radius * Pixel{std::sin(angle), -std::cos(angle)};
  }
  return corners;
}

/// On a rim of paper, so that it shows on any colour.
void draw_lined(Labeller& labeller, const std::vector<Pixels>& lines, Pen pen) {
  for (const Pixels& line : lines) labeller.stroke(line, {kPaper, pen.width + 2, 0.8});
  for (const Pixels& line : lines) labeller.stroke(line, pen);
}

/// Outside the domain, which lies on the line's left.
void draw_edge(Labeller& labeller, Kind kind, const Pixels& line) {
  const Pen pen{kSupportInk, 1.5};
  const std::vector<Station> stations = stations_along(line, kind == Kind::elastic_edge ? 3.5 : 7);
  Pixels zigzag;
  for (std::size_t i = 0; i < stations.size(); ++i) {
    const auto [at, out] = stations[i];
    const Pixel along{out.y, -out.x};
    if (kind == Kind::clamped_edge) labeller.stroke(Pixels{at, at + 6 * out + 4 * along}, pen);
    if (kind == Kind::supported_edge)
      labeller.stroke(Pixels{at + 4.5 * out - 1.5 * along, at + 4.5 * out + 1.5 * along}, pen);
    if (kind == Kind::guided_edge) labeller.stroke(Pixels{at + 4 * out}, {kSupportInk, 4});
    if (kind == Kind::elastic_edge) zigzag.push_back(at + (i % 2 == 0 ? 1.5 : 7) * out);
  }
  labeller.stroke(zigzag, pen);
}

void draw_in_plan(Labeller& labeller, Kind kind, const Pixels& path) {
  const Pixel at = path.front();
  const Colour ink = ink_of(kind);
  if (kind <= Kind::elastic_edge) return draw_edge(labeller, kind, path);
  if (kind == Kind::cut) {
    std::vector<Pixels> dashes;
    Pixels arrow;  // Its forces are those on its right, so its direction matters.
    for (const auto& [middle, right] : stations_along(path, 12)) {
      const Pixel half = 3.5 * Pixel{right.y, -right.x};
      dashes.push_back({middle - half, middle + half});
      arrow = {middle - half + 4 * right, middle + half, middle - half - 4 * right};
    }
    dashes.push_back(arrow);
    draw_lined(labeller, dashes, {ink, 1.2});
  } else if (kind == Kind::patch_load || kind == Kind::column) {
    draw_lined(labeller, {path}, {ink, kind == Kind::column ? 2.4 : 1.2});
  } else if (kind == Kind::wall || kind == Kind::line_load) {
    draw_lined(labeller, {path}, {ink, kind == Kind::wall ? 4.5 : 2.6});
  } else if (kind == Kind::pin) {
    draw_lined(labeller, {regular_polygon(at, 4, 3)}, {ink, 4});
  } else if (kind == Kind::spring) {
    draw_lined(labeller, {regular_polygon(at, 7, 3)}, {ink, 1.8});
  } else if (kind == Kind::point_load) {
    draw_lined(labeller,
               {{at + Pixel{-4, -4}, at + Pixel{4, 4}}, {at + Pixel{-4, 4}, at + Pixel{4, -4}}},
               {ink, 2.4});
  } else {
    draw_lined(labeller, {regular_polygon(at, 8, kind == Kind::unbounded ? 16 : 4)}, {ink, 1.2});
  }
}

/// A mark that lies right of the middle has its outside there.
void draw_from_side(Labeller& labeller, const Pictogram& pictogram, const Pixels& path,
                    double middle) {
  const Kind kind = pictogram.kind;
  const Pixel at = path.front();
  const Pixel end = path.back();
  const Colour ink = ink_of(kind);
  if (kind <= Kind::elastic_edge) {
    const Pixel half{0, at.x > middle ? 11.0 : -11.0};
    labeller.stroke(Pixels{at + half, at - half}, {kInk, 1.8});
    draw_edge(labeller, kind, {at + half, at - half});
  } else if (kind == Kind::pin) {
    labeller.stroke(regular_polygon(at + Pixel{0, 8}, 4, 3), {ink, 4});
  } else if (kind == Kind::spring) {
    Pixels coil{at};
    for (int i = 1; i <= 4; ++i) coil.push_back(at + Pixel{i % 2 == 0 ? -4.0 : 4.0, 3.0 * i});
    coil.insert(coil.end(), {at + Pixel{5, 15}, at + Pixel{-5, 15}});
    labeller.stroke(coil, {ink, 1.6});
  } else if (kind == Kind::point_load) {
    const Pixel low = at - Pixel{0, 3};
    const Pixel high = at - Pixel{0, 20};
    const Pixel tip = pictogram.points_up ? high : low;
    const double back = pictogram.points_up ? 6 : -6;
    labeller.stroke(Pixels{low, high}, {ink, 2});
    labeller.stroke(Pixels{tip + Pixel{-4, back}, tip, tip + Pixel{4, back}}, {ink, 2});
  } else {
    const Pixel depth{0, kind == Kind::column ? 12.0 : -10.0};
    labeller.stroke(Pixels{at, at + depth, end + depth, end},
                    {ink, kind == Kind::column ? 2.4 : 1.2});
  }
}

}  // namespace

std::vector<Pictogram> pictograms_of(const Problem& problem) {
  std::vector<Pictogram> pictograms;
  if (problem.is_plate()) {
    add_edges(problem, pictograms);
    add_supports_and_loads(problem, pictograms);
  } else if (problem.dimension() != 2) {
    return pictograms;
  }
  for (const auto& [at, force] : problem.equation.plate.point_loads) {
    const std::string name = load_in_words(problem.is_plate() ? "force" : "source", force);
    pictograms.push_back({Kind::point_load, {in_view(at)}, name, force < 0});
  }
  std::ranges::stable_sort(pictograms, {}, &Pictogram::kind);
  return pictograms;
}

void draw_pictograms(Labeller& labeller, const Axes& axes, const std::vector<Pictogram>& pictograms,
                     Aspect aspect, const std::function<void()>& draw_outline) {
  const auto draw_one = [&](const Pictogram& pictogram) {
    if (pictogram.kind == Kind::note) return;
    const Pixels path = axes.pixels(pictogram.path);
    if (aspect == Aspect::plan) return draw_in_plan(labeller, pictogram.kind, path);
    draw_from_side(labeller, pictogram, path, axes.area.left + axes.area.width / 2.0);
  };
  const auto on_top = std::ranges::upper_bound(pictograms, Kind::patch_load, {}, &Pictogram::kind);
  std::for_each(pictograms.begin(), on_top, draw_one);
  draw_outline();
  std::for_each(on_top, pictograms.end(), draw_one);
}

void name_pictograms(Labeller& labeller, const Axes& axes, const std::vector<Pictogram>& pictograms,
                     Aspect aspect) {
  for (const Pictogram& pictogram : pictograms) {
    if (pictogram.kind == Kind::note || pictogram.name.empty()) continue;
    const Pixels path = axes.pixels(pictogram.path);
    const Colour ink = ink_of(pictogram.kind);
    if (aspect == Aspect::side) {
      const Pixel middle = 0.5 * (path.front() + path.back());
      const double drop = ink == kSupportInk ? 16 : pictogram.kind == Kind::point_load ? -24 : -12;
      const Pixel half{drop > 0 ? 1.0 : -1.0, 0};
      labeller.name_line(pictogram.name,
                         Pixels{middle + Pixel{0, drop} - half, middle + Pixel{0, drop} + half},
                         ink);
    } else if (path.size() == 1) {
      labeller.name_point(pictogram.name, path.front(), ink);
    } else {
      labeller.name_line(pictogram.name, path, ink);
    }
  }
}

PictogramKey::PictogramKey(const std::vector<Pictogram>& pictograms, Aspect aspect,
                           int canvas_width)
    : aspect_(aspect) {
  Pixel next{kLeftMargin, 0};
  for (const Pictogram& pictogram : pictograms) {
    const bool is_note = pictogram.kind == Kind::note;
    const std::string words =
        is_note ? pictogram.name : kMeanings[static_cast<int>(pictogram.kind)];
    if (std::ranges::count(entries_, words, &Entry::words) > 0) continue;
    const double width = (is_note ? 0 : kKeySample + 8) + text_width(words, Labeller::kSize) + 22;
    if (next.x + width > canvas_width && next.x > kLeftMargin)
      next = {kLeftMargin, next.y + kKeyRow};
    entries_.push_back({pictogram.kind, words, next});
    next.x += width;
  }
}

int PictogramKey::height() const {
  return entries_.empty() ? 0 : static_cast<int>(entries_.back().at.y) + kKeyRow + 8;
}

void PictogramKey::draw(Canvas& canvas) const {
  Labeller labeller(canvas, {0, canvas.height() - height(), canvas.width(), height()});
  for (const auto& [kind, words, offset] : entries_) {
    const Pixel left = offset + Pixel{0, canvas.height() - height() + kKeyRow / 2.0};
    const bool is_note = kind == Kind::note;
    draw_text(canvas, words, left + Pixel{is_note ? 0.0 : kKeySample + 8, 0},
              {.size = Labeller::kSize, .colour = kFaintInk});
    if (is_note) continue;
    Pixels sample{left, left + Pixel{kKeySample, 0}};
    const bool is_edge = kind <= Kind::elastic_edge;
    if (kind >= Kind::pin || (is_edge && aspect_ == Aspect::side))
      sample = {left + Pixel{kKeySample - 8, 0}};
    if (aspect_ == Aspect::side) {
      for (Pixel& point : sample) point.y += is_edge ? 0 : ink_of(kind) == kLoadInk ? 8 : -7;
      draw_from_side(labeller, {kind}, sample, INFINITY);
      continue;
    }
    if (kind == Kind::patch_load || kind == Kind::column)
      sample = {left + Pixel{12, -6}, left + Pixel{24, -6}, left + Pixel{24, 6},
                left + Pixel{12, 6}, left + Pixel{12, -6}};
    if (is_edge) labeller.stroke(sample, {kInk, 1.8});
    draw_in_plan(labeller, kind, sample);
  }
}

}  // namespace biritz::app
