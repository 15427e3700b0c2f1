#include "solvers/problem/equation.h"

#include <numeric>

#include "engine/graph/calculus.h"
#include "engine/graph/symbols.h"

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

Expr symbol_of_u(int dimension) {
  std::vector<int> axes(dimension);
  std::iota(axes.begin(), axes.end(), 0);
  return symbol("u", axes);
}

}  // namespace biritz
