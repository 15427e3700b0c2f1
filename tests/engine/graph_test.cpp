#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/evaluator.h"
#include "engine/graph/autograd.h"
#include "engine/graph/calculus.h"
#include "engine/graph/lower.h"
#include "engine/graph/node.h"
#include "engine/graph/symbols.h"
#include "engine/plan/plan.h"
#include "engine/schedule.h"
#include "engine/trainer.h"
#include "kernels/math/philox.h"
#include "tests/support/gradient_check.h"

namespace biritz::testing {
namespace {

double at(const Expr& function, const std::vector<double>& point) {
  return Evaluator({function}, static_cast<int>(point.size()))(point).front();
}

TEST(Autograd, DifferentiatesEveryOperationTwice) {
  const Expr x = coordinate(0);
  const Expr y = coordinate(1);
  const ExprVector all{x * y + 0.2, 0.9 - x * x * y, x - y};
  const std::vector<double> point{0.4, 0.7};
  for (auto code = static_cast<int>(Op::negate); code <= static_cast<int>(Op::select); ++code) {
    const auto op = static_cast<Op>(code);
    const Expr f = operation(op, {all.begin(), all.begin() + operand_count(op)}) * x;
    double second_differences = 0;
    for (int axis = 0; axis < 2; ++axis) {
      constexpr double kShift = 1e-4;
      std::vector<double> ahead = point;
      std::vector<double> behind = point;
      ahead[axis] += kShift;
      behind[axis] -= kShift;
      const double slope = (at(f, ahead) - at(f, behind)) / (2 * kShift);
      EXPECT_NEAR(at(reverse_gradient(f, 2)[axis], point), slope, 1e-7) << code;
      EXPECT_NEAR(at(gradient(f, 2)[axis], point), slope, 1e-7) << code;
      second_differences += (at(f, ahead) - 2 * at(f, point) + at(f, behind)) / (kShift * kShift);
    }
    EXPECT_NEAR(at(laplacian(f), point), second_differences, 1e-6) << code;
  }
}

TEST(Symbols, PassTheirDerivativesOnToWhatTheyAreBoundTo) {
  const ExprVector x = coordinates(3);
  const auto residual = [](const Expr& u, const Expr& c) {
    return laplacian(laplacian(c * square(u)), {2, 3}) + derivative(derivative(u * c, 0), 2);
  };
  const Expr stated = residual(symbol("u", {0, 1, 2}), symbol("c"));
  const Expr u = sin(x[0] * x[2]) * exp(x[1]);
  const std::vector<double> point{0.3, -0.2, 0.8};
  EXPECT_NEAR(at(bind_symbols(stated, {{"u", u}, {"c", 1.5}}), point), at(residual(u, 1.5), point),
              1e-12);
  EXPECT_NEAR(at(laplacian(square(x[0] * x[1] * x[2]), {2, 3}), {1, 2, 3}), 2 * 72 + 3 * 18, 1e-12);
  EXPECT_TRUE(derivative(symbol("a", {0}), 1).is_zero());
  EXPECT_THROW(at(bind_symbols(stated, {{"u", u}}), point), std::invalid_argument);
}

TEST(Calculus, KeepsANaNInTheBranchThatIsNotTaken) {
  const Expr x = coordinate(0);
  EXPECT_EQ(at(laplacian(select(x > 0.0, pow(x, 2.5), x * x)), {-1}), 2);
}

TEST(Calculus, StaysSmallInAHundredDimensions) {
  ExprVector sines;
  for (const Expr& x : coordinates(100)) sines.push_back(sin(2.0 * x));
  const std::vector<double> point(100, 0.7);
  const Expr separable = laplacian(laplacian(product(sines)));
  EXPECT_NEAR(at(separable, point) / std::pow(std::sin(1.4), 100), 400.0 * 400, 1e-6);
  EXPECT_LT(lower({separable}).code.size(), 3000U);

  // With s = r², Δ²eˢ = (16s² + 16(d + 2)s + 4d(d + 2))eˢ.
  const Expr radial = laplacian(laplacian(exp(squared_norm(coordinates(100)))));
  EXPECT_NEAR(at(radial, point) / std::exp(49.0), 16 * 49 * 49 + 16 * 102 * 49 + 400 * 102, 1e-6);
  EXPECT_LT(lower({radial}).code.size(), 10000U);
}

TEST(Calculus, StaysSmallForProductsOfFunctionsOfSums) {
  const auto wave_packet = [](int dimension) {
    const ExprVector x = coordinates(dimension);
    return exp(-0.1 * squared_norm(x)) * sin(sum(x));
  };
  EXPECT_LT(lower({laplacian(laplacian(wave_packet(100)))}).code.size(), 10000U);

  const auto axis_by_axis = [](const Expr& f) {
    ExprVector terms = gradient(f, 6);
    for (int axis = 0; axis < 6; ++axis) terms[axis] = gradient(terms[axis], 6)[axis];
    return sum(terms);
  };
  const std::vector<double> point{0.1, -0.4, 0.9, 0.3, 0.2, 0.6};
  EXPECT_NEAR(at(laplacian(laplacian(wave_packet(6))), point),
              at(axis_by_axis(axis_by_axis(wave_packet(6))), point), 1e-11);
}

/// In six dimensions, where ∇a·∇b is not summed axis by axis, and in two.
TEST(Calculus, DifferentiatesExpressionsOfNetworks) {
  for (const int dimension : {2, 6}) {
    const Network u(dimension, {5, 5});
    const Network w(dimension, {4});
    const Weights weights = initial_weights({u, w}, 3);
    const ExprVector x = coordinates(dimension);
    std::vector<double> point(dimension);
    for (int axis = 0; axis < dimension; ++axis) point[axis] = 0.5 - 0.15 * axis;
    const auto near = [&](const Expr& f, int axis = 0, double shift = 0) {
      std::vector<double> moved = point;
      moved[axis] += shift;
      return Evaluator({f}, dimension, weights)(moved).front();
    };
    constexpr double kShift = 1e-4;
    const auto slope = [&](const Expr& f, int axis) {
      return (near(f, axis, kShift) - near(f, axis, -kShift)) / (2 * kShift);
    };
    for (const Expr& f : {value(u), x[0] * value(u), exp(value(u) * value(w)) * sin(sum(x)),
                          value(u) * stop_gradient(square(value(w))), stop_gradient(value(u))}) {
      const ExprVector first = gradient(f, dimension);
      double divergence = 0;
      for (int axis = 0; axis < dimension; ++axis) {
        EXPECT_NEAR(near(first[axis]), slope(f, axis), 1e-6);
        EXPECT_NEAR(near(gradient(first[1], dimension)[axis]), slope(first[1], axis), 1e-6);
        divergence += slope(first[axis], axis);
      }
      EXPECT_NEAR(near(laplacian(f)), divergence, 1e-5);
    }
  }
}

TEST(Calculus, KeepsAStoppedNetworkFromTraining) {
  const Network u(2, {2});
  const Network w(2, {2});
  const Expr integrand = laplacian(value(u) * stop_gradient(value(w)));
  const Plan plan = make_plan(mean(integrand, PointSet(1, {0.0, 0.0})), {u, w});
  for (const Stage& stage : plan.terms[0].stages) {
    for (const NetworkUse& use : stage.uses) EXPECT_EQ(use.trained, use.network == 0);
  }
}

TEST(Calculus, RefusesANetworksFifthDerivative) {
  const Network u(2, {2});
  const Weights weights = initial_weights({u}, 0);
  for (const Expr& second : {laplacian(u), hessian(u)[0][1], stop_gradient(laplacian(u)),
                             laplacian(coordinate(0) * value(u))}) {
    EXPECT_NO_THROW(Evaluator({laplacian(second)}, 2, weights));
    EXPECT_THROW(Evaluator({derivative(laplacian(second), 0)}, 2, weights), std::invalid_argument);
  }
}

TEST(Expr, RefusesInputsThatItCannotServe) {
  const Network u(2, {2});
  const Expr x = coordinate(0);
  const Expr y = coordinate(1);
  for (const Expr& f : {value(u), x * gradient(u)[1], stop_gradient(laplacian(u))}) {
    EXPECT_THROW(substitute(f, {x}), std::invalid_argument);
    EXPECT_THROW(substitute(f, {x, value(u)}), std::invalid_argument);
    EXPECT_THROW(substitute(substitute(f, {y, x}), {x, value(u)}), std::invalid_argument);
  }
  EXPECT_THROW(value(u, {x}), std::invalid_argument);
  EXPECT_THROW(value(u, {x, value(u)}), std::invalid_argument);
  EXPECT_THROW(Evaluator({value(u, {x, 2.0 * y})}, 1, initial_weights({u}, 0)),
               std::invalid_argument);
  EXPECT_TRUE(substitute(sin(x), {value(u)}).node().reads_network);
  EXPECT_THROW(substitute(lookup({1, 2}, x), {value(u)}), std::invalid_argument);
  EXPECT_THROW(PointSet(1, {uniform(0), x}), std::invalid_argument);
  EXPECT_THROW(sample(PointSet(1, {0.0, 0.0}), {value(u)}, 0), std::invalid_argument);
  EXPECT_THROW(coordinate(-1), std::invalid_argument);
}

TEST(Trainer, RefusesToLeaveEveryNetworkAsItIs) {
  const Network u(1, {2});
  const PointSet line(4, {uniform(0)});
  const Weights start = initial_weights({u}, 0);
  for (const Expr& flat : {coordinate(0), stop_gradient(value(u)), value(u) > 0.0}) {
    EXPECT_THROW(Trainer(mean(flat, line), start, {}).advance(1), std::invalid_argument);
  }
  const Loss loss = mean(value(u), line);
  EXPECT_THROW(Trainer(loss, initial_weights({u, u}, 0), {}), std::invalid_argument);
  EXPECT_THROW(Trainer(loss, start, {.adam = {.learning_rate = coordinate(0)}}),
               std::invalid_argument);
}

TEST(Expr, FoldsConstantsAndSharesEqualParts) {
  const Expr x = coordinate(0);
  EXPECT_EQ((pow(Expr(2), 10.0) - 24.0).constant(), 1000);
  EXPECT_TRUE((0.0 * sin(x)).is_zero());
  EXPECT_EQ(at(pow(x, -3.0), {-2}), -0.125);
  EXPECT_EQ(lower({sin(x) + sin(coordinate(0))}).code.size(), 3U);
}

TEST(Evaluator, AgreesWithTheCLibraryAtAnyMagnitude) {
  const Expr x = coordinate(0);
  std::vector<double> points(1000);
  for (int i = 0; i < 1000; ++i) points[i] = std::pow(-1.04, i - 500);
  const std::vector<double> values = Evaluator({sin(x), cos(x), exp(-abs(x))}, 1)(points);
  for (std::size_t i = 0; i < points.size(); ++i) {
    EXPECT_NEAR(values[3 * i], std::sin(points[i]), 1e-15);
    EXPECT_NEAR(values[3 * i + 1], std::cos(points[i]), 1e-15);
    EXPECT_DOUBLE_EQ(values[3 * i + 2], std::exp(-std::abs(points[i])));
  }
}

TEST(Schedule, ChangesAtItsStarts) {
  const auto at_step = [](double step, std::vector<double> starts) {
    starts.push_back(1e9);
    return at(search(starts, coordinate(0)), {step});
  };
  EXPECT_EQ(at_step(9, {10, 20, 20}), 0);
  EXPECT_EQ(at_step(10, {10, 20, 20}), 1);
  EXPECT_EQ(at_step(20, {10, 20, 20}), 3);
  const PointSet one(1, {0.0});
  EXPECT_EQ(sample(one, {piecewise_constant({1, 2, 3}, {0, 5}), exponential_decay(4, 0.5)}, 0),
            (std::vector<double>{2, 4}));
}

TEST(Philox, GivesThePublishedAnswers) {
  const PhiloxBlock zeros = philox({{0, 0, 0, 0}}, 0);
  EXPECT_EQ(std::vector(zeros.word, zeros.word + 4),
            (std::vector{0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU, 0x9b00dbd8U}));
  const PhiloxBlock ones = philox({{~0U, ~0U, ~0U, ~0U}}, ~0ULL);
  EXPECT_EQ(std::vector(ones.word, ones.word + 4),
            (std::vector{0x408f276dU, 0x41c83b0eU, 0xa20bc7c6U, 0x6d5451fdU}));
}

TEST(Sampling, RejectsWithoutBias) {
  const Expr radius2 = squared_norm(coordinates(2));
  const PointSet quarter_disc(20000, {uniform(0), uniform(5)}, radius2 < 1.0);
  double mean = 0;
  for (const double value : sample(quarter_disc, {radius2}, 3)) {
    ASSERT_LT(value, 1);
    mean += value / 20000;
  }
  EXPECT_NEAR(mean, 0.5, 0.006);
  EXPECT_TRUE(std::isnan(sample(PointSet(1, {uniform(0)}, 0.0), coordinates(1), 0).front()));
}

TEST(Sampling, SpreadsEvenPointsOneToACellAndMovesThemWithTheSeed) {
  const PointSet even =
      PointSet(256, {uniform(0), uniform(1), uniform(2), uniform(3)}).spread_evenly();
  const ExprVector x = coordinates(4);
  const auto cell = [&](int axis, double count) { return floor(count * x[axis]); };
  for (const Expr& index :
       {cell(0, 256), cell(1, 256), cell(2, 256), cell(3, 256), 16.0 * cell(0, 16) + cell(1, 16)}) {
    std::vector<double> cells = sample(even, {index}, 5);
    std::ranges::sort(cells);
    EXPECT_EQ(std::ranges::adjacent_find(cells), cells.end());
  }
  // Random points would miss by 1e-3.
  const std::vector<double> products =
      sample(PointSet(8192, even.position()).spread_evenly(), {product(x)}, 5);
  EXPECT_NEAR(std::accumulate(products.begin(), products.end(), 0.0) / 8192, 1.0 / 16, 1e-4);
  EXPECT_NE(sample(even, x, 5), sample(even, x, 6));
}

TEST(Planner, PicksTheCheapestSchemeAndOrdersTheStages) {
  const Objective coupled = coupled_objective({.dimension = 5, .widths = {4, 3}});
  const Plan plan = make_plan(coupled.loss, coupled.weights.networks);
  const PlannedTerm& interior = plan.terms[0];
  ASSERT_EQ(interior.stages.size(), 2U);
  EXPECT_EQ(interior.stages[0].uses[0].network, 1) << "w goes first, since u reads it";
  EXPECT_EQ(interior.stages[0].uses[0].jet.scheme, JetScheme::gradient);
  EXPECT_EQ(interior.sampler.rows.outputs.size(), 6U) << "five coordinates and the source";
  EXPECT_EQ(plan.terms[1].stages[0].uses[0].jet.scheme, JetScheme::value);
  EXPECT_EQ(product_flops(plan), 2 * 2 * (37 * (5 * 20 + 6 * 15) + 11 * (2 * 20 + 3 * 15)));
}

/// The rows of each use's jet.
std::vector<int> jet_rows(const Expr& integrand, const Network& network, int dimension) {
  std::vector<int> rows;
  const Plan plan =
      make_plan(mean(integrand, PointSet(1, ExprVector(dimension, uniform(0)))), {network});
  for (const Stage& stage : plan.terms[0].stages) {
    for (const NetworkUse& use : stage.uses) rows.push_back(use.jet.rows());
  }
  return rows;
}

TEST(Planner, RunsOnlyTheStreamsThatAreNeeded) {
  const Network net(3, {2});
  const ExprVector x = coordinates(3);
  EXPECT_EQ(jet_rows(hessian(net)[2][1] * hessian(net)[1][2], net, 3), std::vector{4});
  EXPECT_EQ(jet_rows(laplacian(net) + laplacian(value(net), {3, 3, 3}), net, 3), std::vector{5});
  EXPECT_EQ(jet_rows(hessian(net)[1][1] + laplacian(value(net), {0, 2}), net, 3), std::vector{3});

  const auto periodic = [&] { return value(net, {cos(x[0]), sin(x[0]), x[1]}); };
  const Expr wave =
      derivative(periodic(), 1) + periodic() * derivative(periodic(), {.axes = {0, 0, 0}});
  EXPECT_EQ(jet_rows(wave, net, 2), std::vector{5});
  EXPECT_EQ(jet_rows(substitute(wave, {x[0], 0.5}), net, 1), std::vector{5});
  EXPECT_EQ(jet_rows(laplacian(laplacian(periodic())), net, 2), std::vector{10});

  const Network tall(100, {2});
  ExprVector scaled = coordinates(100);
  for (int axis = 0; axis < 100; ++axis) scaled[axis] = scaled[axis] / (1.0 + axis) - 0.5;
  const Expr u = value(tall, scaled);
  EXPECT_EQ(jet_rows(derivative(u, 98) - laplacian(u, std::vector(98, 1.0)), tall, 100),
            std::vector{101});
}

TEST(Planner, RefusesLossesThatMakeNoSense) {
  const Network u(2, {2});
  const PointSet plane(1, {0.0, 0.0});
  EXPECT_THROW(make_plan(mean(value(u), plane), {}), std::invalid_argument);
  EXPECT_THROW(make_plan(mean(value(u), PointSet(1, {0.0})), {u}), std::invalid_argument);
  EXPECT_THROW(make_plan(mean(value(u) * coordinate(2), plane), {u}), std::invalid_argument);
  EXPECT_THROW(coordinate(0) * mean(value(u), plane), std::invalid_argument);
}

}  // namespace
}  // namespace biritz::testing
