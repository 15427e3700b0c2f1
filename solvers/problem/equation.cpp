#include "solvers/problem/equation.h"

#include <algorithm>
#include <numeric>

#include "engine/error.h"
#include "engine/graph/calculus.h"
#include "engine/graph/symbols.h"
#include "solvers/formula/spelling.h"

namespace biritz {

std::string_view Equation::name() const {
  if (is_plate) return "plate";
  if (order == 1) return "poisson";
  return order == 2 ? "biharmonic" : "polyharmonic";
}

Expr Equation::left_side(const Expr& u) const {
  Expr power = u;
  for (int k = 0; k < order; ++k) power = laplacian(power);
  return plate.rigidity * (order % 2 == 0 ? power : -power) + plate.foundation * u;
}

void Equation::set_loads(LoadCase loads) {
  source = loads.source;
  plate.point_loads = std::move(loads.point_loads);
  plate.patch_loads = std::move(loads.patch_loads);
  plate.line_loads = std::move(loads.line_loads);
  plate.case_name = std::move(loads.name);
  plate.loads_key = std::move(loads.key);
  plate.cases.clear();
}

int case_named(const std::vector<LoadCase>& cases, const std::string& name) {
  const auto found = std::ranges::find(cases, name, &LoadCase::name);
  if (found != cases.end()) return static_cast<int>(found - cases.begin());
  if (cases.empty()) throw InputError("this problem has no load cases");
  std::vector<std::string> names(cases.size());
  std::ranges::transform(cases, names.begin(), &LoadCase::name);
  throw InputError(unknown_name("case", name, names));
}

Expr symbol_of_u(int dimension) {
  std::vector<int> axes(dimension);
  std::iota(axes.begin(), axes.end(), 0);
  return symbol("u", axes);
}

}  // namespace biritz
