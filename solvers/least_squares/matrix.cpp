#include "solvers/least_squares/matrix.h"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace biritz::lsq {
namespace {

constexpr double kRidge = 1e-14;

void require_success(lapack_int status) {
  if (status != 0) throw std::runtime_error("LAPACK could not factorise a least-squares system");
}

/// Householder QR, which leaves R in the upper triangle. It goes panel by panel, so that a run can
/// be stopped in between.
void triangularize(Matrix& matrix, const Monitor* monitor) {
  const int rows = matrix.rows();
  const int columns = matrix.columns();
  const int panel = columns < 1000 ? 48 : 128;
  Matrix factor(panel, panel);
  Matrix work(panel, columns);
  for (int first = 0; first < std::min(rows, columns); first += panel) {
    if (monitor != nullptr) monitor->poll();
    const int width = std::min({panel, rows - first, columns - first});
    require_success(LAPACKE_dgeqrt3_work(LAPACK_COL_MAJOR, rows - first, width,
                                         &matrix(first, first), rows, &factor(0, 0), panel));
    const int rest = columns - first - width;
    if (rest == 0) break;
    require_success(LAPACKE_dlarfb_work(LAPACK_COL_MAJOR, 'L', 'T', 'F', 'C', rows - first, rest,
                                        width, &matrix(first, first), rows, &factor(0, 0), panel,
                                        &matrix(first, first + width), rows, &work(0, 0), rest));
  }
}

Matrix upper_triangle(const Matrix& matrix) {
  Matrix triangle(matrix.columns(), matrix.columns());
  for (int column = 0; column < matrix.columns(); ++column) {
    std::copy_n(&matrix(0, column), std::min(column + 1, matrix.rows()), &triangle(0, column));
  }
  return triangle;
}

/// Turns R into the triangle of R stacked on a diagonal ridge. That costs a third of what it would
/// to carry the ridge's rows through the first factorisation.
void add_ridge(Matrix& triangle, int unknowns, double least_norm) {
  const int size = triangle.columns();
  Matrix ridge(size, size);
  for (int column = 0; column < unknowns; ++column) {
    const double norm = std::max(norm_of(triangle.column(column)), least_norm);
    ridge(column, column) = norm > 0 ? kRidge * norm : 1;
  }
  const int block = std::min(size, 32);
  Matrix factors(block, size);
  Matrix work(block, size);
  require_success(LAPACKE_dtpqrt_work(LAPACK_COL_MAJOR, size, size, size, block, &triangle(0, 0),
                                      size, &ridge(0, 0), size, &factors(0, 0), block,
                                      &work(0, 0)));
}

}  // namespace

Matrix multiply(const Matrix& first, const Matrix& second, Transpose which) {
  const bool turn_first = which == Transpose::first;
  const bool turn_second = which == Transpose::second;
  Matrix product(turn_first ? first.columns() : first.rows(),
                 turn_second ? second.rows() : second.columns());
  if (product.entries().empty() || first.entries().empty()) return product;
  cblas_dgemm(CblasColMajor, turn_first ? CblasTrans : CblasNoTrans,
              turn_second ? CblasTrans : CblasNoTrans, product.rows(), product.columns(),
              turn_first ? first.rows() : first.columns(), 1, &first(0, 0), first.rows(),
              &second(0, 0), second.rows(), 0, &product(0, 0), product.rows());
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

Matrix fit_columns(Matrix system, int sides, const Monitor* monitor, double least_norm) {
  const int unknowns = system.columns() - sides;
  triangularize(system, monitor);
  Matrix triangle = upper_triangle(system);
  system = {};
  add_ridge(triangle, unknowns, least_norm);
  Matrix solution(unknowns, sides);
  for (int side = 0; side < sides; ++side) {
    std::copy_n(&triangle(0, unknowns + side), unknowns, &solution(0, side));
  }
  cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, unknowns, sides, 1,
              &triangle(0, 0), triangle.rows(), &solution(0, 0), unknowns);
  return solution;
}

}  // namespace biritz::lsq
