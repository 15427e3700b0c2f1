#include "solvers/neural/pinn/method.h"

#include <algorithm>

#include "solvers/neural/pinn/choices.h"
#include "solvers/neural/pinn/settings.h"
#include "solvers/neural/pinn/sweeps.h"
#include "solvers/neural/pinn/training/layouts.h"
#include "solvers/neural/pinn/window_solution.h"
#include "solvers/run/memory.h"

namespace biritz::pinn {
namespace {

constexpr double kDefaultSeconds = 600;

/// Either optimiser's run ends with an estimate, which holds a Jacobian and its Gram matrix.
void check(const Problem& problem, const SolveOptions& /*options*/) {
  check_settings(problem);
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
  if (problem.is_plate()) return "cannot impose the edge conditions of a plate";
  return problem.equation.order > 2 ? "takes derivatives up to the fourth order" : "";
}

Method row_for(const char* optimizer, const char* in_words) {
  return {.name = kName,
          .optimizer = optimizer,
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

Method by_gauss_newton() { return row_for("gauss_newton", " by Gauss-Newton"); }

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
