#include "apps/library/output/solution_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "apps/library/output/figures.h"
#include "apps/library/output/text_table.h"
#include "apps/library/output/vtk.h"
#include "engine/error.h"
#include "solvers/formula/spelling.h"

namespace biritz::app {
namespace {

constexpr int kVolumeResolution = 28;
constexpr double kNegligibleShare = 1e-3;  // A smaller extreme, such as 0 on an edge, gets no mark.

bool has_picture(const OutputField& field) { return *field.title != '\0'; }

/// Derivatives of u are left out where they would take a second pass, or many more points.
std::vector<std::string> fields_to_write(const Problem& problem) {
  std::vector<std::string> names = names_of_fields(has_picture);
  if (!problem.is_plate() && problem.dimension() <= 2)
    names.insert(names.end(), {"gradient", "laplacian"});
  return names;
}

/// A picture travels without its result.json, so it says how far to trust it.
std::string provenance(const Result& result) {
  std::string text = result.method;
  if (result.estimated_error) {
    text += fmt::format(", estimated relative error of u {:.1e}", *result.estimated_error);
  }
  return result.outcome == Outcome::converged ? text : "NOT CONVERGED: " + text;
}

Heading heading_for(const Report& report, const std::string& title) {
  std::vector<std::string> labels;
  for (const Warning& warning : report.warnings) {
    if (!warning.label.empty() && std::ranges::count(labels, warning.label) == 0) {
      labels.push_back(warning.label);
    }
  }
  return {title, provenance(report.result),
          labels.empty() ? "" : fmt::format("WARNING: {}", fmt::join(labels, "; "))};
}

/// Marks the extremes of the plot's quantity, or the places where it has none.
void mark_extremes(FieldPlot& plot, const PlateSummary& plate) {
  const auto range = std::ranges::find(plate.ranges, plot.value_name, &QuantityRange::quantity);
  if (range == plate.ranges.end()) return;
  for (const Singularity& place : range->unbounded) {
    plot.markers.push_back({{place.at[0], place.at[1]}, kUnbounded});
    plot.unbounded = true;
  }
  for (const Extreme& rough : range->unconverged) {
    plot.markers.push_back({{rough.at[0], rough.at[1]}, kNotConverged});
  }
  const Extreme min = range->min.value_or(Extreme());
  const Extreme max = range->max.value_or(Extreme());
  const double largest = std::max(std::abs(min.value), std::abs(max.value));
  for (const auto& [name, extreme] : {std::pair("max", max), std::pair("min", min)}) {
    if (std::abs(extreme.value) <= kNegligibleShare * largest) continue;
    // A beam's picture has the value on its second axis.
    const double second = extreme.at.size() > 1 ? extreme.at[1] : extreme.value;
    plot.markers.push_back(
        {{extreme.at[0], second}, fmt::format("{} {:.4g}", name, extreme.value)});
  }
}

/// What lies beyond them is a swing or noise beside a corner, which must not stretch the scale.
void keep_within_extremes(std::vector<double>& values, const std::string& quantity,
                          const PlateSummary& plate) {
  const auto range = std::ranges::find(plate.ranges, quantity, &QuantityRange::quantity);
  if (range == plate.ranges.end()) return;
  for (double& value : values) {
    if (range->min && value < range->min->value) value = range->min->value;
    if (range->max && value > range->max->value) value = range->max->value;
  }
}

Canvas draw_picture(const OutputField& picture, const Report& report, const View& view,
                    const Column& column) {
  Heading heading = heading_for(report, picture.title);
  if (column.name == "error") {
    if (report.problem->exact) return draw_error(view, heading, column.values);
    heading.title = "Difference from the reference";
    return draw_error(view, heading, column.values, "reference");
  }
  if (report.problem->is_plate() && column.name == "u") heading.title = "Deflection";
  FieldPlot plot{.heading = heading, .value_name = picture.column};
  if (report.plate) mark_extremes(plot, *report.plate);
  if (plot.unbounded) plot.heading.title += " (scale cut off)";
  std::vector<double> values = column.rough_values();
  if (report.plate) keep_within_extremes(values, plot.value_name, *report.plate);
  return view.draw(plot, values);
}

}  // namespace

void write_solution_files(const Report& report, const RunFolder& folder, int threads) {
  const Problem& problem = *report.problem;
  const Result& result = report.result;
  const FieldEvaluator evaluate(problem, *result.solution, fields_to_write(problem));
  const View view(problem.domain);
  const Columns columns = evaluate(view.mesh().nodes, threads);
  if (problem.dimension() <= 2) {
    folder.write(Output::vtk, vtk_file(view.mesh(), columns));
  } else {
    const Mesh volume = volume_mesh(problem.domain, kVolumeResolution);
    folder.write(Output::vtk, vtk_file(volume, evaluate(volume.nodes, threads)));
  }

  std::vector<Figure> figures;
  for (const OutputField& picture : output_fields()) {
    if (const Column* column = find_column(columns, picture.column);
        column && has_picture(picture)) {
      const auto draw = [&, column] { return draw_picture(picture, report, view, *column); };
      figures.push_back({folder.picture_of(column->name), draw});
    }
  }
  const auto draw = [&] {
    return draw_convergence(heading_for(report, "Convergence"), {{result.method, &result}});
  };
  figures.push_back({folder.file(Output::convergence_picture), draw});
  write_figures(figures, folder.writer(), threads);
}

Canvas draw_column(const Report& report, const std::string& name, int threads) {
  const Problem& problem = *report.problem;
  const FieldEvaluator evaluate(problem, *report.result.solution, fields_to_write(problem));
  const View view(problem.domain);
  const Columns columns = evaluate(view.mesh().nodes, threads);
  std::vector<std::string> known;
  for (const OutputField& picture : output_fields()) {
    const Column* column = find_column(columns, picture.column);
    if (column == nullptr || !has_picture(picture)) continue;
    if (column->name == folded(name)) return draw_picture(picture, report, view, *column);
    known.push_back(column->name);
  }
  throw InputError(unknown_name("picture", name, known));
}

}  // namespace biritz::app
