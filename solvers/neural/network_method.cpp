#include "solvers/neural/network_method.h"

#include "solvers/neural/network_solution.h"
#include "solvers/neural/test_set.h"
#include "solvers/problem/anchorage.h"
#include "solvers/problem/audit/line_loads.h"

namespace biritz {
namespace {

std::string why_no_network(const Problem& problem) {
  if (!problem.is_built_in()) return "solves only the built-in equations";
  if (problem.is_plate()) return "cannot impose the edge conditions or the supports of a plate";
  if (!problem.equation.plate.point_loads.empty()) return "takes no point sources";
  return anchorage_of(problem) == Anchorage::firm
             ? ""
             : "needs a dirichlet part or a positive Robin coefficient, and no negative one";
}

}  // namespace

Method row_for(NetworkMethod method) {
  Method row{
      .name = method.name,
      .settings = {"optimizer", "precision", "normalize", "widths", "steps", "interior_points",
                   "boundary_points", "test_every", "test_points", "test_grid"},
      .why_not = why_no_network,
      .solution_kind = std::string(NetworkSolution::kKind),
      .restore = [](const Problem& problem, const Archive& archive) {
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
