#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <numbers>

#include "engine/graph/calculus.h"
#include "solvers/fields/law_forces.h"
#include "solvers/fields/law_summary.h"
#include "solvers/problem/places.h"
#include "solvers/problem/plates/corners.h"
#include "solvers/problem/residuals.h"
#include "tests/plate/solved.h"

namespace biritz::testing::theories {
namespace {

using std::numbers::pi;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr std::string_view kIsotropic = R"("rigidity": {"dx": 1, "dy": 1, "d1": 0.3, "dxy": 0.35})";
constexpr std::string_view kOrthotropic =
    R"("rigidity": {"dx": 1, "dy": 0.1, "d1": 0.03, "dxy": 0.05})";

Expr x() { return coordinate(0); }
Expr y() { return coordinate(1); }
Expr dome() { return 1 - square(x()) - square(y()); }
Expr wave() { return sin(pi * x()) * sin(pi * y()); }

Problem plate_of(std::string_view domain, std::string_view keys, std::string_view boundary,
                 std::string_view more = "") {
  return read_problem(
      problem_text(domain, fmt::format(R"("type": "plate", {})", keys), boundary, more), "problem");
}

/// Formulas in the place of the networks.
class ClosedForm final : public Solution {
 public:
  ClosedForm(Problem stated, ExprVector fields, ExprVector reactions = {})
      : problem(std::move(stated)), fields_(std::move(fields)), reactions_(std::move(reactions)) {}

  [[nodiscard]] std::vector<double> values_of(const ExprVector& expressions,
                                              std::span<const double> points,
                                              int threads) const override {
    ExprVector formulas(expressions.size());
    std::ranges::transform(expressions, formulas.begin(), [&](const Expr& e) { return bound(e); });
    return Evaluator(formulas, problem.dimension())(points, threads);
  }
  [[nodiscard]] Archive archive() const override { return {}; }

  /// It meets every constraint, and its reactions carry its load.
  void expect_to_solve() const {
    ASSERT_EQ(fields_.size(), problem.pde.fields.size());
    for (const Constraint& constraint : problem.pde.constraints) {
      const BoundarySampler sampler = sampler_of(problem, constraint);
      const Expr residual = with_normal(bound(constraint.residual), sampler.normal);
      for (const double value : sample(sampler.points(16), {residual}, 0)) {
        ASSERT_NEAR(value, 0, 1e-9) << constraint.name;
      }
    }
    const PlateSummary found = summary();
    EXPECT_NEAR(found.total_reaction, found.total_load, 1e-6);
  }
  [[nodiscard]] PlateSummary summary() const { return summarize_law(problem, *this, 1); }
  [[nodiscard]] PlateForces forces(const Point& at) const {
    return law_forces(problem, *this, at, 1).front();
  }

  Problem problem;

 private:
  [[nodiscard]] Expr bound(const Expr& expression) const {
    return bind_unknowns(problem.pde, expression, fields_, reactions_);
  }

  ExprVector fields_;
  ExprVector reactions_;
};

TEST(PlateTheories, OrthotropyHasNaviersWave) {
  const ClosedForm plate(plate_of(kUnitSquare,
                                  fmt::format(R"~({}, "foundation": "7*x",
                              "load": "(1.36*pi^4 + 7*x)*sin(pi*x)*sin(pi*y)")~",
                                              kOrthotropic),
                                  kSupported),
                         {wave()});
  plate.expect_to_solve();
  const PlateSummary summary = plate.summary();
  EXPECT_NEAR(range_of(summary, "mx").max->value, 1.03 * pi * pi, 1e-7);
  EXPECT_NEAR(range_of(summary, "my").max->value, 0.13 * pi * pi, 1e-7);
  EXPECT_NEAR(range_of(summary, "qx").min->value, -1.13 * pi * pi * pi, 1e-6);
  ASSERT_EQ(summary.corner_forces.size(), 4);
  EXPECT_NEAR(summary.corner_forces[0].force, -0.2 * pi * pi, 1e-9);
  EXPECT_NEAR(summary.reactions.back().force, 14 / (pi * pi), 1e-9);
}

TEST(PlateTheories, AVaryingRigidityGivesTheClassicalEquation) {
  const Problem problem = plate_of(kUnitSquare, R"~("rigidity": "exp(x*y + x)")~", kClamped);
  const Expr u = sin(x() + 2 * y() * y());
  const Expr d = exp(x() * y() + x());
  const auto second = [](const Expr& f, int i, int j) { return derivative(derivative(f, i), j); };
  const Expr classical =
      laplacian(d * laplacian(u)) -
      0.7 * (second(d, 0, 0) * second(u, 1, 1) + second(d, 1, 1) * second(u, 0, 0) -
             2 * second(d, 0, 1) * second(u, 0, 1));
  const Expr gap = problem.pde.constraints[0].residual - classical;
  EXPECT_NEAR(ClosedForm(problem, {u}).values_of({gap}, Point{0.3, 0.8}, 1)[0], 0, 1e-9);
}

TEST(PlateTheories, CurvedEdgesHaveTheUniformPlatesConditions) {
  const Problem problem =
      plate_of(R"({"type": "ball", "center": [0, 0], "radius": 2,
                   "holes": [{"type": "ellipse", "center": [0.2, 0], "radii": [0.7, 0.3]}]})",
               kIsotropic,
               R"({"type": "elastic", "stiffness": 3, "rotational_stiffness": "3 + x",
                   "shear": "y", "moment": 2})");
  const ClosedForm plate(problem, {sin(x() + 2 * y() * y())});
  int compared = 0;
  for (const Constraint& constraint : problem.pde.constraints) {
    for (const int part : constraint.parts) {
      const bool is_shear = constraint.name.starts_with("boundary[0].shear");
      const BoundaryEquation& given = problem.conditions[0].equations[is_shear ? 0 : 1];
      const Curve& edge = problem.domain.curve(part);
      const Expr gap = with_normal(
          constraint.residual - given.left_side(symbol_of_u(2), Plate{}, 2) + given.datum,
          {edge.normal(0.1).x, edge.normal(0.1).y}, edge.curvature(0.1));
      EXPECT_NEAR(plate.values_of({gap}, Point{edge.point(0.1).x, edge.point(0.1).y}, 1)[0], 0,
                  1e-9);
      ++compared;
    }
  }
  EXPECT_EQ(compared, 4);
}

TEST(PlateTheories, AForceOnAFreeCornerTwistsThePlate) {
  ClosedForm(plate_of(kUnitSquare,
                      fmt::format(R"({}, "point_loads": [{{"at": [1, 1], "force": 0.2}}],
                                     "supports": [{{"at": [0, 0]}}, {{"at": [0, 1]}},
                                                  {{"at": [1, 0], "stiffness": 2, "u": -0.1}}])",
                                  kOrthotropic),
                      kAllFree),
             {x() * y()}, {-0.2, 0.2, 0.2})
      .expect_to_solve();
}

TEST(PlateTheories, MindlinAddsTheShearOfThickAndSlenderPlates) {
  for (const double h : {0.3, 0.01}) {
    const double shear = 3.5 / (h * h);
    const std::string keys =
        fmt::format(R"("theory": "mindlin", "rigidity": 1, "thickness": {}, "load": )", h);
    const Expr bending = square(dome()) / 64;
    // Only the thick disc has its rotations as fields, in the place of the shear.
    const ExprVector others = gradient(h > 0.1 ? bending : dome() / 4, 2);
    ClosedForm(plate_of(kUnitDisc, keys + "1", kClamped),
               {bending + dome() / (4 * shear), others[0], others[1]})
        .expect_to_solve();
    // Guided edges make this a quarter of Navier's plate.
    ClosedForm(
        plate_of(R"({"type": "box", "min": [0, 0], "max": [0.5, 0.5]})",
                 keys + R"~("4*pi^4*sin(pi*x)*sin(pi*y)")~",
                 R"({"on": ["xmax", "ymax"], "type": "guided"}, {"type": "simply_supported"})"),
        {(1 + 2 * pi * pi / shear) * wave(), 2 * pi * pi * derivative(wave(), 0),
         2 * pi * pi * derivative(wave(), 1)})
        .expect_to_solve();
  }
}

TEST(PlateTheories, TimoshenkosBeamTakesPointLoads) {
  // EI = 1 and κGA = 4.
  const Expr near = 0.5 - abs(x() - 0.5);
  const Expr bending = (3 * near - 4 * near * near * near) / 48;
  const ClosedForm beam(
      plate_of(kUnitBeam,
               R"("theory": "mindlin", "youngs_modulus": 6, "width": 2, "thickness": 1,
                  "poisson_ratio": 0.25, "point_loads": [{"at": 0.5, "force": 1}, {"at": 0, "force": 3}])",
               kSupported),
      {bending + near / 8, derivative(bending, 0), 0.25});
  beam.expect_to_solve();
  EXPECT_NEAR(beam.forces({0.5}).qx, -0.5, 1e-12);
  EXPECT_NEAR(beam.summary().reactions[0].force, 3.5, 1e-12);
  EXPECT_NEAR(range_of(beam.summary(), "stress").max->value, 0.75, 1e-9);
}

/// D = 1, and the rigidity of stretching is 12.
constexpr std::string_view kStretching = R"("theory": "von_karman", "thickness": 1, "rigidity": 1)";

TEST(PlateTheories, VonKarmansFreeDiscIsCompressedAtItsRim) {
  const double eh = 12 * 0.91;
  const ClosedForm plate(
      plate_of(kUnitDisc, fmt::format(R"~({}, "load": "{}*(1 - 2*x^2 - 2*y^2)")~", kStretching, eh),
               R"({"type": "simply_supported", "moment": 2.6})"),
      {dome(), -eh / 16 * square(dome())});
  plate.expect_to_solve();
  EXPECT_NEAR(plate.forces({1, 0}).ny, -eh / 2, 1e-12);
  EXPECT_NEAR(plate.forces({1, 0}).stress, 6 * 2.6 + eh / 2, 1e-12);
  EXPECT_NEAR(plate.forces({0, 0}).von_mises, 6 * 2.6 + eh / 4, 1e-12);
}

TEST(PlateTheories, FixedEdgesStretchAPlateAndABeamAlike) {
  const std::string keys = fmt::format(R"~({}, "load": "4*pi^4*sin(pi*x)")~", kStretching);
  const std::string ends =
      R"({"on": ["xmin", "xmax"], "type": "simply_supported", "in_plane": "fixed"})";
  const Expr u = sin(pi * x());
  const Expr shift = -pi / 8 * sin(2 * pi * x());
  ClosedForm(plate_of(kUnitSquare, keys, ends + R"(, {"type": "guided", "in_plane": "sliding"})"),
             {u, shift, 0})
      .expect_to_solve();
  ClosedForm(plate_of(kUnitBeam, keys + R"(, "width": 1)", ends), {u, pi * pi * u, shift},
             {3 * pi * pi})
      .expect_to_solve();
}

TEST(PlateTheories, OnlyUnresistedMotionsInThePlaneAreStopped) {
  const auto stopped = [](std::string_view domain, std::string_view sides, std::string_view hold) {
    const Problem problem =
        plate_of(domain, kStretching,
                 fmt::format(R"({{"on": [{}], "type": "clamped", "in_plane": "{}"}}, {})", sides,
                             hold, kClamped));
    return std::ranges::count(problem.pde.constraints, biritz::Place::point, &Constraint::place);
  };
  constexpr std::string_view kRing = R"({"type": "ball", "center": [0, 0], "radius": 2,
      "holes": [{"type": "ball", "center": [0, 0], "radius": 1}]})";
  EXPECT_EQ(stopped(kRing, R"("outer")", "free"), 3);
  EXPECT_EQ(stopped(kRing, R"("outer")", "sliding"), 1);
  EXPECT_EQ(stopped(kUnitSquare, R"("xmin")", "fixed"), 0);
  EXPECT_EQ(stopped(kUnitSquare, R"("xmin", "xmax")", "sliding"), 1);
  EXPECT_EQ(stopped(kUnitSquare, R"("xmin", "ymax")", "sliding"), 0);
}

TEST(PlateTheories, ForcesAreWithheldAtSingularCorners) {
  const ClosedForm plate(plate_of(kLShape, kIsotropic, kClamped), {wave()});
  EXPECT_FALSE(plate.forces({0, 0.01}).has_converged(2));
  EXPECT_TRUE(plate.forces({1, 1}).has_converged(3));
  const PlateSummary summary = plate.summary();
  EXPECT_TRUE(range_of(summary, "u").max);
  EXPECT_FALSE(range_of(summary, "mx").max);
  EXPECT_EQ(range_of(summary, "mx").unconverged.size(), 2);
  EXPECT_EQ(rough_corners(plate_of(kUnitSquare, kIsotropic, kCantilever)).size(), 4);
  // A line of symmetry halves an obtuse corner.
  const Problem half =
      plate_of(R"({"type": "polygon", "vertices": [[0, 0], [2, 0], [1, 2]]})", kIsotropic,
               R"({"on": "edge1", "type": "guided"}, {"type": "simply_supported"})");
  EXPECT_EQ(std::ranges::count(rough_corners(half), 2, &RoughCorner::order), 2);
  const Problem held =
      plate_of(kUnitSquare, kStretching,
               R"({"on": "xmin", "type": "clamped", "in_plane": "fixed"}, {"type": "clamped"})");
  EXPECT_EQ(std::ranges::count(rough_corners(held), 2, &RoughCorner::order), 2);
  // Stretched to be isotropic, this square is a rhombus.
  constexpr std::string_view kDiamond =
      R"({"type": "polygon", "vertices": [[1, 0], [0, 1], [-1, 0], [0, -1]]})";
  EXPECT_TRUE(rough_corners(plate_of(kDiamond, kIsotropic, kSupported)).empty());
  EXPECT_FALSE(rough_corners(plate_of(kDiamond, kOrthotropic, kSupported)).empty());
}

TEST(PlateTheories, ALoadWithAStepHasItsTotal) {
  const Problem problem =
      plate_of(kUnitSquare, fmt::format(R"({}, "load": "x < 0.31")", kOrthotropic), kClamped);
  EXPECT_NEAR(ClosedForm(problem, {wave()}).summary().total_load, 0.31, 1e-4);
}

TEST(PlateTheories, RefuseWhatTheyWouldGetWrong) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"equation.rigidity=1 + (x > 0.5)"}, "a step or a kink"},
      {{"equation.rigidity=1 + abs(x - y)"}, "a step or a kink"},
      {{"equation.rigidity=1 + sqrt((x - y)^2)"}, "a step or a kink"},
      {{"equation.rigidity=x + y"}, "must be positive, but at (0, 0)"},
      {{"equation.foundation=x - 0.5"}, "must be 0 or more"},
      {{R"(equation.rigidity={"dx": 1, "dy": 1, "d1": 1, "dxy": 1})"}, "real material"},
      {{R"(equation.point_loads=[{"at": [0.5, 0.5], "force": 1}])"}, "point_loads"},
      {{R"(equation.line_loads=[{"from": [0, 0], "to": [1, 1], "load": 1}])"}, "line_loads"},
      {{fmt::format(R"(equation.patch_loads=[{{"region": {}, "load": 1}}])", kUnitDisc)},
       "patch_loads"},
      {{R"(equation.supports=[{"at": [0.5, 0.5]}])"}, "a pin in this place"},
      {{R"(equation.supports=[{"from": [0, 0], "to": [1, 1]}])"}, "a wall or a column"},
      {{R"(analysis={"type": "buckling", "nx": -1})"}, "a formula for equation.rigidity"},
      {{R"(equation.cuts=[{"from": [0, 0], "to": [1, 1]}])"}, "cannot take cuts"},
      {{R"(equation.cases={"dead": {"load": 1}})"}, "equation.case=dead"},
      {{"exact=x"}, "name it \"reference\""},
      {{"boundary[0].type=navier"}, "Navier"},
      {{"boundary[0].type=free"}, "rigid body"},
      {{"boundary[0].in_plane=fixed"}, "von_karman"},
      {{"equation.shear_rigidity=1"}, "mindlin"},
      {{"equation.theory=mindlin"}, "shear_rigidity"},
      {{"equation.theory=von_karman"}, "thickness"},
      {{"equation.load=x == 0.5"}, "no area"},
      {{"solver.method=least_squares"}, "These methods can solve it: pinn"}};
  const std::string text =
      problem_text(kUnitSquare, R"~("type": "plate", "rigidity": "1 + abs(x + 1)")~", kClamped);
  EXPECT_EQ(check_solvable(read_problem(text, "problem"), {}), "pinn");
  for (const auto& refused : cases) {
    EXPECT_THAT([&] { check_solvable(read_problem(text, "problem", refused.first), {}); },
                ThrowsMessage<InputError>(HasSubstr(refused.second)));
  }
}

/// Their values come from closed forms, Navier's series and the Ritz method.
const nlohmann::json& references() {
  static const nlohmann::json kAll =
      nlohmann::json::parse(std::ifstream(BIRITZ_SOURCE_DIR "/tests/plate/theories.json"));
  return kAll;
}

class TrainedTheory : public ::testing::TestWithParam<std::size_t> {};

TEST_P(TrainedTheory, MeetsItsValuesSlowly) {
  const nlohmann::json& given = references()[GetParam()];
  const Solved solved(given["problem"].dump());
  ASSERT_TRUE(solved.converged()) << solved.result.reason;
  const PlateForces found =
      law_forces(solved.problem, *solved.result.solution, given["at"].get<Point>(), 1)[0];
  const double error = std::abs(found.u / given["values"]["u"].get<double>() - 1);
  EXPECT_LT(error, 2e-4);
  solved.expect_honest(error);
  if (!given["values"].contains("mx")) return;
  EXPECT_NEAR(found.mx / given["values"]["mx"].get<double>(), 1, 2e-4);
}

INSTANTIATE_TEST_SUITE_P(All, TrainedTheory, ::testing::Range<std::size_t>(0, references().size()));

TEST(PlateTheories, AFreeEdgeBetweenClampedOnesMatchesLeastSquaresSlowly) {
  constexpr std::string_view kEdges = R"({"on": "ymax", "type": "free"}, {"type": "clamped"})";
  const Solved truth(plate_text(box_to("6, 4"), R"("load": 1)", kEdges));
  const Solved plate(
      truth.problem.text,
      {R"(equation.rigidity={"dx": 1, "dy": 1, "d1": 0.3, "dxy": 0.35})", "solver.tolerance=1e-3"});
  ASSERT_TRUE(plate.converged()) << plate.result.reason;
  plate.expect_honest(plate.error_against(truth.values(plate.test_points())));
  const PlateSummary found = summarize_law(plate.problem, *plate.result.solution, 1);
  const QuantityRange my = range_of(found, "my");
  EXPECT_NEAR(my.min.value().value / range_of(truth.summary(), "my").min.value().value, 1, 5e-3);
  EXPECT_EQ(my.left_out.size(), 2);
  for (const Reaction& reaction : truth.summary().reactions) {
    EXPECT_NEAR(reaction_of(found, reaction.name) / reaction.force, 1, 1e-2) << reaction.name;
  }
}

TEST(PlateTheories, ASettlementAloneBendsATaperedBeamSlowly) {
  const auto reaction = [](std::string_view more, std::string_view ends, const char* name) {
    const Solved beam(fmt::format(
        R"j({{"domain": {{"type": "box", "min": [0], "max": [10]}}, "boundary": [{}],
             "equation": {{"type": "plate", "rigidity": "2e7*(1 + 0.01*x)"{}}}}})j",
        ends, more));
    EXPECT_TRUE(beam.converged()) << beam.result.reason;
    return reaction_of(summarize_law(beam.problem, *beam.result.solution, 1), name);
  };
  // The settlement over the integral of m²/D, for the moment m of a unit force.
  EXPECT_NEAR(reaction("", R"({"on": "xmin", "type": "clamped"},
                              {"on": "xmax", "type": "simply_supported", "u": 0.01})",
                       "xmax"),
              -614.8, 0.5);
  EXPECT_NEAR(reaction(R"(, "supports": [{"at": 5, "u": 0.01, "name": "pin"}])",
                       R"({"type": "simply_supported"})", "pin"),
              -10078, 10);
}

TEST(PlateTheories, TrainAnOrthotropicEllipseSlowly) {
  const Solved plate(problem_text(R"({"type": "ellipse", "center": [0, 0], "radii": [2, 1]})",
                                  fmt::format(R"("type": "plate", "load": 4.42, {})", kOrthotropic),
                                  kClamped, R"("reference": "(1 - x^2/4 - y^2)^2")"));
  EXPECT_TRUE(plate.converged());
  EXPECT_LT(std::sqrt(plate.result.rel.value()), 2e-4);
  plate.expect_honest(std::sqrt(plate.result.rel.value()));
}

}  // namespace
}  // namespace biritz::testing::theories
