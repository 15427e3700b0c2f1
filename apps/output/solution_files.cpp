#include "apps/output/solution_files.h"

#include <fmt/core.h>

#include "apps/output/figures.h"
#include "apps/output/vtk.h"
#include "solvers/storage/files.h"

namespace biritz::app {
namespace {

constexpr int kVolumeResolution = 28;

/// A picture travels without its result.json, so it says how far to trust it.
std::string provenance(const Result& result) {
  std::string text = result.method;
  if (result.estimated_error) {
    text += fmt::format(", estimated relative error {:.1e}", *result.estimated_error);
  }
  return result.outcome == Outcome::converged ? text : "NOT CONVERGED: " + text;
}

}  // namespace

void write_solution_files(const Report& report, const RunFolder& folder, int threads) {
  const Problem& problem = *report.problem;
  const Result& result = report.result;
  const auto evaluate = [&](const Fields& fields, const Mesh& mesh) {
    return evaluate_fields(problem, *result.solution, available_fields(fields, problem), mesh.nodes,
                           threads);
  };

  const View view(problem.domain);
  Columns columns;
  if (problem.dimension() <= 2) {
    columns = evaluate({Field::u, Field::gradient, Field::laplacian, Field::moments, Field::shear,
                        Field::stress, Field::error},
                       view.mesh());
    write_file(folder.file(Output::vtk), vtk_file(view.mesh(), columns));
  } else {
    columns = evaluate({Field::u, Field::error}, view.mesh());
    const Mesh volume = volume_mesh(problem.domain, kVolumeResolution);
    write_file(folder.file(Output::vtk),
               vtk_file(volume, evaluate({Field::u, Field::error}, volume)));
  }

  const std::string subtitle = provenance(result);
  std::vector<Figure> figures;
  figures.push_back({folder.file(Output::solution_picture), [&] {
                       return view.draw({.heading = {"Solution", subtitle}, .value_name = "u"},
                                        find_column(columns, "u")->values);
                     }});
  if (const Column* error = find_column(columns, "error")) {
    figures.push_back({folder.file(Output::error_picture), [&, error] {
                         return draw_error(view, {"Error against the exact solution", subtitle},
                                           error->values);
                       }});
  }
  figures.push_back(
      {folder.file(Output::convergence_picture),
       [&] { return draw_convergence({"Convergence", subtitle}, {{result.method, &result}}); }});
  write_figures(figures, threads);
}

}  // namespace biritz::app
