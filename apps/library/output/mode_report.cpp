#include "apps/library/output/mode_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "apps/library/output/text_table.h"
#include "apps/library/pictures/line_plot.h"
#include "solvers/fundamental/analyses/modal_solution.h"

namespace biritz::app {
namespace {

constexpr std::size_t kModesInPicture = 6;

Canvas draw_modes(const Report& report, std::size_t first, std::size_t count) {
  const Problem& problem = *report.problem;
  const auto modes = std::span(modes_of(*report.result.solution)).subspan(first, count);
  std::vector<std::string> captions;
  for (const Mode& mode : modes) {
    captions.push_back(fmt::format("Mode {}: {} {:.6g}", first + captions.size() + 1,
                                   problem.analysis->quantity(), mode.value));
  }
  const Heading heading = heading_for(
      report, problem.analysis->is_buckling() ? "Buckling modes" : "Modes of vibration");
  const View view =
      problem.dimension() == 1 ? View(problem.domain) : View(problem.domain, captions);
  const std::vector<double>& nodes = view.mesh().nodes;
  std::vector<double> values;
  for (const Mode& mode : modes)
    std::ranges::copy(mode.shape->evaluate(nodes, {}, 0).value, std::back_inserter(values));
  if (problem.dimension() > 1)
    return view.draw({.heading = heading,
                      .value_name = "shape",
                      .pictograms = pictograms_of(problem),
                      .extremes = {-1, 1}},
                     values);

  LinePlot plot{.heading = heading,
                .x_name = "x",
                .y_name = count == 1 ? captions[0] : "shape",
                .pictograms = pictograms_of(problem)};
  auto next = values.begin();
  for (const std::string& caption : captions) {
    Series& curve = plot.series.emplace_back(Series{caption});
    for (const double x : nodes) curve.points.push_back({x, *next++});
  }
  return draw(plot);
}

}  // namespace

nlohmann::ordered_json modes_json(const Report& report) {
  const char* key = report.problem->analysis->is_buckling() ? "load_factor" : "frequency";
  nlohmann::ordered_json list;
  for (const Mode& mode : modes_of(*report.result.solution)) {
    list.push_back({{key, mode.value}, {"estimated_error", nullptr}});
    if (mode.estimated_error) list.back()["estimated_error"] = *mode.estimated_error;
  }
  return list;
}

Section modes_section(const Report& report) {
  std::vector<TextRow> rows{{"mode", report.problem->analysis->quantity(), "estimated error"}};
  for (const Mode& mode : modes_of(*report.result.solution)) {
    rows.push_back(
        {fmt::to_string(rows.size()), number_text(mode.value),
         mode.estimated_error ? fmt::format("{:.1e}", *mode.estimated_error) : "not known"});
  }
  return {"Modes", rows};
}

std::vector<Figure> mode_figures(const Report& report) {
  const std::size_t total = modes_of(*report.result.solution).size();
  std::vector<Figure> figures;
  for (std::size_t first = 0; first < total; first += kModesInPicture) {
    const std::size_t count = std::min(kModesInPicture, total - first);
    figures.push_back(
        {first == 0 ? "solution.png" : fmt::format("modes-{}-{}.png", first + 1, first + count),
         [&report, first, count] { return draw_modes(report, first, count); }});
  }
  return figures;
}

}  // namespace biritz::app
