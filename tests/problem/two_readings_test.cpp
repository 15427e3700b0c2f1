#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <numbers>

#include "solvers/problem/describe.h"
#include "solvers/problem/reader.h"
#include "tests/problem/support.h"

namespace biritz {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Changes = std::vector<std::string>;

Problem slab(const Changes& changes, Doubts doubts = Doubts::refuse) {
  return read_problem(R"({"domain": {"type": "box", "min": [0, 0], "max": [1, 1]},
                          "equation": {"type": "plate", "rigidity": 1, "load": 1},
                          "boundary": [{"type": "simply_supported"}]})",
                      "slab.json", changes, doubts);
}

std::string objection_to(const Changes& changes) {
  return refusal([&] { slab(changes); });
}

Changes beam_with(const std::string& keys) {
  return {R"(domain={"type": "box", "min": 0, "max": 3})",
          fmt::format(R"(equation={{"type": "plate", {}}})", keys)};
}

TEST(Beams, TakeTheirRigidityAndTheirStressFromTheSection) {
  const auto plate = [](const std::string& keys) { return slab(beam_with(keys)).equation.plate; };
  const Plate rectangle = plate(R"("youngs_modulus": 12, "thickness": 2, "width": 3)");
  EXPECT_DOUBLE_EQ(rectangle.rigidity, 24);
  EXPECT_EQ(rectangle.section_modulus, 2);
  EXPECT_EQ(plate(R"("rigidity": 5, "thickness": 2, "width": 3)").section_modulus, 2);
  EXPECT_EQ(plate(R"("rigidity": 5, "thickness": 2, "section_modulus": 7)").section_modulus, 7);
  EXPECT_FALSE(plate(R"("rigidity": 5, "thickness": 2, "poisson_ratio": 0.3)").section_modulus);

  const Plate strip = plate(R"("youngs_modulus": 1, "thickness": 3, "poisson_ratio": 0.5)");
  EXPECT_DOUBLE_EQ(strip.rigidity, 3);
  EXPECT_EQ(strip.section_modulus, 1.5);
  EXPECT_THAT(describe(slab(beam_with(R"("rigidity": 5)"))), Not(HasSubstr("Poisson")));
}

TEST(Beams, GetNoSectionThatNobodyGave) {
  for (const auto& [keys, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"("youngs_modulus": 1, "thickness": 1)", R"(give its "width")"},
           {R"("youngs_modulus": 1, "thickness": 1, "width": 1, "poisson_ratio": 0)",
            "two readings"},
           {R"("youngs_modulus": 1, "thickness": 1, "section_modulus": 1)", "Give EI"},
           {R"("rigidity": 1, "width": 1)", "its depth"},
           {R"("rigidity": 1, "thickness": 1, "width": 1, "section_modulus": 1)", "not both"}}) {
    EXPECT_THAT(objection_to(beam_with(keys)), HasSubstr(cause));
  }
  EXPECT_THAT(objection_to({"equation.width=1"}), HasSubstr("only a beam"));
}

TEST(Indices, AreRefusedWhereTheyCouldCountFromZero) {
  for (const char* load : {"x[1]", "x*X[2 - 1]", "x[k]", "sum(i, x[i]*x[1])", "y + x[ 1.0 ]"}) {
    EXPECT_THAT(
        objection_to({"constants.k=1", fmt::format("equation.load={}", load)}),
        AllOf(HasSubstr("equation.load: x[1] has two readings"), HasSubstr("Write x or y")));
  }
  EXPECT_THAT(objection_to({"constants.a=2*b", "constants.b=x[1]", "equation.load=a"}),
              HasSubstr("constants.b: x[1]"));
  EXPECT_THAT(objection_to({"domain.min=[0, 0, 0, 0]", "domain.max=[1, 1, 1, 1]",
                            R"(equation={"type": "poisson", "f": "x[1]"})",
                            R"(boundary=[{"type": "dirichlet", "u": "x[3]"}])"}),
              AllOf(HasSubstr("boundary[0].u: x[3]"), HasSubstr("Write x3 or x4")));
  EXPECT_THAT(objection_to({"equation.load=x[0]*x[1]"}), HasSubstr("indices count from 1"));
}

TEST(Indices, PassWhereTheyHaveOneReading) {
  for (const Changes& changes :
       std::vector<Changes>{{"equation.load=x[1]*x[2]"},
                            {"equation.load=x[1]", "boundary[0].u=x[2]"},
                            {"equation.load=sum(i, x[i]*x[3 - i]) + x1"},
                            beam_with(R"("rigidity": 1, "load": "x[1]")")}) {
    EXPECT_EQ(objection_to(changes), "");
  }
}

TEST(Exact, MayNotChangeAProblemThatItDoesNotSolve) {
  const std::string bump = "exact=0.003*sin(pi*x)*sin(pi*y)";
  const std::string patch =
      R"(equation.patch_loads=[{"region": {"type": "ball", "center": [0.5, 0.5], "radius": 0.3}, "load": 1}])";
  for (
      const Changes& changes : std::vector<Changes>{
          {bump, "boundary[0].type=clamped"},
          {"exact=x*(1 - x)*y*(1 - y)/15"},
          {bump, "boundary[0].type=clamped", "equation.load=null", patch},
          {bump, "boundary[0].type=clamped", "boundary[0].slope=0", "equation.load=null"},
          {"exact=1e-20*x*y", "equation.load=1e-20"},
          {R"(equation={"type": "poisson", "f": 0})", "exact=y",
           R"j(boundary=[{"on": "ymax", "type": "dirichlet", "u": "sin(pi*x)"}, {"type": "dirichlet"}])j"}}) {
    EXPECT_THAT(objection_to(changes), AllOf(HasSubstr("exact: "), HasSubstr("\"reference\"")));
  }
}

TEST(Exact, PassesIfItSolvesTheProblemOrSuppliesNothing) {
  EXPECT_THAT(slab({"exact=0.003*sin(pi*x)*sin(pi*y)"}).taken_from_exact, IsEmpty());
  EXPECT_THAT(slab({"exact=sin(pi*x)*sin(pi*y)",
                    R"j(equation={"type": "biharmonic", "f": "389.6*sin(pi*x)*sin(pi*y)"})j",
                    "boundary[0].type=clamped"})
                  .taken_from_exact,
              ElementsAre("\"slope\" on xmin, xmax, ymin and ymax"));
  EXPECT_EQ(objection_to({"exact=exp(30*x)*cos(30*y)", "equation.load=0"}), "");
  EXPECT_EQ(objection_to({"exact=x^4/24", "boundary[0].u=x^4/24", "equation.load=null"}), "");
}

TEST(Exact, MayNotMoveTheSupportsOfALoadedPlate) {
  const std::string strip = "exact=x^2*(1 - x)^2/24";
  const std::string clamped = "boundary[0].type=clamped";
  for (const Changes& changes : std::vector<Changes>{
           {strip, clamped},
           {"exact=(1 - x^2 - y^2)^2/64",
            R"(domain={"type": "ball", "center": [0, 0], "radius": 1})"},
           {"exact=sin(pi*x)*sin(pi*y)", "equation.load=4*pi^4*sin(pi*x)*sin(pi*y)", clamped},
           {strip, R"(domain={"type": "box", "min": 0, "max": 1})"}}) {
    EXPECT_THAT(objection_to(changes),
                AllOf(HasSubstr("not the supports"), HasSubstr("\"reference\"")));
  }
  for (const Changes& changes :
       std::vector<Changes>{{strip, clamped, R"(equation={"type": "biharmonic", "f": 1})"},
                            {"exact=x^2", "equation.load=null",
                             R"(equation.point_loads=[{"at": [0.5, 0.5], "force": 1}])"}}) {
    EXPECT_THAT(slab(changes).warnings, ElementsAre(HasSubstr("\"reference\"")));
  }
  EXPECT_THAT(slab({"exact=x^3*y", "equation.load=null", "boundary[0].type=free"}).warnings,
              IsEmpty());
}

TEST(Reference, IsLoadedFromBesideTheProblemAndLeftOutOfItsText) {
  const std::string folder = testing::TempDir();
  std::ofstream(folder + "reference_beside.csv") << "u,y,x\n7,0.25,0.5\n";
  const Problem problem =
      read_problem(slab({}).text, folder + "slab.json", {"reference.file=reference_beside.csv"});
  EXPECT_THAT(problem.references.at(0).points, ElementsAre(0.5, 0.25));
  EXPECT_THAT(problem.references.at(0).values, ElementsAre(7));
  EXPECT_THAT(describe(problem), HasSubstr("a table of 1 row"));
  EXPECT_EQ(problem.text, slab({}).text);
}

TEST(Reference, SuppliesNoDataAndLeavesTheFingerprint) {
  for (const char* reference : {"reference=1 + x", R"(reference={"u": "1 + x"})"}) {
    const Problem problem = slab({reference});
    EXPECT_EQ(value_at(problem.compared_formula().value(), {2, 0}), 3);
    EXPECT_TRUE(problem.conditions[0].datum(Trace::value).is_zero());
    EXPECT_EQ(problem.fingerprint, slab({}).fingerprint);
  }
  EXPECT_THAT(objection_to({"reference=x", "exact=x"}), HasSubstr("not both"));
  EXPECT_THAT(objection_to({"reference={}"}), HasSubstr("either"));
  EXPECT_THAT(objection_to({"reference=1/(x - 0.3)"}), HasSubstr("not finite"));
}

/// `chords` equal chords of an arc of so many degrees, closed by one more unless it is whole.
std::string arc_of(int chords, double degrees, double radius = 1) {
  std::string vertices;
  for (int i = 0; i <= chords; ++i) {
    const double angle = degrees * std::numbers::pi / 180 * i / chords;
    vertices += fmt::format("{}[{:.4f}, {:.4f}]", i > 0 ? ", " : "", radius * std::cos(angle),
                            radius * std::sin(angle));
  }
  return fmt::format(R"({{"type": "polygon", "vertices": [{}]}})", vertices);
}

TEST(Chords, OfASupportedCurveNeedToBeCalledCorners) {
  const std::string round = "domain=" + arc_of(16, 360);
  for (
      const Changes& changes : std::vector<Changes>{
          {round},
          {"domain=" + arc_of(10, -360)},
          {"domain=" + arc_of(4, 90)},
          {R"(domain={"type": "polygon", "vertices": [[0, 0], [4, 0], [4, 3], [3.707, 3.707], [3, 4], [0, 4]]})"},
          {R"(domain={"type": "polygon", "vertices": [[0, 1], [0, -1], [4, -1], [4.866, -0.5], [4.866, 0.5], [4, 1]]})"},
          {round, "boundary[0].type=guided"},
          {round, R"(boundary[0]={"type": "elastic", "stiffness": 1e12})"}}) {
    EXPECT_THAT(objection_to(changes), AllOf(HasSubstr("domain: "), HasSubstr("\"smooth\"")));
  }
  EXPECT_THAT(objection_to({"domain.min=[-1, -1]", "domain.holes[0]=" + arc_of(12, 360, 0.5)}),
              HasSubstr("domain.holes[0]: "));
  EXPECT_EQ(objection_to({round, "domain.smooth=false"}), "");
  EXPECT_EQ(objection_to({round, "domain.smooth=true"}), "");
}

TEST(Chords, PassWhereTheCurveGivesTheSameOrTheCornersArePlain) {
  const std::string round = "domain=" + arc_of(16, 360);
  for (
      const Changes& changes : std::vector<Changes>{
          {"domain=" + arc_of(8, 360)},
          {round, "boundary[0].type=clamped"},
          {round, R"(boundary[0]={"type": "elastic", "stiffness": 10})"},
          {R"(domain={"type": "polygon", "vertices": [[0, 0], [1, -1e-6], [2, -1.5e-6], [3, -1e-6], [4, 0], [2, 3]]})"}}) {
    EXPECT_EQ(objection_to(changes), "");
  }
}

TEST(StoredProblems, KeepTheirReadingAndTheirDoubt) {
  const Problem beam = slab(beam_with(R"("youngs_modulus": 10.92, "thickness": 1)"), Doubts::keep);
  EXPECT_DOUBLE_EQ(beam.equation.plate.rigidity, 1);
  EXPECT_THAT(beam.doubts, ElementsAre(HasSubstr("two readings")));
  EXPECT_EQ(value_at(slab({"equation.load=x[1]"}, Doubts::keep).equation.source, {2, 3}), 2);
}

}  // namespace
}  // namespace biritz
