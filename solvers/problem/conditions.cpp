#include "solvers/problem/conditions.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/graph/calculus.h"
#include "solvers/problem/pde.h"

namespace biritz {
namespace {

/// The derivative along each of the directions in turn, which are held fixed.
Expr along(Expr u, const std::vector<ExprVector>& directions) {
  for (const ExprVector& direction : directions) {
    u = dot(gradient(u, static_cast<int>(direction.size())), direction);
  }
  return u;
}

/// With the domain on its left. A beam has none.
ExprVector tangent_to(const ExprVector& normal) {
  return normal.size() == 1 ? ExprVector{0.0} : ExprVector{-normal[1], normal[0]};
}

BoundaryEquation equation_for(const BoundaryCondition& condition, Trace trace) {
  const auto found = std::ranges::find(condition.equations, trace, &BoundaryEquation::trace);
  return found == condition.equations.end() ? BoundaryEquation{} : *found;
}

}  // namespace

std::vector<BoundaryCondition> conditions_for(const Equation& equation) {
  const BoundaryEquation value{Trace::value, "u"};
  const BoundaryEquation slope{Trace::slope, "slope"};
  const BoundaryEquation moment{Trace::moment, "moment"};
  const BoundaryEquation shear{Trace::shear, "shear"};
  if (equation.order == 1) {
    return {{"dirichlet", {value}},
            {"neumann", {slope}},
            {"robin", {{Trace::slope, "value", "coefficient"}}}};
  }
  BoundaryCondition navier{"navier", {value, {Trace::laplacian, "laplacian"}}};
  for (int power = 2; power < equation.order; ++power) {
    navier.equations.push_back({laplacian_trace(power), fmt::format("laplacian{}", power)});
  }
  if (equation.order > 2) return {navier};
  const BoundaryCondition clamped{"clamped", {value, slope}};
  if (!equation.is_plate) return {navier, clamped};
  return {
      navier,
      clamped,
      {"simply_supported", {value, moment}},
      {"free", {shear, moment}},
      {"guided", {shear, slope}},
      {"elastic",
       {{Trace::shear, "shear", "stiffness"}, {Trace::moment, "moment", "rotational_stiffness"}}}};
}

Expr trace_of(Trace trace, const Expr& u, const Plate& plate, int dimension) {
  if (trace < Trace::slope) {
    return derivative(
        u, {.laplacians = {static_cast<std::size_t>(trace), std::vector<double>(dimension, 1)}});
  }
  const ExprVector n = normal_symbols(dimension);
  if (trace == Trace::slope) return along(u, {n});
  const ExprVector t = tangent_to(n);
  const double nu = plate.poisson_ratio;
  const Expr u_nn = along(u, {n, n});
  const Expr u_tt = along(u, {t, t});
  if (trace == Trace::moment) return -plate.rigidity * (u_nn + nu * u_tt);
  // Along a curved edge the frame turns too: n′ = κt and t′ = −κn.
  const Expr turning = dimension == 1 ? 0.0 : curvature_symbol() * (u_tt - u_nn);
  const Expr u_ntt = along(u_tt, {n});
  return -plate.rigidity * (along(u_nn, {n}) + u_ntt + (1 - nu) * (u_ntt + turning));
}

Expr twisting_moment(const Expr& u, const Plate& plate) {
  const ExprVector n = normal_symbols(2);
  return plate.rigidity * (1 - plate.poisson_ratio) * along(u, {n, tangent_to(n)});
}

Expr BoundaryEquation::left_side(const Expr& u, const Plate& plate, int dimension) const {
  const Expr held = trace == Trace::moment ? -trace_of(Trace::slope, u, plate, dimension) : u;
  return trace_of(trace, u, plate, dimension) + spring * held;
}

bool BoundaryCondition::gives(Trace trace) const {
  return std::ranges::count(equations, trace, &BoundaryEquation::trace) > 0;
}

Expr BoundaryCondition::datum(Trace trace) const { return equation_for(*this, trace).datum; }
Expr BoundaryCondition::spring(Trace trace) const { return equation_for(*this, trace).spring; }

std::vector<std::string> BoundaryCondition::keys() const {
  std::vector<std::string> all;
  for (const auto key : {&BoundaryEquation::spring_key, &BoundaryEquation::key}) {
    for (const BoundaryEquation& equation : equations) all.push_back(equation.*key);
  }
  std::erase(all, "");
  return all;
}

}  // namespace biritz
