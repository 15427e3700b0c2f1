#include <gmock/gmock.h>

#include <random>
#include <sstream>

#include "solvers/fundamental/cases/case_solutions.h"
#include "solvers/fundamental/cases/envelope.h"
#include "solvers/storage/model_file.h"
#include "tests/plate/solved.h"

namespace biritz::testing {
namespace {

using ::testing::HasSubstr;

const SolvedCase& case_of(const Solved& solved, const char* name) {
  return cases_of(*solved.result.solution)[case_named(solved.problem.equation.plate.cases, name)];
}

double deflection(const SolvedCase& solved, const Point& at) {
  return solved.solution->evaluate(at, {}, 1).value[0];
}

std::vector<PlateSummary> summaries_of(const Solved& solved) {
  std::vector<const Solution*> solutions;
  for (const SolvedCase& each : cases_of(*solved.result.solution))
    solutions.push_back(each.solution.get());
  return summarize_plates(solutions, 1);
}

/// Against a plain problem that should have the same answer.
void expect_same(const SolvedCase& found, const Solved& plain) {
  ASSERT_TRUE(found.has_converged && plain.converged()) << plain.result.reason;
  const double error =
      plain.error_against(found.solution->evaluate(plain.test_points(), {}, 1).value);
  EXPECT_LT(error, 1e-12 + 3 * (*found.estimated_error + *plain.result.estimated_error));
}

TEST(LoadCases, TakeEveryKindOfLoadSlowly) {
  const auto loads = [](double a, double b) {
    return std::array{
        fmt::format(R"j("load": "{0}*(1 + x*y)", "point_loads": [{{"at": [1, 1], "force": {0}}},
                        {{"at": [0, 0.5], "force": {0}}}, {{"at": [0.5, 0.5], "force": {0}}}])j",
                    a),
        fmt::format(
            R"j("patch_loads": [{{"region": {{"type": "ball", "center": [0.6, 0.4], "radius": 0.2}}, "load": {0}}}],
                        "line_loads": [{{"from": [1, 0], "to": [1, 0.5], "load": "{0}*y"}},
                                       {{"from": [0.3, 0.7], "to": [0.7, 0.7], "load": {0}}}])j",
            b)};
  };
  const Solved solved(plate_text(
      kUnitSquare,
      fmt::format(
          R"("cases": {{"a": {{{}}}, "b": {{{}}}}}, "combinations": {{"c": {{"a": 1.5, "b": -4}}}})",
          loads(1, 1)[0], loads(1, 1)[1]),
      kCantilever));
  const Solved sum(
      plate_text(kUnitSquare, loads(1.5, -4)[0] + ", " + loads(1.5, -4)[1], kCantilever));
  expect_same(case_of(solved, "b"), Solved(plate_text(kUnitSquare, loads(1, 1)[1], kCantilever)));
  expect_same(case_of(solved, "c"), sum);
  const std::vector<PlateSummary> summaries = summaries_of(solved);
  EXPECT_NEAR(summaries[0].total_load, 4.25, 1e-9);
  for (const PlateSummary& summary : summaries)
    EXPECT_NEAR(summary.total_reaction / summary.total_load, 1, 1e-5);
  EXPECT_NEAR(range_of(summaries[2], "u").max->value, range_of(sum.summary(), "u").max->value,
              1e-6);
}

TEST(LoadCases, HoldSettlementsAndEdgeDataOnce) {
  for (const auto& [domain, pin] :
       {std::pair(kUnitBeam, "0.5"), std::pair(kUnitSquare, "[0.5, 0.5]")}) {
    const auto under = [&, domain = domain, pin = pin](std::string_view loads) {
      return Solved(plate_text(
          domain, fmt::format(R"("supports": [{{"at": {}, "u": 0.002}}], {})", pin, loads),
          R"({"type": "simply_supported", "u": "0.001*x"})"));
    };
    const Solved solved = under(R"("cases": {"a": {"load": 1}, "b": {"load": "x"}, "none": {}},
                                   "combinations": {"c": {"a": 2, "b": 3}})");
    expect_same(case_of(solved, "none"), under(R"("load": 0)"));
    expect_same(case_of(solved, "a"), under(R"("load": 1)"));
    expect_same(case_of(solved, "c"), under(R"("load": "2 + 3*x")"));
  }
}

TEST(LoadCases, ThatNearlyCancelHaveALargerError) {
  const auto with_rest = [](double rest) {
    return Solved(plate_text(
        kUnitDisc,
        fmt::format(
            R"("cases": {{"a": {{"load": 1}}, "b": {{"load": {}}}}}, "combinations": {{"c": {{"a": -1, "b": 1}}}})",
            1 + rest),
        kClamped));
  };
  const Solved near = with_rest(0x1p-20);
  EXPECT_TRUE(near.converged());
  const SolvedCase& rest = case_of(near, "c");
  EXPECT_GT(*rest.estimated_error, 1e-9);
  EXPECT_NEAR(deflection(rest, {0, 0}) / 0x1p-26, 1, 3 * *rest.estimated_error);

  const Solved nearer = with_rest(0x1p-40);
  EXPECT_THAT(nearer.result.reason, HasSubstr(R"(under "c", its cases nearly cancel)"));
  EXPECT_TRUE(case_of(nearer, "a").has_converged);
  EXPECT_FALSE(case_of(nearer, "c").has_converged);
}

Envelope envelope_for(const Solved& solved) {
  const std::vector<PlateSummary> summaries = summaries_of(solved);
  std::vector<CaseSummary> named;
  named.reserve(summaries.size());
  for (const PlateSummary& summary : summaries)
    named.push_back({solved.problem.equation.plate.cases[named.size()].name, &summary});
  return envelope_of(named);
}

TEST(Envelopes, NameThePatternThatGovernsABeam) {
  const Envelope envelope = envelope_for(Solved(plate_text(box_to("2"), R"j("supports": [{"at": 1}],
      "cases": {"left": {"load": "x < 1"}, "right": {"load": "0.5*(x > 1)"}},
      "combinations": {"both": {"left": 1, "right": 2}})j",
                                                           kSupported)));
  const QuantityRange& moment = envelope.ranges[1];
  EXPECT_NEAR(moment.min->value, -1.0 / 8, 1e-9);
  EXPECT_EQ(moment.min->load_case, "both");
  EXPECT_NEAR(moment.max->value, 49.0 / 512, 1e-9);
  EXPECT_EQ(moment.max->load_case, "left");
  const ReactionRange& far_end = envelope.reactions.back();
  EXPECT_NEAR(far_end.min.value, -1.0 / 16, 1e-9);
  EXPECT_EQ(far_end.min.load_case, "left");
}

TEST(Envelopes, AreUnboundedWhereAnyCaseIs) {
  const Envelope envelope = envelope_for(Solved(plate_text(
      kUnitDisc,
      R"("cases": {"even": {"load": 100}, "point": {"point_loads": [{"at": [0, 0], "force": 1}]}})",
      kClamped)));
  const QuantityRange& moment = envelope.ranges[1];
  EXPECT_FALSE(moment.max);
  EXPECT_NEAR(moment.min->value, -12.5, 1e-5);
  EXPECT_NEAR(moment.design->max->value, 130.0 / 16, 1e-5);
  EXPECT_EQ(moment.design->max->load_case, "even");
}

TEST(Envelopes, WithholdWhatARoughCaseCouldGovern) {
  const PlateSummary sure{{{.quantity = "qx", .min = Extreme{-5}, .max = Extreme{5}}}};
  const PlateSummary rough{{{.quantity = "qx", .unconverged = {{{-1}, -1, 2}, {{4}, 1, 6}}}}};
  const QuantityRange range =
      envelope_of(std::vector<CaseSummary>{{"sure", &sure}, {"rough", &rough}}).ranges[0];
  EXPECT_EQ(range.min->load_case, "sure");
  EXPECT_FALSE(range.max);
  EXPECT_EQ(range.unconverged.at(0).load_case, "rough");
}

TEST(LoadCases, AreStoredTogetherAndApart) {
  const Solved solved(plate_text(kUnitDisc, R"("cases": {"G": {"load": 1}, "g": {"load": "x"}},
      "combinations": {"G-g": {"G": 2, "g": -1}})",
                                 kClamped));
  const auto stored = [](const Model& model) {
    std::istringstream file(encode_model(model));
    return decode_model(file, "model");
  };
  const Model whole = stored(model_of(solved.problem, solved.result));
  EXPECT_THROW(static_cast<void>(whole.solution->evaluate(Point{0, 0}, {}, 1)), InputError);
  const Model one = stored(model_of_case(whole, "G-g"));
  const SolvedCase& fresh = case_of(solved, "G-g");
  EXPECT_EQ(one.estimated_error, fresh.estimated_error);
  EXPECT_DOUBLE_EQ(one.solution->evaluate(Point{0.3, 0}, {}, 1).value[0],
                   deflection(fresh, {0.3, 0}));
  expect_same(fresh, Solved(one.problem.text));
}

TEST(LoadCases, AreRefusedWithTheCause) {
  const auto refusal = [](std::string_view keys, std::string_view more = "") -> std::string {
    try {
      check_solvable(read_problem(plate_text(kUnitSquare, keys, kClamped, more)), {});
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  };
  const std::string cases = R"("cases": {"dead": {"load": 1}})";
  EXPECT_THAT(refusal(cases + R"(, "load": 2)"), HasSubstr("equation.load: beside"));
  EXPECT_THAT(refusal(cases + R"(, "combinations": {"c": {"daed": 1}})"),
              HasSubstr("combinations.c.daed: unknown case"));
  EXPECT_THAT(refusal(cases + R"(, "combinations": {"dead": {"dead": 1}})"),
              HasSubstr("a case has this name"));
  EXPECT_THAT(refusal(R"("combinations": {"c": {"a": 1}})"), HasSubstr(R"(needs "cases")"));
  EXPECT_THAT(refusal(cases, R"("exact": "x")"), HasSubstr("fits none"));
  EXPECT_THAT(refusal(cases, R"("solver": {"method": "fcdnn"})"), HasSubstr("equation.case=dead"));
  EXPECT_THAT(refusal(cases, R"("analysis": {"type": "buckling", "nx": -1})"),
              HasSubstr("equation.cases"));
  EXPECT_THAT(
      refusal(R"("cases": {"a": {"line_loads": [{"from": [2, 0], "to": [3, 0], "load": 1}]}})"),
      HasSubstr("equation.cases.a.line_loads[0]"));
  EXPECT_THAT(refusal(R"("cuts": [{"from": [2, 0], "to": [3, 0]}])"),
              HasSubstr("cuts[0]: this cut misses"));
}

/// A plate with two arcs and a fillet, on a wall, a pin and a column, each rigid or sprung.
class RoundedSlab : public ::testing::TestWithParam<int> {
 protected:
  double between(double low, double high) { return std::lerp(low, high, random_() / 0x1p32); }
  Point around(double x, double y) {
    const double across = between(-0.08, 0.08);
    return {x + across, y + between(-0.08, 0.08)};
  }
  static std::string text(const Point& at) { return fmt::format("[{}, {}]", at[0], at[1]); }

  Solved under(const std::string& loads) {
    const std::array bulges{around(1, -0.2), around(2.3, 0.7)};
    const std::array places{around(1.1, 0.9), around(1.7, 0.4), around(0.4, 0.3), around(0.4, 0.9)};
    const std::array supports{
        fmt::format(R"("at": {})", text(places[0])),
        GetParam() % 2 == 0
            ? fmt::format(R"("region": {{"type": "ball", "center": {}, "radius": 0.1}})",
                          text(places[1]))
            : fmt::format(R"("from": {}, "to": {})", text(places[2]), text(places[3]))};
    const double stiffness = between(100, 2000);
    return Solved(plate_text(
        fmt::format(
            R"({{"type": "polygon", "vertices": [[0, 0], {{"through": {}}}, [2, 0], {{"through": {}}}, [2, 1.5], {{"at": [0, 1.5], "fillet": 0.4}}]}})",
            text(bulges[0]), text(bulges[1])),
        fmt::format(R"({}, "supports": [{{{}, "stiffness": {}}}, {{{}}}])", loads,
                    supports[GetParam() / 2 % 2], stiffness, supports[1 - GetParam() / 2 % 2]),
        R"({"on": "edge2", "type": "simply_supported"}, {"type": "free"})"));
  }

 private:
  std::mt19937 random_{static_cast<unsigned>(GetParam())};
};

TEST_P(RoundedSlab, IsReciprocalInEquilibriumAndSuperposesSlowly) {
  const Point inner = around(1, 0.4);
  const Point on_edge{between(0.8, 1.5), 1.5};
  const double factor = between(-3, 3);
  const Solved solved = under(fmt::format(
      R"("cases": {{"a": {{"point_loads": [{{"at": {}, "force": 1}}]}},
                    "b": {{"point_loads": [{{"at": {}, "force": 1}}]}}, "even": {{"load": 1}}}},
         "combinations": {{"sum": {{"a": {}, "even": 2}}}})",
      text(inner), text(on_edge), factor));
  ASSERT_TRUE(solved.converged()) << solved.result.reason;
  const SolvedCase& a = case_of(solved, "a");
  const SolvedCase& b = case_of(solved, "b");
  const double size = std::sqrt(deflection(a, inner) * deflection(b, on_edge));
  EXPECT_NEAR(deflection(a, on_edge), deflection(b, inner), 2e-6 * size);
  EXPECT_NEAR(deflection(case_of(solved, "sum"), inner),
              factor * deflection(a, inner) + 2 * deflection(case_of(solved, "even"), inner),
              1e-6 * size);
  const double area = solved.problem.domain.volume();
  const std::array loads{1.0, 1.0, area, factor + 2 * area};
  const std::vector<PlateSummary> summaries = summaries_of(solved);
  for (std::size_t i = 0; i < loads.size(); ++i) {
    EXPECT_NEAR(summaries[i].total_load, loads[i], 1e-8);
    EXPECT_NEAR(summaries[i].total_reaction, loads[i], 1e-4);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RoundedSlab, ::testing::Range(0, 3));

}  // namespace
}  // namespace biritz::testing
