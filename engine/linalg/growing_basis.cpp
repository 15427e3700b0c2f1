#include "engine/linalg/growing_basis.h"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <numeric>

#include "engine/linalg/dense.h"
#include "engine/machine/parallel.h"

namespace biritz {

GrowingBasis::GrowingBasis(int length, int axes) : vectors_(length, length), size_(axes) {
  for (int i = 0; i < axes; ++i) vectors_(i, i) = 1;
}

Matrix GrowingBasis::coordinates(MatrixView rows, const Matrix& known) const {
  Matrix found(rows.rows, size_);
  std::ranges::copy(known.entries(), found.entries().begin());
  if (const int first = known.columns(); first < size_) {
    cpu::multiply(rows, vectors().part(0, first, vectors_.rows(), size_ - first),
                  found.view().part(0, first, rows.rows, size_ - first), false, 1);
  }
  return found;
}

void GrowingBasis::cover(MatrixView rows, double error, int most, const Matrix& known) {
  if (rows.rows == 0) return;
  const int length = vectors_.rows();
  Matrix rest(length, rows.rows);
  cblas_domatcopy(CblasColMajor, CblasTrans, rows.rows, length, -1, rows.data,
                  static_cast<int>(rows.stride), &rest(0, 0), length);
  if (size_ > 0)
    cpu::multiply(vectors(), coordinates(rows, known).view(true), rest.view(), true, 1);
  std::vector<double> squares(rest.columns());
  for (const double* added = nullptr; size_ < most;) {
    stop_point();
    for (int i = 0; i < rest.columns(); ++i) {
      double* const row = &rest(0, i);
      if (added != nullptr)
        cblas_daxpy(length, -cblas_ddot(length, added, 1, row, 1), added, 1, row, 1);
      squares[i] = dot_of(rest.column(i), rest.column(i));
    }
    if (!(std::reduce(squares.begin(), squares.end()) > error * error)) return;
    added = add(rest.column(static_cast<int>(std::ranges::max_element(squares) - squares.begin())));
  }
}

/// A small remainder is not quite orthogonal to the others.
const double* GrowingBasis::add(std::span<const double> remainder) {
  const int length = vectors_.rows();
  double* const added = &vectors_(0, size_);
  std::ranges::copy(remainder, added);
  std::vector<double> parts(size_);
  cblas_dgemv(CblasColMajor, CblasTrans, length, size_, 1, &vectors_(0, 0), length, added, 1, 0,
              parts.data(), 1);
  cblas_dgemv(CblasColMajor, CblasNoTrans, length, size_, -1, &vectors_(0, 0), length, parts.data(),
              1, 1, added, 1);
  cblas_dscal(length, 1 / cblas_dnrm2(length, added, 1), added, 1);
  ++size_;
  return added;
}

void GrowingBasis::complete() {
  const int length = vectors_.rows();
  if (size_ == length) return;
  Matrix all = vectors_;
  std::vector<double> factors(length);
  LAPACKE_dgeqrf(LAPACK_COL_MAJOR, length, size_, &all(0, 0), length, factors.data());
  stop_point();
  LAPACKE_dorgqr(LAPACK_COL_MAJOR, length, length, size_, &all(0, 0), length, factors.data());
  for (; size_ < length; ++size_) std::ranges::copy(all.column(size_), &vectors_(0, size_));
}

}  // namespace biritz
