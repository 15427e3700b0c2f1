#include <algorithm>
#include <numbers>

#include "tests/plate/solved.h"

namespace biritz::testing {
namespace {

std::vector<Singularity> singularities_in(const std::string& text) {
  const Solved solved(text);
  return find_singularities(*solved.result.solution).value();
}

bool has_no_finite_moments(const Singularity& singularity) { return singularity.order == 2; }

TEST(PlateForces, MatchTheClampedDisc) {
  const Solved solved(problem_text(R"({"type": "ball", "center": [5, 0], "radius": 2})",
                                   R"("type": "plate", "rigidity": 7, "thickness": 0.1, "load": 3)",
                                   kClamped));
  // At r = 1, on the diagonal.
  const PlateForces forces = solved.forces({5 + std::sqrt(0.5), std::sqrt(0.5)});
  const double radial = 3.0 / 16 * (4 * 1.3 - 3.3);
  const double hoop = 3.0 / 16 * (4 * 1.3 - 1.9);
  EXPECT_NEAR(forces.mx, (radial + hoop) / 2, 1e-8);
  EXPECT_NEAR(forces.my, (radial + hoop) / 2, 1e-8);
  EXPECT_NEAR(forces.mxy, (radial - hoop) / 2, 1e-8);
  EXPECT_NEAR(forces.qx, -1.5 * std::sqrt(0.5), 1e-8);
  EXPECT_NEAR(forces.qy, -1.5 * std::sqrt(0.5), 1e-8);
  EXPECT_NEAR(forces.stress, 600 * hoop, 1e-5);
  const PlateSummary summary = solved.summary();
  EXPECT_NEAR(summary.total_load, 12 * std::numbers::pi, 1e-8);
  EXPECT_NEAR(summary.total_reaction, 12 * std::numbers::pi, 1e-7);
  EXPECT_NEAR(range_of(summary, "stress").max->value, 600 * 1.5, 1e-4);
}

TEST(Extremes, AreFoundInsideAndOnEdges) {
  const PlateSummary summary = Solved(plate_text(kUnitSquare, R"("load": 1)", kClamped)).summary();
  const Extreme deepest = range_of(summary, "u").max.value();
  EXPECT_NEAR(deepest.value, 0.0012653191, 1e-10);
  EXPECT_NEAR(deepest.at[0], 0.5, 1e-5);
  EXPECT_NEAR(deepest.at[1], 0.5, 1e-5);
  const Extreme hogging = range_of(summary, "mx").min.value();
  EXPECT_NEAR(hogging.value, -0.05133376, 1e-7);
  EXPECT_DOUBLE_EQ(std::abs(hogging.at[0] - 0.5), 0.5);
  EXPECT_NEAR(hogging.at[1], 0.5, 1e-4);
}

TEST(Extremes, OfABeamLieAtItsLoad) {
  const PlateSummary summary =
      Solved(plate_text(R"({"type": "box", "min": [0], "max": [10]})",
                        R"("point_loads": [{"at": [3], "force": 2}])", kSupported))
          .summary();
  EXPECT_EQ(summary.ranges.size(), 3);
  EXPECT_NEAR(range_of(summary, "mx").max->value, 4.2, 1e-9);
  EXPECT_NEAR(range_of(summary, "mx").max->at[0], 3, 1e-9);
  EXPECT_NEAR(range_of(summary, "qx").max->value, 1.4, 1e-9);
  EXPECT_NEAR(range_of(summary, "qx").min->value, -0.6, 1e-9);
  EXPECT_NEAR(summary.total_load, 2, 1e-12);
  EXPECT_NEAR(summary.total_reaction, 2, 1e-12);
}

TEST(Singularities, LeaveNoNumberAtAPointLoad) {
  const Solved solved(
      plate_text(kUnitSquare, R"("point_loads": [{"at": [0.3, 0.4], "force": 1}])", kSupported));
  const QuantityRange moment = range_of(solved.summary(), "mx");
  EXPECT_FALSE(moment.max);
  ASSERT_EQ(moment.unbounded.size(), 1);
  EXPECT_EQ(moment.unbounded[0].reason, "a point load");
  const std::vector<PlateForces> forces = solved.checked_forces({0.3, 0.4, 0.31, 0.4});
  EXPECT_TRUE(std::isnan(forces[0].mx) && std::isnan(forces[0].qy));
  EXPECT_GT(forces[0].u, 0);
  EXPECT_GT(forces[1].mx, 0);
}

TEST(Singularities, AreTheCornersThatTheLoadExcites) {
  const std::vector<Singularity> reentrant =
      singularities_in(plate_text(kLShape, R"("load": 1)", kSupported));
  ASSERT_EQ(reentrant.size(), 1);
  EXPECT_EQ(reentrant[0].at, (Point{0, 0}));
  EXPECT_EQ(reentrant[0].order, 2);
  EXPECT_EQ(reentrant[0].reason, "a re-entrant corner");

  // At a cantilever's corners the shear is unbounded, but the moments are not.
  const std::vector<Singularity> corners =
      singularities_in(plate_text(kUnitSquare, R"("load": 1)", kCantilever));
  EXPECT_EQ(corners.size(), 4);
  EXPECT_TRUE(std::ranges::none_of(corners, has_no_finite_moments));

  // With no Poisson effect it bends as a beam.
  EXPECT_TRUE(
      singularities_in(plate_text(kUnitSquare, R"("load": 1, "poisson_ratio": 0)", kCantilever))
          .empty());

  // A force on a free edge, but not on a free right angle, where it is met by twist.
  const auto has_unbounded_moments = [](const char* at) {
    const std::string loads = fmt::format(R"("point_loads": [{{"at": {}, "force": 1}}])", at);
    return std::ranges::any_of(singularities_in(plate_text(kUnitSquare, loads, kCantilever)),
                               has_no_finite_moments);
  };
  EXPECT_TRUE(has_unbounded_moments("[1, 0.5]"));
  EXPECT_FALSE(has_unbounded_moments("[1, 1]"));
}

TEST(Singularities, OnSpringsAreAlikeAtAlikeCorners) {
  for (const double stiffness : {1e3, 1e6, 1e9, 1e12, 1e18}) {
    const std::vector<Singularity> corners = singularities_in(plate_text(
        kUnitSquare, R"("load": 1)",
        fmt::format(R"({{"type": "elastic", "stiffness": {}, "rotational_stiffness": 5}})",
                    stiffness)));
    EXPECT_EQ(corners.size(), 4) << stiffness;
    EXPECT_TRUE(std::ranges::none_of(corners, has_no_finite_moments)) << stiffness;
  }
}

TEST(Singularities, AreFoundForOtherEquations) {
  const auto order_at = [](const Point& at, std::string_view equation, std::string_view boundary) {
    const std::vector<Singularity> all =
        singularities_in(problem_text(kLShape, equation, boundary));
    const auto found = std::ranges::find(all, at, &Singularity::at);
    return found == all.end() ? 0 : found->order;
  };
  const char* poisson = R"("type": "poisson", "f": 1)";
  EXPECT_EQ(order_at({0, 0}, poisson, R"({"type": "dirichlet"})"), 1);
  EXPECT_EQ(order_at({1, 1}, poisson, R"({"type": "dirichlet"})"), 2);  // r² log r
  EXPECT_EQ(order_at({0, 0}, R"("type": "biharmonic", "f": 1)", kClamped), 2);
  EXPECT_EQ(order_at({1, 1}, R"("type": "biharmonic", "f": 1)", kClamped), 0);
}

TEST(Singularities, AreAbsentFromSmoothSolutionsSlowly) {
  for (const char* exact : {"sin(x)*exp(y/2)", "cos(3*x + 2*y)", "1/(4 + x + y)"}) {
    const std::string more = fmt::format(R"("exact": "{}")", exact);
    for (const std::string_view boundary :
         {kClamped, kSupported,
          std::string_view(R"({"on": "edge3", "type": "clamped"}, {"type": "free"})")}) {
      const std::string text =
          problem_text(kLShape, R"("type": "plate", "rigidity": 1)", boundary, more);
      EXPECT_TRUE(singularities_in(text).empty()) << text;
    }
    EXPECT_TRUE(singularities_in(
                    problem_text(kLShape, R"("type": "poisson")", R"({"type": "dirichlet"})", more))
                    .empty())
        << exact;
  }
}

TEST(PlateForces, AreRightOrUnconvergedAtACorner) {
  // The plate bends as a clamped beam.
  const Solved solved(
      plate_text(kUnitSquare, R"("load": 1)", R"({"type": "clamped", "u": "x^2*(1 - x)^2/24"})"));
  for (const PlateForces& forces :
       solved.checked_forces({0, 0, 1, 0, 1, 1, 0, 1, 1e-6, 0, 0, 1e-4})) {
    EXPECT_TRUE(!forces.has_converged(3) || std::abs(forces.qy) < forces.of_shear.allowed)
        << forces.qy;
    EXPECT_TRUE(forces.has_converged(2));
    EXPECT_NEAR(forces.mx, -1.0 / 12, 1e-5);
  }
}

TEST(PlateForces, HaveNoMomentsAtAnAcuteSupportedCorner) {
  const Solved solved(
      plate_text(R"({"type": "polygon", "vertices": [[0, 0], [1, 0], [0.25, 0.9]]})",
                 R"("load": 1)", kSupported));
  const PlateForces forces = solved.checked_forces({0, 0})[0];
  EXPECT_TRUE(forces.has_converged(2));
  EXPECT_EQ(forces.moment(), 0);
  // The shear is the gradient of a Laplacian that vanishes on both edges.
  EXPECT_TRUE(range_of(solved.summary(), "qx").unbounded.empty());
}

TEST(Totals, CountOnlyTheLoadOnThePlate) {
  const PlateSummary summary =
      Solved(
          plate_text(
              kUnitSquare,
              R"("patch_loads": [{"region": {"type": "ball", "center": [1, 1], "radius": 0.2}, "load": 100}])",
              R"({"on": "xmin", "type": "clamped"}, {"on": "ymin", "type": "free", "shear": "2*x"}, {"type": "free"})"))
          .summary();
  EXPECT_NEAR(summary.total_load, std::numbers::pi + 1, 1e-8);
  EXPECT_NEAR(summary.total_reaction, std::numbers::pi + 1, 1e-5);
}

/// Between them they hold every kind of term.
std::vector<std::string> models_to_store() {
  return {
      plate_text(
          kUnitDisc,
          R"j("load": "1 + x*(hypot(x, y - 0.1) < 0.3)*(y > 0)", "point_loads": [{"at": [0, -0.4], "force": 1}])j",
          kClamped),
      plate_text(kUnitDisc, R"j("load": "exp(-90*(x^2 + y^2))", "foundation": 10)j", kClamped),
      plate_text(kUnitBeam, R"("load": "x < 0.3")", kClamped),
      problem_text(R"({"type": "ball", "center": [0, 0, 0], "radius": 1})",
                   R"("type": "poisson", "f": "x")", R"({"type": "dirichlet"})")};
}

TEST(StoredModels, GiveTheSameNumbersOrAreRefused) {
  for (const std::string& text : models_to_store()) {
    const Solved solved(text);
    const Solution& solution = *solved.result.solution;
    const DerivativeRequest all{true, true, true, solved.problem.dimension() < 3};
    const Derivatives before = solution.evaluate(solved.test_points(), all, 1);
    const Derivatives after = restore_solution(solved.problem, solution.archive())
                                  ->evaluate(solved.test_points(), all, 1);
    EXPECT_EQ(after.value, before.value);
    EXPECT_EQ(after.hessian, before.hessian);
    EXPECT_EQ(after.laplacian_gradient, before.laplacian_gradient);

    for (const auto& [name, tensor] : solution.archive().tensors) {
      std::vector<double> numbers = tensor.to_vector();
      Archive damaged = solution.archive();
      damaged.tensors[name] = Tensor::from(std::span(numbers).first(numbers.size() - 1));
      EXPECT_THROW(restore_solution(solved.problem, damaged), InputError) << name;
      numbers[numbers.size() / 2] = NAN;
      damaged.tensors[name] = Tensor::from(numbers);
      EXPECT_THROW(restore_solution(solved.problem, damaged), InputError) << name;
      damaged.tensors.erase(name);
      EXPECT_THROW(restore_solution(solved.problem, damaged), InputError) << name;
    }
  }
}

}  // namespace
}  // namespace biritz::testing
