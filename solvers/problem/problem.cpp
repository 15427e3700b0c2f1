#include "solvers/problem/problem.h"

#include <algorithm>
#include <array>

namespace biritz {

std::string_view name_of(Method method) {
  constexpr std::array kNames = {"auto", "drm", "fdrm", "cdnn", "fcdnn", "least_squares"};
  return kNames.at(static_cast<std::size_t>(method));
}

std::string_view name_of(Optimizer optimizer) {
  constexpr std::array kNames = {"adam", "gauss_newton"};
  return kNames.at(static_cast<std::size_t>(optimizer));
}

std::string_view name_of(EquationKind kind) {
  constexpr std::array kNames = {"biharmonic", "poisson", "plate", "polyharmonic"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(ConditionType type) {
  constexpr std::array kNames = {"navier",  "clamped",   "simply_supported", "free", "guided",
                                 "elastic", "dirichlet", "neumann",          "robin"};
  return kNames.at(static_cast<std::size_t>(type));
}

const Expr& BoundaryCondition::laplacian_power(int power) const {
  if (power == 0) return u;
  return power == 1 ? laplacian : higher_laplacians.at(power - 2);
}

bool Problem::has_condition(ConditionType type) const {
  return std::ranges::count(conditions, type, &BoundaryCondition::type) > 0;
}

Expr by_condition(const Problem& problem, const Expr& part,
                  const std::function<Expr(const BoundaryCondition&)>& datum) {
  const Expr index =
      lookup({problem.condition_of_part.begin(), problem.condition_of_part.end()}, part);
  Expr result = datum(problem.conditions.front());
  for (int i = 1; i < std::ssize(problem.conditions); ++i) {
    result = select(index < i, result, datum(problem.conditions[i]));
  }
  return result;
}

}  // namespace biritz
