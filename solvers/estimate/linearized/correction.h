#pragma once

#include <random>
#include <span>
#include <vector>

#include "solvers/estimate/linearized/error_equation.h"

namespace biritz::linearized {

/// The least damping that rounding allows. See `Corrector::set_damping`.
inline constexpr double kLeastDamping = 1e-13;

/// Solves an `ErrorEquation` by damped least squares, for many sides at once. A column of
/// changes has a row for each parameter, one of residuals has the terms' rows, and one of errors
/// the unknowns'.
class Corrector {
 public:
  /// The equation must outlive it.
  Corrector(const ErrorEquation& equation, int threads);

  /// Adds to each diagonal entry of JᵀJ `prior`, and this share of what moves with its parameter.
  void set_damping(double share, double prior = 0);

  /// The changes that come nearest to causing these residuals.
  [[nodiscard]] Matrix changes_for(const Matrix& residuals) const;
  /// The same for the loads Jᵀ·residuals, or any other.
  [[nodiscard]] Matrix solve(Matrix loads) const;
  [[nodiscard]] Matrix residuals_of(const Matrix& changes) const;
  [[nodiscard]] Matrix errors_of(const Matrix& changes) const;
  /// For each residual, how much a unit of it adds to the product of the errors with these.
  [[nodiscard]] Matrix influence_on(const Matrix& errors) const;

  /// About the change that moves the unknowns most for the residuals that it causes.
  struct WeakestMode {
    double gain = 0;  ///< The one over the other, both levelled.
    int unknown = 0;  ///< The block that it moves most.
  };
  [[nodiscard]] WeakestMode weakest_mode(std::mt19937_64& random) const;

 private:
  [[nodiscard]] Matrix product(MatrixView left, const Matrix& right) const;

  const ErrorEquation& equation_;
  int threads_;
  MatrixView of_terms_;
  MatrixView of_unknowns_;
  Matrix gram_;
  std::vector<double> squares_;  ///< Of all that each parameter moves, levelled.
  Matrix factor_;
};

/// Of 1 and −1.
Matrix random_signs(int rows, int columns, std::mt19937_64& random);

}  // namespace biritz::linearized
