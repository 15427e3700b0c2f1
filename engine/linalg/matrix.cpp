#include "engine/linalg/matrix.h"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/linalg/dense.h"

namespace biritz {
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

double distance_between(std::vector<double> first, std::span<const double> second) {
  add_scaled(-1, second, first);
  return norm_of(first);
}

void add_scaled(double factor, std::span<const double> values, std::span<double> sum) {
  for (std::size_t i = 0; i < values.size(); ++i) sum[i] += factor * values[i];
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
