#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/cpu/residuals.h"
#include "engine/cuda/newton/residuals.h"
#include "engine/cuda/start_up_check.h"
#include "engine/gauss_newton.h"
#include "engine/plan/initial_parameters.h"
#include "engine/trainer.h"
#include "tests/cuda/target.h"
#include "tests/support/gradient_check.h"
#include "tests/support/joint_problem.h"

namespace biritz::testing {
namespace {

constexpr double kNewtonAgreement = 1e-11;

std::vector<newton::ResidualPlan> groups_of(const Objective& objective) {
  return newton::plan_residuals(objective.loss, objective.weights.networks);
}

/// The residuals at these points, then their Jacobian, as the middle rows of a taller matrix of
/// ones that must otherwise stay as it is.
std::vector<double> linearization(const newton::NewtonBackend& backend,
                                  newton::Residuals& residuals, newton::PointRange points,
                                  int outputs, int unknowns) {
  const auto rows = static_cast<int>(points.count * outputs);
  std::vector<double> numbers(static_cast<std::size_t>(rows + 3) * unknowns, 1);
  const Tensor memory = Tensor::from(numbers).to(backend.algebra->device(), DataType::fp64);
  residuals.differentiate(points, {memory.address<double>(1), rows, unknowns, rows + 3});
  backend.algebra->copy(numbers.data(), memory.address<double>(), numbers.size());
  numbers.insert(numbers.begin(), rows, 0);
  residuals.evaluate(points, numbers.data());
  return numbers;
}

class CudaNewton : public ::testing::TestWithParam<Target> {
 protected:
  void SetUp() override {
    if (!GetParam().why_skipped().empty()) GTEST_SKIP() << GetParam().why_skipped();
    limits_ = GetParam().limits();
  }

  [[nodiscard]] newton::NewtonBackend backend(bool eager = false) const {
    return cuda::make_newton_backend_on(GetParam().runtime(limits_), eager);
  }

  void expect_the_jacobian_of_the_cpu(const newton::ResidualPlan& plan) const {
    std::vector<double> parameters;
    for (const PlannedNetwork& network : plan.plan.networks) {
      append_initial_parameters(network.shape, 5, parameters);
    }
    const auto linearizations = [&](const newton::NewtonBackend& on) {
      const auto residuals = on.prepare(plan, kPointSeed);
      residuals->draw(3);
      residuals->set_parameters(parameters);
      std::vector<std::vector<double>> terms;
      for (int term = 0; term < std::ssize(plan.plan.terms); ++term) {
        const std::int64_t count = plan.plan.terms[term].count;
        terms.push_back(linearization(on, *residuals, {term, 2, count - 3},
                                      plan.plan.terms[term].outputs(),
                                      static_cast<int>(plan.unknowns)));
      }
      return terms;
    };
    const auto actual = linearizations(backend());
    const auto expected = linearizations(cpu_);
    for (std::size_t term = 0; term < expected.size(); ++term) {
      EXPECT_LT(relative_error(actual[term], expected[term]), kNewtonAgreement) << "term " << term;
    }
  }

  cuda::Limits limits_;
  newton::NewtonBackend cpu_ = cpu::make_newton_backend(1);
};

TEST_P(CudaNewton, HasTheResidualsAndJacobiansOfTheCpu) {
  for (const GradientCase& test : residual_cases()) {
    SCOPED_TRACE(test.name);
    for (const newton::ResidualPlan& group : groups_of(test.make())) {
      expect_the_jacobian_of_the_cpu(group);
    }
  }
}

TEST_P(CudaNewton, DifferentiatesAnyIntegrandAsAResidual) {
  for (const char* name : {"direct_many_dimensions", "hessian_fourier", "frozen"}) {
    SCOPED_TRACE(name);
    const Objective objective = objective_named(gradient_cases(), name);
    expect_the_jacobian_of_the_cpu({plan_of(objective), objective.weights.parameters.size()});
  }
}

TEST_P(CudaNewton, CutsThePointsIntoChunksThatFitTheWorkspace) {
  limits_.workspace_bytes = 1;
  expect_the_jacobian_of_the_cpu(
      groups_of(objective_named(residual_cases(), "chain_with_many_points")).back());
  expect_the_jacobian_of_the_cpu(JointProblem(70).plan);
}

TEST_P(CudaNewton, TrainsAsTheCpuDoes) {
  const auto [loss, start] = objective_named(residual_cases(), "chain_with_skips");
  GaussNewton on_gpu(loss, start, {.device = {Device::Kind::cuda, 0}});
  GaussNewton on_cpu(loss, start, {.threads = 1});
  const double first = on_gpu.advance();
  EXPECT_LT(on_gpu.advance(7), first / 2);
  on_cpu.advance(8);
  EXPECT_LT(relative_error(on_gpu.state().parameters, on_cpu.state().parameters), 1e-8);
}

TEST_P(CudaNewton, SumsMeansAndReadsReplacedTablesAsTheCpuDoes) {
  auto [loss, start] = objective_named(residual_cases(), "squared_means");
  Table weight({1}, 1);
  loss = weight.entry(0) * loss;
  GaussNewton on_gpu(loss, start, {.device = {Device::Kind::cuda, 0}});
  GaussNewton on_cpu(loss, start, {.threads = 1});
  for (const double next : {5.0, 0.1}) {
    on_gpu.advance(2);
    on_cpu.advance(2);
    EXPECT_LT(relative_error(on_gpu.term_losses(), on_cpu.term_losses()), 1e-8);
    weight.assign({next});
  }
}

TEST_P(CudaNewton, GivesAdamTheLossByTerm) {
  const auto [loss, start] = objective_named(residual_cases(), "scalars");
  Trainer on_gpu(loss, start, {.device = {Device::Kind::cuda, 0}, .precision = Precision::fp64});
  Trainer on_cpu(loss, start, {.precision = Precision::fp64, .threads = 1});
  on_gpu.advance(2);
  on_cpu.advance(2);
  EXPECT_LT(relative_error(on_gpu.term_losses(), on_cpu.term_losses()), 1e-8);
}

TEST_P(CudaNewton, TakesTheStepsOfTheCpuInBothSpacesWholeOrInBlocks) {
  for (const int interior_points : {20, 70}) {
    const JointProblem problem(interior_points);
    ASSERT_EQ(std::cmp_less(problem.plan.rows(), problem.plan.unknowns), interior_points == 20);
    const std::vector<double> expected = problem.steps_on(cpu_);
    ASSERT_GT(relative_error(expected, problem.parameters), 0.1);
    for (const std::size_t memory_bytes : {1U << 30U, 1U << 18U}) {
      limits_.memory_bytes = memory_bytes;
      const auto gpu = backend();
      ASSERT_EQ(gpu.block_size < problem.plan.unknowns * 25, memory_bytes < 1e6);
      EXPECT_LT(relative_error(problem.steps_on(gpu), expected), kNewtonAgreement)
          << interior_points << " points, " << memory_bytes << " bytes";
    }
  }
}

TEST_P(CudaNewton, GivesTheSameBitsWithoutGraphs) {
  const JointProblem problem(20);
  EXPECT_EQ(problem.steps_on(backend()), problem.steps_on(backend(true)));
}

TEST_P(CudaNewton, ReportsAFactorisationThatFails) {
  const auto gpu = backend().algebra;
  const Tensor memory({18}, DataType::fp64, gpu->device());
  const MatrixView both{memory.address<double>(), 3, 6, 3};
  const auto factorizes = [&](double below_first_pivot, double shift) {
    const std::vector<double> gram{1, below_first_pivot, 0, NAN, 1, 0, NAN, NAN, 1};
    gpu->copy(both.data, gram.data(), gram.size());
    return gpu->factorize(both.part(0, 0, 3, 3), shift, both.part(0, 3, 3, 3));
  };
  EXPECT_FALSE(factorizes(2, 0.5));
  EXPECT_TRUE(factorizes(2, 1.5));
  EXPECT_FALSE(factorizes(NAN, 1.5));
}

TEST_P(CudaNewton, StartUpCheckCatchesOtherPoints) {
  const JointProblem problem(20);
  const auto runtime = GetParam().runtime(limits_);
  const auto residuals = cuda::make_newton_backend_on(runtime).prepare(problem.plan, kPointSeed);
  EXPECT_THAT([&] { cuda::check_residuals(*runtime, *residuals, problem.plan, kPointSeed + 1); },
              ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("disagrees")));
}

INSTANTIATE_TEST_SUITE_P(Paths, CudaNewton, ::testing::Values(Target{}));

}  // namespace
}  // namespace biritz::testing
