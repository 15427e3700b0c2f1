#include "engine/machine/parallel.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

#include "engine/device.h"
#include "engine/linalg/dense.h"
#include "kernels/cpu/simd_targets.h"

namespace biritz {
namespace {

TEST(Parallel, EndsEndlessJobsOnAllThreadsWhenAPollThrows) {
  const std::thread::id caller = std::this_thread::get_id();
  const PollScope scope([&] {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    throw std::range_error("enough");
  });
  std::atomic<int> begun = 0;
  const auto endless = [&](std::size_t) {
    ++begun;
    while (true) run_in_parallel(2, 0, [](std::size_t) { std::this_thread::yield(); });
  };
  EXPECT_THROW(run_in_parallel(100, 3, endless), std::range_error);
  EXPECT_LE(begun, 3);

  const PollScope undisturbed(nullptr);
  std::this_thread::sleep_for(std::chrono::milliseconds(60));
  EXPECT_NO_THROW(stop_point());
}

TEST(Parallel, RunsEveryJobOnceAndSharesNoScratch) {
  for (int round = 0; round < 2000; ++round) {
    const int threads = 1 + round % 5;
    std::vector<std::atomic<int>> runs(round % 13);
    std::vector<std::atomic<int>> users(std::min<std::size_t>(threads, runs.size()));
    run_in_parallel(runs.size(), threads, [&](std::size_t job, int thread) {
      EXPECT_EQ(++users.at(thread), 1);
      ++runs[job];
      --users.at(thread);
    });
    for (const std::atomic<int>& count : runs) ASSERT_EQ(count, 1);
  }
}

TEST(Parallel, WakesSleepingThreadsAndWaitsForSlowOnes) {
  using namespace std::chrono_literals;
  for (int round = 0; round < 3; ++round) {
    std::latch all_at_once(3);
    std::atomic<int> done = 0;
    run_in_parallel(3, 3, [&](std::size_t job) {
      all_at_once.arrive_and_wait();
      std::this_thread::sleep_for(job * 5ms);
      ++done;
    });
    EXPECT_EQ(done, 3);
    std::this_thread::sleep_for(5ms);
  }
}

TEST(Parallel, AJobKeepsItsOwnJobsOnItsThread) {
  const ThreadScope scope(3);
  run_in_parallel(6, 0, [](std::size_t /*job*/) {
    EXPECT_EQ(resolve_threads(0), 1);
    const std::thread::id outer = std::this_thread::get_id();
    run_in_parallel(4, 4, [&](std::size_t) { EXPECT_EQ(std::this_thread::get_id(), outer); });
  });
  EXPECT_EQ(resolve_threads(0), 3);
}

TEST(Parallel, ThrowsTheFailureOfTheLowestJob) {
  const auto fail_from_5 = [](std::size_t job) {
    if (job >= 5) throw std::runtime_error(std::to_string(job));
  };
  EXPECT_THAT([&] { run_in_parallel(40, 3, fail_from_5); },
              ::testing::ThrowsMessage<std::runtime_error>(::testing::StrEq("5")));
}

/// A matrix with a stride longer than its columns.
class Numbers {
 public:
  Numbers(int rows, int columns, bool transposed = false)
      : view{.rows = transposed ? columns : rows,
             .columns = transposed ? rows : columns,
             .transposed = transposed} {
    view.stride = view.rows + 3;
    entries_.resize(view.stride * view.columns);
    for (std::size_t i = 0; i < entries_.size(); ++i) entries_[i] = std::sin(0.7 * i * i);
    view.data = entries_.data();
  }

  double& operator()(int row, int column) {
    return entries_[view.transposed ? column + row * view.stride : row + column * view.stride];
  }

  MatrixView view;

 private:
  std::vector<double> entries_;
};

class DenseAlgebra : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Threads, DenseAlgebra, ::testing::Values(1, 2, 3, 12));

TEST_P(DenseAlgebra, ProductsAreThoseOfPlainLoops) {
  for (const auto& [rows, columns, depth] :
       {std::tuple(83, 61, 130), {301, 1, 700}, {3, 90, 500}, {100, 50, 300}}) {
    for (int form = 0; form < 4; ++form) {
      Numbers left(rows, depth, form % 2 == 1);
      Numbers right(depth, columns, form >= 2);
      Numbers before(rows, columns);
      Numbers result(rows, columns);
      const bool add = form % 3 == 0;
      cpu::multiply(left.view, right.view, result.view, add, GetParam());
      for (int i = 0; i < rows; ++i) {
        for (int j = 0; j < columns; ++j) {
          double sum = add ? before(i, j) : 0;
          for (int k = 0; k < depth; ++k) sum += left(i, k) * right(k, j);
          ASSERT_NEAR(result(i, j), sum, 1e-11);
        }
      }
    }
  }
}

TEST_P(DenseAlgebra, CholeskyFindsTheTriangleThatMadeTheMatrix) {
  constexpr int kSize = 203;
  for (const bool transposed : {false, true}) {
    Numbers lower(kSize, kSize, transposed);
    for (int i = 0; i < kSize; ++i) {
      lower(i, i) = 20;
      for (int j = i + 1; j < kSize; ++j) lower(i, j) = 0;
    }
    Numbers gram(kSize, kSize);
    cpu::multiply_by_transpose(lower.view, gram.view, false, GetParam());
    ASSERT_TRUE(cpu::factorize_cholesky(gram.view, GetParam()));
    for (int i = 0; i < kSize; ++i) {
      for (int j = 0; j <= i; ++j) ASSERT_NEAR(gram(i, j), lower(i, j), 1e-11);
    }
    Numbers solutions(kSize, 11);
    Numbers halfway(kSize, 11);
    Numbers sides(kSize, 11);
    cpu::multiply(lower.view.transpose(), solutions.view, halfway.view, false, 1);
    cpu::multiply(lower.view, halfway.view, sides.view, false, 1);
    cpu::solve_cholesky(gram.view, sides.view, GetParam());
    for (int i = 0; i < kSize; ++i) ASSERT_NEAR(sides(i, i % 11), solutions(i, i % 11), 1e-11);
    cpu::multiply_by_transpose(lower.view, gram.view, false, GetParam());
    gram(kSize - 1, kSize - 1) = -1;
    EXPECT_FALSE(cpu::factorize_cholesky(gram.view, GetParam()));
  }
}

TEST_P(DenseAlgebra, GramProductsFillTheLowerTriangleAloneOnEveryInstructionSet) {
  for (const std::string& target : cpu::simd_targets()) {
    const cpu::SimdTargetScope scope(target);
    for (const auto& [size, depth, transposed, add] : {std::tuple(1, 1, false, false),
                                                       {35, 531, true, false},
                                                       {29, 263, false, true},
                                                       {101, 13, true, true}}) {
      Numbers factor(size, depth, transposed);
      // Strips of zeros, in the first slices of the depth only.
      for (int i = 0; i < size * 3 / 4 * (depth * 3 / 4); ++i)
        factor(i % (size * 3 / 4), i / (size * 3 / 4)) = 0;
      Numbers before(size, size);
      Numbers result(size, size);
      cpu::multiply_by_transpose(factor.view, result.view, add, GetParam());
      for (int i = 0; i < size; ++i) {
        for (int j = 0; j < size; ++j) {
          double sum = add || j > i ? before(i, j) : 0;
          for (int k = 0; j <= i && k < depth; ++k) sum += factor(i, k) * factor(j, k);
          ASSERT_NEAR(result(i, j), sum, 1e-11) << target << ", size " << size;
        }
      }
    }
  }
}

TEST_P(DenseAlgebra, SolvingUndoesTheProductWithATriangle) {
  constexpr int kSize = 120;
  constexpr int kSides = 37;
  Numbers upper(kSize, kSize);
  for (int i = 0; i < kSize; ++i) {
    upper(i, i) = 20;
    for (int j = 0; j < i; ++j) upper(i, j) = 0;
  }
  Numbers solutions(kSize, kSides);
  Numbers sides(kSize, kSides);
  cpu::multiply(upper.view, solutions.view, sides.view, false, 1);
  cpu::solve_upper(upper.view, sides.view, GetParam());
  for (int i = 0; i < kSize; ++i) {
    for (int j = 0; j < kSides; ++j) ASSERT_NEAR(sides(i, j), solutions(i, j), 1e-12);
  }
}

}  // namespace
}  // namespace biritz
