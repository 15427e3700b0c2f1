#include "solvers/neural/energy/ritz_setup.h"

#include <fmt/format.h>

#include "engine/error.h"
#include "solvers/neural/energy/checkpoint.h"
#include "solvers/run/memory.h"

namespace biritz {

RitzSetup::RitzSetup(const Problem& problem, NetworkMethod method, const SolveOptions& options)
    : recipe(make_recipe(problem, method, options.resume_from)),
      solver(make_ritz_solver(problem, method, recipe)),
      scaling(problem.solver.normalize.value_or(!options.as_in_paper) ? fitted_scaling(problem)
                                                                      : raw_scaling(problem)),
      scaled(problem, scaling, recipe),
      training{.adam = recipe.adam,
               .seed = problem.solver.seed,
               .device = options.device,
               .precision = problem.solver.precision,
               .threads = options.ranks.threads(options.threads),
               .eager = options.eager,
               .ranks = options.ranks,
               .design = options.design,
               .preferred_design = options.resume_from ? read_design(*options.resume_from) : "",
               .planned_steps = recipe.steps,
               .on_note = options.on_note} {
  if (training.precision == Precision::mixed &&
      choose_device(to_string(training.device)).device.kind == Device::Kind::cpu) {
    throw InputError(fmt::format(
        "{}: solver.precision: mixed needs a GPU's tensor cores. On the CPU use auto, fp32 or fp64",
        problem.file_name));
  }
  require_memory(problem, "widths", Trainer::host_bytes(loss(), solver->networks(), training));
  check_for_networks(problem);
}

}  // namespace biritz
