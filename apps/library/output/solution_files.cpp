#include "apps/library/output/solution_files.h"

#include <algorithm>

#include "apps/library/output/case_figures.h"
#include "apps/library/output/case_report.h"
#include "apps/library/output/field_figures.h"
#include "apps/library/output/figures.h"
#include "apps/library/output/mode_report.h"
#include "apps/library/output/plate_figures.h"
#include "apps/library/output/vtk.h"
#include "engine/error.h"
#include "solvers/formula/spelling.h"

namespace biritz::app {
namespace {

/// Derivatives of u are left out where they would take a second pass, or many more points.
std::vector<std::string> fields_to_write(const Problem& problem) {
  if (problem.analysis) return {"modes"};
  std::vector<std::string> names = field_names(problem.pde);
  names.emplace_back("error");
  if (!problem.is_built_in()) return names;
  names = names_of_fields([](const OutputField& field) { return *field.title != '\0'; });
  if (!problem.is_plate() && problem.dimension() <= 2)
    names.insert(names.end(), {"gradient", "laplacian"});
  return names;
}

Canvas draw_picture(const Report& report, const View& view, const Column& column) {
  Heading heading = heading_for(report, column.title);
  if (column.name == "error") {
    if (report.problem->exact) return draw_error(view, heading, column.values);
    heading.title = "Difference from the reference";
    return draw_error(view, heading, column.values, "reference");
  }
  const Problem& problem = *report.problem;
  const bool is_deflection = problem.is_plate() && column.name == "u";
  if (is_deflection) heading.title = "Deflection";
  FieldPlot plot{.heading = heading,
                 .value_name = column.name,
                 .points_down = is_deflection,
                 .pictograms = pictograms_of(problem)};
  if (!problem.is_plate() && problem.dimension() > 1 &&
      !problem.equation.plate.point_loads.empty()) {
    plot.unbounded = true;
    plot.heading.title += " (scale cut off)";
  }
  return draw_with_extremes(view, plot, column,
                            report.plate ? report.plate->ranges : std::vector<QuantityRange>());
}

/// The pictures of a solution. A built-in equation's fields are on one view, which serves the VTK
/// file too.
class Gallery {
 public:
  Gallery(const Report& whole, int threads) : report_(leading_case(whole)) {
    if (const std::optional<double> end = report_.result.solution->early_end()) {
      report_.problem = &shortened_.emplace(*report_.problem);
      shortened_->pde.inputs[shortened_->pde.space].max = *end;
    }
    const Problem& problem = *report_.problem;
    if (problem.is_built_in()) {
      view_.emplace(problem.domain);
      columns_ = evaluator(report_)(view_->mesh().nodes, threads);
      if (whole.cases.size() > 1)
        std::ranges::move(evaluator(whole)(view_->mesh().nodes, threads),
                          std::back_inserter(columns_));
    } else {
      figures = field_figures(report_);
    }
    if (problem.analysis) figures = mode_figures(report_);
    for (const Column& column : columns_) {
      if (column.title.empty() || problem.analysis) continue;
      figures.push_back({(figures.empty() ? "solution" : column.name) + ".png",
                         [&] { return draw_picture(report_, *view_, column); }});
    }
    if (whole.envelope && problem.dimension() == 2)
      std::ranges::move(envelope_figures(whole, *view_, columns_), std::back_inserter(figures));
    std::ranges::move(case_figures(whole), std::back_inserter(figures));
  }
  Gallery(const Gallery&) = delete;
  Gallery& operator=(const Gallery&) = delete;
  ~Gallery() = default;

  void write_vtk(const RunFolder& folder, int threads) const {
    if (view_ && report_.problem->dimension() <= 2)
      return folder.write(Output::vtk, vtk_file(view_->mesh(), columns_));
    write_vtk_files(*report_.problem, evaluator(report_), folder, threads);
  }

  std::vector<Figure> figures;  ///< They refer to the gallery.

 private:
  static FieldEvaluator evaluator(const Report& report) {
    return {*report.problem, *report.result.solution, fields_to_write(*report.problem)};
  }

  Report report_;
  std::optional<Problem> shortened_;  ///< To the time that a run which was cut short has reached.
  std::optional<View> view_;
  Columns columns_;
};

}  // namespace

std::vector<Picture> write_solution_files(const Report& whole, const RunFolder& folder,
                                          int threads) {
  const Gallery gallery(whole, threads);
  std::vector<Figure> figures = gallery.figures;
  // A beam's spans meet their conditions exactly, which leaves no residual to draw.
  const auto shows_progress = [](const HistoryRow& row) { return row.rel || row.loss != 0; };
  if (std::ranges::any_of(whole.result.history, shows_progress)) {
    figures.push_back({file_name(Output::convergence_picture), [&] {
                         return draw_convergence(heading_for(whole, "Convergence"),
                                                 {{whole.result.method, &whole.result}});
                       }});
  }
  std::ranges::move(problem_figures(whole), std::back_inserter(figures));
  std::vector<Picture> pictures = write_figures(figures, folder, threads);
  gallery.write_vtk(folder, threads);
  return pictures;
}

Canvas draw_by_name(const Report& whole, const std::string& name, int threads) {
  const Problem& problem = *whole.problem;
  const Gallery gallery(whole, threads);
  const std::vector<Figure>& figures = gallery.figures;
  std::vector<std::string> known;
  for (const Figure& figure : figures) {
    const std::string stem = figure.file.stem();
    if (name.empty() || name == stem) return figure.draw();
    const bool is_only_field =
        stem == "solution" && (problem.is_built_in() || problem.pde.fields.size() == 1);
    known.push_back(is_only_field ? problem.pde.fields[0].name
                                  : stem.substr(stem.starts_with("solution-") ? 9 : 0));
  }
  auto found = std::ranges::find(known, name);
  if (found == known.end()) found = std::ranges::find(known, folded(name), folded);
  if (found == known.end()) throw InputError(unknown_name("picture", name, known));
  return figures[found - known.begin()].draw();
}

}  // namespace biritz::app
