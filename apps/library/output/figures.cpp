#include "apps/library/output/figures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "apps/library/pictures/line_plot.h"
#include "engine/machine/parallel.h"

namespace biritz::app {
namespace {

/// A picture travels without its result.json, so it says how far to trust it.
std::string provenance(const Result& result, const Problem& problem) {
  const std::string& load_case = problem.equation.plate.case_name;
  std::string text = (load_case.empty() ? "" : "Under " + load_case + "; ") + result.method;
  if (result.estimated_error) {
    std::string of = problem.is_plate() ? " of u" : "";
    if (problem.analysis) of = fmt::format(" of each {} at most", problem.analysis->quantity());
    text += fmt::format(", estimated relative error{} {:.1e}", of, *result.estimated_error);
  }
  return result.outcome == Outcome::converged ? text : "NOT CONVERGED: " + text;
}

}  // namespace

Heading heading_for(const Report& report, const std::string& title) {
  std::vector<std::string> labels;
  for (const Warning& warning : report.warnings) {
    if (!warning.label.empty() && std::ranges::count(labels, warning.label) == 0) {
      labels.push_back(warning.label);
    }
  }
  return {title, provenance(report.result, *report.problem),
          labels.empty() ? "" : fmt::format("WARNING: {}", fmt::join(labels, "; "))};
}

std::vector<Picture> write_figures(const std::vector<Figure>& figures, const RunFolder& folder,
                                   int threads) {
  std::vector<Picture> pictures(figures.size());
  run_in_parallel(figures.size(), threads, [&](std::size_t i) {
    const Canvas canvas = figures[i].draw();
    pictures[i] = {figures[i].file, canvas.title, canvas.png()};
    if (!figures[i].file.empty())
      folder.writer().write(folder.path() / figures[i].file, pictures[i].png);
  });
  return pictures;
}

Canvas draw_error(const View& view, Heading heading, std::vector<double> error,
                  const std::string& against) {
  for (double& value : error) value = std::abs(value);
  return view.draw({.heading = std::move(heading),
                    .value_name = "|u − " + against + "|",
                    .style = FieldPlot::Style::magnitude},
                   error);
}

Canvas draw_convergence(Heading heading, const std::vector<History>& histories) {
  const bool has_rel = std::ranges::any_of(histories, [](const History& history) {
    return std::ranges::any_of(history.result->history,
                               [](const HistoryRow& row) { return row.rel.has_value(); });
  });
  Wording wording = histories.front().result->wording;
  for (const History& history : histories) {
    if (history.result->wording.step != wording.step) wording = {};
  }
  LinePlot plot{.heading = std::move(heading),
                .x_name = wording.step_in_full,
                .y_name = has_rel ? "REL" : wording.loss,
                .logarithmic = true,
                .counts = true};
  for (const History& history : histories) {
    Series& series = plot.series.emplace_back(Series{history.label});
    for (const HistoryRow& row : history.result->history) {
      series.points.push_back(
          {static_cast<double>(row.step), has_rel ? row.rel.value_or(NAN) : row.loss});
      // A Ritz energy falls below zero.
      if (!has_rel && row.loss <= 0) plot.logarithmic = false;
    }
  }
  return draw(plot);
}

}  // namespace biritz::app
