#pragma once

// The steps of a Householder QR that merges a block of rows into a triangle. All tiles are stored
// row after row, with `width` numbers in each. A block's tile has a multiple of `kRowStep` rows,
// and the triangle's tiles are square. The reflections stay in registers, which also gets the CPU's
// widest vectors where an OpenBLAS that is older than the CPU would not.
namespace biritz::cpu {

struct HouseholderKernels {
  static constexpr int kRowStep = 4;

  int width;
  /// The numbers that a tile's reflections need beside their vectors.
  int factor_size;
  /// Merges a tile into the diagonal one above it, whose diagonal has no zeros. Leaves the
  /// reflections in `tile` and `factors`.
  void (*eliminate)(int rows, double* diagonal, double* tile, double* factors);
  /// Applies those reflections to the two tiles of later columns.
  void (*reflect)(int rows, const double* vectors, const double* factors, double* above,
                  double* tile);
};

/// Those of the best instruction set that this CPU has.
HouseholderKernels householder_kernels();

}  // namespace biritz::cpu
