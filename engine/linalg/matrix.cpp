#include "engine/linalg/matrix.h"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/device.h"
#include "engine/linalg/dense.h"

namespace biritz {

Matrix copy_of(MatrixView view) {
  Matrix copy(view.rows, view.columns);
  for (int column = 0; column < view.columns; ++column)
    std::copy_n(view.data + column * view.stride, view.rows, copy.column(column).begin());
  return copy;
}

Matrix multiply(const Matrix& first, const Matrix& second, Transpose which) {
  const bool turn_first = which == Transpose::first;
  const bool turn_second = which == Transpose::second;
  Matrix product(turn_first ? first.columns() : first.rows(),
                 turn_second ? second.rows() : second.columns());
  if (product.entries().empty() || first.entries().empty()) return product;
  cpu::multiply(first.view(turn_first), second.view(turn_second), product.view(), false, 0);
  return product;
}

double norm_of(std::span<const double> values) {
  return cblas_dnrm2(static_cast<int>(values.size()), values.data(), 1);
}

double dot_of(std::span<const double> first, std::span<const double> second) {
  return cblas_ddot(static_cast<int>(first.size()), first.data(), 1, second.data(), 1);
}

double distance_between(std::vector<double> first, std::span<const double> second) {
  add_scaled(-1, second, first);
  return norm_of(first);
}

void add_scaled(double factor, std::span<const double> values, std::span<double> sum) {
  for (std::size_t i = 0; i < values.size(); ++i) sum[i] += factor * values[i];
}

std::optional<Eigenpairs> greatest_eigenpairs(Matrix left, Matrix right, int count) {
  const ThreadScope serial_blas(1);
  const int size = left.rows();
  std::vector<double> rising(size);
  Matrix vectors(size, count);
  std::vector<lapack_int> failed(size);
  lapack_int found = 0;
  if (LAPACKE_dsygvx(LAPACK_COL_MAJOR, 1, 'V', 'I', 'L', size, &left(0, 0), size, &right(0, 0),
                     size, 0, 0, size - count + 1, size, 2 * LAPACKE_dlamch('S'), &found,
                     rising.data(), &vectors(0, 0), size, failed.data()) != 0) {
    return std::nullopt;
  }
  for (int i = 0; i < count / 2; ++i)
    std::ranges::swap_ranges(vectors.column(i), vectors.column(count - 1 - i));
  return Eigenpairs{{rising.rend() - count, rising.rend()}, std::move(vectors)};
}

std::vector<double> BandedSystem::solve() && {
  const int size = bands_.columns();
  std::vector<lapack_int> pivots(size);
  if (LAPACKE_dgbsv_work(LAPACK_COL_MAJOR, size, reach_, reach_, 1, &bands_(0, 0), bands_.rows(),
                         pivots.data(), side.data(), size) != 0) {
    std::ranges::fill(side, NAN);
  }
  return std::move(side);
}

}  // namespace biritz
