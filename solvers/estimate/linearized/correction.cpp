#include "solvers/estimate/linearized/correction.h"

#include <algorithm>
#include <cmath>

#include "engine/linalg/dense.h"

namespace biritz::linearized {

Corrector::Corrector(const ErrorEquation& equation, int threads)
    : equation_(equation),
      threads_(threads),
      of_terms_(equation.terms.columns(0, equation.parameters)),
      of_unknowns_(equation.unknowns.columns(0, equation.parameters)),
      gram_(equation.parameters, equation.parameters) {
  cpu::multiply_by_transpose(of_terms_.transpose(), gram_.view(), false, threads);
  const WeightedRows& unknowns = equation.unknowns;
  for (int parameter = 0; parameter < equation.parameters; ++parameter) {
    const auto column = std::span(unknowns.jacobian).subspan(parameter * unknowns.values.size());
    double& square = squares_.emplace_back(gram_(parameter, parameter));
    for (int index = 0; index < unknowns.blocks(); ++index) {
      square +=
          std::pow(equation.unknown_weights[index] * norm_of(unknowns.block(column, index)), 2);
    }
    if (square == 0) square = 1;
  }
}

void Corrector::set_damping(double share, double prior) {
  // Rounding may need more. The Gram matrix is finite, so a share of 1 always does.
  for (bool is_definite = false; !is_definite; share *= 10) {
    factor_ = gram_;
    for (int i = 0; i < factor_.rows(); ++i) factor_(i, i) += share * squares_[i] + prior;
    is_definite = cpu::factorize_cholesky(factor_.view(), threads_) || share > 1;
  }
}

Matrix Corrector::product(MatrixView left, const Matrix& right) const {
  Matrix result(left.transposed ? left.columns : left.rows, right.columns());
  cpu::multiply(left, right.view(), result.view(), false, threads_);
  return result;
}

Matrix Corrector::solve(Matrix loads) const {
  cpu::solve_cholesky(factor_.view(), loads.view(), threads_);
  return loads;
}

Matrix Corrector::changes_for(const Matrix& residuals) const {
  return solve(product(of_terms_.transpose(), residuals));
}

Matrix Corrector::residuals_of(const Matrix& changes) const { return product(of_terms_, changes); }

Matrix Corrector::errors_of(const Matrix& changes) const { return product(of_unknowns_, changes); }

Matrix Corrector::influence_on(const Matrix& errors) const {
  return residuals_of(solve(product(of_unknowns_.transpose(), errors)));
}

Corrector::WeakestMode Corrector::weakest_mode(std::mt19937_64& random) const {
  constexpr int kIterations = 4;
  const WeightedRows& unknowns = equation_.unknowns;
  WeakestMode mode;
  Matrix errors = random_signs(unknowns.count(), 1, random);
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const auto level = [&] {
      for (int index = 0; index < unknowns.blocks(); ++index) {
        for (double& error : unknowns.block(errors.entries(), index)) {
          error *= equation_.unknown_weights[index];
        }
      }
    };
    level();
    const Matrix change = solve(product(of_unknowns_.transpose(), errors));
    errors = errors_of(change);
    level();
    mode.gain = norm_of(errors.entries()) / norm_of(residuals_of(change).entries());
  }
  const auto size_of = [&](int index) { return norm_of(unknowns.block(errors.entries(), index)); };
  for (int index = 1; index < unknowns.blocks(); ++index) {
    if (size_of(index) > size_of(mode.unknown)) mode.unknown = index;
  }
  return mode;
}

Matrix random_signs(int rows, int columns, std::mt19937_64& random) {
  Matrix signs(rows, columns);
  for (double& sign : signs.entries()) sign = random() % 2 == 0 ? 1 : -1;
  return signs;
}

}  // namespace biritz::linearized
