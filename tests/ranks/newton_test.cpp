#include <gtest/gtest.h>

#include "engine/cpu/residuals.h"
#include "engine/cuda/newton/residuals.h"
#include "engine/gauss_newton.h"
#include "engine/ranks/world.h"
#include "tests/emulator/machine.h"
#include "tests/support/gradient_check.h"
#include "tests/support/joint_problem.h"

namespace biritz::testing {
namespace {

void expect_steps_of_one_process(const newton::NewtonBackend& backend) {
  const Ranks& ranks = join_ranks();
  for (const bool in_point_space : {true, false}) {
    const JointProblem problem(in_point_space ? 20 : 70);
    EXPECT_EQ(problem.plan.rows() < static_cast<std::int64_t>(problem.plan.unknowns),
              in_point_space);
    const std::vector<double> shared = problem.steps_on(backend, ranks);
    EXPECT_LT(relative_error(shared, problem.steps_on(cpu::make_newton_backend(1))), 1e-9);
    EXPECT_EQ(shared.front(), ranks.of_first(shared.front()));
  }
}

TEST(SharedNewton, TakesTheStepsOfOneProcessInBothSpaces) {
  expect_steps_of_one_process(cpu::make_newton_backend(1 + join_ranks().rank()));
}

TEST(SharedNewton, TrainsALossOfOnesOwn) {
  const Network u(1, {6});
  const Loss loss = mean(square(value(u) - sin(3.0 * coordinate(0))), PointSet(41, {uniform(0)}));
  const Ranks& ranks = join_ranks();
  GaussNewton alone(loss, initial_weights({u}, 0), {.threads = 1});
  GaussNewton shared(loss, initial_weights({u}, ranks.rank()), {.threads = 1, .ranks = ranks});
  EXPECT_NEAR(shared.advance(8) / alone.advance(8), 1, 1e-6);
  EXPECT_LT(relative_error(shared.state().parameters, alone.state().parameters), 1e-7);
}

TEST(SharedNewton, SharesTablesScalarsAndMeans) {
  for (const char* name : {"table", "scalars", "squared_means"}) {
    const auto [loss, start] = objective_named(residual_cases(), name);
    GaussNewton alone(loss, start, {.threads = 1});
    GaussNewton shared(loss, start, {.threads = 1, .ranks = join_ranks()});
    alone.advance(3);
    shared.advance(3);
    EXPECT_LT(relative_error(shared.term_losses(), alone.term_losses()), 1e-8) << name;
  }
}

TEST(SharedNewton, AgreesOnGpusThatHoldOnlyBlocksOfTheJacobian) {
  const emulator::Machine machine("card=h100 card=h100");
  cuda::Limits limits = emulator::kH100;
  limits.memory_bytes = 1U << 18U;
  // NCCL links ranks only if each has a GPU of its own.
  for (const int device : {join_ranks().rank(), 0}) {
    const auto runtime = std::make_shared<cuda::Runtime>(device, limits);
    expect_steps_of_one_process(cuda::make_newton_backend_on(runtime, false));
  }
}

}  // namespace
}  // namespace biritz::testing
