#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "engine/linalg/algebra.h"

namespace biritz {

/// Dense, column-major, and filled with zeros at first.
class Matrix {
 public:
  Matrix() = default;
  Matrix(int rows, int columns)
      : rows_(rows), columns_(columns), entries_(static_cast<std::size_t>(rows) * columns) {}

  /// Becomes a matrix of zeros, in the memory that it has if that is enough.
  void reset(int rows, int columns) {
    rows_ = rows;
    columns_ = columns;
    entries_.assign(offset(columns), 0);
  }

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }

  double& operator()(int row, int column) { return entries_[offset(column) + row]; }
  const double& operator()(int row, int column) const { return entries_[offset(column) + row]; }

  std::span<double> entries() { return entries_; }
  [[nodiscard]] std::span<const double> entries() const { return entries_; }
  std::span<double> column(int index) { return entries().subspan(offset(index), rows_); }
  [[nodiscard]] std::span<const double> column(int index) const {
    return entries().subspan(offset(index), rows_);
  }

  /// There is one type of view for what is read and what is written.
  [[nodiscard]] MatrixView view(bool transposed = false) const {
    return {const_cast<double*>(entries_.data()), rows_, columns_, rows_, transposed};
  }

 private:
  [[nodiscard]] std::size_t offset(int column) const {
    return static_cast<std::size_t>(column) * rows_;
  }

  int rows_ = 0;
  int columns_ = 0;
  std::vector<double> entries_;
};

/// Of a view that is not transposed.
Matrix copy_of(MatrixView view);

enum class Transpose : unsigned char { neither, first, second };

Matrix multiply(const Matrix& first, const Matrix& second, Transpose which = Transpose::neither);

/// The Euclidean norm, which neither overflows nor underflows on the way.
double norm_of(std::span<const double> values);
double dot_of(std::span<const double> first, std::span<const double> second);
double distance_between(std::vector<double> first, std::span<const double> second);

/// sum += factor·values
void add_scaled(double factor, std::span<const double> values, std::span<double> sum);

struct Eigenpairs {
  std::vector<double> values;  ///< Falling.
  Matrix vectors;              ///< In columns, with xᵀ·right·x = 1.
};

/// The `count` greatest λ with left·x = λ·right·x, from the lower triangles of two symmetric
/// matrices. There are none unless `right` is positive definite.
std::optional<Eigenpairs> greatest_eigenpairs(Matrix left, Matrix right, int count);

/// Square equations whose entries lie within `reach` of the diagonal.
class BandedSystem {
 public:
  BandedSystem(int size, int reach) : side(size), reach_(reach), bands_(3 * reach + 1, size) {}

  double& operator()(int row, int column) { return bands_(2 * reach_ + row - column, column); }
  /// NaN if they are singular.
  std::vector<double> solve() &&;

  std::vector<double> side;

 private:
  int reach_;
  Matrix bands_;
};

}  // namespace biritz
