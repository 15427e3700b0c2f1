#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "engine/cpu/cpu_backend.h"
#include "engine/cuda/backend.h"
#include "engine/cuda/start_up_check.h"
#include "engine/error.h"
#include "engine/schedule.h"
#include "tests/cuda/target.h"
#include "tests/support/gradient_check.h"

namespace biritz::testing {
namespace {

/// Most tests share this shape, and so its compiled kernels.
const CaseShape kShape{.dimension = 3, .widths = {9, 11, 11}, .fourier_scale = 6};

std::unique_ptr<Backend> cpu_reference(const Objective& objective, TrainingOptions options) {
  options.precision = Precision::fp64;
  auto backend = make_cpu_backend(plan_of(objective), options);
  backend->restore(initial_state(objective.weights.parameters));
  return backend;
}

void expect_same_bits(const TrainingState& a, const TrainingState& b) {
  EXPECT_EQ(a.step, b.step);
  EXPECT_EQ(a.parameters.to_vector(), b.parameters.to_vector());
  EXPECT_EQ(a.first_moment.to_vector(), b.first_moment.to_vector());
  EXPECT_EQ(a.second_moment.to_vector(), b.second_moment.to_vector());
  EXPECT_EQ(a.adaptive, b.adaptive);
}

class CudaTraining : public ::testing::TestWithParam<Target> {
 protected:
  void SetUp() override {
    if (!GetParam().why_skipped().empty()) GTEST_SKIP() << GetParam().why_skipped();
    limits = GetParam().limits();
  }

  [[nodiscard]] std::unique_ptr<Backend> start() const {
    auto backend = cuda::make_backend_on(GetParam().runtime(limits), plan_of(objective), options);
    backend->restore(initial_state(objective.weights.parameters));
    return backend;
  }

  /// Adam divides by the gradient's size, which magnifies its error where it is near zero. The
  /// moments show the gradients of all steps as they are.
  void expect_to_follow_the_cpu(int steps) const {
    const auto device = start();
    const auto cpu = cpu_reference(objective, options);
    const double tolerance = 10 * GetParam().tolerance();
    const double loss = cpu->advance(steps);
    EXPECT_NEAR(device->advance(steps), loss, tolerance * std::abs(loss));
    const TrainingState actual = device->state();
    const TrainingState expected = cpu->state();
    EXPECT_EQ(actual.step, steps);
    EXPECT_LT(relative_error(actual.first_moment.to_vector(), expected.first_moment.to_vector()),
              tolerance);
    EXPECT_LT(relative_error(actual.second_moment.to_vector(), expected.second_moment.to_vector()),
              tolerance);
    EXPECT_LT(relative_error(change_in(actual), change_in(expected)), tolerance);
  }

  [[nodiscard]] std::vector<double> change_in(const TrainingState& state) const {
    std::vector<double> change = state.parameters.to_vector();
    std::ranges::transform(change, objective.weights.parameters, change.begin(), std::minus());
    return change;
  }

  Objective objective = coupled_objective(kShape);
  TrainingOptions options = GetParam().options();
  cuda::Limits limits;
};

TEST_P(CudaTraining, TakesTheAdamStepsOfTheCpu) {
  options.adam = {
      .learning_rate = exponential_decay(2e-3, 0.8), .beta1 = 0.7, .beta2 = 0.9, .epsilon = 1e-3};
  expect_to_follow_the_cpu(7);
}

TEST_P(CudaTraining, ReadsTablesThatAreReplacedBetweenReplaysOfAGraph) {
  Table numbers({1, 1e-3}, 1);
  objective = objective_named(gradient_cases(), "table");
  objective.loss = numbers.entry(0) * objective.loss;
  options.adam = {.learning_rate = numbers.entry(1), .epsilon = 1e-3};
  const auto device = start();
  const auto cpu = cpu_reference(objective, options);
  for (const double factor : {3.0, 0.2}) {
    const double loss = cpu->advance(2);
    EXPECT_NEAR(device->advance(2), loss, 10 * GetParam().tolerance() * loss);
    numbers.assign({factor, factor * 1e-2});
  }
  EXPECT_LT(relative_error(change_in(device->state()), change_in(cpu->state())),
            10 * GetParam().tolerance());
}

TEST_P(CudaTraining, GivesTheSameBitsHoweverARunIsCut) {
  const auto whole = start();
  const double loss = whole->advance(19);

  const auto first = start();
  first->advance(3);
  first->gradient();
  first->advance(2);
  options.eager = true;
  const auto second = start();
  second->advance(1);
  second->restore(first->state());
  second->advance(13);
  EXPECT_EQ(second->gradient().loss, loss);
  EXPECT_EQ(second->advance(1), loss);
  expect_same_bits(second->state(), whole->state());
}

TEST_P(CudaTraining, CutsAStepThatOutgrowsTheWorkspaceIntoChunks) {
  CaseShape shape = kShape;
  shape.interior_points = 301;
  shape.boundary_points = 3;
  objective = coupled_objective(shape);
  if (GetParam().is_fused()) options.design = "taped";  // The others take one chunk only.
  limits.workspace_bytes = 40'000;
  options.adam.epsilon = 1e-3;
  expect_to_follow_the_cpu(2);
}

TEST_P(CudaTraining, KeepsItsAccuracyWhenTheLossJumpsByManyPowersOfTen) {
  objective.loss = piecewise_constant({1e-12, 1e9, 1e-3}, {1, 2}) * objective.loss;
  const auto device = start();
  const auto cpu = cpu_reference(objective, options);
  for (int step = 0; step < 3; ++step) {
    cpu->restore(device->state());
    EXPECT_LT(relative_error(device->gradient().gradient, cpu->gradient().gradient),
              GetParam().tolerance());
    device->advance(1);
    EXPECT_EQ(device->state().step, step + 1);
  }

  // The repeated steps fall in the middle of a graph here.
  const auto whole = start();
  whole->advance(3);
  expect_same_bits(whole->state(), device->state());
}

TEST_P(CudaTraining, SurvivesAdjointsFarLargerThanTheirCotangents) {
  const NetworkShape& shape = objective.weights.networks.back().shape();
  const auto output_weights = objective.weights.parameters.end() - 1 - shape.layers.back().inputs;
  std::for_each(output_weights, objective.weights.parameters.end(),
                [](double& weight) { weight *= 3000; });
  const auto device = start();
  EXPECT_LT(relative_error(device->gradient().gradient,
                           cpu_reference(objective, options)->gradient().gradient),
            GetParam().tolerance());
  device->advance(1);
  if (GetParam().is_fused()) {
    EXPECT_LT(device->state().adaptive.back(), 8)
        << "the ceiling of the cotangents did not come down";
  }
}

TEST_P(CudaTraining, LetsANanReachTheParameters) {
  objective.loss = sqrt(1.5 - step_index()) * objective.loss;
  const auto device = start();
  EXPECT_TRUE(std::isfinite(device->advance(2)));
  EXPECT_TRUE(std::isnan(device->advance(2)));
  EXPECT_EQ(device->state().step, 4);
  EXPECT_TRUE(std::isnan(device->state().parameters.to_vector().front()));
}

TEST_P(CudaTraining, StartsAfreshFromAnotherBackEndsAdaptiveNumbers) {
  const auto fresh = start();
  const auto foreign = start();
  TrainingState state = initial_state(objective.weights.parameters);
  state.adaptive = {1e30, NAN, -7, 1e9};
  foreign->restore(state);
  EXPECT_EQ(foreign->advance(1), fresh->advance(1));
  expect_same_bits(foreign->state(), fresh->state());
  EXPECT_THROW(foreign->restore(initial_state(std::vector{1.0})), InputError);
}

TEST_P(CudaTraining, PassesTheStartUpCheck) {
  const auto runtime = GetParam().runtime(limits);
  const Plan plan = plan_of(objective);
  const cuda::Design design = cuda::allowed_designs(plan, limits, options).front();
  EXPECT_LT(cuda::check_against_cpu(runtime, plan, design, options), GetParam().tolerance());
  EXPECT_NO_THROW(cuda::check_replay(runtime, plan, design, options));
}

INSTANTIATE_TEST_SUITE_P(Paths, CudaTraining, ::testing::ValuesIn(targets()));

/// On the fp64 path, where a single point drawn otherwise than on the CPU would show.
class CudaSampler : public CudaTraining {
 protected:
  void fit(const Expr& data, const PointSet& points) {
    const Network u(points.dimension(), {3});
    objective = {mean(square(value(u) - data), points), initial_weights({u}, 1)};
  }
};

TEST_P(CudaSampler, RunsEveryOperationAsTheCpuDoes) {
  ExprVector parts{lookup({3, HUGE_VAL, 5}, 2.0 * (uniform(6) > 0.5)),
                   search({0.2, 0.5, 1}, uniform(9)), step_index()};
  for (int op = static_cast<int>(Op::negate); op <= static_cast<int>(Op::select); ++op) {
    ExprVector operands{coordinate(0), coordinate(1), uniform(5)};
    operands.resize(operand_count(static_cast<Op>(op)));
    parts.push_back(operation(static_cast<Op>(op), operands));
  }
  fit(sum(parts), PointSet(50, {uniform(0), uniform(4)}, coordinate(0) + uniform(7) < 0.4));
  expect_to_follow_the_cpu(3);
}

TEST_P(CudaSampler, RunsProgramsOfManyPieces) {
  ExprVector chain{coordinate(0)};
  for (int i = 1; i < 500; ++i)
    chain.push_back(sin(0.9 * chain.back() + 0.1 * chain[i / 2] + uniform(i % 9)));
  fit(chain.back() + chain[100], PointSet(9, {uniform(0)}, chain[300] > 0.8));
  expect_to_follow_the_cpu(1);
}

TEST_P(CudaSampler, GivesNanWhereNoPointIsEverAccepted) {
  fit(1.0, PointSet(1, {uniform(0)}, coordinate(0) > 2.0));
  EXPECT_TRUE(std::isnan(start()->advance(1)));
}

INSTANTIATE_TEST_SUITE_P(Paths, CudaSampler, ::testing::Values(Target{}));

}  // namespace
}  // namespace biritz::testing
