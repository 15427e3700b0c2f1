#include "engine/cpu/cpu_backend.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <limits>

#include "engine/error.h"
#include "engine/evaluator.h"
#include "engine/graph/calculus.h"
#include "engine/schedule.h"
#include "engine/trainer.h"
#include "kernels/cpu/simd_targets.h"
#include "tests/support/gradient_check.h"

namespace biritz::testing {
namespace {

TrainingOptions options_with(Precision precision, int threads = 1) {
  TrainingOptions options = checking_options();
  options.precision = precision;
  options.threads = threads;
  return options;
}

/// Runs `check` on each instruction set that both this CPU and the kernels have.
template <class Check>
void on_every_target(Check check) {
  for (const std::string& target : cpu::simd_targets()) {
    const cpu::SimdTargetScope scope(target);
    SCOPED_TRACE(target);
    ASSERT_EQ(simd_target(), target);
    check();
  }
}

void expect_right_gradients(const Objective& objective, std::int64_t steps, std::size_t limit) {
  const TrainingState state = state_after(objective, steps);
  const FiniteDifferences expected(objective, state, limit);
  const Plan plan = make_plan(objective.loss, objective.weights.networks);
  on_every_target([&] {
    for (const Precision precision : {Precision::fp64, Precision::fp32}) {
      const auto backend = make_cpu_backend(plan, options_with(precision));
      backend->restore(state);
      EXPECT_LT(expected.error_of(backend->gradient()), tolerance_of(precision)) << backend->path();
    }
  });
}

class CpuGradient : public ::testing::TestWithParam<GradientCase> {};

TEST_P(CpuGradient, MatchesFiniteDifferencesAtTheStart) {
  expect_right_gradients(GetParam().make(), 0, 700);
}

TEST_P(CpuGradient, MatchesFiniteDifferencesWhenTrained) {
  expect_right_gradients(GetParam().make(), 600, 700);
}

INSTANTIATE_TEST_SUITE_P(Cases, CpuGradient, ::testing::ValuesIn(gradient_cases()));

TEST(CpuGradientOfLargeNets, SurvivesTheBlockingOfTheProductsSlowly) {
  const CaseShape wide{
      .widths = {115, 230, 45}, .fourier_scale = 1, .interior_points = 9, .boundary_points = 3};
  expect_right_gradients(coupled_objective(wide), 0, 60);
  expect_right_gradients(direct_objective(wide), 0, 60);
  const CaseShape tall{
      .dimension = 100, .widths = {9, 9}, .interior_points = 9, .boundary_points = 3};
  expect_right_gradients(coupled_objective(tall), 0, 200);
  expect_right_gradients(direct_objective(tall), 0, 200);
}

TEST(GradientCheck, FailsOnNaN) {
  const Objective objective = gradient_cases().front().make();
  Trainer trainer(objective.loss, objective.weights, options_with(Precision::fp64));
  std::vector<double> gradient = trainer.gradient().gradient;
  const FiniteDifferences expected(objective, trainer.state(), 5);
  ASSERT_LT(expected.error_of(gradient), 1e-7);
  gradient[1] = std::numeric_limits<double>::quiet_NaN();
  EXPECT_GT(expected.error_of(gradient), 1e300);
}

/// The network written out as a formula, which shares no code with the kernels.
Expr as_formula(const Weights& weights) {
  const NetworkShape& shape = weights.networks.front().shape();
  ExprVector h = coordinates(shape.dimension());
  for (const LayerShape& layer : shape.layers) {
    ExprVector next(layer.outputs());
    for (int unit = 0; unit < layer.units; ++unit) {
      Expr z = weights.parameters[layer.biases + unit];
      for (int i = 0; i < layer.inputs; ++i) {
        z = z + weights.parameters[layer.weights + i * layer.units + unit] * h[i];
      }
      if (layer.activation == Activation::fourier) {
        next[unit] = cos(shape.frequencies[unit] * z);
        next[layer.units + unit] = sin(shape.frequencies[unit] * z);
      } else {
        next[unit] = layer.activation == Activation::tanh ? tanh(z) : z;
      }
      if (layer.skip) next[unit] = next[unit] + h[unit];
    }
    h = next;
  }
  return h.front();
}

TEST(NetworkJets, MatchTheDerivativesOfTheFormula) {
  const std::vector<double> points =
      sample(PointSet(53, {uniform(0), 9.0 * uniform(1) - 4.0, uniform(2)}), coordinates(3), 1);
  for (const Network& u : {Network(3, {5, 5, 2}), Network(3, {2, 4, 3}, {1.5, 20})}) {
    const Weights weights = initial_weights({u}, 11);
    const Expr formula = as_formula(weights);
    const ExprVector slopes = gradient(formula, 3);
    const std::vector<std::pair<ExprVector, ExprVector>> pairs{
        {{value(u)}, {formula}},
        {gradient(u), slopes},
        {{laplacian(u), gradient(u)[2]}, {laplacian(formula), slopes[2]}},
        {hessian(u)[1], gradient(slopes[1], 3)}};
    on_every_target([&] {
      for (const auto& [of_network, of_formula] : pairs) {
        const std::vector<double> expected = Evaluator(of_formula, 3)(points);
        EXPECT_LT(relative_error(Evaluator(of_network, 3, weights)(points), expected), 1e-12);
        EXPECT_LT(
            relative_error(Evaluator(of_network, 3, weights, DataType::fp32)(points), expected),
            2e-5);
      }
    });
  }
}

TEST(NetworkJets, MatchTheFormulaThroughAnyInputsToTheFourthOrder) {
  const ExprVector x = coordinates(3);
  const std::vector<double> points =
      sample(PointSet(29, {uniform(0), uniform(1), uniform(2)}), x, 1);
  const ExprVector inputs{cos(2.0 * x[0]), x[1] * exp(x[0] * x[2]), 0.3, x[2] / 2.0};
  const ExprVector moved{x[1] * x[2], 0.4, x[0] + x[1]};
  const std::vector<std::function<ExprVector(const Expr&)>> operators{
      [](const Expr& u) { return gradient(u, 3); },
      [](const Expr& u) {
        return ExprVector{derivative(u, {.axes = {0, 0, 0}}), derivative(u, 2)};
      },
      [](const Expr& u) { return gradient(derivative(u, {.axes = {0, 1, 1}}), 3); },
      [](const Expr& u) { return ExprVector{laplacian(laplacian(u)), laplacian(u, {0, -2})}; },
      [](const Expr& u) { return gradient(derivative(laplacian(u, {2, 0, -3}), 1), 3); },
      [](const Expr& u) { return ExprVector{laplacian(laplacian(u, {1, 2}), {0, 3, 1})}; },
      [&](const Expr& u) { return gradient(substitute(u, moved) * u, 3); },
      [&](const Expr& u) { return substitute(substitute(gradient(u, 3), moved), moved); },
      [&](const Expr& u) { return ExprVector{laplacian(substitute(u * laplacian(u), moved))}; }};
  for (const Network& u : {Network(4, {3, 3}), Network(4, {2, 2}, {1.5, 3})}) {
    const Weights weights = initial_weights({u}, 11);
    const Expr formula = substitute(as_formula(weights), inputs);
    for (std::size_t i = 0; i < operators.size(); ++i) {
      const std::vector<double> expected = Evaluator(operators[i](formula), 3)(points);
      const ExprVector outputs = operators[i](value(u, inputs));
      on_every_target([&] {
        EXPECT_LT(relative_error(Evaluator(outputs, 3, weights)(points), expected), 1e-12) << i;
      });
    }
  }
}

TEST(NetworkJets, HaveActivationsThatAreRightToTheLastFewBits) {
  std::vector<double> points =
      sample(PointSet(4000, {(2.0 * uniform(0) - 1.0) * exp(20.0 * uniform(1) - 12.0)}),
             {coordinate(0)}, 1);
  points.insert(points.end(), {0.0, 1e-300});
  const auto values = [&](const Network& u, const std::vector<double>& parameters) {
    return Evaluator({value(u)}, 1, {{u}, parameters})(points);
  };
  const Network wave(1, {1}, {1});
  on_every_target([&] {
    const std::vector<double> tanh = values(Network(1, {1}), {1, 0, 1, 0});
    const std::vector<double> cos = values(wave, {1, 0, 1, 0, 0});
    const std::vector<double> sin = values(wave, {1, 0, 0, 1, 0});
    for (std::size_t i = 0; i < points.size(); ++i) {
      ASSERT_NEAR(tanh[i], std::tanh(points[i]), 1e-15 * std::abs(std::tanh(points[i])));
      ASSERT_NEAR(cos[i], std::cos(points[i]), 5e-16) << points[i];
      ASSERT_NEAR(sin[i], std::sin(points[i]), 5e-16) << points[i];
    }
  });
}

TEST(Network, SkipsWhereALaterLayerKeepsItsWidth) {
  const Network u(4, {4, 8, 8, 1}, {1, 2, 3, 4});
  std::vector<bool> skips;
  for (const LayerShape& layer : u.shape().layers) skips.push_back(layer.skip);
  EXPECT_EQ(skips, (std::vector{false, true, true, false, false}));
}

TEST(Network, StartsWithTheStatedVariance) {
  const Network u(100, {300});
  const std::vector<double> all = initial_weights({u}, 5).parameters;
  double squares = 0;
  for (int i = 0; i < 30300; ++i) squares += all[i] * all[i];
  EXPECT_NEAR(squares / 30300, 2.0 / 400, 2e-4);
  EXPECT_NE(all, initial_weights({u}, 6).parameters);
}

class Training : public ::testing::Test {
 protected:
  [[nodiscard]] Trainer make(const TrainingOptions& options) const {
    return {objective_.loss, objective_.weights, options};
  }

 private:
  Objective objective_ = coupled_objective(
      {.widths = {4, 9}, .fourier_scale = 2, .interior_points = 700, .boundary_points = 90});
};

TEST_F(Training, TakesAdamSteps) {
  TrainingOptions options = options_with(Precision::fp64);
  options.adam.learning_rate = exponential_decay(0.01, 0.5);
  Trainer trainer = make(options);
  std::vector<double> expected = trainer.weights().parameters;
  std::vector<double> mean(expected.size());
  std::vector<double> variance(expected.size());
  for (int t = 1; t <= 3; ++t) {
    const LossGradient before = trainer.gradient();
    for (std::size_t i = 0; i < expected.size(); ++i) {
      mean[i] = 0.9 * mean[i] + 0.1 * before.gradient[i];
      variance[i] = 0.999 * variance[i] + 0.001 * before.gradient[i] * before.gradient[i];
      expected[i] -= 0.02 * std::pow(0.5, t) * std::sqrt(1 - std::pow(0.999, t)) /
                     (1 - std::pow(0.9, t)) * mean[i] / (std::sqrt(variance[i]) + 1e-8);
    }
    EXPECT_EQ(trainer.advance(1), before.loss);
    EXPECT_LT(relative_error(trainer.weights().parameters, expected), 1e-13);
  }
}

TEST_F(Training, GivesTheSameBitsHoweverARunIsCut) {
  const TrainingOptions options = options_with(Precision::fp32, 3);
  Trainer whole = make(options);
  whole.advance(12);

  Trainer first = make(options);
  first.advance(5);
  const TrainingState& saved = first.state();
  Trainer second = make(options);
  second.restore({saved.step, saved.parameters.to({}, DataType::fp64),
                  saved.first_moment.to({}, DataType::fp64),
                  saved.second_moment.to({}, DataType::fp64)});
  second.gradient();
  second.train(12, 2, [](double) { return true; });
  EXPECT_EQ(second.weights().parameters, whole.weights().parameters);
}

TEST_F(Training, DrawsTheSamePointsOnAnyNumberOfThreads) {
  const std::vector<double> expected = make(options_with(Precision::fp64)).gradient().gradient;
  for (const int threads : {2, 5, 70}) {
    EXPECT_LT(
        relative_error(make(options_with(Precision::fp64, threads)).gradient().gradient, expected),
        1e-13);
  }
}

TEST_F(Training, VisitsEveryMultipleOfThePeriodAndCanPause) {
  Trainer trainer = make(checking_options());
  std::vector<std::int64_t> multiples;
  trainer.train(100, 7, [&](double) {
    if (trainer.step() % 7 == 0) multiples.push_back(trainer.step());
    return trainer.step() < 21;
  });
  EXPECT_EQ(multiples, (std::vector<std::int64_t>{7, 14, 21}));
  EXPECT_EQ(trainer.step(), 21);
}

TEST_F(Training, NamesTheStepThatDiverged) {
  TrainingOptions options = checking_options();
  options.adam.learning_rate = 1e-3 * sqrt(36.5 - step_index());
  Trainer trainer = make(options);
  try {
    trainer.advance(100);
    FAIL();
  } catch (const Divergence& divergence) {
    EXPECT_EQ(divergence.step(), 37);
    EXPECT_EQ(trainer.step(), 37);
    EXPECT_TRUE(std::isfinite(trainer.gradient().loss));
  }
}

TEST_F(Training, RefusesWhatItCannotDo) {
  EXPECT_THROW((void)make(options_with(Precision::mixed)), InputError);
  EXPECT_THROW(make(checking_options()).restore(initial_state(std::vector{1.0})), InputError);
  EXPECT_THROW(choose_device("cuda:999"), InputError);
  EXPECT_THROW(choose_device("cuda:"), InputError);
  EXPECT_THROW(choose_device("tpu"), InputError);
}

TEST(Tensor, ConvertsAndChecksItsType) {
  const Tensor narrow = Tensor::from(std::vector{0.1, -2.0}).to({}, DataType::fp32);
  EXPECT_EQ(narrow.bytes(), 8U);
  EXPECT_EQ(narrow.to_vector(), (std::vector<double>{0.1F, -2.0}));
  EXPECT_THROW(static_cast<void>(narrow.elements<double>()), std::logic_error);
  EXPECT_EQ(Tensor({2, 3}, DataType::fp64).to_vector(), std::vector<double>(6));
}

}  // namespace
}  // namespace biritz::testing
