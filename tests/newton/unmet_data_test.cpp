#include "solvers/estimate/walks/unmet_data.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "engine/error.h"
#include "engine/evaluator.h"
#include "solvers/geometry/sampler.h"
#include "solvers/problem/reader.h"
#include "solvers/solve.h"
#include "tests/support/unit_cube.h"

namespace biritz {
namespace {

using ::testing::HasSubstr;
using testing::unit_cube;

std::string unit_ball(int dimension) {
  return fmt::format(R"({{"type": "ball", "center": [{}], "radius": 1}})",
                     fmt::join(std::vector<int>(dimension), ", "));
}

Problem poisson_with(const std::string& domain, const std::string& source,
                     const std::string& boundary = R"({"type": "dirichlet"})",
                     const std::string& solver = "") {
  return read_problem(fmt::format(
      R"({{"domain": {}, "equation": {{"type": "poisson", "f": "{}"}}, "boundary": [{}],
           "solver": {{{}}}}})",
      domain, source, boundary, solver));
}

std::string held_at(const std::string& u) {
  return fmt::format(R"({{"type": "dirichlet", "u": "{}"}})", u);
}

double unmet_error(const Problem& problem) { return find_unmet_data(problem, 1).error; }

/// Each is a feature of about unit height round s = 0.4, and about 1e-5 wide.
const std::vector<std::string> kBands = {
    "(0.4 < {0})*({0} < 0.40001)",
    "(abs({0} - 0.4) < 1e-5)",
    "x + ({0} > 0.4) - ({0} > 0.40001)",
    "if({0} < 0.4, x, if({0} < 0.40001, 0.5, x))",
    "x + floor({0} + 0.60001) - floor({0} + 0.6)",
    "x + tanh(1e6*({0} - 0.4)) - tanh(1e6*({0} - 0.40001))",
    "x + 1/(1 + exp(1e6*({0} - 0.4))) - 1/(1 + exp(1e6*({0} - 0.40001)))",
    "1e5*(abs({0} - 0.39999) + abs({0} - 0.40001) - 2*abs({0} - 0.4))",
    "max(x, 2 - 1e5*abs({0} - 0.4))",
    "exp(-1e10*({0} - 0.4)^2)",
    "1e-10/(1e-10 + ({0} - 0.4)^2)",
    "sech(1e5*({0} - 0.4))",
    "tanh(1e5*({0} - 0.4))^2",
    "atan(1e-5/abs({0} - 0.4))",
    "((((cos({0} - 0.4)^64)^64)^64)^64)^64"};

TEST(UnmetData, HoldEveryKindOfSheetAndShellInTheSourceSlowly) {
  for (const int dimension : {1, 2, 4, 30}) {
    for (const std::string& band : kBands) {
      for (const char* across : {"x", "sqrt(sum(i, (x[i] - 0.5)^2))"}) {
        const std::string source =
            fmt::format("1 + 1e5*({})", fmt::format(fmt::runtime(band), across));
        if (dimension == 30 && across[0] == 's') continue;
        EXPECT_GT(unmet_error(poisson_with(unit_cube(dimension), source)), 1e-3)
            << source << " in " << dimension;
      }
    }
  }
}

TEST(UnmetData, HoldEveryKindOfBandOnTheBoundarySlowly) {
  for (const std::string& band : kBands) {
    const std::string datum = fmt::format("1e4*({})", fmt::format(fmt::runtime(band), "y"));
    const std::string flux = fmt::format(
        R"({{"on": "xmax", "type": "neumann", "slope": "{}"}}, {})", datum, held_at("0"));
    for (const Problem& problem :
         {poisson_with(unit_ball(2), "0", held_at(datum)),
          poisson_with(unit_cube(5), "0", held_at(datum)), poisson_with(unit_cube(3), "0", flux)}) {
      const UnmetData unmet = find_unmet_data(problem, 1);
      EXPECT_GT(unmet.error, 1e-3) << problem.text;
      EXPECT_THAT(unmet.cause, HasSubstr("boundary data"));
    }
  }
}

TEST(UnmetData, BoundTheEffectOfAPointLoadAndNameItsPlace) {
  // A unit load at (0.3, 0.4) lifts the square by an rms of 0.094, by its sine series.
  for (const char* load : {"exp(-((x - 0.3)^2 + (y - 0.4)^2)/1e-9)/(pi*1e-9)",
                           "1e-4*x + 1e8*(abs(x - 0.3) < 5e-5)*(abs(y - 0.4) < 5e-5)"}) {
    const UnmetData unmet = find_unmet_data(poisson_with(unit_cube(2), load), 1);
    EXPECT_NEAR(std::log(unmet.error / (0.094 / 1.094)), 0.5, 0.5) << load;
    EXPECT_THAT(unmet.cause, HasSubstr("near (0.3, 0.4)"));
  }
}

TEST(UnmetData, HoldAPeakOfUnitMassInAnyDimension) {
  for (const auto& [dimension, rate] : std::vector<std::pair<int, double>>{
           {3, 1e4}, {6, 300}, {10, 50}, {20, 50}, {50, 20}, {100, 15}, {256, 15}}) {
    const std::string source =
        fmt::format("1 + {}*exp(-{}*sum(i, (x[i] - 0.5)^2))",
                    std::pow(rate / std::numbers::pi, dimension / 2.0), rate);
    EXPECT_GT(unmet_error(poisson_with(unit_cube(dimension), source)), 0.05) << source;
  }
}

Problem manufactured_on(const std::string& domain, const char* exact, int order = 1) {
  return read_problem(fmt::format(
      R"({{"domain": {}, "equation": {{"type": "polyharmonic", "order": {}}},
           "boundary": [{{"type": "navier"}}], "exact": "{}"}})",
      domain, order, exact));
}

TEST(UnmetData, AreNegligibleWhereTheDataAreSmoothSlowly) {
  for (const int dimension : {2, 5, 10, 40, 256}) {
    for (const char* exact :
         {"1 + prod(i, sin(pi*x[i]))", "sum(i, x[i]^2)", "sin(sum(i, x[i]))",
          "1/(1 + sum(i, x[i]^2))", "exp(-sum(i, x[i]^2))", "sqrt(1 + sum(i, x[i]^2))",
          "log(2 + sum(i, x[i]^2))", "sum(i, sin(40*x[i]))"}) {
      for (const std::string& domain : {unit_cube(dimension), unit_ball(dimension)}) {
        EXPECT_LT(unmet_error(manufactured_on(domain, exact)), 3e-5) << exact << " on " << domain;
      }
    }
  }
}

TEST(UnmetData, AreNoneWhereOnlyTheBoundsAreWide) {
  const std::vector<Problem> problems = {
      manufactured_on(unit_cube(2), "exp(-100*((x - 0.5)^2 + (y - 0.4)^2))", 2),
      manufactured_on(unit_cube(2), "tanh(20*(x + y - 1))", 2),
      manufactured_on(unit_cube(4), "exp(-20*sum(i, (x[i] - 0.5)^2))", 2),
      manufactured_on(unit_cube(10), "1/(1 + sum(i, x[i]^2))", 2),
      manufactured_on(unit_cube(2), "exp(x*y)*sin(2*x + y) + 1/(3 + x - y/2)", 3),
      manufactured_on(unit_ball(5), "exp(x*y - z)/(3 + x + y) + sqrt(1 + sum(i, i*x[i]^2))", 2),
      manufactured_on(unit_ball(6), "sum(i, x[i]^2)^1.5"),
      manufactured_on(unit_ball(50), "exp(sum(i, x[i]^2))/(2 - sum(i, x[i]^2))"),
      poisson_with(unit_ball(5), "if(sum(i, x[i]^2) < 0.5, 1, 2) + (sum(i, x[i]^2) >= 0.5)"),
      poisson_with(unit_cube(100), "sum(i, abs(x[i] - 0.5)) + (x < 1)"),
      poisson_with(unit_cube(4), "if(x == 0, 1, sin(x)/x) + 1e9*(x > 1.5)"),
      poisson_with(unit_cube(3), "0", held_at("exp(-1e6*sum(i, (x[i] - 0.5)^2)) + (y == 1)"))};
  for (const Problem& problem : problems) EXPECT_LT(unmet_error(problem), 1e-9) << problem.text;
}

TEST(UnmetData, HoldTheNarrowPeakOfAQuotientButNoBroadOne) {
  const auto error_of = [](const char* source, const char* t) {
    return unmet_error(poisson_with(unit_ball(4), fmt::format(fmt::runtime(source), t)));
  };
  const char* radius = "sqrt(sum(i, x[i]^2))";
  for (const char* source :
       {"1 + 1e16*(1e4*{0}/sinh(1e4*{0}))^2", "1 + 1e14*(sin(1e4*{0})/(1e4*{0}))^8"}) {
    EXPECT_GT(error_of(source, radius), 0.1) << source;
  }
  for (const char* source : {"sin({0})/{0}", "(1 - cos({0}))/{0}^2"}) {
    EXPECT_LT(error_of(source, radius), 1e-9) << source;
  }
}

TEST(UnmetData, HoldAQuotientsPeakHoweverNarrowButNoPole) {
  for (int digits = 9; digits < 20; ++digits) {
    const std::string t = fmt::format("(1e{}*(x + y - 0.77))", digits);
    const std::string source = fmt::format("1 + 1e{0}*(sin({1})/{1})^8", digits, t);
    EXPECT_GT(unmet_error(poisson_with(unit_cube(4), source)), 1e-2) << source;
  }
  EXPECT_LT(unmet_error(poisson_with(unit_cube(4), "sin(3*atan2(y, x))/hypot(x, y)^0.5")), 1e-6);
}

TEST(UnmetData, AreNegligibleWhereASmoothPeakFillsNoVolumeSlowly) {
  for (const int dimension : {8, 12, 20}) {
    for (const char* exact :
         {"1/(1 + sum(i, i*x[i]^2))", "1/(0.2 + sum(i, x[i]^2))", "exp(-sum(i, i*x[i]^2)) + x",
          "log(0.1 + sum(i, i*x[i]^2))", "sqrt(0.1 + sum(i, i*x[i]^2))"}) {
      for (const std::string& domain : {unit_cube(dimension), unit_ball(dimension)}) {
        EXPECT_LT(unmet_error(manufactured_on(domain, exact)), 1e-4) << exact << " on " << domain;
      }
    }
  }
}

TEST(UnmetData, LeaveARemotePeakToTheWalksOnlyIfItsTailShows) {
  for (const int dimension : {50, 100}) {
    const Problem problem = manufactured_on(unit_cube(dimension), "prod(i, sin(pi*x[i]))");
    const std::vector<double> u =
        sample(interior_sampler(problem.domain).points(256), {*problem.exact}, 0);
    const double rms = std::sqrt(std::inner_product(u.begin(), u.end(), u.begin(), 0.0) / 256);
    EXPECT_LT(find_unmet_data(problem, rms).error, 1e-9) << dimension;
    EXPECT_GT(find_unmet_data(problem, 100 * rms).error, 0.5) << dimension;
  }
}

TEST(UnmetData, EndARunAsNotConvergedWithEitherOptimizer) {
  for (const char* solver : {"", R"("optimizer": "adam", "steps": 20, "widths": [8, 8])"}) {
    const Result result = solve(
        poisson_with(unit_ball(4), "1 + 2e7*(sum(i, x[i]^2) < 1e-4) + 1e9*(hypot(x, y) < 1e-9)",
                     held_at("0"), solver),
        {.threads = 1});
    EXPECT_EQ(result.outcome, Outcome::not_converged);
    EXPECT_THAT(result.reason, HasSubstr("the source may have a feature"));
    EXPECT_GT(result.estimated_error.value(), 0.5);
  }
}

TEST(UnmetData, ALoadWithoutAreaIsRefusedForNetworksToo) {
  EXPECT_THAT([] { solve(poisson_with(unit_cube(5), "1 + 1000*(x == 0.5)"), {.threads = 1}); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("no area")));
}

}  // namespace
}  // namespace biritz
