#include "tests/emulator/algebra.h"

#include <cmath>

namespace biritz::emulator {
namespace {

using newton::Matrix;

// These see a matrix as a product reads it.
int height(const Matrix& matrix) { return matrix.transposed ? matrix.columns : matrix.rows; }
int width(const Matrix& matrix) { return matrix.transposed ? matrix.rows : matrix.columns; }
double& entry(const Matrix& matrix, int row, int column) {
  return matrix
      .data[matrix.transposed ? column + row * matrix.stride : row + column * matrix.stride];
}

double product_of_rows(const Matrix& matrix, int first, int second, int length) {
  double sum = 0;
  for (int k = 0; k < length; ++k) sum += entry(matrix, first, k) * entry(matrix, second, k);
  return sum;
}

}  // namespace

void gemv(const Matrix& matrix, const double* column, double* result, bool add) {
  for (int row = 0; row < height(matrix); ++row) {
    if (!add) result[row] = 0;
    for (int k = 0; k < width(matrix); ++k) result[row] += entry(matrix, row, k) * column[k];
  }
}

void syrk(const Matrix& factor, const Matrix& result, bool add) {
  for (int row = 0; row < result.rows; ++row) {
    for (int column = 0; column <= row; ++column) {
      double& sum = entry(result, row, column);
      sum = (add ? sum : 0) + product_of_rows(factor, row, column, width(factor));
    }
  }
}

void trsv(const Matrix& triangle, double* column) {
  const auto in_order = [&](int i) { return triangle.transposed ? triangle.rows - 1 - i : i; };
  for (int i = 0; i < triangle.rows; ++i) {
    const int row = in_order(i);
    for (int k = 0; k < i; ++k)
      column[row] -= entry(triangle, row, in_order(k)) * column[in_order(k)];
    column[row] /= entry(triangle, row, row);
  }
}

bool potrf(const Matrix& matrix) {
  for (int row = 0; row < matrix.rows; ++row) {
    for (int column = 0; column <= row; ++column) {
      double& value = entry(matrix, row, column);
      value -= product_of_rows(matrix, row, column, column);
      if (column == row && value <= 0) return false;
      value = column == row ? std::sqrt(value) : value / entry(matrix, column, column);
    }
  }
  return true;
}

}  // namespace biritz::emulator
