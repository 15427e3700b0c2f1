#include "engine/linalg/column_group.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "engine/linalg/dense.h"
#include "engine/linalg/growing_basis.h"
#include "engine/linalg/tiled_qr.h"

namespace biritz {
namespace {

/// What a tile may leave out. The ridge magnifies rounding to about a tenth of this.
constexpr double kTileError = 5e-5;
/// What the columns that are not strong may add to the Gram matrix on the other groups' rows.
constexpr double kWeakCoupling = 0.3;
/// The own rows alone may miss a column, as those of a free edge miss a rigid motion. So the others
/// join them as a few sums with random signs, and this weight.
constexpr double kWeightOfOthers = 0.01;
constexpr int kSumsOfOthers = 32;

double squared_norm(MatrixView matrix) {
  double sum = 0;
  for (int column = 0; column < matrix.columns; ++column) {
    const std::span entries(matrix.part(0, column, 0, 0).data, matrix.rows);
    sum += dot_of(entries, entries);
  }
  return sum;
}

/// The upper triangle that makes the columns orthonormal on the group's rows, with the ridge.
Matrix orthonormalizer(const Matrix& columns, std::span<const double> sizes, int group,
                       std::span<const RowRun> runs) {
  int own_rows = kSumsOfOthers;
  std::minstd_rand random;
  std::vector<std::pair<int, double>> places;  // Where each row goes, and its weight.
  for (const RowRun& run : runs) {
    for (int row = run.first; row < run.first + run.count; ++row) {
      const double weight = random() % 2 == 0 ? kWeightOfOthers : -kWeightOfOthers;
      places.push_back(run.group == group ? std::pair(own_rows++, 1.0)
                                          : std::pair(row % kSumsOfOthers, weight));
    }
  }
  Matrix own(own_rows, columns.columns());
  for (int column = 0; column < own.columns(); ++column) {
    for (int row = 0; const auto& [place, weight] : places)
      own(place, column) += weight * columns(row++, column);
  }
  TiledQr qr(own.rows(), own.columns(), own.columns(), ColumnGroup::kRidge);
  qr.set_columns(0, own, sizes);
  qr.factorize();
  return qr.inverse();
}

/// matrix ← matrix · triangle. From the right, each panel of columns needs only those up to itself.
void multiply_by_upper(const Matrix& triangle, Matrix& matrix) {
  constexpr int kRowsAtOnce = 960;
  constexpr int kPanel = 96;
  Matrix panel(kRowsAtOnce, kPanel);
  for (int row = 0; row < matrix.rows(); row += kRowsAtOnce) {
    const int height = std::min(kRowsAtOnce, matrix.rows() - row);
    for (int end = matrix.columns(); end > 0; end -= kPanel) {
      const int width = std::min(kPanel, end);
      cpu::multiply(matrix.view().part(row, 0, height, end),
                    triangle.view().part(0, end - width, end, width),
                    panel.view().part(0, 0, height, width), false, 1);
      for (int i = 0; i < width; ++i)
        std::copy_n(&panel(0, i), height, &matrix(row, end - width + i));
    }
  }
}

/// The directions in which columns that are orthonormal on their own rows are large on the others.
GrowingBasis strong_directions(const Matrix& columns) {
  const int count = columns.columns();
  Matrix excess(count, count);
  cpu::multiply_by_transpose(columns.view(true), excess.view(), false, 1);
  for (int column = 0; column < count; ++column) {
    excess(column, column) -= 1;
    for (int row = 0; row < column; ++row) excess(row, column) = excess(column, row);
  }
  GrowingBasis basis(count);
  // More would make the coarse problem nearly as large as the whole.
  basis.cover(excess.view(), kWeakCoupling, count / 4);
  return basis;
}

/// Without the last columns whose squares add up to no more than `spare`.
RoughTile rounded(const Matrix& coordinates, int strong, double spare) {
  int count = coordinates.columns();
  for (; count > 0; --count) {
    spare -= dot_of(coordinates.column(count - 1), coordinates.column(count - 1));
    if (spare < 0) break;
  }
  const auto start_of = [&](int column) {
    return coordinates.entries().begin() + std::min(column, count) * coordinates.rows();
  };
  return {{start_of(0), start_of(strong)}, {start_of(strong), start_of(count)}};
}

}  // namespace

ColumnGroup::ColumnGroup(std::span<const ColumnBlock> blocks, int group,
                         std::span<const RowRun> runs, Matrix& scratch) {
  std::vector<ColumnBlock> own;
  for (int first = 0; const ColumnBlock& block : blocks) {
    if (block.group == group) own.push_back(block);
    for (int i = 0; block.group == group && i < block.count; ++i) indices.push_back(first + i);
    first += block.count;
  }
  const int count = static_cast<int>(indices.size());
  const int rows = runs.back().first + runs.back().count;
  std::vector<RowRun> parts(runs.begin(), runs.end());
  parts.push_back({rows, count, group});
  const auto part = [&](int i) {
    return scratch.view().part(parts[i].first, 0, parts[i].count, count);
  };

  scratch.reset(rows + count, count);
  add_blocks(own, scratch);
  ridge = column_sizes(scratch);
  const Matrix triangle = orthonormalizer(scratch, ridge, group, runs);
  for (int i = 0; i < count; ++i) scratch(rows + i, i) = ridge[i] *= kRidge;
  multiply_by_upper(triangle, scratch);
  GrowingBasis basis = strong_directions(scratch);
  strong = basis.size();

  // The tiles that have least beyond the strong columns lie furthest away. They go first, and so
  // need only the start of the basis.
  std::vector<double> squares(parts.size());
  std::vector<Matrix> along_strong(parts.size());
  std::vector<std::pair<double, int>> order;
  order.reserve(parts.size());
  for (int i = 0; i < std::ssize(parts); ++i) {
    squares[i] = squared_norm(part(i));
    along_strong[i] = basis.coordinates(part(i));
    const double beyond = squares[i] - squared_norm(along_strong[i].view());
    order.emplace_back(parts[i].group == group || std::isnan(beyond) ? INFINITY : beyond, i);
  }
  std::ranges::sort(order);
  tiles.resize(parts.size());
  for (const auto& [beyond, i] : order) {
    if (parts[i].group == group) basis.complete();
    Matrix found = basis.coordinates(part(i), std::exchange(along_strong[i], {}));
    if (basis.size() < count && squares[i] - squared_norm(found.view()) > kTileError * kTileError) {
      basis.cover(part(i), kTileError / 2, count, found);
      found = basis.coordinates(part(i), found);
    }
    tiles[i] = rounded(found, strong, kTileError * kTileError);
  }
  transform = Matrix(count, count);
  cpu::multiply(triangle.view(), basis.vectors(), transform.view(), true, 1);
}

}  // namespace biritz
