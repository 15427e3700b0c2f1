#pragma once

#include <random>
#include <span>
#include <vector>

#include "solvers/estimate/linearized/error_equation.h"

namespace biritz::linearized {

/// Solves an `ErrorEquation` by damped least squares, for many sides at once. Each column of a
/// "change" is one of the window's parameters, and each column of "residuals" has the terms' rows.
class Corrector {
 public:
  /// The equation must outlive it.
  Corrector(const ErrorEquation& equation, int threads);

  /// Holds each parameter back by `share` of what moves with it, and besides by `prior`.
  void set_damping(double share, double prior = 0);

  /// The changes that come nearest to causing these residuals.
  [[nodiscard]] Matrix changes_for(const Matrix& residuals) const;
  /// The same for the loads Jᵀ·residuals, or any other.
  [[nodiscard]] Matrix solve(Matrix loads) const;
  [[nodiscard]] Matrix residuals_of(const Matrix& changes) const;
  /// The rows of the unknowns.
  [[nodiscard]] Matrix errors_of(const Matrix& changes) const;
  /// For each residual, how much a unit of it adds to the product of the errors with these.
  [[nodiscard]] Matrix influence_on(const Matrix& errors) const;

  /// Of the parameters' changes, about the one that moves the unknowns most for its residuals.
  struct WeakestMode {
    double gain = 0;  ///< That ratio, with both levelled.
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
