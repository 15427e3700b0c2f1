#include "engine/linalg/grouped_fit.h"

#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <tuple>

#include "engine/linalg/column_group.h"
#include "engine/linalg/dense.h"
#include "engine/linalg/growing_basis.h"
#include "engine/linalg/tiled_qr.h"
#include "engine/machine/parallel.h"

// Conjugate gradients solve the normal equations of a rough copy of the matrix, to a few digits.
// The exact residual then asks for the next correction. The copy's groups are orthonormal, so all
// that is left to precondition is their strong columns, which are solved together by Cholesky.
namespace biritz {
namespace {

constexpr int kLongestRun = 128;
/// The sums over the rows are made in so many parts, whatever the threads.
constexpr int kShares = 16;
/// What the products of the strong columns with a group's directions that are not coarse may be.
constexpr double kCoarseCoupling = 0.4;
/// Of the residual, what one correction may leave.
constexpr double kCorrectionError = 1e-4;
/// The fit is done when a correction leaves this share of the residual's square.
constexpr double kShareOfMisfit = 0.1;
constexpr int kMostCorrections = 10;
constexpr int kMostIterations = 1000;

std::vector<RowRun> runs_of(std::span<const int> row_groups) {
  std::vector<RowRun> runs;
  for (int first = 0; first < std::ssize(row_groups);) {
    const int group = row_groups[first];
    int end = first;
    while (end < std::ssize(row_groups) && row_groups[end] == group) ++end;
    for (int left = (end - first + kLongestRun - 1) / kLongestRun; left > 0; --left) {
      runs.push_back({first, (end - first) / left, group});
      first += runs.back().count;
    }
  }
  return runs;
}

/// Of column-major numbers with this many rows.
template <class T>
void add_product(CBLAS_TRANSPOSE form, const std::vector<T>& entries, int rows, int sides,
                 const T* from, int from_stride, T* to, int to_stride) {
  constexpr auto kProducts =
      std::tuple(std::pair(&cblas_sgemv, &cblas_sgemm), std::pair(&cblas_dgemv, &cblas_dgemm));
  const auto [by_vector, by_matrix] = std::get<std::is_same_v<T, double>>(kProducts);
  const int columns = static_cast<int>(entries.size()) / rows;
  if (columns == 0) return;
  if (sides == 1) {
    by_vector(CblasColMajor, form, rows, columns, 1, entries.data(), rows, from, 1, 1, to, 1);
    return;
  }
  const auto [height, depth] =
      form == CblasNoTrans ? std::pair(rows, columns) : std::pair(columns, rows);
  by_matrix(CblasColMajor, form, CblasNoTrans, height, sides, depth, 1, entries.data(), rows, from,
            from_stride, 1, to, to_stride);
}

/// Its rows are the matrix's, and then those of each group's ridge. Its unknowns are the groups'
/// new ones.
class RoughMatrix {
 public:
  RoughMatrix(std::span<const ColumnBlock> blocks, std::span<const int> row_groups)
      : rows_(static_cast<int>(row_groups.size())),
        groups_(std::ranges::max(blocks, {}, &ColumnBlock::group).group + 1),
        bands_(runs_of(row_groups)),
        runs_(bands_.size()) {
    std::vector<Matrix> scratch(resolve_threads(0));
    run_in_parallel(groups_.size(), 0, [&](int group, int thread) {
      groups_[group] = ColumnGroup(blocks, group, bands_, scratch[thread]);
    });
    for (int group = 0; group < groups(); ++group) {
      const int count = groups_[group].transform.rows();
      bands_.push_back({rows_ + unknowns(), count, group});
      firsts_.push_back(unknowns() + count);
    }
  }

  [[nodiscard]] int groups() const { return static_cast<int>(groups_.size()); }
  [[nodiscard]] int unknowns() const { return firsts_.back(); }
  [[nodiscard]] int first_unknown(int group) const { return firsts_[group]; }

  /// By group, in its unknowns: the strong columns, and the directions that are far from orthogonal
  /// to those of all groups. Random sums of the strong columns show which these are.
  [[nodiscard]] std::vector<Matrix> coarse_directions() const {
    constexpr int kBatch = 32;
    constexpr int kSums = 3 * kBatch;
    std::minstd_rand random;
    const double weight = 1 / std::sqrt(kSums);
    Matrix products(kSums, unknowns());
    for (int first = 0; first < kSums; first += kBatch) {
      Matrix sums(unknowns(), kBatch);
      for (int group = 0; group < groups(); ++group) {
        for (int i = 0; i < groups_[group].strong * kBatch; ++i)
          sums(firsts_[group] + i / kBatch, i % kBatch) = random() % 2 == 0 ? weight : -weight;
      }
      sums = gram_times(sums);
      for (int unknown = 0; unknown < unknowns(); ++unknown) {
        for (int i = 0; i < kBatch; ++i) products(first + i, unknown) = sums(unknown, i);
      }
    }
    std::vector<Matrix> directions(groups_.size());
    run_in_parallel(groups_.size(), 0, [&](int group) {
      const int count = firsts_[group + 1] - firsts_[group];
      GrowingBasis basis(count, groups_[group].strong);
      basis.cover(products.view().part(0, firsts_[group], kSums, count), kCoarseCoupling,
                  count / 2);
      directions[group] = copy_of(basis.vectors());
    });
    return directions;
  }

  /// The lower triangle of the Gram matrix of the columns in these directions, by group.
  [[nodiscard]] Matrix gram_along(std::span<const Matrix> directions) const {
    std::vector<int> firsts{0};
    for (const Matrix& own : directions) firsts.push_back(firsts.back() + own.columns());
    Matrix gram(firsts.back(), firsts.back());
    Matrix columns;
    for (std::size_t band = 0; band < bands_.size(); ++band) {
      columns.reset(bands_[band].count, gram.columns());
      run_in_parallel(groups_.size(), 0, [&](int group) {
        const Matrix tile = whole_tile(band, group);
        const int count = directions[group].columns();
        if (tile.columns() == 0) return;
        cpu::multiply(tile.view(), directions[group].view().part(0, 0, tile.columns(), count),
                      columns.view().part(0, firsts[group], tile.rows(), count), false, 1);
      });
      cpu::multiply_by_transpose(columns.view(true), gram.view(), true, 0);
    }
    return gram;
  }

  /// Aᵀ·values
  [[nodiscard]] Matrix transposed_times(const Matrix& values) const {
    return sum_transposed(values.columns(), [&](std::size_t band) {
      return copy_of(
          values.view().part(bands_[band].first, 0, bands_[band].count, values.columns()));
    });
  }

  /// Aᵀ·A·values, for which each band is read from memory once.
  [[nodiscard]] Matrix gram_times(const Matrix& values) const {
    const int sides = values.columns();
    const std::vector<float> rough(values.entries().begin(), values.entries().end());
    return sum_transposed(sides, [&](std::size_t band) {
      const int rows = bands_[band].count;
      Matrix sum(rows, sides);
      std::vector<float> rough_sum(sum.entries().size());
      for (int group = 0; group < groups(); ++group) {
        const auto& [strong, weak] = tile_at(band, group);
        add_product(CblasNoTrans, strong, rows, sides, &values(firsts_[group], 0), unknowns(),
                    &sum(0, 0), rows);
        add_product(CblasNoTrans, weak, rows, sides, &rough[first_weak(group)], unknowns(),
                    rough_sum.data(), rows);
      }
      std::ranges::transform(sum.entries(), rough_sum, sum.entries().begin(), std::plus());
      return sum;
    });
  }

  /// Adds a change in the new unknowns to the old ones, and writes the residual of their ridge.
  void correct(std::span<const double> change, std::span<double> unknowns,
               std::span<double> residual) const {
    int first = 0;
    for (const ColumnGroup& group : groups_) {
      const int count = group.transform.rows();
      std::vector<double> own(count);
      for (int i = 0; i < count; ++i) add_scaled(change[first + i], group.transform.column(i), own);
      for (int i = 0; i < count; ++i) {
        unknowns[group.indices[i]] += own[i];
        residual[rows_ + first + i] = -group.ridge[i] * unknowns[group.indices[i]];
      }
      first += count;
    }
  }

 private:
  [[nodiscard]] const RoughTile& tile_at(std::size_t band, int group) const {
    static const RoughTile kZeros;
    if (band < runs_) return groups_[group].tiles[band];
    return bands_[band].group == group ? groups_[group].tiles.back() : kZeros;
  }

  [[nodiscard]] int first_weak(int group) const { return firsts_[group] + groups_[group].strong; }

  [[nodiscard]] Matrix whole_tile(std::size_t band, int group) const {
    const auto& [strong, weak] = tile_at(band, group);
    const int rows = bands_[band].count;
    Matrix whole(rows, static_cast<int>(strong.size() + weak.size()) / rows);
    std::ranges::copy(weak, std::ranges::copy(strong, whole.entries().begin()).out);
    return whole;
  }

  /// Aᵀ times the values that are given for each band.
  Matrix sum_transposed(int sides, const std::function<Matrix(std::size_t)>& values_on) const {
    std::vector<Matrix> sums(kShares);
    run_in_parallel(kShares, 0, [&](std::size_t share) {
      Matrix& sum = sums[share] = Matrix(unknowns(), sides);
      std::vector<float> rough_sum(sum.entries().size());
      for (std::size_t band = share; band < bands_.size(); band += kShares) {
        const Matrix values = values_on(band);
        const int rows = values.rows();
        const std::vector<float> rough(values.entries().begin(), values.entries().end());
        for (int group = 0; group < groups(); ++group) {
          const auto& [strong, weak] = tile_at(band, group);
          add_product(CblasTrans, strong, rows, sides, &values(0, 0), rows, &sum(firsts_[group], 0),
                      unknowns());
          add_product(CblasTrans, weak, rows, sides, rough.data(), rows,
                      &rough_sum[first_weak(group)], unknowns());
        }
      }
      std::ranges::transform(sum.entries(), rough_sum, sum.entries().begin(), std::plus());
    });
    for (int share = 1; share < kShares; ++share)
      add_scaled(1, sums[share].entries(), sums[0].entries());
    return sums[0];
  }

  int rows_;
  std::vector<ColumnGroup> groups_;
  std::vector<int> firsts_{0};  ///< The first unknown of each group, and then their number.
  /// The runs, and then the ridge of each group.
  std::vector<RowRun> bands_;
  std::size_t runs_;
};

class Corrector {
 public:
  explicit Corrector(const RoughMatrix& matrix)
      : matrix_(matrix), coarse_(matrix.coarse_directions()), factor_(matrix.gram_along(coarse_)) {
    // The columns of two groups may be nearly the same.
    constexpr double kShift = 1e-12;
    for (int i = 0; i < factor_.rows(); ++i) factor_(i, i) *= 1 + kShift;
    is_ready_ = cpu::factorize_cholesky(factor_.view(), 0);
  }

  /// The change in the unknowns for residuals whose norms are 1 or 0, and what it takes off the
  /// square of each.
  struct Correction {
    Matrix change;
    std::vector<double> gains;
  };

  [[nodiscard]] std::optional<Correction> correction(const Matrix& residuals) const {
    const int sides = residuals.columns();
    Correction found{Matrix(matrix_.unknowns(), sides), std::vector<double>(sides)};
    Matrix gradients = matrix_.transposed_times(residuals);
    Matrix directions(matrix_.unknowns(), sides);
    std::vector<double> slopes(sides, INFINITY);
    const auto is_done = [](double slope) { return slope <= kCorrectionError * kCorrectionError; };
    for (int iteration = 0; is_ready_ && iteration < kMostIterations; ++iteration) {
      const Matrix steepest = precondition(gradients);
      for (int side = 0; side < sides; ++side) {
        if (is_done(slopes[side])) continue;
        const double slope = dot_of(steepest.column(side), gradients.column(side));
        if (!std::isfinite(slope)) return std::nullopt;
        for (double& entry : directions.column(side)) entry *= slope / slopes[side];
        add_scaled(1, steepest.column(side), directions.column(side));
        slopes[side] = slope;
      }
      if (std::ranges::all_of(slopes, is_done)) return found;
      const Matrix images = matrix_.gram_times(directions);
      for (int side = 0; side < sides; ++side) {
        if (is_done(slopes[side])) continue;
        const double step = slopes[side] / dot_of(directions.column(side), images.column(side));
        add_scaled(step, directions.column(side), found.change.column(side));
        add_scaled(-step, images.column(side), gradients.column(side));
        found.gains[side] += step * slopes[side];
      }
    }
    return std::nullopt;
  }

 private:
  /// Solves the coarse problem in its directions, and leaves the others as they are.
  [[nodiscard]] Matrix precondition(Matrix values) const {
    if (factor_.rows() == 0) return values;
    Matrix coarse(factor_.rows(), values.columns());
    const auto for_each_group = [&](const auto& act) {
      for (int group = 0, first = 0; group < matrix_.groups();
           first += coarse_[group++].columns()) {
        const MatrixView directions = coarse_[group].view();
        if (directions.columns == 0) continue;
        act(directions,
            values.view().part(matrix_.first_unknown(group), 0, directions.rows, values.columns()),
            coarse.view().part(first, 0, directions.columns, values.columns()));
      }
    };
    for_each_group([](MatrixView directions, MatrixView all, MatrixView own) {
      cpu::multiply(directions.transpose(), all, own, false, 1);
    });
    const Matrix before = coarse;
    cpu::solve_cholesky(factor_.view(), coarse.view(), 0);
    add_scaled(-1, before.entries(), coarse.entries());
    for_each_group([](MatrixView directions, MatrixView all, MatrixView own) {
      cpu::multiply(directions, own, all, true, 1);
    });
    return values;
  }

  const RoughMatrix& matrix_;
  std::vector<Matrix> coarse_;  ///< By group, its directions.
  Matrix factor_;
  bool is_ready_;
};

}  // namespace

std::optional<Matrix> fit_by_groups(std::span<const ColumnBlock> blocks,
                                    std::span<const int> row_groups, const Matrix& sides,
                                    const ExactProduct& product) {
  const RoughMatrix matrix(blocks, row_groups);
  const Corrector corrector(matrix);
  Matrix solution(matrix.unknowns(), sides.columns());
  Matrix residuals(sides.rows() + matrix.unknowns(), sides.columns());
  for (int side = 0; side < sides.columns(); ++side)
    std::ranges::copy(sides.column(side), residuals.column(side).begin());
  // Data that are not finite are the caller's to report.
  if (!std::isfinite(norm_of(sides.entries()))) {
    std::ranges::fill(solution.entries(), NAN);
    return solution;
  }
  for (int pass = 0; pass < kMostCorrections; ++pass) {
    const std::vector<double> sizes = column_sizes(residuals);
    for (int side = 0; side < sides.columns(); ++side) {
      for (double& entry : residuals.column(side)) entry /= sizes[side];
    }
    std::optional<Corrector::Correction> found = corrector.correction(residuals);
    if (!found) break;
    for (int side = 0; side < sides.columns(); ++side) {
      for (double& entry : found->change.column(side)) entry *= sizes[side];
      matrix.correct(found->change.column(side), solution.column(side), residuals.column(side));
    }
    if (std::ranges::max(found->gains) < 1 - kShareOfMisfit) return solution;
    for (int side = 0; side < sides.columns(); ++side) {
      std::ranges::transform(sides.column(side), product(solution.column(side)),
                             residuals.column(side).begin(), std::minus());
    }
  }
  return std::nullopt;
}

}  // namespace biritz
