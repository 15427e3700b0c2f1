#include "solvers/plate/forces.h"

#include <cmath>

namespace biritz {
namespace {

const Singularity* singularity_at(std::span<const double> point,
                                  std::span<const Singularity> singularities, double tolerance) {
  for (const Singularity& singularity : singularities) {
    if (std::hypot(point[0] - singularity.at[0], point[1] - singularity.at[1]) <= tolerance) {
      return &singularity;
    }
  }
  return nullptr;
}

}  // namespace

std::vector<PlateForces> plate_forces(const Problem& problem, const Solution& solution,
                                      std::span<const Singularity> singularities,
                                      std::span<const double> points, int threads) {
  const Plate& plate = problem.equation.plate;
  const double rigidity = plate.rigidity;
  const double nu = plate.poisson_ratio;
  const Derivatives found =
      solution.evaluate(points, {.hessian = true, .laplacian_gradient = true}, threads);
  std::vector<PlateForces> all(found.value.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    PlateForces& forces = all[i];
    forces.u = found.value[i];
    if (problem.dimension() == 1) {
      forces.mx = -rigidity * found.hessian[i];
      forces.qx = -rigidity * found.laplacian_gradient[i];
    } else {
      const double* second = &found.hessian[4 * i];
      forces.mx = -rigidity * (second[0] + nu * second[3]);
      forces.my = -rigidity * (second[3] + nu * second[0]);
      forces.mxy = -rigidity * (1 - nu) * second[1];
      forces.qx = -rigidity * found.laplacian_gradient[2 * i];
      forces.qy = -rigidity * found.laplacian_gradient[2 * i + 1];
      forces.singularity = singularity_at(points.subspan(2 * i, 2), singularities,
                                          problem.domain.boundary_tolerance());
    }
    if (forces.singularity != nullptr) {
      forces.qx = forces.qy = NAN;
      if (forces.singularity->moments) forces.mx = forces.my = forces.mxy = NAN;
    }
    if (plate.thickness) {
      const double principal =
          std::abs(forces.mx + forces.my) / 2 + std::hypot((forces.mx - forces.my) / 2, forces.mxy);
      forces.stress = 6 * principal / (*plate.thickness * *plate.thickness);
    }
  }
  return all;
}

}  // namespace biritz
