#include "solvers/fundamental/setup/refusals.h"

#include <fmt/format.h>

#include "engine/error.h"
#include "solvers/fundamental/boundary/outline.h"
#include "solvers/fundamental/setup/rigid_motion.h"
#include "solvers/problem/audit/line_loads.h"
#include "solvers/run/memory.h"

namespace biritz::fundamental {
namespace {

/// The stiffest foundation, as k·L⁴/D. It bends over a thousandth of the half-diagonal L.
constexpr double kStiffestFoundation = 1e12;
/// The most operations for one level's factorisation, unless `max_seconds` is the limit.
constexpr double kMostOperations = 6e12;

}  // namespace

void refuse(const Problem& problem, std::string_view key, const std::string& cause) {
  throw InputError(fmt::format("{}: {}: {}", problem.file_name, key, cause));
}

void check_limits(const NormalizedProblem& scaled) {
  const Problem& problem = scaled.problem;
  const int most_parts = scaled.dimension() == 2 ? kMostEdges : kMostCorners;
  if (std::ssize(problem.domain.parts()) > most_parts) {
    refuse(problem, "domain",
           fmt::format("the boundary has {} edges or faces, and least_squares takes at most {}",
                       problem.domain.parts().size(), most_parts));
  }
  if (!(scaled.equation.foundation <= kStiffestFoundation)) {
    refuse(problem, "equation.foundation",
           fmt::format(
               "k·L⁴/D is {:.3g}, where L is half the domain's diagonal, and the limit is {:g}",
               scaled.equation.foundation, kStiffestFoundation));
  }
  check_well_posed(scaled);
}

void check_well_posed(const NormalizedProblem& scaled) {
  const Problem& problem = scaled.problem;
  check_loads_have_area(problem);
  if (const std::optional<std::string> motion = find_rigid_motion(scaled)) {
    refuse(
        problem, "boundary",
        fmt::format("the {} can move as a rigid body: {}. Add a support, a spring or a foundation",
                    problem.dimension() == 1 ? "beam" : "plate", *motion));
  }
}

bool is_affordable(FitCost cost) {
  return cost.bytes <= usable_memory() / 2 && cost.operations <= kMostOperations;
}

void check_affordable(const Problem& problem, int level, FitCost cost) {
  // The first level is checked before the run, and is refused if it would take minutes.
  // In the plane the second takes only a few times as long, and there is no estimate without it.
  if ((level > 1 && problem.solver.max_seconds) || (level == 2 && problem.dimension() == 2))
    cost.operations = 0;
  if (!is_affordable(cost)) throw TooLarge{};
}

void refuse_size(const Problem& problem) {
  refuse(problem, "domain",
         fmt::format("even the coarsest level of least_squares would take minutes, or half of "
                     "the memory. {}",
                     kCauseOfSize));
}

}  // namespace biritz::fundamental
