#include "apps/library/output/case_figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/library/pictures/domain_plot.h"
#include "apps/library/pictures/line_plot.h"
#include "solvers/formula/spelling.h"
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
  for (const Report& each : whole.cases.empty() ? std::span(&whole, 1) : std::span(whole.cases)) {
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
  return (whole.cases.empty() ? whole : whole.cases.front()).plate->cuts;
}

Canvas draw_cut(const Report& whole, std::size_t index, std::size_t quantity) {
  const CutForces& cut = cuts_in(whole)[index];
  const std::string& name = cut.quantities[quantity].quantity;
  const std::string title =
      fmt::format("The {} on the cut {}", name, in_quotes(cut.name, kLongestCaseName));
  return draw(LinePlot{
      .heading = heading_for(whole, title),
      .x_name = "distance from " + point_in_words(Point{cut.line.start.x, cut.line.start.y}),
      .y_name = name + " per length",
      .series = case_curves(whole, cut.distances, [&](const Report& each) {
        return each.plate->cuts[index].quantities[quantity].values;
      })});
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
