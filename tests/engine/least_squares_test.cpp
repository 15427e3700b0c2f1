#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>
#include <tuple>

#include "engine/linalg/grouped_fit.h"
#include "kernels/cpu/simd_targets.h"

namespace biritz {
namespace {

Matrix random_matrix(int rows, int columns) {
  std::mt19937 random(rows);
  Matrix matrix(rows, columns);
  for (double& entry : matrix.entries()) entry = random() / 0x1p32 - 0.5;
  return matrix;
}

/// At the least squares, each residual is orthogonal to each column.
void expect_best_fit(const Matrix& system, int sides) {
  const Matrix fit = fit_columns(system, sides, nullptr);
  for (int side = 0; side < sides; ++side) {
    const std::span<const double> target = system.column(fit.rows() + side);
    std::vector<double> residual(target.begin(), target.end());
    for (int i = 0; i < fit.rows(); ++i) add_scaled(-fit(i, side), system.column(i), residual);
    for (int i = 0; i < fit.rows(); ++i) {
      ASSERT_NEAR(dot_of(system.column(i), residual), 0,
                  1e-12 * norm_of(system.column(i)) * norm_of(target));
    }
  }
}

TEST(FitColumns, FindsTheLeastSquaresOnEveryInstructionSet) {
  for (const std::string& target : cpu::simd_targets()) {
    const cpu::SimdTargetScope scope(target);
    SCOPED_TRACE(target);
    for (const auto& [rows, unknowns, sides] :
         {std::tuple(1, 1, 1), {7, 3, 2}, {131, 24, 1}, {300, 53, 70}, {5, 30, 1}}) {
      expect_best_fit(random_matrix(rows, unknowns + sides), sides);
    }
  }
}

TEST(FitColumns, TakesColumnsOfAnySizeAndOfZeros) {
  Matrix system = random_matrix(40, 7);
  for (const auto& [column, factor] : {std::pair(0, 1e170), {2, 1e-170}, {3, 0.0}, {6, 0.0}}) {
    for (double& entry : system.column(column)) entry *= factor;
  }
  expect_best_fit(system, 2);
}

TEST(FitColumns, FillsInABandThatWrapsRoundWithTheSameBitsOnAnyThreads) {
  constexpr int kUnknowns = 300;
  Matrix system = random_matrix(3 * kUnknowns, kUnknowns + 1);
  for (int row = 0; row < system.rows(); ++row) {
    for (int gap = 10; gap < kUnknowns - 10; ++gap) system(row, (row / 3 + gap) % kUnknowns) = 0;
  }
  expect_best_fit(system, 1);
  const auto fit_on = [&](int threads) {
    const ThreadScope scope(threads);
    return fit_columns(system, 1, nullptr);
  };
  EXPECT_TRUE(std::ranges::equal(fit_on(1).entries(), fit_on(3).entries()));
}

/// Charges inside each of some circles, fitted to potentials on them. The last of each circle's
/// columns repeats its first.
class ChargedCircles : public ::testing::Test {
 protected:
  static constexpr int kCircles = 9;
  static constexpr int kCharges = 24;
  static constexpr int kPoints = 60;

  ChargedCircles() {
    const auto on_circle = [](int circle, double radius, double share) {
      const int row = circle / 3;
      return std::complex<double>(circle % 3, row) +
             std::polar(radius, 2 * std::numbers::pi * share);
    };
    for (int row = 0; row < matrix_.rows(); ++row) {
      row_groups_.push_back(row / kPoints);
      const auto point = on_circle(row / kPoints, 0.4, 1.0 * row / kPoints);
      for (int column = 0; column < matrix_.columns(); ++column) {
        const auto site = on_circle(column / kCharges, 0.2, column % kCharges / (kCharges - 1.0));
        matrix_(row, column) = std::log(std::abs(point - site) / 5);
      }
      sides_(row, 0) = point.real() * point.real();
      sides_(row, 2) = 1e30 * row_groups_.back();
    }
    for (int circle = 0; circle < kCircles; ++circle) {
      const auto add = [this, circle](Matrix& to, int first) {
        for (int i = 0; i < kCharges; ++i)
          add_scaled(1, matrix_.column(circle * kCharges + i), to.column(first + i));
      };
      blocks_.push_back({kCharges, add, circle});
    }
  }

  [[nodiscard]] std::vector<double> product(std::span<const double> unknowns) const {
    std::vector<double> sum(matrix_.rows());
    for (int i = 0; i < matrix_.columns(); ++i) add_scaled(unknowns[i], matrix_.column(i), sum);
    return sum;
  }

  [[nodiscard]] std::optional<Matrix> fit(int threads, double factor = 1) const {
    const ThreadScope scope(threads);
    return fit_by_groups(blocks_, row_groups_, sides_, [&](std::span<const double> unknowns) {
      std::vector<double> sum(matrix_.rows());
      add_scaled(factor, product(unknowns), sum);
      return sum;
    });
  }

  Matrix matrix_{kCircles * kPoints, kCircles * kCharges};
  Matrix sides_{kCircles * kPoints, 3};
  std::vector<int> row_groups_;
  std::vector<ColumnBlock> blocks_;
};

TEST_F(ChargedCircles, AreFittedByGroupsAsByQr) {
  const Matrix by_groups = fit(1).value();
  const Matrix by_qr = fit_columns(blocks_, sides_, nullptr);
  for (int side = 0; side < sides_.columns(); ++side) {
    const std::vector<double> best = product(by_qr.column(side));
    const double misfit = distance_between(best, sides_.column(side));
    EXPECT_LE(misfit, 1e-4 * norm_of(sides_.column(side)));
    EXPECT_LE(distance_between(best, product(by_groups.column(side))), 0.01 * misfit);
  }
  EXPECT_TRUE(std::ranges::equal(by_groups.entries(), fit(3).value().entries()));
}

TEST_F(ChargedCircles, GiveNothingIfTheCorrectionsDiverge) { EXPECT_FALSE(fit(1, 3)); }

TEST_F(ChargedCircles, PassOnDataThatAreNotFinite) {
  sides_(5, 0) = INFINITY;
  EXPECT_TRUE(std::isnan(fit(1).value()(0, 0)));
}

}  // namespace
}  // namespace biritz
