#include "solvers/solve.h"

#include "solvers/problem/reader.h"

int main() {
  const biritz::Problem problem = biritz::read_problem(
      R"({"domain": {"type": "box", "min": [0], "max": [1]},
          "equation": {"type": "poisson"},
          "boundary": [{"type": "dirichlet"}],
          "exact": "x - x^3",
          "solver": {"method": "cdnn", "steps": 3000, "widths": [8, 8]}})",
      "rod", {});
  return biritz::solve(problem, {.threads = 1}).rel.value_or(1) < 0.1 ? 0 : 1;
}
