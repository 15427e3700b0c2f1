// Trained scalars, tables and constraints, as a user meets them.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "engine/evaluator.h"
#include "engine/gauss_newton.h"
#include "engine/graph/calculus.h"
#include "engine/linearization.h"
#include "engine/trainer.h"
#include "tests/support/gradient_check.h"

namespace biritz::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;

/// Rows (x, exp(−rate·x)).
std::vector<double> decay_at(double rate, int rows) {
  std::vector<double> values;
  for (int row = 0; row < rows; ++row) {
    const double x = (row + 0.5) / rows;
    values.insert(values.end(), {x, std::exp(-rate * x)});
  }
  return values;
}

TEST(TrainedScalar, IsFoundFromDataAndFollowsWhenTheyAreReplaced) {
  const Network u(1, {6});
  const Network rate = Network::scalar();
  Table data(decay_at(1.5, 20), 2);
  const Loss loss =
      mean(square(gradient(u)[0] + value(rate) * value(u)), PointSet(50, {uniform(0)})) +
      mean(square(value(u) - data.column(1)), PointSet(data, 1));
  GaussNewton optimizer(loss, initial_weights({u, rate}, 0), {.threads = 1});
  optimizer.advance(60);
  EXPECT_NEAR(parameters_of(optimizer.weights(), rate)[0], 1.5, 1e-4);
  data.assign(decay_at(0.5, 20));
  optimizer.advance(60);
  const Evaluator found({value(rate), derivative(value(rate), 0)}, 1, optimizer.weights());
  EXPECT_THAT(found(std::vector{0.3}), ElementsAre(DoubleNear(0.5, 1e-4), 0));
}

TEST(TrainedScalar, NeedsNoNetworkBesideItUnderEitherOptimiser) {
  const Network rate = Network::scalar();
  const Table data(decay_at(1.5, 100'000), 2);
  const Loss loss =
      mean(square(exp(-value(rate) * coordinate(0)) - data.column(1)), PointSet(data, 1));
  GaussNewton optimizer(loss, initial_weights({rate}, 0), {.threads = 1});
  optimizer.advance(6);
  EXPECT_NEAR(optimizer.weights().parameters[0], 1.5, 1e-8);

  Trainer trainer(loss, initial_weights({rate}, 0), {.adam = {.learning_rate = 0.1}, .threads = 2});
  trainer.advance(3);
  EXPECT_NEAR(trainer.weights().parameters[0], 0.3, 0.02);
}

TEST(SquaredMean, HoldsTheSizeOfAnEigenfunction) {
  const Network net(1, {6});
  const Network eigenvalue = Network::scalar();
  const Expr x = coordinate(0);
  const Expr u = x * (1.0 - x) * value(net);
  const PointSet midpoints(Table(decay_at(0, 64), 2), 1);
  const Loss loss = mean(square(laplacian(u) + value(eigenvalue) * u), midpoints) +
                    100.0 * squared_mean(square(u) - 1.0, midpoints);
  Weights start = initial_weights({net, eigenvalue}, 0);
  parameters_of(start, eigenvalue)[0] = 8;
  GaussNewton optimizer(loss, start, {.threads = 1});
  optimizer.advance(80);
  EXPECT_THAT(Evaluator({value(eigenvalue), abs(u)}, 1, optimizer.weights())(std::vector{0.5}),
              ElementsAre(DoubleNear(std::pow(std::numbers::pi, 2), 1e-5),
                          DoubleNear(std::numbers::sqrt2, 1e-5)));
  EXPECT_THROW(Trainer(loss, start, {}), std::invalid_argument);
  EXPECT_THROW(-1.0 * squared_mean(u, midpoints), std::invalid_argument);
}

TEST(Table, GivesEachRowOnceInOrder) {
  const Table data(decay_at(2, 1000), 2);
  const Network u(1, {3});
  const Weights weights = initial_weights({u}, 0);
  const PointSet rows(data, 1);
  EXPECT_EQ(sample(rows, {coordinate(0), data.column(1)}, 3), data.values());
  EXPECT_EQ(sample(rows, {coordinate(0), data.column(1)}, weights, 3), data.values());
  EXPECT_LT(relative_error(sample(rows, {laplacian(u)}, weights, 3),
                           Evaluator({laplacian(u)}, 1, weights)(sample(rows, {coordinate(0)}, 3))),
            1e-14);
}

TEST(Table, RefusesWhatDoesNotFitItsShape) {
  Table data(decay_at(2, 5), 2);
  EXPECT_THROW(Table({1, 2, 3}, 2), std::invalid_argument);
  EXPECT_THROW(data.assign({1, 2}), std::invalid_argument);
  EXPECT_THROW(static_cast<void>(data.entry(5)), std::invalid_argument);
  EXPECT_THROW(PointSet(data, 3), std::invalid_argument);
  EXPECT_THROW(sample(PointSet(6, {uniform(0)}), {data.column(1)}, 0), std::invalid_argument);
  EXPECT_THROW(Evaluator({data.column(1)}, 1), std::invalid_argument);
  EXPECT_THROW(data.column(1) * mean(1.0, PointSet(data, 1)), std::invalid_argument);
}

TEST(TermLosses, FollowWeightsThatChangeBetweenSteps) {
  const Network u(1, {3});
  const PointSet inside(300, {uniform(0)});
  Table weights({1, 1}, 1);
  const Loss loss = weights.entry(0) * mean(square(gradient(u)[0]), inside) +
                    mean(2.0, PointSet(5, {uniform(0)})) -
                    weights.entry(1) * mean(value(u), inside);
  Trainer trainer(loss, initial_weights({u}, 0), {.precision = Precision::fp64, .threads = 1});
  trainer.advance(3);
  const std::vector<double> before = trainer.term_losses();
  weights.assign({3, 0.5});
  const std::vector<double> after = trainer.term_losses();
  EXPECT_LT(relative_error(after, std::vector{3 * before[0], 2.0, 0.5 * before[2]}), 1e-14);
  EXPECT_NEAR(trainer.advance(1), std::accumulate(after.begin(), after.end(), 0.0), 1e-13);
}

TEST(Linearization, KeepsTheSignOfAResidualAndRowsThatTrainNothing) {
  const Network level = Network::scalar();
  const PointSet points(Table({-4, 2, 6, -8}, 1), 1);
  const Loss loss = mean(square(coordinate(0) * value(level)), points) +
                    mean(square(stop_gradient(value(level))), points);
  Linearization rows(loss, {{level}, {3}});
  EXPECT_THAT(rows.residuals(), ElementsAre(-6, 3, 9, -12, 1.5, 1.5, 1.5, 1.5));
  EXPECT_THAT(rows.jacobian(), ElementsAre(-2, 1, 3, -4, 0, 0, 0, 0));
}

}  // namespace
}  // namespace biritz::testing
