#pragma once

#include <cstddef>

// The product of a matrix with its own transpose, on which Gauss-Newton spends most of its time.
// Both factors are read from one packed copy. It also gets the CPU's widest vectors, which an
// OpenBLAS that is older than the CPU does not use.
namespace biritz::cpu {

/// A part of the result. Its factors are runs of strips.
struct GramTile {
  const double* left = nullptr;
  const double* right =
      nullptr;  ///< The same as `left` on the diagonal, above which nothing is written.
  /// For each of their strips, whether it has only zeros. A residual of a system may read few of
  /// its networks.
  const char* left_is_zero = nullptr;
  const char* right_is_zero = nullptr;
  int rows = 0;
  int columns = 0;
  int depth = 0;
  double scale = 1;
  bool add = false;
  double* result = nullptr;  ///< Column-major.
  std::ptrdiff_t stride = 0;
};

struct GramKernels {
  /// A strip is so many rows of the factor, column after column.
  int strip_rows;
  /// Packs up to one strip, padded with zeros. The entry (i, k) is from[i·row_step + k·depth_step].
  /// Returns whether it has only zeros.
  bool (*pack)(const double* from, std::ptrdiff_t row_step, std::ptrdiff_t depth_step, int rows,
               int depth, double* strip);
  /// result = scale · left · rightᵀ, plus its old value if `add`.
  void (*multiply)(const GramTile& tile);
};

/// Those of the best instruction set that this CPU has.
GramKernels gram_kernels();

}  // namespace biritz::cpu
