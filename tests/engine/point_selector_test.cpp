#include "engine/point_selector.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "engine/evaluator.h"
#include "tests/support/selection_case.h"

namespace biritz::testing {
namespace {

/// How often each of the candidates 0, 1, … is among 600 picks.
std::vector<double> picks_by_size(const std::vector<double>& sizes, double expected_mean) {
  std::vector<double> rows;
  for (std::size_t i = 0; i < sizes.size(); ++i)
    rows.insert(rows.end(), {static_cast<double>(i), sizes[i]});
  const Table candidates(rows, 2);
  Table chosen(std::vector<double>(600), 1);
  PointSelector selector(PointSet(candidates, 1), candidates.column(1), {coordinate(0)}, {});
  EXPECT_NEAR(selector.fill(chosen, {}, 0), expected_mean, 1e-14 * expected_mean);
  std::vector<double> counts(sizes.size());
  for (const double candidate : chosen.values()) ++counts.at(static_cast<std::size_t>(candidate));
  return counts;
}

TEST(PointSelector, PicksInProportionToTheFiniteSizesOfAnyScale) {
  for (const double scale : {1.0, 1e-300, 1e300}) {
    EXPECT_EQ(picks_by_size({0, scale, NAN, -3 * scale, INFINITY, 2 * scale}, scale),
              std::vector<double>({0, 100, 0, 300, 0, 200}));
  }
  EXPECT_EQ(picks_by_size({0, 0, 0}, 0), std::vector<double>({200, 200, 200}));
}

TEST(PointSelector, GivesWeightsThatUndoItsBias) {
  const Expr x = coordinate(0);
  const Expr size = 0.1 + pow(x, 4.0);
  Table chosen(std::vector<double>(2UL * 2000), 2);
  const double mean_size =
      PointSelector(PointSet(20'000, {uniform(0)}), size, {x, size}, {}).fill(chosen, {}, 0);
  double plain = 0;
  double weighted = 0;
  for (std::size_t i = 0; i < chosen.values().size(); i += 2) {
    plain += chosen.values()[i] / 2000;
    weighted += chosen.values()[i] * mean_size / chosen.values()[i + 1] / 2000;
  }
  EXPECT_NEAR(plain, (0.05 + 1.0 / 6) / 0.3, 0.02);
  EXPECT_NEAR(weighted, 0.5, 0.02);
}

TEST(PointSelector, DependsOnTheSeedAndTheRoundAlone) {
  const SelectionCase test;
  const std::vector<double> rows = test.rows({.seed = 3, .threads = 1}, 5);
  EXPECT_EQ(test.rows({.seed = 3, .threads = 2}, 5), rows);
  EXPECT_NE(test.rows({.seed = 3}, 6), rows);
  EXPECT_NE(test.rows({.seed = 4}, 5), rows);
  EXPECT_NEAR(Evaluator({test.size}, 2, initial_weights({test.u}, 1))(std::span(rows).first(2))[0],
              rows[2], 1e-14);
}

TEST(PointSelector, RefusesAnotherTableOrOtherNetworks) {
  const SelectionCase test;
  PointSelector selector(test.candidates, test.size, coordinates(2), {test.u});
  Table wide({0, 0, 0}, 3);
  Table fitting({0, 0}, 2);
  EXPECT_THROW(selector.fill(wide, initial_weights({test.u}, 0), 0), std::invalid_argument);
  EXPECT_THROW(selector.fill(fitting, initial_weights({Network(2, {4, 3})}, 0), 0),
               std::invalid_argument);
}

}  // namespace
}  // namespace biritz::testing
