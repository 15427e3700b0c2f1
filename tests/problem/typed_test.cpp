#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <numbers>

#include "engine/graph/node.h"
#include "solvers/problem/describe.h"
#include "solvers/problem/places.h"
#include "solvers/problem/reader.h"
#include "solvers/problem/residuals.h"
#include "tests/problem/support.h"

namespace biritz {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Edits = std::vector<std::string>;

Problem heat(const Edits& edits = {}) {
  return read_problem(R"j({"domain": {"type": "box", "min": [0, 0], "max": [1, 2]}, "time": [0, 3],
                           "equation": "u_t = lap(u)", "initial": "u = sin(pi*x)",
                           "boundary": [{"condition": "u = 0"}]})j",
                      testing::TempDir() + "heat.json", edits);
}

Problem steady(Edits edits = {}) {
  edits.insert(edits.begin(), {"time=null", "initial=null", "equation=lap(u) = u^2"});
  return heat(edits);
}

Problem ode(Edits edits) {
  edits.insert(edits.begin(), {"domain=null", "boundary=null"});
  return heat(edits);
}

/// Returns its name, which is beside the problems.
std::string saved(const std::string& name, const std::string& text) {
  std::ofstream(testing::TempDir() + name) << text;
  return name;
}

/// At random points of a constraint's place, with these formulas for the fields.
std::vector<double> residuals(const Problem& problem, std::size_t index, const Edits& fields,
                              const ExprVector& parameters = {}) {
  ExprVector bound;
  for (const std::string& formula : fields) bound.push_back(read_expression(problem, formula));
  const Constraint& constraint = problem.pde.constraints.at(index);
  const BoundarySampler sampler = sampler_of(problem, constraint);
  const Expr residual = bind_unknowns(problem.pde, constraint.residual, bound, parameters);
  return sample(sampler.points(64), {with_normal(residual, sampler.normal)}, 1);
}

auto vanish(double tolerance = 1e-10) { return Each(testing::DoubleNear(0, tolerance)); }

struct Mistake {
  Edits edits;
  std::string key;
  std::string cause;
};

template <class Read>
void expect_named(const Read& read, const std::vector<Mistake>& mistakes) {
  for (const Mistake& mistake : mistakes) {
    EXPECT_THAT(refusal([&] { read(mistake.edits); }),
                AllOf(HasSubstr("heat.json: " + mistake.key), HasSubstr(mistake.cause)))
        << mistake.edits.back();
  }
}

TEST(Typed, DerivativesAndVectorsMeanWhatTheySay) {
  for (const char* identity :
       {"u_xxy = 6*x*t^2", "u_t = 2*x^3*y*t", "u_x1x2t = 6*x^2*t",
        "diff(u^2, x) = 2*u*u_x + (u - f)", "diff(u, x, 2, y) = 6*x*t^2", "lap(u) = 6*x*y*t^2",
        "u(x, y, t) = f", "u_y(x, y, t) = x^3*t^2", "lap(lap(x*u)) = 24*y*t^2",
        "div(t*y*grad(u)) = t^3*(6*x*y^2 + x^3)",
        "dot([y, 2], -grad(u)/2) = -t^2*(1.5*x^2*y^2 + x^3)", "div(q) = -6*x*y*t^2",
        "norm(q + [0, 0]) = t^2*x^2*sqrt(9*y^2 + x^2)", "sum(i, x[i]*diff(u, x[i])) = 4*f",
        "q[2] = -x^3*t^2"}) {
    const Problem problem = heat({"constants.f=x^3*y*t^2", "constants.q=-grad(u)",
                                  fmt::format("boundary[0].condition={}", identity)});
    EXPECT_THAT(residuals(problem, 2, {"f"}), vanish()) << identity;
    EXPECT_THAT(residuals(problem, 2, {"2*f"}), testing::Not(vanish())) << identity;
  }
}

TEST(Typed, TheNormalPointsOutOfTheDomain) {
  const Problem problem = steady(
      {R"(domain={"type": "ball", "center": [0, 0], "radius": 2})",
       R"j(boundary[0].condition=["u_n = 4", "u_nn = 2", "dot(grad(u), n) = 4", "u*nx = 2*x"])j"});
  for (std::size_t index = 1; index <= 4; ++index)
    EXPECT_THAT(residuals(problem, index, {"x^2 + y^2"}), vanish());
}

TEST(Typed, APointIsSpaceThenTimeThenTheRangesInTheirOrder) {
  const Edits edits = {R"(ranges={"p": [2, 4], "a": [5, 6]})", "probes=[[1, 2, 3, 4, 5]]",
                       R"(domain.periodic=["y"])", R"j(fields=["u", "k(y, a)"])j",
                       "equation=u_t = k*p*lap(u)"};
  for (const Problem& problem : {heat(edits), read_problem(heat(edits).text)}) {
    EXPECT_THAT(input_names(problem.pde), ElementsAre("x", "y", "t", "p", "a"));
    EXPECT_THAT(problem.pde.fields[1].inputs, ElementsAre(1, 4));
    EXPECT_THAT(problem.pde.constraints[2].parts, ElementsAre(0, 1));
    EXPECT_THAT(residuals(problem, 1, {"sin(pi*x) + t"}), vanish());
    const BoundarySampler sampler = sampler_of(problem, problem.pde.constraints[2]);
    const std::vector<double> points = sample(sampler.points(20), sampler.position, 0);
    for (std::size_t i = 0; i < points.size(); i += 5)
      EXPECT_TRUE(problem.contains(std::span(points).subspan(i, 5)));
  }
  EXPECT_NE(heat({R"(ranges={"p": [2, 4], "a": [5, 6]})"}).fingerprint,
            heat({R"(ranges={"a": [5, 6], "p": [2, 4]})"}).fingerprint);
}

TEST(Typed, AnOdeMayNameItsFieldsLikeCoordinates) {
  const Problem problem = ode({R"(fields=["x", "y"])", R"(equation=["x' = y", "y_t = -x"])",
                               R"(initial=["x = 0", "y = 1"])", "probes=[2]",
                               "data=" + saved("ode.csv", "y,time\n1,0\n0.5,1\n")});
  EXPECT_EQ(problem.pde.space, 0);
  for (std::size_t index = 0; index < 4; ++index)
    EXPECT_THAT(residuals(problem, index, {"sin(t)", "cos(t)"}), vanish());
  EXPECT_EQ(problem.pde.data.at(0).field, 1);
  EXPECT_THAT(problem.pde.data.at(0).points, ElementsAre(0, 1));
  EXPECT_THAT(problem.warnings, IsEmpty());
}

TEST(Typed, NamesKeepTheirCase) {
  const Problem problem =
      heat({R"(fields=["T"])",
            R"(parameters={"lambda": 1, "E": 2, "e": {"start": 3, "positive": true}})",
            "equation=T_t = lambda*t + E*e", "initial=T = 0", "boundary=null",
            "data[0].file=" + saved("case.csv", "T,x,y,t\n9,1,2,3\n")});
  EXPECT_THAT(residuals(problem, 0, {"t^2 + 35*t"}, {2.0, 5.0, 7.0}), vanish());
  EXPECT_TRUE(problem.pde.parameters[2].is_positive);
  EXPECT_THAT(problem.pde.data.at(0).points, ElementsAre(1, 2, 3));
  EXPECT_THAT(problem.pde.data.at(0).values, ElementsAre(9));
}

TEST(Typed, AnIntegralBecomesOneIntegrand) {
  const Problem problem = steady(
      {R"j(constraints=[{"condition": "integral(u^2) = 3 + mean(u)"}, {"at": [1, 1], "condition": "u_x = 1"}])j"});
  EXPECT_EQ(problem.pde.constraints[2].place, Place::mean);
  EXPECT_THAT(residuals(problem, 2, {"1.5"}), vanish());
  EXPECT_THAT(residuals(problem, 3, {"x^2*y/2"}), vanish());
}

TEST(Typed, AResidualTellsWhatItReads) {
  const Problem problem =
      heat({"equation=u_t + u*u_x = x*lap(u) + sin(t)", "initial=if(x < 0.5, u, 2*u)/3 = x^2"});
  const Pde& pde = problem.pde;
  const Expr u = read_expression(problem, "x^2");
  std::map<std::vector<int>, double> coefficients;
  for (const Dependence& read : dependences(pde, pde.constraints[0].residual)) {
    const double value = value_at(bind_unknowns(pde, read.coefficient, {u}), {3, 0, 0});
    coefficients[read.derivative.laplacians.empty() ? read.derivative.axes : std::vector{-1}] =
        value;
  }
  EXPECT_EQ(coefficients,
            (std::map<std::vector<int>, double>{{{}, 6}, {{0}, 9}, {{2}, 1}, {{-1}, -3}}));
  EXPECT_EQ(value_at(without_fields(pde, pde.constraints[0].residual), {0, 0, 1}), -std::sin(1));
  EXPECT_FALSE(is_linear(pde, pde.constraints[0].residual));
  EXPECT_TRUE(is_linear(pde, pde.constraints[1].residual));
  EXPECT_FALSE(is_linear(pde, read_expression(problem, "sign(u)")));
}

TEST(Typed, AJumpUnderADerivativeIsKeptForTheSolver) {
  const auto has_jump = [](const std::string& equation) {
    const Problem problem = steady(
        {"constants.a=if(x < 0.5, 1, 10)", "constants.b=diff(a, x)", "equation=" + equation});
    return contains(problem.pde.constraints[0].differentiated, {Op::less, Op::sign}) &&
           !problem.is_built_in();
  };
  EXPECT_TRUE(has_jump("div(a*grad(u)) = 1"));
  EXPECT_TRUE(has_jump("lap(u) = b"));
  EXPECT_TRUE(has_jump("lap(u + abs(x - 0.5)) = 0"));
  EXPECT_FALSE(has_jump("a*lap(u) = 1"));
  EXPECT_FALSE(has_jump("u_xx + diff(a*u_y, y) = 1"));
}

TEST(Energy, GivesItsEquationAndItsNaturalConditions) {
  const Problem problem =
      steady({R"j(equation={"minimize": "(1 + x)*dot(grad(u), grad(u))/2 + u^4/4"})j",
              "boundary[0].on=xmin", "boundary[0].where=y < 1"});
  const std::vector<Constraint>& constraints = problem.pde.constraints;
  ASSERT_EQ(constraints.size(), 4);
  EXPECT_THAT(residuals(problem, 0, {"log(1 + x)*1e-5"}), vanish(1e-14));
  EXPECT_THAT(residuals(problem, 0, {"2"}), Each(8));
  EXPECT_THAT(constraints[2].parts, ElementsAre(1, 2, 3));
  EXPECT_THAT(residuals(problem, 3, {"if(y > 1, 5*x, 0)"}), Each(-5));

  const Problem held =
      steady({R"j(equation={"minimize": "lap(u)^2/2"})j", "constraints[0].condition=mean(u) = 1"});
  EXPECT_THAT(residuals(held, 0, {"x^4"}, {-24.0}), vanish());
  EXPECT_THAT(residuals(held, 3, {"x^2 + y^2"}), Each(4));
}

TEST(Where, TheMoreSpecificEntryGoesFirst) {
  const Problem problem =
      steady({R"(boundary=[{"condition": "u = 0"}, {"where": "y > 1", "condition": "u = 1"},
      {"on": "xmax", "condition": "u = 2"}, {"on": "xmax", "where": "y > 0.5 & y < 0.75", "condition": "u = 3"}])"});
  for (std::size_t index = 1; index < problem.pde.constraints.size(); ++index) {
    EXPECT_THAT(residuals(problem, index, {"if(x == 1, 2 + (0.5 < y < 0.75), y > 1)"}), vanish());
  }
  EXPECT_EQ(problem.pde.constraints.size(), 7);
}

TEST(Where, LeavesABuiltInEquationItsMethodsIfItPicksWholeParts) {
  const auto poisson = [](const std::string& where) {
    return steady({R"(equation={"type": "poisson"})", "exact=x*y",
                   R"(domain={"type": "ellipse", "center": [0, 0], "radii": [2, 3]})",
                   R"(domain.holes=[{"type": "ball", "center": [0, 0], "radius": 1}])",
                   R"(boundary=[{"type": "dirichlet"}, {"type": "neumann"}])",
                   "boundary[1].where=" + where});
  };
  EXPECT_EQ(poisson("hypot(x, y) < 1.5").condition_on(1).type, "neumann");
  const Problem cut = poisson("y > 0");
  EXPECT_FALSE(cut.is_built_in());
  for (std::size_t index = 0; index < 3; ++index)
    EXPECT_THAT(residuals(cut, index, {"x*y"}), vanish());
  EXPECT_THAT(refusal([&] { poisson("x^2 + y^2 <= 1"); }), HasSubstr("rounding"));
}

TEST(Where, PutsAVertexWhereABuiltInConditionChangesAlongAnEdge) {
  const std::string hole = R"(domain.holes=[{"type": "ball", "center": [0.5, 1], "radius": 0.2}])";
  const Problem plate = steady(
      {hole, R"(equation={"type": "plate", "rigidity": 1})",
       R"(boundary=[{"type": "free"}, {"on": "xmax", "where": "0.5 < y < 1.25", "type": "clamped"}])"});
  const Problem typed = steady(
      {hole, "equation=lap(u) = 1",
       R"(boundary=[{"condition": "u_n = 0"}, {"on": "xmax", "where": "0.5 < y < 1.25", "condition": "u = 0"}])"});
  for (const Problem& problem : {plate, typed}) {
    ASSERT_TRUE(problem.is_built_in());
    ASSERT_EQ(problem.domain.parts().size(), 7);
    for (int part = 0; part < 7; ++part) {
      const Curve& edge = problem.domain.curve(part);
      const bool is_held =
          norm(edge.start() - Vec2{1, 0.5}) + norm(edge.end() - Vec2{1, 1.25}) < 1e-14;
      EXPECT_EQ(problem.condition_on(part).gives(Trace::value), is_held) << part;
    }
    EXPECT_TRUE(problem.has_condition({Trace::value}));
  }
  EXPECT_THAT(
      refusal([&] {
        read_problem(
            plate.text, "p",
            {R"(domain.holes=[{"type": "ellipse", "center": [0.5, 1], "radii": [0.2, 0.3]}])",
             "boundary[1].on=hole1", "boundary[1].where=y > 1"});
      }),
      HasSubstr("straight edge"));
}

TEST(Recognition, FindsABuiltInEquationInOtherWords) {
  for (const char* equation : {"equation=-lap(u) = 3*x", "equation=2*u_xx + 6*x = -2*u_yy",
                               "equation=div(0.1*grad(u)) = -0.3*x",
                               R"j(equation={"minimize": "dot(grad(u), grad(u))/2 - 3*x*u"})j"}) {
    const Problem problem =
        steady({equation, R"j(boundary=[{"on": ["xmin", "xmax"], "condition": "2*u_x = 8"},
        {"on": "ymin", "condition": "-u_n = 3*(u - 2)"}, {"condition": "1 = u/5"}])j"});
    ASSERT_EQ(problem.equation.order, 1) << equation;
    EXPECT_NEAR(value_at(problem.equation.source, {2, 0}), 6, 1e-14);
    EXPECT_EQ(problem.condition_on(0).datum(Trace::slope).constant(), -4);
    EXPECT_EQ(problem.condition_on(1).datum(Trace::slope).constant(), 4);
    EXPECT_EQ(problem.condition_on(2).spring(Trace::slope).constant(), 3);
    EXPECT_EQ(problem.condition_on(2).datum(Trace::slope).constant(), 6);
    EXPECT_NEAR(problem.condition_on(3).datum(Trace::value).constant().value(), 5, 1e-14);
  }
  const Problem plate = steady(
      {"equation=u_xxxx + 2*u_xxyy + u_yyyy = 1", R"(boundary[0].condition=["u_n = 0", "u = 0"])"});
  EXPECT_EQ(plate.conditions.at(0).type, "clamped");
  const Problem third =
      steady({"equation=lap(lap(lap(u))) = 1",
              R"j(boundary[0].condition=["u = 0", "lap(u) = 0", "lap(lap(u)) = 0"])j"});
  EXPECT_EQ(third.equation.source.constant(), -1);
}

TEST(Recognition, LeavesEveryOtherProblemAlone) {
  for (const char* edit :
       {"equation=lap(u) = u", "equation=u_xx + 1.000001*u_yy = 1", "equation=lap(u) + u_x = 1",
        "equation=lap(u) + u_xy = 1", "equation=(1 + (x < 1e-4))*lap(u) = 1",
        "equation=lap(lap(u)) = 1", "boundary[0].condition=u_n = 0",
        "boundary[0].condition=u_n + u_x + u_y + u = 0", "boundary[0].condition=u = nx",
        "boundary[0].on=xmin", "boundary[0].where=y < 1", R"(domain.periodic=["x"])",
        R"(constraints=[{"at": [0, 0], "condition": "u = 0"}])"}) {
    EXPECT_FALSE(steady({"equation=lap(u) = 1", edit}).is_built_in()) << edit;
  }
}

TEST(Tables, AreExactForCubicsOnAnyGridAndTravelInTheText) {
  const std::string cubic = "x^3*y - 2*y^3 + x*y^2";
  std::string rows = "y,a,x\n";
  for (const double y : {2.0, 0.0, 0.3, 1.0}) {
    for (const double x : {0.0, 0.1, 0.45, 0.8, 1.0})
      rows += fmt::format("{},{},{}\n", y, x * x * x * y - 2 * y * y * y + x * y * y, x);
  }
  const Problem problem = heat(
      {"tables.a=" + saved("grid.csv", rows), "tables.g=" + saved("line.csv", "0;0\n1;1\n3;9\n"),
       "initial=u = a(x, y) + lap(a(x, y)) + diff(a(x, y), x)", "boundary[0].condition=u = g(t)"});
  for (const Problem& read : {problem, read_problem(problem.text, "elsewhere/heat.json")}) {
    EXPECT_THAT(residuals(read, 1, {fmt::format("{0} + lap({0}) + diff({0}, x)", cubic)}),
                vanish());
    EXPECT_THAT(residuals(read, 2, {"t^2"}), vanish());
    EXPECT_EQ(read.fingerprint, problem.fingerprint);
  }
  EXPECT_THAT(heat({R"(tables.a={"x": [0, 1, 2, 3, 4, 5], "a": [1, 1, 1, 9, 9, 9]})"}).warnings,
              ElementsAre(HasSubstr("swings")));
}

TEST(Tables, TakeTheRightColumnForTheirValues) {
  const auto doubling = [](const std::string& header) {
    return heat(
        {"tables.f=" + saved("curve.csv", header + "\n0,0\n1,2\n2,4\n"), "initial=u = f(x)"});
  };
  for (const char* header : {"x,y", "x,t", "time,y", "depth,F"}) {
    const Problem problem = doubling(header);
    EXPECT_THAT(residuals(problem, 1, {"2*x"}), vanish()) << header;
    EXPECT_THAT(problem.warnings, IsEmpty()) << header;
  }
  for (const char* header : {"depth,y", "depth,Time", "F,depth"}) {
    EXPECT_THAT(doubling(header).warnings, ElementsAre(HasSubstr("depth was taken"))) << header;
  }
}

TEST(Tables, AreNotReadTransposed) {
  const auto reading = [](const std::string& header, const std::string& call) {
    return Edits{"tables.a=" + saved("plane.csv", header + "\n0,0,0\n0,3,3\n3,0,0\n3,3,3\n"),
                 "boundary[0].condition=u = " + call};
  };
  expect_named(heat, {{reading("t,x,a", "a(t, x)"), "boundary[0]", "read as a(x, t)"},
                      {reading("t,x,a", "a(t/2, 1)"), "boundary[0]", "read as a(x, t)"}});
  for (const char* call : {"a(x, t)", "a(x, x)", "a(x, 1)"})
    EXPECT_THAT(residuals(heat(reading("time,x,a", call)), 2, {"x"}), vanish()) << call;
  EXPECT_THAT(residuals(heat(reading("p,q,a", "a(t, x)")), 2, {"x"}), vanish());
}

TEST(Data, MayHaveARowOfUnitsWithoutCoordinates) {
  const auto with = [](const std::string& row) {
    return ode({"equation=u′ = -u", "initial=u = 1",
                "data=" + saved("units.csv", "t,u\n" + row + "\n0,1\n2,5\n")});
  };
  for (const char* units : {"h,mg/L", "[ms],[1/s]", "(fortnights),(K)"})
    EXPECT_THAT(with(units).pde.data.at(0).values, ElementsAre(1, 5)) << units;
  for (const char* fault : {"s,3", "(1),(3)", "#REF!,#REF!"})
    EXPECT_THAT(refusal([&] { with(fault); }), HasSubstr("line 2")) << fault;
}

TEST(Data, AreFoundByTheirNamesInAFileOrInLists) {
  const Edits system = {R"(fields=["u", "v", "w"])", "equation=u_t = v*w"};
  const auto with = [&](const std::string& data) {
    return heat({system[0], system[1], "data=" + data});
  };
  saved("measured.csv", "sensor;w;t (s);Y;x;u\r\nA;7;3;2;1;4,5\r\nB;8;0;0;0;5\r\n");
  const Problem problem = with(R"([{"file": "measured.csv", "noise": {"w": 0.1}}])");
  const Problem listed = with(
      R"([{"x": [1, 0], "y": [2, 0], "t": [3, 0], "u": [4.5, 5], "w": [7, 8], "noise": {"w": 0.1}}])");
  EXPECT_EQ(listed.fingerprint, problem.fingerprint);
  for (const Problem& read : {problem, listed, read_problem(problem.text)}) {
    ASSERT_EQ(read.pde.data.size(), 2);
    EXPECT_THAT(read.pde.data[0].values, ElementsAre(4.5, 5));
    EXPECT_FALSE(read.pde.data[0].noise);
    EXPECT_EQ(read.pde.data[1].name, "data[0].w");
    EXPECT_EQ(read.pde.data[1].noise, 0.1);
    EXPECT_THAT(read.pde.data[1].points, ElementsAre(1, 2, 3, 0, 0, 0));
  }
}

TEST(References, AreGivenByField) {
  const Edits system = {R"(fields=["u", "U"])", R"(equation=["u_t = U", "U = u_x"])"};
  const Problem formulas = heat({system[0], system[1], R"(reference={"U": "2*t"})"});
  EXPECT_FALSE(formulas.compared_formula(0));
  EXPECT_EQ(value_at(formulas.compared_formula(1).value(), {0, 0, 3}), 6);
  const Problem table =
      heat({system[0], system[1], "reference.file=" + saved("known.csv", "x,y,t,U\n0,0,1,5\n")});
  EXPECT_EQ(table.references.at(0).field, 1);
  EXPECT_EQ(table.references.size(), 1);
  EXPECT_FALSE(heat({"exact=x"}).exact);
  EXPECT_TRUE(heat({"exact=x"}).compared_formula());
}

TEST(Typed, TheDescriptionShowsHowItWasRead) {
  const std::string text =
      describe(heat({"constants.nu=1/4", "equation=u_t + diff(u^2, x)/2 = nu*lap(u) - (x - t)",
                     "boundary[0].on=ymax", "boundary[0].where=x > 0.5"}));
  EXPECT_THAT(text,
              AllOf(HasSubstr("nonlinear, of order 2"),
                    HasSubstr("read as u_t + (u*u_x + u*u_x)/2 = 0.25*lap(u) - (x - t)"),
                    HasSubstr("on ymax, where 0.5 < x"),
                    HasSubstr("No condition on xmin, xmax and ymin"), HasSubstr("t from 0 to 3")));
  EXPECT_THAT(describe(steady({"equation=lap(u) = 1"})), HasSubstr("built-in poisson"));
}

TEST(TypedMistakes, InEquations) {
  expect_named(
      heat, {{{"equation=u_t = v_xx"}, "equation", "unknown field \"v\""},
             {{"equation=u_t = nu*u_xx"}, "equation", "unknown field or name \"nu\""},
             {{"equation=u_t = k*u_xx"}, "equation", "under \"constants\""},
             {{"equation=i*u_t = u_xx"}, "equation", "complex unknown"},
             {{"equation=u_t = uxx"}, "equation", "written u_xx"},
             {{"equation=du/dt = 1"}, "equation", "derivatives are written"},
             {{"equation=∂u/∂t = 1"}, "equation", "u_x or diff"},
             {{"equation=u_t = ∇²u"}, "equation", "lap(u)"},
             {{"equation=u_t = u_rr"}, "equation", "call a radius x"},
             {{"equation=u_t = curl(u)"}, "equation", "its components"},
             {{"equation=u_t = delta(x - 0.5)"}, "equation", "a small width"},
             {{"equation=u_t = u^2'"}, "equation", "(u^2)'"},
             {{"equation=u_t = u_zz"}, "equation", "no coordinate z"},
             {{"equation=u_t - u_xx"}, "equation", "one ="},
             {{"equation=u_t = u_xxxxx"}, "equation", "order 5, and the limit is 4"},
             {{"equation=u_t = diff(u, x, 99)"}, "equation", "limit"},
             {{"equation=u_t = diff(u, u)"}, "equation", "diff takes"},
             {{R"(ranges={"k": [1, 2]})", "equation=u_t = diff(u, k)"}, "equation", "range k"},
             {{"equation=u_t = grad(u)"}, "equation", "a vector"},
             {{"equation=u_t = div(u)"}, "equation", "2 components"},
             {{"equation=u_t = laplacian(u)"}, "equation", "\"lap\""},
             {{"equation=u' = 1"}, "equation", "several variables"},
             {{"equation=u_t = u_n"}, "equation", "normal"},
             {{"equation=u_t = mean(u)"}, "equation", "\"constraints\""},
             {{"equation=u_t = u*sqrt(t - 1)"}, "equation", "not finite"},
             {{"equation=x = 1"}, "equation", "no field"},
             {{"time=null", "initial=null"}, "equation", "\"time\""},
             {{R"(equation=["u_t = 1", "u_x = 1"])"}, "equation", "2 equations for 1 field"},
             {{R"(fields=["u", "v"])", "equation=u_t = v"}, "equation", "1 equation for 2 fields"},
             {{R"(fields=["u", "v"])"}, "fields", "the field v"},
             {{"parameters.k=1"}, "parameters", "the parameter k"}});
}

TEST(TypedMistakes, InConditions) {
  expect_named(
      heat,
      {{{"initial=null"}, "", "1 initial condition, for u"},
       {{"equation=u_tt = lap(u)"}, "initial", "2 initial conditions, for u and u_t"},
       {{R"(initial=["u = 0", "u_t = 0"])"}, "initial", "has 2"},
       {{"equation=u_tt = lap(u)", R"(initial=["u = 0", "u = 1"])"}, "initial", "for u_t"},
       {{"initial=u(x, y, 0) = 1"}, "initial", "only at the point itself"},
       {{"boundary[0].condition=u_x(0, y, t) = 1"}, "boundary[0].condition", "so write u_x or"},
       {{"boundary=u = 0"}, "boundary", R"([{"condition": "u = 0"}])"},
       {{"boundary[0]=u = 0"}, "boundary[0]", R"("condition": "u = 0"})"},
       {{"boundary[0].type=dirichlet"}, "boundary[0].type", "\"u = 0\""},
       {{"boundary[0].condition=diff(u_n, x) = 0"}, "boundary[0].condition", "no derivative"},
       {{"boundary[0].where=y > 5"}, "boundary[0].where", "nowhere"},
       {{"boundary[0].where=u > 0"}, "boundary[0].where", "depends on a field"},
       {{"boundary[0].on=xmin", "domain.periodic=x"}, "boundary[0].on", "periodic"},
       {{"domain.periodic=t"}, "domain.periodic", "unknown axis"},
       {{"constraints[0].condition=u = 0"}, "constraints[0].condition", "\"at\""},
       {{"constraints[0].condition=mean(u) = x"}, "constraints[0].condition", "inside integral"},
       {{"constraints[0].condition=mean(u)^2 = 1"}, "constraints[0].condition", "linear"},
       {{"time=[1, 1]"}, "time", "above its start"},
       {{"probes=[[0, 0]]"}, "probes[0]", "x, y and t"},
       {{"probes=[[0, 0, 4]]"}, "probes[0]", "t runs from 0 to 3"}});
  expect_named(steady,
               {{{R"(equation={"minimize": "u_xx^2"})", "boundary=null"},
                 "equation.minimize",
                 "needs the value"},
                {{R"(equation={"minimize": "u_x^2"})", "constraints[0].condition=mean(u^2) = 1"},
                 "constraints[0]",
                 "multiplier"}});
}

TEST(TypedMistakes, ASourceThatNoPointWouldMeet) {
  expect_named(heat, {{{"equation=u_t = lap(u) + 9*(x == 0.5)"}, "equation", "no extent"},
                      {{"equation=u_t = lap(u) - u*(t == 1)"}, "equation", "no extent"},
                      {{"initial=u = if(y == 1, 5, 0)"}, "initial", "no extent"},
                      {{"boundary[0].condition=u_n = (t == 2)"}, "boundary[0]", "no extent"}});
  for (const char* edit :
       {"equation=u_t = if(x == 0, u_xx, u_x/x)", "initial=u = (t == 0)*(x > 0.5)",
        "initial=u = if(x == 0.5, 1, sin(x - 0.5)/(x - 0.5))",
        "boundary[0].condition=u = (y == 2)*(t >= 1)"}) {
    EXPECT_NO_THROW(heat({edit})) << edit;
  }
  EXPECT_NO_THROW(heat({"domain.min=0", "domain.max=1", "boundary[0].condition=u = (x == 1)"}));
  EXPECT_NO_THROW(steady({"domain.min=0", "domain.max=1", "boundary[0].condition=u = (x == 1)"}));
  EXPECT_NO_THROW(ode({"equation=u' = (t > 1)", "initial=u = (t == 0)"}));
}

TEST(TypedMistakes, InNames) {
  expect_named(
      heat,
      {{{"constants.t=1"}, "constants.t", "built in"},
       {{R"(fields=["x1"])"}, "fields[0]", "built in"},
       {{R"(fields=["u", "u"])"}, "fields[1]", "already"},
       {{R"(fields=["u_x", "u"])"}, "fields[0]", "derivative"},
       {{R"(fields=["sin"])"}, "fields[0]", "another name"},
       {{R"(fields=["u, v"])"}, "fields[0]", "one name"},
       {{R"j(fields=["u", "a(q)"])j"}, "fields[1]", "unknown input"},
       {{"constants.u_t=1"}, "constants.u_t", "derivative"},
       {{"constants.k=1", "parameters.k=1"}, "constants.k", "already"},
       {{"parameters.E=1", "equation=u_t = E + e"}, "equation", "\"e\""},
       {{R"(parameters.k={"start": 0, "positive": true})"}, "parameters.k.start", "above 0"}});
}

TEST(Typed, APrimeMayHaveItsInputAfterIt) {
  const Problem problem = ode({"equation=u''(t) = -u(t)", R"j(initial=["u = 0", "u'(t) = 1"])j"});
  for (std::size_t index = 0; index < 3; ++index)
    EXPECT_THAT(residuals(problem, index, {"sin(t)"}), vanish());
}

TEST(TypedMistakes, InOrdinaryEquations) {
  expect_named(ode, {{{"equation=y' = -y"}, "equation", R"("fields": ["y"])"},
                     {{"equation=du/dt = -u"}, "equation", "written u_t or u_tt"},
                     {{"equation=N' = -N"}, "equation", R"("fields": ["N"])"},
                     {{"equation=u'' = -u", "initial=u'(0) = 1"}, "initial", "so write u' or"}});
}

TEST(TypedMistakes, InTablesWithNoCoordinates) {
  const Edits decay = {"equation=u' = -u", "initial=u = 1"};
  expect_named(
      ode,
      {{{decay[0], decay[1], "data=" + saved("days.csv", "day,u\n0,1\n")}, "data", "named t and u"},
       {{decay[0], decay[1], "tables.g=" + saved("cell.csv", "t,g\noops,1\n1,2\n2,2\n")},
        "tables.g",
        "line 2: t is"},
       {{decay[0], decay[1], "tables.g=" + saved("gap.csv", "t,g\n0,\n1,2\n")},
        "tables.g",
        "g is missing"}});
  EXPECT_NO_THROW(ode({"equation=u' = g(t)", decay[1],
                       "tables.g=" + saved("notes.csv", ",t,g,note\n0,0,1,new\n1,3,2,old\n")}));
}

TEST(TypedMistakes, InTables) {
  const auto data = [](const std::string& name, const std::string& text) {
    return Edits{"data[0].file=" + saved(name, text)};
  };
  const std::string line = R"(tables.a={"x": [0, 0.25, 0.5], "a": [1, 2, 3]})";
  expect_named(
      heat, {{data("late.csv", "x,y,t,u\n0,0,0,1\n0,0,4,1\n"), "data[0].file", "row 2"},
             {data("timeless.csv", "x,y,u\n0,0,1\n"), "data[0].file", "named t"},
             {data("other.csv", "x,y,t,v\n0,0,0,1\n"), "data[0].file", "named u"},
             {{R"(data={"x": [0], "y": [0], "t": [0], "v": [1]})"}, "data", "unknown column \"v\""},
             {{R"(data={"x": [0], "y": [0, 1]})"}, "data.y", "2 numbers"},
             {{R"(data={"x": [null]})"}, "data.x[0]", "a number"},
             {{line, "initial=u = a(x)"}, "initial", "only from 0 to 0.5"},
             {{line, "equation=u_t = a(u)"}, "equation", "at a field"},
             {{line, "initial=u = a(x, y)"}, "initial", "takes 1 argument"},
             {{R"(tables.a={"x": [0, 1, 0], "y": [0, 0, 1], "a": [1, 2, 3]})"},
              "tables.a",
              "fill a grid"},
             {{R"(tables.a={"x": [0, 1, 1], "a": [1, 2, 3]})"}, "tables.a", "repeats"}});
}

}  // namespace
}  // namespace biritz
