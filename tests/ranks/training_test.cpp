// Every rank runs these together, so a test must not leave early on one of them.

#include <gtest/gtest.h>

#include <cmath>
#include <ostream>

#include "engine/cpu/cpu_backend.h"
#include "engine/cuda/backend.h"
#include "engine/cuda/start_up_check.h"
#include "engine/error.h"
#include "engine/ranks/world.h"
#include "engine/trainer.h"
#include "tests/emulator/machine.h"
#include "tests/support/gradient_check.h"

namespace biritz::testing {
namespace {

/// That of the tests of one GPU, whose compiled kernels then serve here too.
const CaseShape kShape{.dimension = 3, .widths = {9, 11, 11}, .fourier_scale = 6};

void expect_same_on_all_ranks(const std::vector<double>& numbers) {
  std::vector<double> first = numbers;
  join_ranks().broadcast(std::as_writable_bytes(std::span(first)));
  EXPECT_EQ(numbers, first);
}

struct Route {
  std::string path;
  Precision precision = Precision::fp64;
  double tolerance = 0;
  std::string design;  ///< Empty for the CPU.
};

void PrintTo(const Route& route, std::ostream* out) { *out << route.path; }

class SharedTraining : public ::testing::TestWithParam<Route> {
 protected:
  SharedTraining() {
    options.precision = GetParam().precision;
    options.adam.epsilon = 1e-3;  // Or Adam would magnify the error of a gradient near zero.
    options.ranks = join_ranks();
    options.threads = 1 + options.ranks.rank();
    options.design = GetParam().design;
  }

  void SetUp() override {
    if (takes_nccl() && !emulator::has_nccl()) GTEST_SKIP() << "the build has no nccl.h";
  }

  [[nodiscard]] static bool takes_nccl() { return GetParam().path.ends_with("nccl"); }

  [[nodiscard]] Plan plan() const { return make_plan(objective.loss, objective.weights.networks); }

  [[nodiscard]] std::shared_ptr<cuda::Runtime> runtime() const {
    // NCCL links ranks only if each has a GPU of its own.
    return std::make_shared<cuda::Runtime>(takes_nccl() ? options.ranks.rank() : 0, limits);
  }

  [[nodiscard]] std::unique_ptr<Backend> start() const {
    auto backend = options.design.empty() ? make_cpu_backend(plan(), options)
                                          : cuda::make_backend_on(runtime(), plan(), options);
    backend->restore(initial_state(objective.weights.parameters));
    return backend;
  }

  /// Returns the ranks' last state.
  TrainingState expect_to_follow_one_process(int steps) {
    TrainingOptions alone = checking_options();
    alone.adam = options.adam;
    alone.precision = Precision::fp64;
    const auto reference = make_cpu_backend(plan(), alone);
    reference->restore(initial_state(objective.weights.parameters));
    const auto shared = start();
    const double tolerance = GetParam().tolerance;
    EXPECT_LT(relative_error(shared->gradient().gradient, reference->gradient().gradient),
              tolerance);

    const double loss = reference->advance(steps);
    EXPECT_NEAR(shared->advance(steps), loss, 10 * tolerance * std::abs(loss));
    TrainingState state = shared->state();
    EXPECT_EQ(state.step, steps);
    EXPECT_LT(
        relative_error(state.first_moment.to_vector(), reference->state().first_moment.to_vector()),
        10 * tolerance);
    expect_same_on_all_ranks(state.parameters.to_vector());
    expect_same_on_all_ranks(state.adaptive);
    return state;
  }

  const emulator::Machine machine{"card=h100 card=h100"};
  Objective objective = coupled_objective(kShape);
  TrainingOptions options = checking_options();
  cuda::Limits limits = emulator::kH100;
};

TEST_P(SharedTraining, TakesTheStepsOfOneProcess) {
  EXPECT_EQ(start()->path(), GetParam().path);
  expect_to_follow_one_process(3);
}

TEST_P(SharedTraining, SharesATermWithFewerPointsThanRanks) {
  CaseShape shape = kShape;
  shape.boundary_points = 1;
  objective = coupled_objective(shape);
  expect_to_follow_one_process(2);
}

/// Their kernels are slow to compile, so these run on fewer routes.
class SharedFusedTraining : public SharedTraining {};

TEST_P(SharedFusedTraining, AgreesOnScalesForCotangentsThatDifferWidely) {
  // Each rank has one point, whose cotangent lies anywhere in twelve powers of ten.
  const Network u(1, {3});
  objective = {mean(exp(28.0 * coordinate(0)) * square(value(u) - 1.0), PointSet(2, {uniform(0)})),
               initial_weights({u}, 1)};
  EXPECT_NE(expect_to_follow_one_process(8).adaptive.front(), 0);
}

class SharedTapedTraining : public SharedTraining {};

TEST_P(SharedTapedTraining, CutsEachShareIntoChunks) {
  CaseShape shape = kShape;
  shape.interior_points = 301;
  objective = coupled_objective(shape);
  limits.workspace_bytes = 40'000;
  expect_to_follow_one_process(1);
}

TEST_P(SharedFusedTraining, PassesTheStartUpCheck) {
  const cuda::Design design = cuda::allowed_designs(plan(), runtime()->limits(), options).front();
  EXPECT_LT(cuda::check_against_cpu(runtime(), plan(), design, options), GetParam().tolerance);
  EXPECT_NO_THROW(cuda::check_replay(runtime(), plan(), design, options));
}

const Route kFusedRoute{"cuda-fused-registers-mixed-nccl", Precision::mixed, 5e-3, "registers"};
const Route kTapedRoute{"cuda-fused-taped-mixed-mpi", Precision::mixed, 5e-3, "taped"};

INSTANTIATE_TEST_SUITE_P(
    Routes, SharedTraining,
    ::testing::Values(Route{"cpu-fused-fp64", Precision::fp64, 1e-12},
                      Route{"cpu-fused-fp32", Precision::fp32, 1e-4},
                      Route{"cuda-layered-fp64-nccl", Precision::fp64, 1e-7, "layered"},
                      Route{"cuda-layered-fp64-mpi", Precision::fp64, 1e-7, "layered"},
                      Route{"cuda-fused-mixed-mpi", Precision::mixed, 5e-3, "tile"}, kFusedRoute,
                      kTapedRoute));
INSTANTIATE_TEST_SUITE_P(Routes, SharedFusedTraining, ::testing::Values(kFusedRoute));
INSTANTIATE_TEST_SUITE_P(Routes, SharedTapedTraining, ::testing::Values(kTapedRoute));

class SharedTrainer : public ::testing::Test {
 protected:
  SharedTrainer() { options.ranks = ranks; }

  const Ranks& ranks = join_ranks();
  Objective objective = direct_objective({2, {4}});
  TrainingOptions options = checking_options();
};

TEST_F(SharedTrainer, HasTwoRanksThatSplitTheCores) {
  EXPECT_EQ(ranks.gather(std::string(ranks.rank(), 'x')), (std::vector<std::string>{"", "x"}));
  EXPECT_EQ(ranks.local_rank(), ranks.rank());
  EXPECT_EQ(ranks.threads(3), 3);
  if (std::getenv("OMP_NUM_THREADS") == nullptr) {
    EXPECT_EQ(ranks.threads(0), std::max(1, resolve_threads(0) / 2));
  }
}

TEST_F(SharedTrainer, StartsFromTheWeightsOfRank0) {
  const Trainer trainer(objective.loss, initial_weights(objective.weights.networks, ranks.rank()),
                        options);
  expect_same_on_all_ranks(trainer.weights().parameters);
}

TEST_F(SharedTrainer, RefusesRanksThatWouldDrawOtherPoints) {
  options.seed = ranks.rank();
  EXPECT_THROW(Trainer(objective.loss, objective.weights, options), InputError);
}

TEST_F(SharedTrainer, PausesWhenOneRankAsks) {
  Trainer trainer(objective.loss, objective.weights, options);
  trainer.train(100, 10, [&](double) { return ranks.rank() == 0 || trainer.step() != 30; });
  EXPECT_EQ(trainer.step(), 30);
}

TEST_F(SharedTrainer, FindsTheStepThatDiverged) {
  Trainer trainer(sqrt(6.5 - step_index()) * objective.loss, objective.weights, options);
  EXPECT_THROW(trainer.advance(20), Divergence);
  EXPECT_EQ(trainer.step(), 7);
}

TEST(SharedTerms, OfTablesAndScalarsAreThoseOfOneProcess) {
  const auto [loss, start] = objective_named(gradient_cases(), "scalars");
  Trainer alone(loss, start, {.precision = Precision::fp64, .threads = 1});
  Trainer shared(loss, start, {.precision = Precision::fp64, .threads = 1, .ranks = join_ranks()});
  alone.advance(3);
  shared.advance(3);
  EXPECT_LT(relative_error(shared.term_losses(), alone.term_losses()), 1e-10);
}

}  // namespace
}  // namespace biritz::testing
