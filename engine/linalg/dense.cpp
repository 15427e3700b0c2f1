#include "engine/linalg/dense.h"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/device.h"
#include "engine/machine/parallel.h"
#include "engine/tensor.h"
#include "kernels/cpu/gram.h"

namespace biritz::cpu {
namespace {

/// A few microseconds of work. Less is done before another thread could help.
constexpr double kLeastProducts = 5e4;
/// A tenth of a second or two. A run can be stopped only between jobs.
constexpr double kMostProducts = 4e9;
/// Tiles begin at multiples of this, so that OpenBLAS's kernels run at their full width.
constexpr int kTileStep = 8;
/// A product with a smaller side does not repay its packing for our own kernel.
constexpr int kLeastPacked = 24;

/// Some rows or columns.
struct Band {
  int first = 0;
  int count = 0;
};

Band band(int size, int bands, std::size_t index) {
  const auto steps = static_cast<std::size_t>((size + kTileStep - 1) / kTileStep);
  const auto start = [&](std::size_t i) {
    return std::min(size, static_cast<int>(steps * i / bands) * kTileStep);
  };
  return {start(index), start(index + 1) - start(index)};
}

int threads_for(double products, int threads) {
  return static_cast<int>(
      std::clamp<double>(products / kLeastProducts, 1, resolve_threads(threads)));
}

CBLAS_TRANSPOSE form_of(const MatrixView& matrix) {
  return matrix.transposed ? CblasTrans : CblasNoTrans;
}

int depth_of(const MatrixView& left) { return left.transposed ? left.rows : left.columns; }

int stride_of(const MatrixView& matrix) { return static_cast<int>(matrix.stride); }

/// Of the matrix as it enters a product.
MatrixView rows_of(const MatrixView& matrix, Band rows) {
  return matrix.transposed ? matrix.part(0, rows.first, matrix.rows, rows.count).transpose()
                           : matrix.part(rows.first, 0, rows.count, matrix.columns);
}

/// Both factors of a packed tile stay in L2. Its size is a multiple of every strip.
constexpr int kTile = 96;
constexpr int kMostDepth = 256;

/// Rows of a factor, in the strips that the `GramKernels` read.
class PackedRows {
 public:
  PackedRows(int most_rows, int most_depth)
      : is_zero_((most_rows - 1) / kernels_.strip_rows + 1),
        numbers_({is_zero_.size() * kernels_.strip_rows * most_depth}, DataType::fp64) {}

  /// Takes a `slice` of the depth.
  void pack(const MatrixView& factor, Band slice, int threads) {
    const std::ptrdiff_t row_step = factor.transposed ? factor.stride : 1;
    const std::ptrdiff_t depth_step = factor.transposed ? 1 : factor.stride;
    depth_ = slice.count;
    run_in_blocks(factor.transposed ? factor.columns : factor.rows, kernels_.strip_rows, threads,
                  [&](std::size_t row, std::size_t rows) {
                    is_zero_[row / kernels_.strip_rows] = static_cast<char>(kernels_.pack(
                        factor.data + row * row_step + slice.first * depth_step, row_step,
                        depth_step, static_cast<int>(rows), depth_, strip_at(row)));
                  });
  }

  /// result = scale · (its rows from `row` on) · (those of `right` from `column` on)ᵀ
  void multiply(int row, const PackedRows& right, int column, double scale, bool add,
                MatrixView result) const {
    kernels_.multiply({.left = strip_at(row),
                       .right = right.strip_at(column),
                       .left_is_zero = &is_zero_[row / kernels_.strip_rows],
                       .right_is_zero = &right.is_zero_[column / kernels_.strip_rows],
                       .rows = result.rows,
                       .columns = result.columns,
                       .depth = depth_,
                       .scale = scale,
                       .add = add,
                       .result = result.data,
                       .stride = result.stride});
  }

 private:
  [[nodiscard]] double* strip_at(std::size_t row) const {
    return numbers_.address<double>(row * depth_);
  }

  GramKernels kernels_ = gram_kernels();
  std::vector<char> is_zero_;
  Tensor numbers_;
  int depth_ = 0;
};

int slices_of(int depth) { return (depth + kMostDepth - 1) / kMostDepth; }

/// Strips of zeros are skipped, so a triangle takes little more than half the time.
void multiply_packed(MatrixView left, MatrixView right, MatrixView result, bool add) {
  const int depth = depth_of(left);
  PackedRows rows(kTile, std::min(depth, kMostDepth));
  PackedRows columns(result.columns, std::min(depth, kMostDepth));
  for (int index = 0; index < slices_of(depth); ++index) {
    const Band slice = band(depth, slices_of(depth), index);
    columns.pack(right.transpose(), slice, 1);
    for (int row = 0; row < result.rows; row += kTile) {
      const int height = std::min(kTile, result.rows - row);
      rows.pack(rows_of(left, {row, height}), slice, 1);
      rows.multiply(0, columns, 0, 1, add || index > 0,
                    result.part(row, 0, height, result.columns));
    }
  }
}

void multiply_tile(MatrixView left, MatrixView right, MatrixView result, bool add, Band rows,
                   Band columns) {
  if (rows.count == 0 || columns.count == 0) return;
  const double kept = add ? 1 : 0;
  left = rows_of(left, rows);
  right = rows_of(right.transpose(), columns).transpose();
  result = result.part(rows.first, columns.first, rows.count, columns.count);
  if (right.columns == 1 && !right.transposed) {
    cblas_dgemv(CblasColMajor, form_of(left), left.rows, left.columns, 1, left.data,
                stride_of(left), right.data, 1, kept, result.data, 1);
    return;
  }
  if (std::min({result.rows, result.columns, depth_of(left)}) >= kLeastPacked)
    return multiply_packed(left, right, result, add);
  cblas_dgemm(CblasColMajor, form_of(left), form_of(right), result.rows, result.columns,
              depth_of(left), 1, left.data, stride_of(left), right.data, stride_of(right), kept,
              result.data, stride_of(result));
}

/// The bands of rows that make so many tiles, as near to square as can be.
int row_bands_for(const MatrixView& result, int tiles) {
  const auto half_rim = [&](int bands) {
    return result.rows * (tiles / bands) + result.columns * bands;
  };
  int best = 1;
  for (int bands = 2; bands <= tiles; ++bands) {
    if (tiles % bands == 0 && half_rim(bands) < half_rim(best)) best = bands;
  }
  return best;
}

/// The lower triangle of result = scale · factor · factorᵀ, plus its old value if `add`.
void update_triangle(MatrixView factor, MatrixView result, double scale, bool add, int threads) {
  const int size = result.rows;
  const int bands = (size + kTile - 1) / kTile;
  const int slices = slices_of(depth_of(factor));
  // The diagonal's tiles are half the work, and so come last.
  std::vector<std::pair<int, int>> corners;
  for (int below = bands - 1; below >= 0; --below) {
    for (int row = below; row < bands; ++row)
      corners.emplace_back(row * kTile, (row - below) * kTile);
  }
  const int most_depth = std::min(depth_of(factor), kMostDepth);
  PackedRows packed(size, most_depth);
  threads = threads_for(0.5 * size * size * most_depth, threads);

  for (int index = 0; index < slices; ++index) {
    packed.pack(factor, band(depth_of(factor), slices, index), threads);
    run_in_parallel(corners.size(), threads, [&](std::size_t tile) {
      const auto [row, column] = corners[tile];
      packed.multiply(
          row, packed, column, scale, add || index > 0,
          result.part(row, column, std::min(kTile, size - row), std::min(kTile, size - column)));
    });
  }
}

void solve_triangle(CBLAS_UPLO half, MatrixView triangle, MatrixView sides, int threads) {
  const int bands = std::min(threads_for(0.5 * sides.rows * sides.rows * sides.columns, threads),
                             (sides.columns + kTileStep - 1) / kTileStep);
  run_in_parallel(bands, threads, [&](std::size_t index) {
    // dtrsm would first copy the triangle.
    if (sides.columns == 1) {
      cblas_dtrsv(CblasColMajor, half, form_of(triangle), CblasNonUnit, sides.rows, triangle.data,
                  stride_of(triangle), sides.data, 1);
      return;
    }
    const Band columns = band(sides.columns, bands, index);
    cblas_dtrsm(CblasColMajor, CblasLeft, half, form_of(triangle), CblasNonUnit, sides.rows,
                columns.count, 1, triangle.data, stride_of(triangle),
                sides.part(0, columns.first, 0, 0).data, stride_of(sides));
  });
}

}  // namespace

void multiply(MatrixView left, MatrixView right, MatrixView result, bool add, int threads) {
  const double products = 1.0 * result.rows * result.columns * depth_of(left);
  threads = threads_for(products, threads);
  const int tiles = threads * (1 + static_cast<int>(products / kMostProducts / threads));
  const int row_bands = row_bands_for(result, tiles);
  run_in_parallel(tiles, threads, [&](std::size_t index) {
    multiply_tile(left, right, result, add, band(result.rows, row_bands, index % row_bands),
                  band(result.columns, tiles / row_bands, index / row_bands));
  });
}

void multiply_by_transpose(MatrixView factor, MatrixView result, bool add, int threads) {
  update_triangle(factor, result, 1, add, threads);
}

bool factorize_cholesky(MatrixView matrix, int threads) {
  const int size = matrix.rows;
  threads = resolve_threads(threads);
  const int widest = std::clamp(size / 16 / kTileStep * kTileStep, 48, 192);
  const ThreadScope serial_blas(1);
  for (int first = 0; first < size; first += widest) {
    const int width = std::min(widest, size - first);
    const MatrixView corner = matrix.part(first, first, width, width);
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', width, corner.data, stride_of(matrix)) != 0) {
      return false;
    }
    const int next = first + width;
    if (next == size) break;
    const MatrixView panel = matrix.part(next, first, size - next, width);
    const int bands = threads_for(0.5 * panel.rows * width * width, threads);
    run_in_parallel(bands, bands, [&](std::size_t index) {
      const MatrixView rows = rows_of(panel, band(panel.rows, bands, index));
      cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, rows.rows, width,
                  1, corner.data, stride_of(matrix), rows.data, stride_of(matrix));
    });
    update_triangle(panel, matrix.part(next, next, panel.rows, panel.rows), -1, true, threads);
  }
  return true;
}

void solve_cholesky(MatrixView factor, MatrixView sides, int threads) {
  solve_triangle(CblasLower, factor, sides, threads);
  solve_triangle(CblasLower, factor.transpose(), sides, threads);
}

void solve_upper(MatrixView triangle, MatrixView sides, int threads) {
  solve_triangle(CblasUpper, triangle, sides, threads);
}

}  // namespace biritz::cpu
