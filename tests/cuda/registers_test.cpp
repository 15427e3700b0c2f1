// What is particular to the register design: its mail, its homes for arrays and its blocks.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "engine/cpu/cpu_backend.h"
#include "engine/cuda/backend.h"
#include "tests/cuda/target.h"

namespace biritz::testing {
namespace {

class CudaRegisters : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!target.why_skipped().empty()) GTEST_SKIP() << target.why_skipped();
    limits = Target::limits();
  }

  [[nodiscard]] cuda::FusedDesign design_for(const Objective& objective) const {
    return *cuda::allowed_designs(plan_of(objective), limits, target.options()).front().fused;
  }

  /// At the second step, when the mail still holds the numbers of the first.
  void expect_the_gradient_of_the_cpu(const Objective& objective) const {
    TrainingOptions options = target.options();
    const auto device = cuda::make_backend_on(Target::runtime(limits), plan_of(objective), options);
    options.precision = Precision::fp64;
    const auto cpu = make_cpu_backend(plan_of(objective), options);
    device->restore(initial_state(objective.weights.parameters));
    device->advance(1);
    cpu->restore(device->state());
    const LossGradient actual = device->gradient();
    const LossGradient expected = cpu->gradient();
    EXPECT_LT(relative_error(actual.gradient, expected.gradient), target.tolerance());
    EXPECT_NEAR(actual.loss, expected.loss, target.tolerance() * std::abs(expected.loss));
  }

  const Target target{Target::Path::fused_registers};
  const PointSet square_points{150, {uniform(0), uniform(1)}};
  cuda::Limits limits;
};

TEST_F(CudaRegisters, PassesValuesAndGradientsDownAChainOfStages) {
  const Network a(2, {5});
  const Network b(2, {4, 4});
  const Network c(2, {18});
  const Expr from_a = stop_gradient(gradient(a)[1]);
  const Expr from_both = stop_gradient(value(a) * value(b));
  const Loss loss = mean(square(gradient(a)[0] - 1.0) + square(value(b) - from_a) +
                             square(gradient(c)[1] + value(c) - from_both),
                         square_points) +
                    mean(exp(coordinate(0)), PointSet(70, {uniform(0)}));
  const Objective objective{loss, initial_weights({c, a, b}, 1)};
  EXPECT_EQ(design_for(objective).stages.size(), 3U);
  expect_the_gradient_of_the_cpu(objective);
}

TEST_F(CudaRegisters, RunsNetworksThatNeedEachOtherInOneStage) {
  const Network u(2, {7, 5}, {1, 2, 3, 4, 5, 6, 7});
  const Network between(2, {3});
  const Network w(2, {20});
  const Loss loss = mean(
      square(gradient(w)[0] * value(u) - 1.0) + square(value(w) - gradient(u)[1]), square_points);
  const Objective objective{loss, initial_weights({u, between, w}, 2)};
  EXPECT_EQ(design_for(objective).stages.size(), 1U);
  expect_the_gradient_of_the_cpu(objective);
}

TEST_F(CudaRegisters, TakesSeveralWavesOfItsLargestBlocks) {
  limits.multiprocessors = 2;
  const Objective objective =
      coupled_objective({.widths = {17, 4}, .interior_points = 250, .boundary_points = 120});
  EXPECT_EQ(design_for(objective).warps, 8);
  expect_the_gradient_of_the_cpu(objective);
}

TEST_F(CudaRegisters, UsesItsTapeWhereRegistersAndSharedMemoryAreFull) {
  if (limits.architecture < 90) GTEST_SKIP() << "the GPU has too little shared memory";
  limits.multiprocessors = 4;
  const Objective objective = coupled_objective({3, {50, 80, 60, 60, 40}, 6.28, 110, 10});
  const cuda::FusedDesign design = design_for(objective);
  EXPECT_EQ(design.warps, 7);
  EXPECT_GT(design.routines.at(0).tape_bytes, 0);
  expect_the_gradient_of_the_cpu(objective);
}

}  // namespace
}  // namespace biritz::testing
