#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/linalg/matrix.h"
#include "solvers/fundamental/basis/expansion.h"

namespace biritz::fundamental {

/// Trial functions for the Rayleigh-Ritz method, each the static deflection uⱼ under a load pⱼ. Its
/// strain energy is the work of that load, whatever holds the plate. In scaled coordinates.
struct TrialSpace {
  explicit TrialSpace(int size)
      : stiffness(size, size), drive(size, size), roughness(size, size), sizes(size) {}

  // Both take a row for each node of a quadrature, times the root of its weight, and a column for
  // each function.
  void add_work(const Matrix& loads, const Matrix& deflections);
  /// Of the deflections for vibration, and of the slopes along a principal force for buckling.
  void add_drive(double factor, const Matrix& motions);

  Matrix stiffness;  ///< ∫pᵢuⱼ
  Matrix drive;      ///< The lower triangle of the mass matrix, or of the geometric one.
  Matrix roughness;  ///< The same of ∫pᵢpⱼ.
  /// Blocks of the weighted residuals of the conditions, with a column for each function.
  std::vector<Matrix> misfits;
  /// For each function, the energy of the parts that cancel in it, and so set its rounding.
  std::vector<double> sizes;
  /// The sum of the functions with these weights.
  std::function<Expansion(std::span<const double>)> combine;
};

/// Of the shortest wave that a trial space resolves.
struct Reach {
  double eigenvalue = 0;
  double load_per_deflection = 0;
};

struct RitzPair {
  double eigenvalue = 0;
  double residual = 0;  ///< Of the conditions, relative to the mode's energy norm.
  double doubt = 0;     ///< The relative error in the eigenvalue that this may cause.
  std::vector<double> weights;
};

/// The least positive λ with stiffness·x = λ·drive·x, in rising order, and at most `count` of them.
/// Those that lie far beyond the `reach` are left out.
std::vector<RitzPair> lowest_pairs(const TrialSpace& space, int count, Reach reach);

}  // namespace biritz::fundamental
