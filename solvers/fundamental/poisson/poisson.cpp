#include "solvers/fundamental/poisson/poisson.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/poisson/floating.h"
#include "solvers/fundamental/poisson/resonance.h"
#include "solvers/fundamental/setup/refusals.h"
#include "solvers/problem/anchorage.h"
#include "solvers/problem/reading/values.h"

namespace biritz::fundamental {
namespace {

constexpr double kNearEigenvalue = 0.05;

void check_point_sources(const PreparedProblem& prepared) {
  const Problem& problem = prepared.problem;
  const Domain& domain = problem.domain;
  const auto object = [&](const Point& at, std::string_view cause) {
    refuse(problem, "equation.point_loads",
           fmt::format("the source at {} {}", point_in_words(at), cause));
  };
  if (problem.dimension() == 2 && !prepared.outline().held_forces.empty()) {
    object(prepared.scaled.frame.to_user(prepared.outline().held_forces.front().at, 2),
           "lies where u is given, and so would have no effect");
  }
  for (int shape = 0; problem.dimension() == 3 && shape <= std::ssize(domain.holes()); ++shape) {
    for (const PointLoad& source : problem.equation.plate.point_loads) {
      if (std::abs(signed_distance(domain.shape(shape), source.at)) <= domain.boundary_tolerance())
        object(source.at, "lies on the boundary. In 3-D it must be inside");
    }
  }
}

}  // namespace

std::unique_ptr<Scheme> for_poisson(std::unique_ptr<Scheme> scheme, const PreparedProblem& prepared,
                                    double tolerance) {
  if (prepared.scaled.equation.bends()) return scheme;
  check_point_sources(prepared);
  const Anchorage anchorage = anchorage_of(prepared.problem);
  if (anchorage == Anchorage::floating)
    return with_fixed_mean(std::move(scheme), prepared, tolerance);
  if (anchorage == Anchorage::firm) return scheme;
  scheme->check_size(1);
  if (distance_to_eigenvalue(prepared) < kAtEigenvalue) {
    refuse(prepared.problem, "boundary",
           "the negative Robin coefficient is an eigenvalue, to six digits. So the problem has no "
           "solution, or no unique one");
  }
  return scheme;
}

std::vector<Warning> resonance_warnings(const Solution& solution) {
  const auto* fitted = dynamic_cast<const FittedSolution*>(&solution);
  if (fitted == nullptr || anchorage_of(fitted->prepared().problem) != Anchorage::indefinite)
    return {};
  const double distance = distance_to_eigenvalue(fitted->prepared());
  if (!(distance < kNearEigenvalue)) return {};
  return {{"resonance", "near an eigenvalue",
           fmt::format("the negative Robin coefficient is within about {:.2g} % of an eigenvalue, "
                       "at which there is no unique solution. A change in it or in the data may "
                       "grow {:.0f} times in u",
                       100 * distance, 1 / distance)}};
}

}  // namespace biritz::fundamental
