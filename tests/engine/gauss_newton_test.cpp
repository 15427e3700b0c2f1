#include "engine/gauss_newton.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/checks/newton_checks.h"
#include "engine/cpu/residuals.h"
#include "engine/error.h"
#include "engine/evaluator.h"
#include "engine/linearization.h"
#include "engine/machine/parallel.h"
#include "engine/trainer.h"
#include "tests/support/gradient_check.h"

namespace biritz::testing {
namespace {

using checks::parameters_of;
using Numbers = std::vector<double>;

double dot_product(const Numbers& a, const Numbers& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Numbers exact_jacobian(const newton::ResidualPlan& group, const Numbers& parameters,
                       std::size_t block_size = cpu::kJacobianBlockSize) {
  newton::ResidualRows residuals(group, cpu::make_newton_backend(2), 7);
  residuals.draw(0);
  residuals.set_parameters(parameters);
  Numbers entries(group.rows() * group.unknowns, NAN);
  for (const newton::RowBlock& block : newton::cut_into_blocks(group, {}, block_size, false)) {
    for (const newton::RowPiece& piece : block.pieces) {
      residuals.differentiate(piece.points, {&entries[piece.first_row], piece.rows,
                                             static_cast<int>(group.unknowns), group.rows()});
    }
  }
  return entries;
}

class Residuals : public ::testing::TestWithParam<GradientCase> {
 protected:
  /// Each term as the only one that counts, on the points that it has in the whole loss.
  [[nodiscard]] Numbers terms_by_adam() const {
    TrainingOptions options = checking_options();
    options.precision = Precision::fp64;
    Numbers losses;
    for (const Mean& chosen : objective_.loss.terms) {
      Loss alone;
      for (const Mean& term : objective_.loss.terms)
        alone = alone + mean(&term == &chosen ? term.integrand : 0.0, term.points);
      const double loss = Trainer(alone, objective_.weights, options).gradient().loss;
      losses.push_back(chosen.is_squared ? loss * loss : loss);
    }
    return losses;
  }

  Objective objective_ = GetParam().make();
  std::vector<newton::ResidualPlan> groups_ =
      newton::plan_residuals(objective_.loss, objective_.weights.networks);
};

TEST_P(Residuals, SquareToTheLoss) {
  const auto backend = cpu::make_newton_backend(1);
  double sum = 0;
  for (const newton::ResidualPlan& group : groups_) {
    newton::LinearSystem system(group, backend, 7);
    system.draw(0);
    const Numbers values = system.residuals_at(parameters_of(group, objective_.weights.parameters));
    sum += dot_product(values, values);
  }
  const Numbers terms = terms_by_adam();
  EXPECT_NEAR(sum, std::accumulate(terms.begin(), terms.end(), 0.0), 1e-12 * sum);
}

TEST_P(Residuals, GiveTheLossByTerm) {
  GaussNewton optimizer(objective_.loss, objective_.weights, {.seed = 7, .threads = 1});
  const double loss = optimizer.advance();
  const Numbers& terms = optimizer.term_losses();
  EXPECT_NEAR(std::accumulate(terms.begin(), terms.end(), 0.0), loss, 1e-12 * loss);
  // A later group meets the networks that an earlier one has moved.
  if (groups_.size() == 1) {
    EXPECT_LT(relative_error(terms, terms_by_adam()), 1e-12);
  }
}

TEST_P(Residuals, AreLinearizedTermAfterTerm) {
  Weights weights = objective_.weights;
  const auto linearized = [&] {
    return Linearization(objective_.loss, weights, {.seed = 7, .threads = 1});
  };
  Linearization start = linearized();
  const Numbers& residuals = start.residuals();
  Numbers terms;
  for (std::size_t term = 0; term < objective_.loss.terms.size(); ++term) {
    const Numbers own(residuals.begin() + start.first_rows()[term],
                      residuals.begin() + start.first_rows()[term + 1]);
    terms.push_back(dot_product(own, own));
  }
  EXPECT_LT(relative_error(terms, terms_by_adam()), 1e-12);
  if (groups_.size() > 1) return;  // Differences would see through stop_gradient.

  constexpr double kShift = 1e-7;
  const Numbers jacobian = start.jacobian();
  Numbers expected(residuals.size());
  for (std::size_t i = 0; i < jacobian.size(); ++i)
    expected[i % residuals.size()] += kShift * jacobian[i] * std::cos(i / residuals.size());
  for (std::size_t i = 0; i < weights.parameters.size(); ++i)
    weights.parameters[i] += kShift * std::cos(i);
  Numbers change = linearized().residuals();
  std::ranges::transform(change, residuals, change.begin(), std::minus());
  EXPECT_LT(relative_error(change, expected), 1e-4);
}

TEST_P(Residuals, HaveTheJacobianOfFiniteDifferencesAtTheStartAndWhenTrained) {
  const auto backend = cpu::make_newton_backend(1);
  GaussNewton optimizer(objective_.loss, objective_.weights, {.threads = 1});
  for (int round = 0; round < 2; ++round, optimizer.advance(8)) {
    for (const newton::ResidualPlan& group : groups_) {
      const Numbers parameters = parameters_of(group, optimizer.state().parameters);
      newton::LinearSystem system(group, backend, 7);
      system.draw(0);
      Numbers expected;
      for (std::size_t i = 0; i < group.unknowns; ++i) {
        const Numbers column = checks::differenced_column(system, parameters, i);
        expected.insert(expected.end(), column.begin(), column.end());
      }
      EXPECT_LT(relative_error(exact_jacobian(group, parameters), expected), 1e-7);
    }
  }
}

TEST_P(Residuals, GiveAStepThatMeetsTheNormalEquationsWithAnyBlockSize) {
  constexpr double kDamping = 0.3;
  for (const newton::ResidualPlan& group : groups_) {
    const Numbers parameters = parameters_of(group, objective_.weights.parameters);
    for (const std::size_t block_rows : {1, 13, 1000}) {
      const Numbers jacobian = exact_jacobian(group, parameters, block_rows * group.unknowns);
      const auto backend = cpu::make_newton_backend(1, block_rows * group.unknowns);
      newton::LinearSystem system(group, backend, 7);
      system.draw(0);
      Numbers left_over = system.residuals_at(parameters);
      system.linearize_at(parameters);
      ASSERT_TRUE(system.factorize(kDamping));
      const Numbers step = system.solve(left_over);

      // Jᵀ(r − Jx) = λx.
      const std::size_t rows = left_over.size();
      Numbers pulled(step.size());
      for (std::size_t i = 0; i < jacobian.size(); ++i) {
        left_over[i % rows] -= jacobian[i] * step[i / rows];
      }
      for (std::size_t i = 0; i < jacobian.size(); ++i) {
        pulled[i / rows] += jacobian[i] * left_over[i % rows] / kDamping;
      }
      EXPECT_LT(relative_error(pulled, step), 1e-9) << block_rows;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(GaussNewton, Residuals, ::testing::ValuesIn(residual_cases()),
                         ::testing::PrintToStringParamName());

/// −u″ + u³ = f on (0, 1), whose solution is sin 3x.
struct NonlinearProblem {
  explicit NonlinearProblem(int points = 200, int width = 8)
      : u(1, {width, width}),
        loss(mean(square(pow(value(u), 3.0) - laplacian(u) - 9.0 * exact - pow(exact, 3.0)),
                  PointSet(points, {uniform(0)})) +
             100.0 * mean(square(value(u) - exact), PointSet(16, {uniform(0) > 0.5}))) {}

  [[nodiscard]] GaussNewton optimizer() const {
    return {loss, initial_weights({u}, 1), {.threads = 1}};
  }

  [[nodiscard]] double error(const Weights& weights) const {
    const Numbers points{0.05, 0.3, 0.5, 0.77, 1};
    return relative_error(Evaluator({value(u)}, 1, weights)(points), Evaluator({exact}, 1)(points));
  }

  Expr exact = sin(3.0 * coordinate(0));
  Network u;
  Loss loss;
};

TEST(GaussNewton, SolvesAUsersNonlinearEquationInEitherSpace) {
  for (const NonlinearProblem& problem : {NonlinearProblem(), NonlinearProblem(60, 16)}) {
    GaussNewton optimizer = problem.optimizer();
    optimizer.advance(150);
    EXPECT_LT(problem.error(optimizer.weights()), 1e-6);
  }
}

TEST(GaussNewton, GoesOnFromASavedStateWithTheSameBits) {
  const NonlinearProblem problem;
  GaussNewton whole = problem.optimizer();
  whole.advance(3);
  GaussNewton resumed = problem.optimizer();
  resumed.restore(whole.state());
  EXPECT_EQ(resumed.advance(4), whole.advance(4));
  EXPECT_EQ(resumed.state().parameters, whole.state().parameters);
  EXPECT_THROW(NonlinearProblem(200, 5).optimizer().restore(whole.state()), InputError);
}

/// Stops one optimiser wherever it happens to be, and then lets it go on beside one left alone.
template <class Optimizer>
void expect_no_trace_of_a_stop(Optimizer stopped, Optimizer undisturbed) {
  {
    const PollScope scope([] { throw std::range_error("stop"); });
    EXPECT_THROW(stopped.advance(1'000'000'000), std::range_error);
  }
  stopped.advance(2);
  undisturbed.advance(stopped.step());
  EXPECT_EQ(stopped.weights().parameters, undisturbed.weights().parameters);
}

TEST(Optimizers, StayAtAWholeStepWhenStoppedWithinOne) {
  const NonlinearProblem problem(20'000);
  const auto adam = [&] {
    return Trainer(problem.loss, initial_weights({problem.u}, 1), {.threads = 2});
  };
  expect_no_trace_of_a_stop(adam(), adam());
  expect_no_trace_of_a_stop(problem.optimizer(), problem.optimizer());
}

TEST(GaussNewton, RaisesTheDampingWhenTheFactorisationFails) {
  const NonlinearProblem problem;
  GaussNewton optimizer = problem.optimizer();
  GaussNewtonState state = optimizer.state();
  state.dampings = {0};
  optimizer.restore(state);
  const double first = optimizer.advance();
  EXPECT_GT(optimizer.state().dampings[0], 0);
  EXPECT_LT(optimizer.advance(60), 1e-6 * first);
}

TEST(GaussNewton, ShortensStepsThatLeaveTheRangeOfAResidual) {
  const Network u(1, {4});
  const Loss loss = mean(square(log(value(u) + 3.0) + 6.0), PointSet(50, {uniform(0)}));
  GaussNewton optimizer(loss, initial_weights({u}, 0), {.threads = 1});
  GaussNewtonState state = optimizer.state();
  state.dampings = {1e-9};
  optimizer.restore(state);
  const double first = optimizer.advance();
  EXPECT_LT(optimizer.advance(5), first);
  EXPECT_TRUE(Tensor::from(optimizer.state().parameters).is_finite());
}

TEST(GaussNewton, StaysFiniteAtRoundingLevel) {
  const Network u(1, {2});
  GaussNewton optimizer(mean(square(value(u) - 2.0), PointSet(20, {uniform(0)})),
                        initial_weights({u}, 0), {.threads = 1});
  EXPECT_LT(optimizer.advance(400), 1e-20);
}

TEST(GaussNewton, StopsBeforeAStepWhoseDataAreNotFinite) {
  const Network u(1, {3});
  const Expr data = sqrt(2.5 - step_index());
  GaussNewton optimizer(mean(square(value(u) - data), PointSet(20, {uniform(0)})),
                        initial_weights({u}, 0), {.threads = 1});
  EXPECT_THROW(optimizer.advance(9), Divergence);
  EXPECT_EQ(optimizer.step(), 3);
  EXPECT_TRUE(Tensor::from(optimizer.state().parameters).is_finite());
}

TEST(GaussNewton, RefusesWhatIsNotASumOfSquares) {
  const Network u(1, {3});
  const Expr y = value(u);
  const PointSet points(20, {uniform(0)});
  for (const Expr& integrand :
       {square(y) - y, -2.0 * square(y), y * gradient(u)[0], exp(y) * square(y), Expr(1.0)}) {
    EXPECT_THROW(GaussNewton(mean(integrand, points), initial_weights({u}, 0)),
                 std::invalid_argument);
  }
}

TEST(GaussNewton, TakesMemoryThatHardlyGrowsWithThePoints) {
  const NonlinearProblem problem(2'000'000, 50);
  const double whole_jacobian =
      8.0 * 2e6 * static_cast<double>(problem.u.shape().parameter_count());
  EXPECT_LT(GaussNewton::host_bytes(problem.loss, {problem.u}), whole_jacobian / 40);
}

TEST(GaussNewton, DoesNotChargeTheMatricesOfAGpuToTheHost) {
  const NonlinearProblem problem(20'000, 50);
  const double gram = 8 * std::pow(static_cast<double>(problem.u.shape().parameter_count()), 2);
  EXPECT_GT(GaussNewton::host_bytes(problem.loss, {problem.u}), gram);
  EXPECT_LT(GaussNewton::host_bytes(problem.loss, {problem.u}, {Device::Kind::cuda}), gram / 10);
}

}  // namespace
}  // namespace biritz::testing
