#include "solvers/problem/reader.h"
#include "engine/graph/symbols.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "solvers/geometry/sampler.h"
#include "solvers/neural/energy/adam_settings.h"
#include "solvers/problem/describe.h"
#include "tests/problem/support.h"

namespace biritz {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using Overrides = std::vector<std::string>;

constexpr const char* kSteelPlate = R"json({
  "domain": {"type": "box", "min": [0, 0], "max": [1.2, 2],
             "holes": [{"type": "ball", "center": [0.6, 1], "radius": 0.2, "name": "duct"}]},
  "equation": {"type": "plate", "youngs_modulus": 210e9, "thickness": 0.01, "poisson_ratio": 0.3,
               "load": "5000*(1 - y/2)", "point_loads": [{"at": [0.3, 0.4], "force": 800}]},
  "boundary": [{"on": ["xmin", "xmax"], "type": "clamped"},
               {"on": "duct", "type": "free"},
               {"type": "simply_supported"}],
  "probes": [[0.6, 0.5]]
})json";

Problem steel_plate(const Overrides& overrides = {}) {
  return read_problem(kSteelPlate, "plate.json", overrides);
}

/// Its data may contradict `exact`, which shows where each came from.
Problem unit_square(const Overrides& overrides) {
  return read_problem(R"({"domain": {"type": "box", "min": [0, 0], "max": [1, 1]},
                          "equation": {"type": "biharmonic"}, "boundary": [{"type": "navier"}]})",
                      "square.json", overrides, Doubts::keep);
}

/// The same as a new file, whose formulas are audited.
Problem new_square(const Overrides& overrides) {
  return read_problem(unit_square({}).text, "square.json", overrides);
}

std::string text_refusal(const std::string& text) {
  return refusal([&] { read_problem(text, "p.json"); });
}

TEST(Reader, ReadsAPlate) {
  const Problem problem = steel_plate();
  EXPECT_NEAR(problem.equation.plate.rigidity, 19230.769, 1e-3);
  EXPECT_DOUBLE_EQ(value_at(problem.equation.source, {0.1, 1}), 2500);
  EXPECT_EQ(problem.equation.plate.point_loads.at(0).force, 800);
  EXPECT_THAT(problem.condition_of_part, ElementsAre(0, 0, 2, 2, 1));
  EXPECT_EQ(problem.condition_on(4).type, "free");
  EXPECT_TRUE(problem.condition_on(0).datum(Trace::slope).is_zero());
  EXPECT_THAT(problem.probes, ElementsAre(Point{0.6, 0.5}));
  EXPECT_EQ(problem.solver.method, "auto");
}

TEST(Reader, ReadsABeamWithBareCoordinates) {
  const Problem beam = read_problem(R"({"constants": {"L": 2},
    "domain": {"type": "box", "min": 0, "max": "L"}, "probes": ["L/2", [2]],
    "equation": {"type": "plate", "rigidity": 3,
                 "patch_loads": [{"region": {"type": "ball", "center": 2, "radius": 1}, "load": "x"}]},
    "boundary": [{"on": "xmin", "type": "clamped"}, {"type": "free", "shear": 4}]})");
  EXPECT_THAT(beam.probes, ElementsAre(Point{1}, Point{2}));
  EXPECT_EQ(beam.equation.plate.patch_loads.at(0).region.bounds().min, Point{1});
  EXPECT_EQ(beam.condition_on(1).datum(Trace::shear).constant(), 4);
}

TEST(Reader, PartsHaveSeveralNames) {
  const Problem problem = steel_plate(
      {R"(domain.holes[0]={"type": "box", "min": [0.5, 1], "max": [0.7, 1.5], "name": "Air duct"})",
       R"(boundary[0].on=["X1MIN", "xmin", "hole1.ymax"])", "boundary[1].on=air_duct.xmin"});
  EXPECT_THAT(problem.condition_of_part, ElementsAre(0, 2, 2, 2, 1, 2, 2, 0));
  // Here nothing is left for the last entry.
  EXPECT_THAT(steel_plate({"boundary[0].on=outer"}).conditions, testing::SizeIs(2));
}

TEST(Reader, FilesAsPeopleSaveThemReadTheSame) {
  const Problem untidy = read_problem(
      "\xEF\xBB\xBF// A square\r\n{\"Boundary\": [{\"TYPE\": \"navier\"}], /* no load */\r\n\r\n"
      "\"DOMAIN\": {\"type\": \"box\", \"Min\": [0.0, 0], \"max\": [1e0, 1]},\r\n"
      "\"equation\": {\"type\": \"biharmonic\"}}\r\n");
  EXPECT_EQ(untidy.fingerprint, unit_square({}).fingerprint);
  const Problem recased = steel_plate(
      {"boundary[2].type=Simply-Supported", "equation.PoissonRatio=0", "solver.method=FCDNN"});
  EXPECT_EQ(recased.condition_on(2).type, "simply_supported");
  EXPECT_EQ(recased.equation.plate.poisson_ratio, 0);
  EXPECT_EQ(recased.solver.method, "fcdnn");
}

TEST(Reader, APolygonMayRepeatItsFirstVertex) {
  const Problem problem = unit_square(
      {R"j(domain={"type": "polygon", "vertices": [[1, 0], [0, 1], [0, 0], [1, "sin(2*pi)"]]})j"});
  EXPECT_EQ(problem.domain.parts().size(), 3);
}

TEST(Reader, OverridesSetAppendAndRemove) {
  const Problem problem =
      steel_plate({"solver.steps=5e3", "solver.widths=[8, 9]", "probes.1=[0, 0]",
                   "equation.load=a*x", "constants.a=2", "constants.A=3",
                   "equation.point_loads[0]=null", "solver.seed=18446744073709551615"});
  EXPECT_EQ(problem.solver.steps, 5000);
  EXPECT_EQ(problem.solver.widths.of("cdnn"), (std::vector{8, 9}));
  EXPECT_EQ(problem.probes.size(), 2);
  EXPECT_EQ(value_at(problem.equation.source, {1, 1}), 2);
  EXPECT_TRUE(problem.equation.plate.point_loads.empty());
  EXPECT_EQ(problem.solver.seed, UINT64_MAX);

  const Problem again = read_problem(problem.text);
  EXPECT_EQ(again.text, problem.text);
  EXPECT_EQ(again.fingerprint, problem.fingerprint);
}

TEST(Reader, TheFingerprintSeesOnlyWhatTrainingSees) {
  const std::string plain = steel_plate().fingerprint;
  EXPECT_EQ(steel_plate({"probes=[]", "solver.max_seconds=5", "title=Lid"}).fingerprint, plain);
  for (const char* change : {"equation.thickness=0.02", "solver.seed=1", "boundary[1].type=guided",
                             "constants.title=1", "domain.holes[0].radius=0.21"}) {
    EXPECT_NE(steel_plate({change}).fingerprint, plain) << change;
  }
}

TEST(Reader, ThePapersSourcesMatchTheirSolutions) {
  for (int example = 1; example <= 4; ++example) {
    const std::string path = fmt::format("{}/examples/example{}.json", BIRITZ_SOURCE_DIR, example);
    const Problem given = read_problem_file(path);
    const Problem derived = read_problem_file(path, {"equation.f=null"});
    Point point(given.dimension(), 0.4);
    point[0] = 0.65;
    EXPECT_NEAR(value_at(given.equation.source, point) / value_at(derived.equation.source, point),
                1, 1e-12);
    EXPECT_EQ(given.solver.widths.values.size(), 4);
    EXPECT_FALSE(given.solver.own<AdamSettings>().learning_rate_decay)
        << "it follows the length of the run";
  }
}

TEST(Polyharmonic, TakesOrDerivesEachPowerOfTheLaplacian) {
  const Problem problem = unit_square(
      {"equation.type=polyharmonic", "equation.order=3", "exact=x^6*y",
       R"(boundary=[{"on": "xmax", "type": "navier", "laplacian2": 7}, {"type": "navier"}])"});
  const Point point = {0.5, 3};
  EXPECT_DOUBLE_EQ(value_at(problem.equation.source, point), -720 * 3);
  EXPECT_EQ(problem.conditions[0].datum(laplacian_trace(2)).constant(), 7);
  EXPECT_DOUBLE_EQ(value_at(problem.conditions[1].datum(laplacian_trace(2)), point),
                   360 * 0.25 * 3);
  EXPECT_THAT(describe(problem), ::testing::HasSubstr("polyharmonic, -Δ³u = f"));
  EXPECT_THAT(describe(problem), ::testing::HasSubstr("laplacian2 = 7"));
}

TEST(Polyharmonic, IsPoissonAndBiharmonicAtTheFirstTwoOrders) {
  for (const auto& [order, name] : {std::pair(1, "poisson"), std::pair(2, "biharmonic")}) {
    const Problem problem = unit_square({"equation.type=polyharmonic", "boundary[0].type=navier",
                                         fmt::format("equation.order={}", order)});
    EXPECT_EQ(problem.equation.name(), name);
    EXPECT_EQ(problem.equation.order, order);
    EXPECT_EQ(problem.conditions[0].type, order == 1 ? "dirichlet" : "navier");
  }
}

TEST(Derived, DataLeftOutComeFromTheExactSolution) {
  const Problem problem =
      unit_square({"exact=x^4*y",
                   R"(boundary=[{"on": "xmax", "type": "navier", "u": 7}, {"type": "clamped"}])"});
  const Point point = {0.5, 3};
  EXPECT_DOUBLE_EQ(value_at(problem.equation.source, point), 72);
  EXPECT_EQ(problem.conditions[0].datum(Trace::value).constant(), 7);
  EXPECT_DOUBLE_EQ(value_at(problem.conditions[0].datum(Trace::laplacian), point), 9);
  EXPECT_DOUBLE_EQ(
      value_at(with_normal(problem.conditions[1].datum(Trace::slope), {-1.0, 0.0}), point), -1.5);
  const auto u_of = [](const BoundaryCondition& condition) {
    return condition.datum(Trace::value);
  };
  EXPECT_DOUBLE_EQ(value_at(by_condition(problem, 1.0, u_of), point), 7);
  EXPECT_DOUBLE_EQ(value_at(by_condition(problem, 3.0, u_of), point), 3.0 / 16);

  const Problem robin = unit_square({"exact=x^4*y", "equation.type=poisson",
                                     R"(boundary=[{"type": "robin", "coefficient": "1 + y"}])"});
  EXPECT_DOUBLE_EQ(value_at(robin.equation.source, point), -9);
  EXPECT_DOUBLE_EQ(
      value_at(with_normal(robin.conditions[0].datum(Trace::slope), {0.0, 1.0}), point), 13.0 / 16);
}

TEST(Statement, OfEveryBuiltInEquationAndConditionHoldsForTheExactSolution) {
  const Point point = {0.3, 0.7};
  for (const std::string equation :
       {R"("type": "poisson")", R"("type": "biharmonic")", R"("type": "polyharmonic", "order": 3)",
        R"("type": "plate", "rigidity": 2, "foundation": 3)"}) {
    const std::string choice = "equation={" + equation + "}";
    for (const BoundaryCondition& blank : conditions_for(unit_square({choice}).equation)) {
      Overrides changes = {choice, "exact=exp(x)*sin(2*y)", "boundary[0].type=" + blank.type,
                           "boundary[0].on=xmin", R"(boundary[1]={"type": "navier"})"};
      for (const BoundaryEquation& part : blank.equations) {
        if (!part.spring_key.empty()) changes.push_back("boundary[0]." + part.spring_key + "=5");
      }
      const Problem problem = unit_square(changes);
      ASSERT_EQ(problem.pde.constraints.size(), 1 + 2 * problem.equation.order);
      for (const Constraint& constraint : problem.pde.constraints) {
        const auto residual_of = [&](const Expr& u) {
          return value_at(with_normal(bind_symbols(constraint.residual, {{"u", u}}), {0.6, 0.8}, 2),
                          point);
        };
        EXPECT_NEAR(residual_of(*problem.exact), 0, 1e-11) << blank.type << constraint.name;
        EXPECT_GT(std::abs(residual_of(2 * *problem.exact)), 0.01) << blank.type << constraint.name;
      }
    }
  }
}

TEST(Derived, AHundredDimensionsDoNotBlowUp) {
  const Overrides cube = {"domain.min=[" + repeated("0,", 99) + "0]",
                          "domain.max=[" + repeated("1,", 99) + "1]"};
  const Point point(100, 0.5);
  const Problem waves = unit_square({cube[0], cube[1], "exact=prod(i, sin(pi*x[i]))"});
  EXPECT_NEAR(value_at(waves.equation.source, point) / std::pow(std::numbers::pi, 4), 1e4, 1e-8);
  const Problem radial = unit_square({cube[0], cube[1], "exact=sum(i, x[i]^2)^2"});
  EXPECT_NEAR(value_at(radial.equation.source, point), 8 * 100 * 102, 1e-6);
}

/// The work of the loads on a virtual deflection v equals the energy product a(u, v), if the signs
/// of the moment, the shear, the springs and the corner forces are all right.
TEST(Derived, PlateDataSatisfyVirtualWork) {
  const Problem problem = unit_square(
      {"exact=x^3*y + 2*x*y^2",
       R"(domain.holes=[{"type": "ellipse", "center": [0.5, 0.5], "radii": [0.3, 0.2]}])",
       R"(equation={"type": "plate", "rigidity": 2, "poisson_ratio": 0.25, "foundation": 3})",
       R"(boundary=[{"type": "elastic", "stiffness": 5, "rotational_stiffness": 7}])"});
  const Expr x = coordinate(0);
  const Expr y = coordinate(1);
  const Expr u = *problem.exact;
  const Expr v = x * x * y + y * y;
  const Expr u_xx = 6 * x * y;
  const Expr u_yy = 4 * x;
  const Expr u_xy = 3 * x * x + 4 * y;
  const Expr bending = (u_xx + 0.25 * u_yy) * 2 * y + (u_yy + 0.25 * u_xx) * 2 + 1.5 * u_xy * 2 * x;
  const Sampler interior = interior_sampler(problem.domain);
  const Expr area_term = 2 * bending + (3 * u - problem.equation.source) * v;
  constexpr int kCount = 200000;
  double energy = 0;
  for (const double term : sample(interior.points(kCount), {area_term}, 1)) {
    energy += term * problem.domain.volume() / kCount;
  }

  const ExprVector n = {coordinate(2), coordinate(3)};
  const Expr u_n = dot({3 * x * x * y + 2 * y * y, x * x * x + 4 * x * y}, n);
  const Expr v_n = dot({2 * x * y, x * x + 2 * y}, n);
  const BoundaryCondition& edge = problem.conditions[0];
  const Evaluator edge_term({with_normal((edge.datum(Trace::shear) - 5 * u) * v -
                                             (edge.datum(Trace::moment) + 7 * u_n) * v_n,
                                         n, coordinate(4))},
                            5);
  double work = 0;
  for (int part = 0; part < 5; ++part) {
    const Curve& curve = problem.domain.curve(part);
    for (int i = 0; i < 200; ++i) {
      const double t = (i + 0.5) / 200;
      const Point at = {curve.point(t).x, curve.point(t).y, curve.normal(t).x, curve.normal(t).y,
                        curve.curvature(t)};
      work += edge_term(at, 1)[0] * norm(curve.velocity(t)) / 200;
    }
  }
  for (const PointLoad& load : problem.equation.plate.point_loads)
    work += load.force * value_at(v, load.at);
  EXPECT_EQ(problem.equation.plate.point_loads.size(), 3);
  EXPECT_NEAR(work / energy, 1, 0.01);
}

struct BadInput {
  Overrides overrides;
  std::string key;
  std::string cause;
};

void expect_refusals(Problem (*read)(const Overrides&), const std::vector<BadInput>& cases) {
  for (const BadInput& bad : cases) {
    EXPECT_THAT(refusal([&] { read(bad.overrides); }),
                AllOf(HasSubstr(".json: " + bad.key + ": "), HasSubstr(bad.cause)));
  }
}

TEST(BadInput, BrokenJsonHasALineAndAColumn) {
  EXPECT_THAT(text_refusal("{\r\n  \"é\": 1 2}"),
              StartsWith("p.json: line 2, column 10: broken JSON"));
  EXPECT_THAT(text_refusal("{\"a\": [1,\n]}"),
              HasSubstr("line 2, column 1: broken JSON: remove the comma"));
  EXPECT_THAT(text_refusal(""), HasSubstr("line 1, column 1"));
  EXPECT_THAT(text_refusal("{\"a\": 1e999}"), HasSubstr("overflow"));
  EXPECT_THAT(text_refusal({"\xFF\xFE{\0}\0", 6}), HasSubstr("not UTF-8"));
  EXPECT_THAT(text_refusal("{\"f\": 2*x}"), HasSubstr("formulas go in double quotes"));
  EXPECT_THAT(text_refusal("[]"), HasSubstr("expected an object"));
  EXPECT_THAT(text_refusal(R"({"a": [0, {"b": 1, "B": 2}]})"),
              HasSubstr("a[1].B: this key is repeated"));
  EXPECT_THAT(text_refusal(repeated("[", 100000)), HasSubstr("limit of 32 levels"));
  EXPECT_THAT(text_refusal(std::string(65'000'000, ' ')), HasSubstr("limit of 64000000 bytes"));
  EXPECT_THAT(refusal([] { read_problem_file("/no/such.json"); }), HasSubstr("No such file"));
  EXPECT_THAT(refusal([] { read_problem_file(BIRITZ_SOURCE_DIR); }), HasSubstr("directory"));
}

TEST(BadInput, KeysNamesAndTypes) {
  expect_refusals(
      unit_square,
      {{{"solver.stpes=5"}, "solver.stpes", "nearest valid one is \"steps\""},
       {{"domain.type=null", "domain.typ=box"}, "domain.typ", "\"type\" is missing"},
       {{"equation.type=null", "equation.typ=plate"}, "equation.typ", "\"type\" is missing"},
       {{"domain.max=null"}, "domain", "\"max\" is missing"},
       {{"domain.type=circle"}, "domain.type", "\"ball\""},
       {{"equation.type=biharmonik"}, "equation.type", "\"biharmonic\""},
       {{"equation.load=1"}, "equation.load", "\"f\""},
       {{"boundary[0].type=clampd"}, "boundary[0].type", "\"clamped\""},
       {{"boundary[0].type=free"}, "boundary[0].type", "for the plate equation"},
       {{"boundary[0].slope=1"}, "boundary[0].slope", "unknown key"},
       {{"boundary[0].type=fixed"}, "boundary[0].type", "nearest valid one is \"clamped\""},
       {{"boundary[0].on=xmn"}, "boundary[0].on", "nearest valid one is \"xmin\""},
       {{"solver.method=fcdn"}, "solver.method", "\"fcdnn\""},
       {{"boundary=navier"}, "boundary", "expected a list"},
       {{"equation.f=[1]"}, "equation.f", "expected a number or a formula, but found a list"},
       {{"solver.steps=many"}, "solver.steps", "expected a number"},
       {{"solver.steps=1.5"}, "solver.steps", "whole number"},
       {{"solver.normalize=1"}, "solver.normalize", "true or false"},
       {{"probes=[0.5, 0.5]"}, "probes[0]", "list of 2 coordinates"},
       {{"domain.max=[1, 1, 1]"}, "domain.max", "has 3 coordinates"},
       {{"domain.max[0]=2*x"}, "domain.max[0]", "depends on the coordinates"},
       {{"constants.a=2x"}, "constants.a", "2*x"},
       {{"equation.f=z"}, "equation.f", "no coordinate z"},
       {{"steps"}, "--set \"steps\"", "KEY=VALUE"},
       {{"boundary[5].u=1"}, "--set \"boundary[5].u=1\"", "index from 0 to 1"},
       {{"domain.type.a=1"}, "--set \"domain.type.a=1\"", "plain value"}});
}

TEST(Sources, MayDependOnAnAngle) {
  for (const char* angle : {"cos(x/hypot(x, y))", "(x - 0.3)/hypot(x - 0.3, y - 0.4, z - 0.1)"}) {
    EXPECT_EQ(refusal([&] {
                new_square({"domain.min=[0, 0, 0, 0]", "domain.max=[1, 1, 1, 1]",
                            std::string("equation.f=") + angle});
              }),
              "");
  }
}

TEST(BadInput, DataThatAreNotFinite) {
  expect_refusals(
      new_square,
      {{{"equation.f=1/0"}, "equation.f", "\"1/0\" is not finite"},
       {{"equation.f=log(x - 2)"}, "equation.f", "\"log(x - 2)\" is not finite"},
       {{"equation.f=sqrt(x - 1e-5)"}, "equation.f", "undefined at"},
       {{"equation.f=log(x)"}, "equation.f", "infinite at (0, "},
       {{"equation.f=1/(x - 0.3)"}, "equation.f", "without bound near (0.3"},
       {{"equation.f=1/hypot(x - 0.3, y - 0.4)"}, "equation.f", "without bound"},
       {{"equation.f=100*y + 1e-9/(x - 0.3)"}, "equation.f", "near (0.3"},
       {{"equation.f=1/(x^2 - 0.6*x + 0.09)"}, "equation.f", "without bound"},
       {{"equation.f=9/(x + 1e-3) + 1e-6/((x - 0.7)^2 + (y - 0.2)^2)"},
        "equation.f",
        "near (0.7, 0.2)"},
       {{"equation.f=sqrt(hypot(x - 0.3, y - 0.4) - 1e-5)"},
        "equation.f",
        "undefined at (0.3, 0.4)"},
       {{"equation.f=acos(1.0000001 - (x - 0.3)^2 - (y - 0.4)^2)"}, "equation.f", "undefined"},
       {{"exact=tan(2*x)"}, "exact", "without bound"},
       {{"exact=1e305*sin(1000*x)"}, "exact", "the source derived from"},
       {{"boundary[0].u=1/y"}, "boundary[0].u", "\"1/y\" is not finite"}});
  for (const char* sound :
       {"sin(x)/x", "x*log(x)", "25*(abs(x-0.5)<0.1)*(abs(y-0.5)<0.1)",
        "exp(-((x-0.3)^2 + (y-0.4)^2)/1e-6)", "if(x > 0.5, sqrt(x - 0.5), 0)", "1/(x + 1e-3)",
        "1e-11/((hypot(x - 0.5, y - 0.5) - 0.3)^2 + 1e-18)", "(exp(x) - 1 - x)/x^2",
        "(exp(y - 0.3) - 0.7 - y)/(y - 0.3)^2", "sqrt(x^2 - 2*x*y + y^2 + 1e-15)",
        "hypot(x - 0.3, y - 0.4)^-0.5", "log(hypot(x - 0.3, y - 0.4))"}) {
    EXPECT_EQ(refusal([&] { new_square({std::string("equation.f=") + sound}); }), "");
  }
  EXPECT_EQ(refusal([] { new_square({"exact=hypot(x, y)^(2/3)*sin(2/3*atan2(y, x))"}); }), "");
}

TEST(BadInput, WhatIsNotSolved) {
  expect_refusals(
      unit_square,
      {{{"equation.type=heat"}, "equation.type", "as a text"},
       {{"initial=0"}, "initial", "as a text"},
       {{"equation.type=Navier-Stokes"}, "equation.type", "as a text"},
       {{"equation.f=u^2"}, "equation.f", "nonlinear"},
       {{"equation.type=polyharmonic"}, "equation", "order"},
       {{"equation.type=polyharmonic", "equation.order=7"}, "equation.order", "at most 6"},
       {{"equation.type=polyharmonic", "equation.order=3", "boundary[0].type=clamped"},
        "boundary[0].type",
        "navier"},
       {{"equation.type=polyharmonic", "equation.order=3", "boundary[0].laplacian3=1"},
        "boundary[0].laplacian3",
        "laplacian2"},
       {{"equation.type=polyharmonic", "equation.order=6", "exact=exp(sin(x*y))/(1 + x^2)"},
        "exact",
        "operations"},
       {{"solver.optimizer=gauss_newton", "solver.method=fdrm"}, "solver.optimizer", "fcdnn"},
       {{"solver.optimizer=gauss_newton", "solver.precision=fp32"}, "solver.precision", "fp64"},
       {{"equation.type=poisson", R"j(boundary[0]={"type": "robin", "coefficient": "(x > 50)"})j"},
        "boundary",
        "0 wherever"}});
}

TEST(BadInput, SettingsOutOfRange) {
  expect_refusals(unit_square,
                  {{{"solver.interior_points=1e12"}, "solver.interior_points", "at most 100000000"},
                   {{"solver.widths=[]"}, "solver.widths", "at least one"},
                   {{"solver.widths.drm=[4, 0]"}, "solver.widths.drm[1]", "at least 1"},
                   {{"solver.penalty_stages=[0.5]"}, "solver", "one more entry"},
                   {{"solver.penalty_stages=[0.5, 0.2]", "solver.penalty_factors=[1, 2, 3]"},
                    "solver.penalty_stages",
                    "ascend"},
                   {{"solver.test_grid=20000"}, "solver.test_grid", "limit"},
                   {{"solver.test_grid=2", "solver.test_points=2"}, "solver", "not both"}});
}

TEST(BadInput, PlatesAndTheirParts) {
  expect_refusals(
      steel_plate,
      {{{"domain.max[1]=0"}, "domain", "empty"},
       {{"domain.holes[0].radius=0.7"}, "domain.holes[0]", "duct leaves the domain"},
       {{"equation.E=1"}, "equation.E", "nearest valid one is \"youngs_modulus\""},
       {{R"(equation.supports=[{"at": [0.1, 0.1], "settlement": 1}])"},
        "equation.supports[0].settlement",
        "nearest valid one is \"u\""},
       {{"equation.nu=0.2"}, "equation.nu", "nearest valid one is \"poisson_ratio\""},
       {{"domain.holes[0].name=xmin"}, "domain.holes", "stands for two parts"},
       {{"probes[0]=[0.6, 1]"}, "probes[0]", "outside the domain"},
       {{"probes[0]=[1.20001, 1]"}, "probes[0]", "outside the domain"},
       {{"equation.point_loads[0].at=[5, 5]"}, "equation.point_loads[0].at", "outside"},
       {{R"(equation.patch_loads[0]={"load": 1, "region": {"type": "ball", "center": [0.6, 1], "radius": 0.1}})"},
        "equation.patch_loads[0].region",
        "outside the plate"},
       {{"boundary[2]=null"}, "boundary", "no condition on ymin and ymax"},
       {{"boundary[1].on=outer"}, "boundary[1].on", "xmin has two conditions"},
       {{"boundary[1].on=null"}, "boundary[2]", "only one entry"},
       {{"boundary[1].type=elastic"}, "boundary[1]", "needs \"stiffness\""},
       {{"equation.rigidity=1"}, "equation", "not both"},
       {{"equation.thickness=null"}, "equation", "a plate needs"},
       {{"equation.poisson_ratio=30"}, "equation.poisson_ratio", "at most 0.5"}});
  EXPECT_EQ(refusal([] { steel_plate({"probes=[[1.200001, 1], [0.8, 1]]"}); }), "");
}

TEST(Describe, SaysWhatWasUnderstood) {
  EXPECT_EQ(describe(steel_plate()),
            "Domain: in 2-D, a rectangle from (0, 0) to (1.2, 2)\n"
            "  area 2.27434, perimeter 7.65664\n"
            "  less duct, a disc of radius 0.2 about (0.6, 1)\n"
            "Equation: plate, D Δ²u + k u = load\n"
            "  rigidity D = 19230.8, Poisson's ratio 0.3, Young's modulus 2.1e+11, thickness 0.01, "
            "foundation k = 0\n"
            "  load = \"5000*(1 - y/2)\"\n"
            "  a force of 800 at (0.3, 0.4)\n"
            "Boundary:\n"
            "  clamped on xmin and xmax: u = 0 and slope = 0\n"
            "  free on duct: shear = 0 and moment = 0\n"
            "  simply_supported on ymin and ymax: u = 0 and moment = 0\n"
            "Probes: (0.6, 0.5)\n");
  EXPECT_THAT(describe(unit_square({"exact=x", "boundary[0].u=1"})),
              HasSubstr("u = 1 and laplacian from the exact solution"));
}

}  // namespace
}  // namespace biritz
