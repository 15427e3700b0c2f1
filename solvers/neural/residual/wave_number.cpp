#include "solvers/neural/residual/wave_number.h"

#include <cmath>
#include <span>

#include "engine/evaluator.h"
#include "solvers/geometry/sampler.h"
#include "solvers/neural/scaling.h"

namespace biritz {

double source_wave_number(const Problem& problem) {
  constexpr std::size_t kPoints = 2048;
  // Differences rather than derivatives, since those do not see a jump.
  constexpr double kShift = 0.01;
  const Domain& domain = problem.domain;
  const std::size_t dimension = problem.dimension();
  const std::vector<double> points =
      sample(interior_sampler(domain).points(kPoints), coordinates(problem.dimension()), 0);
  std::vector<double> shifted = points;
  for (std::size_t i = 0; i < kPoints; ++i) {
    shifted[i * dimension + i % dimension] += kShift * domain.size();
  }
  const Evaluator source({problem.equation.source}, problem.dimension());
  const std::vector<double> here = source(points, 1);
  const std::vector<double> there = source(shifted, 1);

  double size = 0;
  double change = 0;
  for (std::size_t i = 0; i < kPoints; ++i) {
    if (!domain.contains(std::span(shifted).subspan(i * dimension, dimension))) continue;
    size = std::hypot(size, here[i], there[i]);
    change = std::hypot(change, there[i] - here[i]);
  }
  // The source derived from a harmonic `exact` is rounding noise, whose roughness means nothing.
  constexpr double kNegligible = 1e-9;
  double lift = size / std::sqrt(2.0 * kPoints);
  for (int link = 0; link < problem.equation.order; ++link) lift /= lowest_eigenvalue(domain);
  if (lift < kNegligible * fitted_scaling(problem).size) return 0;
  const double wave_number = std::sqrt(2.0 * problem.dimension()) * change / size / kShift;
  return std::isfinite(wave_number) ? wave_number : 0;
}

}  // namespace biritz
