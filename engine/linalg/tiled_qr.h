#pragma once

#include <mutex>
#include <vector>

#include "engine/linalg/matrix.h"
#include "engine/tensor.h"
#include "kernels/cpu/householder.h"

namespace biritz {

/// Each column's norm, or `least` if that is more, and 1 in place of 0.
std::vector<double> column_sizes(const Matrix& matrix, double least = 0);

/// Householder QR on the CPU, of a matrix with a ridge: a row more for each unknown, which holds it
/// back. The triangle starts as the ridge, and takes in one block of rows after another. Tiles of
/// zeros take neither time nor memory. The bits do not depend on the threads.
class TiledQr {
 public:
  /// The columns past the `unknowns` are right sides.
  TiledQr(int rows, int unknowns, int columns, double ridge);

  /// Takes the columns from `first` on. The ridge of each is relative to its size, which is
  /// positive and no less than its norm. Threads may set different columns at once.
  void set_columns(int first, const Matrix& columns, std::span<const double> sizes);
  void factorize();

  /// The unknowns that fit each right side best.
  [[nodiscard]] Matrix solve() const;
  /// R⁻¹, which makes the unknowns' columns orthonormal.
  [[nodiscard]] Matrix inverse() const;

 private:
  double* open_block(int block, int strip);
  double* open_triangle(int row_strip, int strip);
  void merge(int block, int first_strip, int end_strip);
  [[nodiscard]] Matrix divide(Matrix sides) const;

  cpu::HouseholderKernels kernels_ = cpu::householder_kernels();
  int rows_;
  int unknowns_;
  int height_;  ///< Of a block.
  std::vector<double> sizes_;
  /// By strip of columns, the tile of each block, and those of the triangle down to its diagonal.
  /// One of zeros has no data.
  std::vector<std::vector<Tensor>> blocks_;
  std::vector<std::vector<Tensor>> triangle_;
  std::mutex opening_;
};

}  // namespace biritz
