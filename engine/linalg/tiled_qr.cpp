#include "engine/linalg/tiled_qr.h"

#include <cblas.h>

#include <algorithm>
#include <utility>

#include "engine/linalg/qr.h"
#include "engine/machine/parallel.h"

namespace biritz {
namespace {

/// A tile of so many rows stays in the L1 cache.
constexpr int kMostBlockRows = 128;
/// Less work than this is done before a second thread could help.
constexpr double kLeastSharedOperations = 2e7;

int parts_of(int size, int part) { return (size + part - 1) / part; }

int block_height(int rows) {
  constexpr int kStep = cpu::HouseholderKernels::kRowStep;
  rows = std::max(rows, 1);
  return kStep * parts_of(rows, kStep * parts_of(rows, kMostBlockRows));
}

bool is_zero(const Tensor& tile) { return tile.data() == nullptr; }

double* open_tile(Tensor& tile, std::size_t size) {
  if (is_zero(tile)) tile = Tensor({size}, DataType::fp64);
  return tile.address<double>();
}

}  // namespace

std::vector<double> column_sizes(const Matrix& matrix, double least) {
  std::vector<double> sizes(matrix.columns());
  for (int column = 0; column < matrix.columns(); ++column) {
    const double size = std::max(norm_of(matrix.column(column)), least);
    sizes[column] = size > 0 ? size : 1;
  }
  return sizes;
}

TiledQr::TiledQr(int rows, int unknowns, int columns, double ridge)
    : rows_(rows), unknowns_(unknowns), height_(block_height(rows)), sizes_(columns) {
  const int width = kernels_.width;
  const int eliminated = parts_of(unknowns, width);
  for (int strip = 0; strip < parts_of(columns, width); ++strip) {
    blocks_.emplace_back(parts_of(rows, height_));
    triangle_.emplace_back(std::min(strip + 1, eliminated));
    for (int i = 0; strip < eliminated && i < width; ++i)
      open_triangle(strip, strip)[i * (width + 1)] = ridge;
  }
}

/// The factors of its reflections follow the rows.
double* TiledQr::open_block(int block, int strip) {
  return open_tile(blocks_[strip][block], height_ * kernels_.width + kernels_.factor_size);
}

double* TiledQr::open_triangle(int row_strip, int strip) {
  return open_tile(triangle_[strip][row_strip], kernels_.width * kernels_.width);
}

void TiledQr::set_columns(int first, const Matrix& columns, std::span<const double> sizes) {
  std::ranges::copy(sizes, sizes_.begin() + first);
  const int width = kernels_.width;
  for (int row = 0; row < rows_; row += height_) {
    double* tile = nullptr;
    for (int column = 0; column < columns.columns(); ++column) {
      const int lane = (first + column) % width;
      if (lane == 0) tile = nullptr;
      const auto entries = columns.column(column).subspan(row, std::min(height_, rows_ - row));
      if (std::ranges::all_of(entries, [](double entry) { return entry == 0; })) continue;
      if (tile == nullptr) {
        const std::scoped_lock lock(opening_);
        tile = open_block(row / height_, (first + column) / width);
      }
      const double scale = 1 / sizes[column];
      for (std::size_t i = 0; i < entries.size(); ++i) tile[i * width + lane] = scale * entries[i];
    }
  }
}

void TiledQr::merge(int block, int first_strip, int end_strip) {
  for (int earlier = 0; earlier < std::ssize(triangle_[end_strip - 1]); ++earlier) {
    if (is_zero(blocks_[earlier][block])) continue;
    double* const vectors = open_block(block, earlier);
    double* const factors = vectors + height_ * kernels_.width;
    if (earlier >= first_strip)
      kernels_.eliminate(height_, open_triangle(earlier, earlier), vectors, factors);
    for (int strip = std::max(first_strip, earlier + 1); strip < end_strip; ++strip) {
      if (is_zero(blocks_[strip][block]) && is_zero(triangle_[strip][earlier])) continue;
      kernels_.reflect(height_, vectors, factors, open_triangle(earlier, strip),
                       open_block(block, strip));
    }
  }
}

/// A block's band of strips waits only for the band to its left and the block above. So those on
/// one diagonal are independent.
void TiledQr::factorize() {
  const int threads = qr_operations(rows_, unknowns_) < kLeastSharedOperations ? 1 : 0;
  const int strips = static_cast<int>(blocks_.size());
  const int band = std::clamp(strips / 16, 1, 6);
  const int bands = parts_of(strips, band);
  const int blocks = parts_of(rows_, height_);
  for (int diagonal = 0; diagonal < blocks + bands - 1; ++diagonal) {
    const int first = std::max(0, diagonal - bands + 1);
    run_in_parallel(std::min(diagonal + 1, blocks) - first, threads, [&](int job) {
      const int strip = (diagonal - first - job) * band;
      merge(first + job, strip, std::min(strip + band, strips));
    });
  }
}

/// BLAS reads a tile as its transpose.
Matrix TiledQr::divide(Matrix sides) const {
  constexpr std::size_t kSidesAtOnce = 64;
  const int width = kernels_.width;
  run_in_blocks(sides.columns(), kSidesAtOnce, 0, [&](int side, int count) {
    for (int strip = parts_of(unknowns_, width) - 1; strip >= 0; --strip) {
      const int depth = std::min(width, unknowns_ - strip * width);
      double* const found = &sides(strip * width, side);
      cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasTrans, CblasNonUnit, depth, count, 1,
                  triangle_[strip][strip].address<double>(), width, found, unknowns_);
      for (int above = 0; above < strip; ++above) {
        if (is_zero(triangle_[strip][above])) continue;
        cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, width, count, depth, -1,
                    triangle_[strip][above].address<double>(), width, found, unknowns_, 1,
                    &sides(above * width, side), unknowns_);
      }
    }
  });
  for (int side = 0; side < sides.columns(); ++side) {
    for (int row = 0; row < unknowns_; ++row) sides(row, side) /= sizes_[row];
  }
  return sides;
}

Matrix TiledQr::solve() const {
  const int width = kernels_.width;
  Matrix sides(unknowns_, static_cast<int>(sizes_.size()) - unknowns_);
  for (int column = unknowns_; column < std::ssize(sizes_); ++column) {
    for (int row = 0; row < unknowns_; ++row) {
      const Tensor& tile = triangle_[column / width][row / width];
      if (is_zero(tile)) continue;
      sides(row, column - unknowns_) =
          sizes_[column] * *tile.address<double>(row % width * width + column % width);
    }
  }
  return divide(std::move(sides));
}

Matrix TiledQr::inverse() const {
  Matrix identity(unknowns_, unknowns_);
  for (int i = 0; i < unknowns_; ++i) identity(i, i) = 1;
  return divide(std::move(identity));
}

}  // namespace biritz
