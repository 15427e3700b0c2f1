#include "engine/linalg/dense.h"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "engine/device.h"
#include "engine/machine/parallel.h"

namespace biritz::cpu {
namespace {

/// A few microseconds of work. Less is done before another thread could help.
constexpr double kLeastProducts = 5e4;
/// A tenth of a second or two. A run can be stopped only between jobs.
constexpr double kMostProducts = 4e9;
/// Tiles begin at multiples of this, so that OpenBLAS's kernels run at their full width.
constexpr int kTileStep = 8;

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

/// result = scale · left · right + kept · result
struct Scales {
  double scale = 1;
  double kept = 0;
};

void multiply_tile(MatrixView left, MatrixView right, MatrixView result, Scales scales, Band rows,
                   Band columns) {
  if (rows.count == 0 || columns.count == 0) return;
  left = rows_of(left, rows);
  right = rows_of(right.transpose(), columns).transpose();
  result = result.part(rows.first, columns.first, rows.count, columns.count);
  if (right.columns == 1 && !right.transposed) {
    cblas_dgemv(CblasColMajor, form_of(left), left.rows, left.columns, scales.scale, left.data,
                stride_of(left), right.data, 1, scales.kept, result.data, 1);
    return;
  }
  cblas_dgemm(CblasColMajor, form_of(left), form_of(right), result.rows, result.columns,
              depth_of(left), scales.scale, left.data, stride_of(left), right.data,
              stride_of(right), scales.kept, result.data, stride_of(result));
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

/// The bands that finish a triangle soonest. Two tiles on the diagonal count as one.
int bands_for_triangle(int size, int threads) {
  constexpr double kPackingColumns = 16;  // Packing a tile's factors costs as much as so many more.
  const auto time = [&](int bands) {
    const double width = static_cast<double>(size) / bands;
    return std::ceil(bands * bands / (2.0 * threads)) * width * (width + kPackingColumns);
  };
  int best = 1;
  for (int bands = 2; threads > 1 && bands <= threads + 1; ++bands) {
    if (time(bands) < time(best)) best = bands;
  }
  return best;
}

void update_triangle(MatrixView factor, MatrixView result, Scales scales, int threads) {
  const int size = result.rows;
  threads = threads_for(0.5 * size * size * depth_of(factor), threads);
  const int bands =
      std::max(bands_for_triangle(size, threads),
               static_cast<int>(std::ceil(size * std::sqrt(depth_of(factor) / kMostProducts))));
  // The diagonal's tiles are half the work, and so come last.
  std::vector<std::pair<Band, Band>> tiles;
  for (int below = bands - 1; below >= 0; --below) {
    for (int row = below; row < bands; ++row) {
      tiles.emplace_back(band(size, bands, row), band(size, bands, row - below));
    }
  }
  const std::size_t off_diagonal = tiles.size() - bands;
  run_in_parallel(tiles.size(), threads, [&](std::size_t index) {
    const auto [rows, columns] = tiles[index];
    if (index < off_diagonal) {
      multiply_tile(factor, factor.transpose(), result, scales, rows, columns);
      return;
    }
    cblas_dsyrk(CblasColMajor, CblasLower, form_of(factor), rows.count, depth_of(factor),
                scales.scale, rows_of(factor, rows).data, stride_of(factor), scales.kept,
                result.part(rows.first, rows.first, 0, 0).data, stride_of(result));
  });
}

void solve_triangle(CBLAS_UPLO half, MatrixView triangle, MatrixView sides, int threads) {
  const int bands = std::min(threads_for(0.5 * sides.rows * sides.rows * sides.columns, threads),
                             (sides.columns + kTileStep - 1) / kTileStep);
  run_in_parallel(bands, threads, [&](std::size_t index) {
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
    multiply_tile(left, right, result, {.kept = add ? 1.0 : 0.0},
                  band(result.rows, row_bands, index % row_bands),
                  band(result.columns, tiles / row_bands, index / row_bands));
  });
}

void multiply_by_transpose(MatrixView factor, MatrixView result, bool add, int threads) {
  update_triangle(factor, result, {.kept = add ? 1.0 : 0.0}, threads);
}

bool factorize_cholesky(MatrixView matrix, int threads) {
  const int size = matrix.rows;
  threads = resolve_threads(threads);
  const bool is_one_job = threads == 1 && std::pow(size, 3) / 6 < kMostProducts;
  const int widest = is_one_job ? size : std::clamp(size / 8 / kTileStep * kTileStep, 64, 256);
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
    update_triangle(panel, matrix.part(next, next, panel.rows, panel.rows), {-1, 1}, threads);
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
