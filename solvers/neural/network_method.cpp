#include "solvers/neural/network_method.h"

#include "solvers/neural/network_solution.h"
#include "solvers/neural/test_set.h"
#include "solvers/problem/audit/line_loads.h"

namespace biritz {

Method row_for(NetworkMethod method) {
  Method row{
      .name = method.name,
      .settings = {"optimizer", "precision", "normalize", "widths", "steps", "interior_points",
                   "boundary_points", "test_every", "test_points", "test_grid"},
      .why_not =
          [](const Problem& problem) {
            if (!problem.is_built_in()) return "solves only the built-in equations";
            return problem.is_plate()
                       ? "cannot impose the edge conditions or the supports of a plate"
                       : "";
          },
      .solution_kind = std::string(NetworkSolution::kKind),
      .restore =
          [](const Problem& problem, const Archive& archive) {
            return NetworkSolution::restore(archive, problem.dimension());
          }};
  if (method.is_fourier) row.settings.insert(row.settings.end(), {"frequencies", "fourier_scale"});
  return row;
}

void check_for_networks(const Problem& problem) {
  check_loads_have_area(problem);
  TestSet::check_size(problem);
}

}  // namespace biritz
