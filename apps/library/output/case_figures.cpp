#include "apps/library/output/case_figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/library/output/case_report.h"
#include "apps/library/pictures/domain_plot.h"
#include "apps/library/pictures/line_plot.h"
#include "solvers/formula/spelling.h"
#include "solvers/fundamental/results/extremes.h"
#include "solvers/problem/reading/values.h"

namespace biritz::app {
namespace {

constexpr std::size_t kMostCurves = 7;  // As many as have colours of their own.
constexpr std::size_t kLongestCaseName = 40;

/// A curve for each case, or for too many just the greatest and the least.
std::vector<Series> case_curves(
    const Report& whole, const std::vector<double>& places,
    const std::function<std::vector<double>(const Report&)>& values_in) {
  std::vector<Series> curves;
  for (const Report& each : cases_in(whole)) {
    const std::string& name = each.problem->equation.plate.case_name;
    Series& curve = curves.emplace_back(
        Series{name.size() <= kLongestCaseName ? name : in_quotes(name, kLongestCaseName)});
    curve.points.resize(places.size());
    std::ranges::transform(places, values_in(each), curve.points.begin(),
                           [](double place, double value) { return Vec2{place, value}; });
  }
  if (curves.size() <= kMostCurves) return curves;
  std::vector<Series> bounds{{"greatest of all", curves[0].points},
                             {"least of all", curves[0].points}};
  for (const Series& curve : curves) {
    for (std::size_t i = 0; i < places.size(); ++i) {
      // Where one case has no value, the envelope has none.
      const double value = curve.points[i].y;
      if (std::isnan(value) || value > bounds[0].points[i].y) bounds[0].points[i].y = value;
      if (std::isnan(value) || value < bounds[1].points[i].y) bounds[1].points[i].y = value;
    }
  }
  return bounds;
}

const std::vector<CutForces>& cuts_in(const Report& whole) {
  return cases_in(whole).front().plate->cuts;
}

double distance_along(const CutForces& cut, const Point& at) {
  const Curve line{cut.line};
  return line.nearest({at[0], at[1]}) * line.length();
}

/// As its extremes do, they keep the design distance from singular points.
std::vector<double> values_to_draw(const CutForces& cut, const CutQuantity& force, double gap) {
  std::vector<double> values = force.values;
  for (const Singularity& place : force.unbounded) {
    const double along = distance_along(cut, place.at);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (std::abs(cut.distances[i] - along) < gap) values[i] = NAN;
    }
  }
  return values;
}

void pass_through(Vec2 point, Series& curve) {
  curve.points.insert(std::ranges::upper_bound(curve.points, point.x, {}, &Vec2::x), point);
}

/// Marks the least or the greatest value of all cases, and leads the curves through the extremes,
/// which may lie between their points.
void mark_cut(std::span<const CutQuantity* const> forces, const CutForces& cut, double sign,
              LinePlot& plot) {
  const bool has_own_curves = plot.series.size() == forces.size();
  std::vector<Vec2> extremes;
  for (std::size_t i = 0; i < forces.size(); ++i) {
    const std::optional<Extreme>& own = sign < 0 ? forces[i]->min : forces[i]->max;
    if (!own) continue;
    extremes.push_back({distance_along(cut, own->at), own->value});
    if (has_own_curves) pass_through(extremes.back(), plot.series[i]);
  }
  if (extremes.size() < forces.size()) return;  // One that has not converged could govern.
  const Vec2 highest = std::ranges::max(extremes, {}, [&](Vec2 at) { return sign * at.y; });
  if (!has_own_curves) pass_through(highest, plot.series[sign < 0 ? 1 : 0]);
  plot.markers.push_back({highest, (sign < 0 ? "min " : "max ") + short_number(highest.y)});
}

/// Returns whether there are any.
bool break_at_singularities(std::span<const CutQuantity* const> forces, const CutForces& cut,
                            std::span<Series> curves) {
  bool has_any = false;
  for (std::size_t i = 0; i < forces.size(); ++i) {
    for (const Singularity& place : forces[i]->unbounded) {
      has_any = true;
      for (Series& curve : curves.size() == forces.size() ? curves.subspan(i, 1) : curves)
        pass_through({distance_along(cut, place.at), NAN}, curve);
    }
  }
  return has_any;
}

Canvas draw_cut(const Report& whole, std::size_t index, std::size_t quantity) {
  const CutForces& cut = cuts_in(whole)[index];
  const std::string& name = cut.quantities[quantity].quantity;
  const double gap = fundamental::design_distance(*whole.problem);
  LinePlot plot{
      .heading = heading_for(
          whole, fmt::format("The {} on the cut {}", name, in_quotes(cut.name, kLongestCaseName))),
      .x_name = "distance from " + point_in_words(Point{cut.line.start.x, cut.line.start.y}),
      .y_name = name + " per length",
      .series = case_curves(whole, cut.distances, [&](const Report& each) {
        return values_to_draw(cut, each.plate->cuts[index].quantities[quantity], gap);
      })};
  std::vector<const CutQuantity*> forces;
  for (const Report& each : cases_in(whole))
    forces.push_back(&each.plate->cuts[index].quantities[quantity]);
  for (const double sign : {1, -1}) mark_cut(forces, cut, sign, plot);
  if (break_at_singularities(forces, cut, plot.series))
    plot.heading.title += fmt::format(" (cut off {:g} from singular points)", gap);
  return draw(plot);
}

Canvas draw_envelope(const Report& whole, const std::string& column) {
  const View view(whole.problem->domain);
  const std::vector<double>& places = view.mesh().nodes;
  LinePlot plot{.heading = heading_for(whole, column + " in all cases and combinations"),
                .x_name = "x",
                .y_name = column,
                .pictograms = pictograms_of(*whole.problem)};
  plot.series = case_curves(whole, places, [&](const Report& each) {
    return FieldEvaluator(*each.problem, *each.result.solution, {column})(places, 1)[0].values;
  });
  const auto range = std::ranges::find(whole.envelope->ranges, column, &QuantityRange::quantity);
  for (const auto& [name, extreme] :
       {std::pair("max ", range->max), std::pair("min ", range->min)}) {
    if (extreme)
      plot.markers.push_back(
          {{extreme->at[0], extreme->value}, name + short_number(extreme->value)});
  }
  return draw(plot);
}

}  // namespace

std::vector<Figure> case_figures(const Report& whole) {
  std::vector<Figure> figures;
  if (!whole.plate && !whole.envelope) return figures;
  for (const char* column : {"mx", "qx"}) {
    if (!whole.envelope || whole.problem->dimension() > 1) break;
    figures.push_back({fmt::format("envelope-{}.png", column),
                       [&whole, column] { return draw_envelope(whole, column); }});
  }
  const std::vector<CutForces>& cuts = cuts_in(whole);
  for (std::size_t index = 0; index < cuts.size(); ++index) {
    for (std::size_t quantity = 0; quantity < cuts[index].quantities.size(); ++quantity) {
      const std::string& name = cuts[index].quantities[quantity].quantity;
      if (name == "twist") continue;
      figures.push_back({fmt::format("cut-{}-{}.png", index + 1, name),
                         [&whole, index, quantity] { return draw_cut(whole, index, quantity); }});
    }
  }
  return figures;
}

std::vector<Figure> problem_figures(const Report& whole) {
  std::vector<Figure> figures;
  const Problem* problem = whole.problem;
  if (problem->pde.space > 0) figures.push_back({"", [problem] { return draw_domain(*problem); }});
  for (std::size_t i = 0; i < whole.cases.size(); ++i) {
    const LoadCase& loads = problem->equation.plate.cases[i];
    const bool is_spread = loads.source.constant() && loads.point_loads.empty() &&
                           loads.patch_loads.empty() && loads.line_loads.empty();
    if (is_spread || loads.is_combination()) continue;
    figures.push_back({"", [own = whole.cases[i].problem] { return draw_domain(*own); }});
  }
  return figures;
}

}  // namespace biritz::app
