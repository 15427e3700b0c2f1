#pragma once

#include "engine/linalg/matrix.h"

namespace biritz {

/// Orthonormal vectors, to which more can be added. It works on the calling thread.
class GrowingBasis {
 public:
  /// It starts with the first `axes` unit vectors.
  explicit GrowingBasis(int length, int axes = 0);

  [[nodiscard]] int size() const { return size_; }
  /// In columns.
  [[nodiscard]] MatrixView vectors() const {
    return vectors_.view().part(0, 0, vectors_.rows(), size_);
  }
  /// A row for each of these rows. Those along the first vectors may be `known`.
  [[nodiscard]] Matrix coordinates(MatrixView rows, const Matrix& known = {}) const;

  /// Grows, to at `most` so many vectors, until what it misses of all the rows has the norm
  /// `error`. Each new vector is the longest of their remainders.
  void cover(MatrixView rows, double error, int most, const Matrix& known = {});
  /// Grows until it spans everything.
  void complete();

 private:
  const double* add(std::span<const double> remainder);

  Matrix vectors_;
  int size_;
};

}  // namespace biritz
