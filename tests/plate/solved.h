#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "engine/evaluator.h"
#include "solvers/fundamental/results/summary.h"
#include "solvers/geometry/sampler.h"
#include "solvers/problem/reader.h"
#include "solvers/solve.h"

namespace biritz::testing {

inline constexpr std::string_view kAllFree = R"({"type": "free"})";

inline constexpr std::string_view kUnitSquare = R"({"type": "box", "min": [0, 0], "max": [1, 1]})";
inline constexpr std::string_view kUnitBeam = R"({"type": "box", "min": [0], "max": [1]})";
inline constexpr std::string_view kUnitDisc = R"({"type": "ball", "center": [0, 0], "radius": 1})";
inline constexpr std::string_view kLShape =
    R"({"type": "polygon", "vertices": [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]})";

inline constexpr std::string_view kSupported = R"({"type": "simply_supported"})";
inline constexpr std::string_view kClamped = R"({"type": "clamped"})";
inline constexpr std::string_view kCantilever =
    R"({"on": "xmin", "type": "clamped"}, {"type": "free"})";

/// `equation` and `boundary` are without their outer brackets, and `more` holds further keys.
inline std::string problem_text(std::string_view domain, std::string_view equation,
                                std::string_view boundary, std::string_view more = "") {
  return fmt::format(R"({{"domain": {}, "equation": {{{}}}, "boundary": [{}]{}{}}})", domain,
                     equation, boundary, more.empty() ? "" : ", ", more);
}

/// With a rigidity of 1.
inline std::string plate_text(std::string_view domain, std::string_view loads,
                              std::string_view boundary, std::string_view more = "") {
  return problem_text(domain, fmt::format(R"("type": "plate", "rigidity": 1, {})", loads), boundary,
                      more);
}

inline QuantityRange range_of(const PlateSummary& summary, std::string_view quantity) {
  const auto found = std::ranges::find(summary.ranges, quantity, &QuantityRange::quantity);
  return summary.ranges.at(found - summary.ranges.begin());
}

inline double reaction_of(const PlateSummary& summary, std::string_view name) {
  const auto found = std::ranges::find(summary.reactions, name, &Reaction::name);
  return summary.reactions.at(found - summary.reactions.begin()).force;
}

inline std::string box_to(std::string_view corner, std::string_view holes = "") {
  return fmt::format(R"({{"type": "box", "min": [{}], "max": [{}], "holes": [{}]}})",
                     corner.find(',') == std::string_view::npos ? "0" : "0, 0", corner, holes);
}

/// A problem, solved on one thread.
struct Solved {
  explicit Solved(const std::string& text, const std::vector<std::string>& overrides = {})
      : problem(read_problem(text, "problem", overrides)), result(solve(problem, {.threads = 1})) {}

  [[nodiscard]] bool converged() const { return result.outcome == Outcome::converged; }

  [[nodiscard]] std::vector<double> values(const std::vector<double>& points) const {
    return result.solution->evaluate(points, {}, 1).value;
  }
  [[nodiscard]] double u(const Point& point) const { return values(point)[0]; }
  [[nodiscard]] PlateForces forces(const Point& point) const {
    return plate_forces(*result.solution, {}, point, 1)[0];
  }
  [[nodiscard]] std::vector<PlateForces> checked_forces(const std::vector<double>& points) const {
    return plate_forces(*result.solution, force_checks(*result.solution), points, 1);
  }
  [[nodiscard]] PlateSummary summary() const { return summarize_plate(*result.solution, 1); }

  /// Random points that the solver has not seen.
  [[nodiscard]] std::vector<double> test_points() const {
    const Sampler sampler = interior_sampler(problem.domain);
    return sample(sampler.points(400), sampler.position, 77);
  }

  /// The relative L2 error, given the true values at `test_points`.
  [[nodiscard]] double error_against(const std::vector<double>& truth) const {
    const std::vector<double> found = values(test_points());
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < truth.size(); ++i) {
      error = std::hypot(error, found[i] - truth[i]);
      size = std::hypot(size, truth[i]);
    }
    return error / size;
  }

  /// The estimate must reach a third of the true error, unless that is mere rounding.
  void expect_honest(double error) const {
    ASSERT_TRUE(result.estimated_error);
    EXPECT_LE(error, std::max(3 * *result.estimated_error, 1e-12));
  }

  Problem problem;
  Result result;
};

}  // namespace biritz::testing
