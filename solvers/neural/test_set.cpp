#include "solvers/neural/test_set.h"

#include <algorithm>
#include <cmath>

#include "engine/evaluator.h"
#include "solvers/problem/places.h"
#include "solvers/run/memory.h"

namespace biritz {
namespace {

constexpr std::int64_t kDefaultPoints = 10000;

std::int64_t candidate_count(const Problem& problem) {
  const SolverSettings& settings = problem.solver;
  return settings.test_grid ? std::llround(std::pow(*settings.test_grid + 1, problem.dimension()))
                            : settings.test_points.value_or(kDefaultPoints);
}

std::vector<double> grid_points(const Problem& problem, std::int64_t intervals) {
  const Domain& domain = problem.domain;
  std::vector<double> points;
  Point point(domain.dimension());
  for (std::int64_t index = 0, count = candidate_count(problem); index < count; ++index) {
    std::int64_t digits = index;
    for (int axis = 0; axis < domain.dimension(); ++axis, digits /= intervals + 1) {
      point[axis] =
          std::lerp(domain.bounds().min[axis], domain.bounds().max[axis],
                    static_cast<double>(digits % (intervals + 1)) / static_cast<double>(intervals));
    }
    if (domain.contains(point)) points.insert(points.end(), point.begin(), point.end());
  }
  return points;
}

}  // namespace

std::vector<double> test_points(const Problem& problem) {
  if (problem.solver.test_grid && problem.is_built_in())
    return grid_points(problem, *problem.solver.test_grid);
  return sample(sampler_of(problem, {}).points(candidate_count(problem)),
                coordinates(problem.input_count()), 0);
}

TestSet::TestSet(const Problem& problem) : points_(test_points(problem)) {
  if (problem.exact) exact_ = Evaluator({*problem.exact}, problem.dimension())(points_, 1);
}

void TestSet::check_size(const Problem& problem) {
  const double numbers = static_cast<double>(candidate_count(problem)) * (problem.dimension() + 4);
  require_memory(problem, problem.solver.test_grid ? "test_grid" : "test_points",
                 numbers * sizeof(double));
}

std::vector<double> TestSet::values_of(const Solution& solution, int threads) const {
  return solution.evaluate(points_, {}, threads).value;
}

std::optional<double> TestSet::rel(const Solution& solution, int threads) const {
  if (exact_.empty()) return std::nullopt;
  return squared_relative_error(values_of(solution, threads), exact_);
}

}  // namespace biritz
