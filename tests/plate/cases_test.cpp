#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/plate/solved.h"

namespace biritz::testing {
namespace {

/// Classical plates, beams and a flow. Their values come from closed forms, Navier's and Lévy's
/// series, and other independent methods, and are good to one unit in their last digit.
const nlohmann::json& reference_cases() {
  static const nlohmann::json kCases =
      nlohmann::json::parse(std::ifstream(BIRITZ_SOURCE_DIR "/tests/plate/cases.json"));
  return kCases;
}

double last_digit_of(const std::string& number) {
  const std::size_t point = number.find('.');
  return point == std::string::npos ? 1 : std::pow(10, 1.0 + point - number.size());
}

class ReferenceCase : public ::testing::TestWithParam<std::size_t> {};

TEST_P(ReferenceCase, MeetsItsValuesWithAnHonestEstimate) {
  const nlohmann::json& given = reference_cases()[GetParam()];
  nlohmann::json problem = given["problem"];
  if (given.contains("formula")) problem["reference"] = given["formula"];
  const Solved solved(problem.dump());
  ASSERT_TRUE(solved.converged()) << solved.result.reason;
  for (const nlohmann::json& reference : given["values"]) {
    const auto at = reference["at"].get<Point>();
    const auto digits = reference["is"].get<std::string>();
    const double value = std::stod(digits);
    if (reference["of"] == "u") {
      EXPECT_NEAR(solved.u(at), value, std::max(1e-6 * std::abs(value), last_digit_of(digits)));
    } else {
      const PlateForces forces = solved.forces(at);
      EXPECT_NEAR(reference["of"] == "mx" ? forces.mx : forces.stress, value,
                  1e-4 * std::abs(value));
    }
  }
  // The values have too few digits to test the estimate. A formula or a finer solve does that.
  if (const std::optional<Expr> formula = solved.problem.compared_formula()) {
    const Evaluator truth({*formula}, solved.problem.dimension());
    solved.expect_honest(solved.error_against(truth(solved.test_points(), 1)));
    return;
  }
  const Solved truth(solved.problem.text,
                     {fmt::format("solver.tolerance={}", *solved.result.estimated_error / 20)});
  const double error = solved.error_against(truth.values(solved.test_points()));
  ASSERT_GT(error, 0) << "the finer solve gave the same level";
  solved.expect_honest(error);
}

INSTANTIATE_TEST_SUITE_P(All, ReferenceCase,
                         ::testing::Range<std::size_t>(0, reference_cases().size()),
                         [](const auto& test) {
                           auto name =
                               reference_cases()[test.param]["name"].template get<std::string>();
                           std::ranges::replace(name, ' ', '_');
                           return name;
                         });

TEST(PaperExamples, ReachTenDigitsOfRelSlowly) {
  for (const int number : {1, 2, 3}) {
    const Problem problem =
        read_problem_file(fmt::format(BIRITZ_SOURCE_DIR "/examples/example{}.json", number));
    const Result result = solve(problem, {.threads = 1});
    EXPECT_EQ(result.outcome, Outcome::converged) << result.reason;
    EXPECT_LE(result.rel.value(), 1e-10);
    EXPECT_EQ(result.history.back().rel, result.rel);
  }
}

TEST(Gallery, ConvergesInEquilibrium) {
  for (const char* name : {"steel-plate", "cantilever", "l-shape", "cavity"}) {
    const Solved solved(
        read_problem_file(fmt::format(BIRITZ_SOURCE_DIR "/examples/gallery/{}.json", name)).text);
    EXPECT_TRUE(solved.converged()) << name;
    if (!solved.problem.is_plate()) continue;
    const PlateSummary summary = solved.summary();
    EXPECT_NEAR(summary.total_reaction / summary.total_load, 1, 1e-6) << name;
  }
}

}  // namespace
}  // namespace biritz::testing
