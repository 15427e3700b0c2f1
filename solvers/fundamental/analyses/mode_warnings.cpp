#include "solvers/fundamental/analyses/mode_warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solvers/fundamental/analyses/modal_solution.h"

namespace biritz {
namespace {

constexpr double kNotableExcess = 0.05;
constexpr double kLeastNotch = 0.01;  // In radians.

/// To the first order, the share by which shear and the inertia of rotation would lower the value.
double excess_of(const Problem& problem, double value) {
  const Plate& plate = problem.equation.plate;
  const double nu = plate.poisson_ratio;
  const bool is_beam = problem.dimension() == 1 && !plate.is_strip;
  const double square = std::pow(plate.thickness.value_or(0), 2);
  // The rigidity in bending over that in shear, with the shear factor 5/6.
  const double softness = square * (is_beam ? 1 + nu : 1 / (1 - nu)) / 5;
  if (problem.analysis->is_buckling())
    return softness * value * -problem.analysis->forces[0].force / plate.rigidity;
  const double inertia = *plate.mass * std::pow(2 * std::numbers::pi * value, 2);
  const double bending = std::max(inertia - plate.foundation, 0.0);
  return (softness + square / 12) / 2 * std::sqrt(bending / plate.rigidity) * bending / inertia;
}

/// Whether it has a hole, or its outline turns inward somewhere.
bool has_opening(const Domain& domain) {
  if (domain.dimension() == 1) return false;
  if (!domain.holes().empty()) return true;
  const Loop& loop = domain.outline().front();
  for (std::size_t i = 0; i < loop.size(); ++i) {
    const double turn = turn_between(loop[i], loop[(i + 1) % loop.size()]);
    if (std::min(turn, loop[i].turn()) < -kLeastNotch) return true;
  }
  return false;
}

}  // namespace

std::vector<Warning> mode_warnings(const Problem& problem, const Solution& solution) {
  std::vector<Warning> warnings;
  const std::vector<Mode>& modes = modes_of(solution);
  const auto first = std::ranges::find_if(
      modes, [&](const Mode& mode) { return excess_of(problem, mode.value) > kNotableExcess; });
  if (first != modes.end()) {
    warnings.push_back(
        {"short_waves", "too thick for some modes",
         fmt::format("from mode {} on the waves are short beside the thickness. The theory leaves "
                     "out shear, and so the {} may be more than {:g} % too high",
                     first - modes.begin() + 1, problem.analysis->quantity(),
                     100 * kNotableExcess)});
  }
  if (problem.analysis->is_buckling() && has_opening(problem.domain)) {
    warnings.push_back({"uniform_forces", "the forces are uniform up to holes and notches",
                        "the forces in the plane are taken as uniform, as if they pressed on the "
                        "rims of holes and notches too. In a real plate they flow round these, "
                        "which can lower or raise the load factors"});
  }
  return warnings;
}

}  // namespace biritz
