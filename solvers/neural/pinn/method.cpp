#include "solvers/neural/pinn/method.h"

#include <algorithm>

#include "solvers/fundamental/setup/refusals.h"
#include "solvers/neural/pinn/ansatz/lifting.h"
#include "solvers/neural/pinn/choices.h"
#include "solvers/neural/pinn/run_state.h"
#include "solvers/neural/pinn/settings.h"
#include "solvers/neural/pinn/sweeps.h"
#include "solvers/neural/pinn/training/layouts.h"
#include "solvers/neural/pinn/window_solution.h"
#include "solvers/problem/anchorage.h"
#include "solvers/run/memory.h"

namespace biritz::pinn {
namespace {

constexpr double kDefaultSeconds = 600;
constexpr const char* kGaussNewton = "gauss_newton";

/// Either optimiser's run ends with an estimate, which holds a Jacobian and its Gram matrix.
void check(const Problem& problem, const SolveOptions& /*options*/) {
  check_settings(problem);
  if (problem.has_plate_law()) check_well_posed(fundamental::NormalizedProblem(problem));
  const Layout layout = starting_layouts(problem, 0, true).front();
  const auto unknowns = static_cast<double>(count_unknowns(problem.pde, layout));
  constexpr double kMatrices = 6;
  require_memory(problem, "widths", kMatrices * sizeof(double) * unknowns * unknowns);
  // A round keeps the points of all its steps, and their candidates.
  constexpr double kCopies = 50;
  const auto inside = static_cast<double>(inside_points(problem, layout, 0));
  const auto edge = static_cast<double>(problem.solver.boundary_points.value_or(0));
  require_memory(problem, inside > edge ? "interior_points" : "boundary_points",
                 kCopies * sizeof(double) * (inside + edge) * (std::ssize(problem.pde.inputs) + 2));
}

std::string why_not(const Problem& problem) {
  if (problem.has_plate_law()) return "";
  if (problem.is_plate()) return "cannot impose the edge conditions or the supports of a plate";
  if (!problem.equation.plate.point_loads.empty()) return "takes no point sources";
  return problem.equation.order > 2 ? "takes derivatives up to the fourth order" : "";
}

/// The coupled methods weigh all of the boundary alike, and hold u there by a penalty alone. That
/// fails where u is fixed on a tiny part, and where u is a small bump between the faces of a box in
/// many dimensions.
bool beats_the_chain(const Problem& problem) {
  if (problem.equation.order > 1 || problem.dimension() <= 3) return false;
  double held_share = 0;
  for (int part = 0; part < std::ssize(problem.domain.parts()); ++part) {
    const BoundaryCondition& condition = problem.condition_on(part);
    if (condition.gives(Trace::value) || !condition.spring(Trace::slope).is_zero()) {
      held_share += problem.domain.parts()[part].share;
    }
  }
  constexpr int kManyDimensions = 6;
  const bool is_bump = problem.dimension() >= kManyDimensions &&
                       std::holds_alternative<Box>(problem.domain.outer()) &&
                       buildable_conditions(problem).size() + 1 == problem.pde.constraints.size();
  return held_share < 1e-2 || is_bump;
}

Method row_for(const char* optimizer, const char* in_words) {
  return {.name = kName,
          .optimizer = optimizer,
          .usual_optimizer = kGaussNewton,
          .wording = {.by = in_words},
          .settings = {"optimizer", "steps", "widths", "layers", "fourier_scale",
                       "built_in_conditions", "scales", "weights", "windows", "interior_points",
                       "boundary_points", "adaptive_share"},
          .read_settings = [](const JsonField& solver, ValueReader& values,
                              const SolverSettings&) { return read_settings(solver, values); },
          .why_not = why_not,
          .check = check,
          .choices = first_choices,
          .run =
              [](const Problem& problem, Run& run) {
                check(problem, run.options());
                run.max_seconds = problem.solver.max_seconds.value_or(kDefaultSeconds);
                train_in_sweeps(problem, run);
              },
          .solution_kind = WindowSolution::kKind,
          .restore = WindowSolution::restore};
}

}  // namespace

Method by_gauss_newton() {
  Method row = row_for(kGaussNewton, " by Gauss-Newton");
  row.gives_way = [](const Problem& problem, const Archive* checkpoint) {
    const SolverSettings& settings = problem.solver;
    if (!problem.is_built_in() || problem.has_plate_law() || settings.method == kName) return false;
    if (anchorage_of(problem) != Anchorage::firm) return false;
    if (checkpoint != nullptr) return checkpoint->kind() != kCheckpointKind;
    return !settings.keys_for_methods.empty() || !beats_the_chain(problem);
  };
  return row;
}

Method by_adam() {
  Method row = row_for("adam", " by Adam");
  row.settings.emplace_back("learning_rate");
  row.why_not = [](const Problem& problem) {
    const bool has_mean =
        std::ranges::count(problem.pde.constraints, Place::mean, &Constraint::place) > 0;
    return has_mean ? "cannot impose a constraint on an integral or a mean" : why_not(problem);
  };
  return row;
}

}  // namespace biritz::pinn
