// Too slow for the emulator.

#include <gtest/gtest.h>

#include "engine/cuda/cuda.h"
#include "engine/gauss_newton.h"
#include "engine/trainer.h"
#include "tests/cuda/target.h"
#include "tests/support/gradient_check.h"
#include "tests/support/selection_case.h"

namespace biritz::testing {
namespace {

TEST(Gpu, TrainsFullSizeNetworksAsTheCpuDoes) {
  if (cuda::survey().devices.empty()) GTEST_SKIP() << cuda::survey().why_none;
  const Device gpu{Device::Kind::cuda, 0};

  // Full-size launches, with every multiprocessor busy and whole graphs replayed.
  for (const Objective& objective :
       {coupled_objective({3, {50, 80, 60, 60, 40}, 1, 6000, 1000}),
        direct_objective({3, {100, 100, 80, 80, 60}, 1, 6000, 1000})}) {
    Trainer replayed(objective.loss, objective.weights, {.device = gpu});
    Trainer eager(objective.loss, objective.weights, {.device = gpu, .eager = true});
    Trainer cpu(objective.loss, objective.weights, {.precision = Precision::fp64});
    EXPECT_LT(relative_error(replayed.gradient().gradient, cpu.gradient().gradient), 5e-3);
    EXPECT_EQ(replayed.advance(300), eager.advance(300));
    EXPECT_EQ(replayed.weights().parameters, eager.weights().parameters);
  }
}

/// The libraries take other kernels for large matrices than for small ones.
TEST(Gpu, TakesFullSizeGaussNewtonStepsInBothSpaces) {
  if (cuda::survey().devices.empty()) GTEST_SKIP() << cuda::survey().why_none;
  const Network u(2, {32, 32, 32});
  const Weights start = initial_weights({u}, 1);
  for (const int count : {900, 3000}) {
    const PointSet inside(count, {uniform(0), uniform(1)});
    const Loss loss = mean(square(laplacian(u) - value(u) + sin(9.0 * coordinate(0))), inside);
    GaussNewton replayed(loss, start, {.device = {Device::Kind::cuda, 0}});
    GaussNewton eager(loss, start, {.device = {Device::Kind::cuda, 0}, .eager = true});
    GaussNewton cpu(loss, start);
    for (GaussNewton* each : {&replayed, &eager, &cpu}) each->advance(3);
    EXPECT_EQ(replayed.path(), "cuda-gauss-newton-fp64");
    EXPECT_EQ(replayed.state().parameters, eager.state().parameters);
    EXPECT_LT(relative_error(replayed.state().parameters, cpu.state().parameters), 1e-7);
  }
}

TEST(RealCard, SelectsThePointsOfTheCpuByThrust) {
  if (!Target{}.why_skipped().empty()) GTEST_SKIP() << Target{}.why_skipped();
  const SelectionCase test;
  const auto fail = [](const std::string& note) { ADD_FAILURE() << note; };
  EXPECT_LT(relative_error(test.rows({.device = {Device::Kind::cuda, 0}, .on_note = fail}, 2),
                           test.rows({}, 2)),
            1e-12);
}

}  // namespace
}  // namespace biritz::testing
