#include "solvers/random_walks.h"

#include <gtest/gtest.h>

#include "engine/evaluator.h"
#include "solvers/problem/reader.h"

namespace biritz::testing {
namespace {

class FormulaSolution final : public Solution {
 public:
  FormulaSolution(const Expr& u, int dimension) : u_({u}, dimension) {}

  [[nodiscard]] Derivatives evaluate(std::span<const double> points, DerivativeRequest /*request*/,
                                     int threads) const override {
    return {.value = u_(points, threads)};
  }
  [[nodiscard]] Archive archive() const override { return {}; }

 private:
  Evaluator u_;
};

void expect_true_errors(const char* text, const std::vector<std::string>& overrides = {}) {
  const Problem problem = read_problem(text, "walks.json", overrides);
  const auto estimate_for = [&](double factor) {
    const FormulaSolution solution(factor * problem.exact.value(), problem.dimension());
    return compare_with_random_walks(problem, solution, 0.025).value();
  };
  EXPECT_LT(estimate_for(1).difference, 0.025);
  EXPECT_NEAR(estimate_for(1.2).difference, 0.2, 0.03);
}

TEST(RandomWalks, MeasureTheErrorOfAPoissonSolutionRoundAHole) {
  expect_true_errors(R"json({
    "domain": {"type": "box", "min": [0, 0, 0, 0], "max": [2, 1, 1, 1],
               "holes": [{"type": "ball", "center": [1, 0.5, 0.5, 0.5], "radius": 0.3}]},
    "equation": {"type": "poisson"},
    "boundary": [{"on": "xmin", "type": "dirichlet", "u": 0}, {"type": "dirichlet"}],
    "exact": "sin(x)*exp(y*z) + x*x4^2"})json");
}

TEST(RandomWalks, MeasureTheErrorOfABiharmonicSolution) {
  // The Green's function has a form of its own in four dimensions.
  for (const char* center : {"domain.center=[0, 0, 0, 0]", "domain.center=[0, 0, 0, 0, 0]"}) {
    expect_true_errors(R"json({
      "domain": {"type": "ball", "radius": 1}, "equation": {"type": "biharmonic"},
      "boundary": [{"type": "navier"}], "constants": {"s": "sum(i, x[i]^2)"},
      "exact": "(1 - s)*(3 + x - s)"})json",
                       {center});
  }
}

}  // namespace
}  // namespace biritz::testing
