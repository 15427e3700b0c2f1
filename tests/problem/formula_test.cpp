#include "solvers/formula/formula.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "engine/graph/calculus.h"
#include "engine/graph/node.h"
#include "tests/problem/support.h"

namespace biritz {
namespace {

using testing::HasSubstr;
using Constants = std::map<std::string, std::string>;

constexpr double kX = 0.3;
constexpr double kY = 0.7;
constexpr double kZ = -1.5;

double formula_value(const std::string& formula, const Constants& constants = {}) {
  return value_at(FormulaReader({3}, constants).read(formula).expression, {kX, kY, kZ});
}

std::string formula_refusal(const std::string& formula, const Constants& constants = {}) {
  return refusal([&] { FormulaReader({2}, constants).read(formula); });
}

void expect_values(const std::vector<std::pair<std::string, double>>& cases) {
  for (const auto& [formula, value] : cases) {
    EXPECT_NEAR(formula_value(formula), value, 1e-14 * (1 + std::abs(value))) << formula;
  }
}

TEST(Formula, MayBePastedFromPythonOrMatlab) {
  expect_values({{"2*np.pi**2*np.sin(x)*math.exp(y)",
                  2 * std::pow(std::numbers::pi, 2) * std::sin(kX) * std::exp(kY)},
                 {"np.maximum(x, np.power(y, 2))", kY * kY},
                 {"x.^2.*y./2 + 2.*z", kX * kX * kY / 2 + 2 * kZ},
                 {"np.where((x > 0) & (y > 1), 5, 6)", 6},
                 {"x > 0 or y > 1 and z > 0", 1},
                 {"(x ~= y) + (y || z) + (x && z)", 3},
                 {"@(x, y) ~(x > y).*cosd(60);", 0.5},
                 {"lambda x, y: np.clip(y, -1, 0.01)*np.ones_like(x)", 0.01},
                 {"np.logical_and(x, z) + np.logical_or(0, y) + (not x > y and 1)", 3},
                 {"Heaviside(x) + 2*heaviside(z) + 4*Heaviside(0) + np.heaviside(0, 8)", 11},
                 {"Sin[Pi*Max[x, z]]", std::sin(std::numbers::pi * kX)},
                 {"2·π − x² × y³", 2 * std::numbers::pi - kX * kX * kY * kY * kY}});
}

TEST(Formula, OperatorsBindAsInMathematics) {
  expect_values({{"1 + 2*3", 7},
                 {"8/4/2", 1},
                 {"1 - 2 - 3", -4},
                 {"-2^2", -4},
                 {"-x**2", -kX * kX},
                 {"2^3^2", 512},
                 {"2^-1", 0.5},
                 {"2*-x", -2 * kX},
                 {"+-+x", -kX},
                 {"z^3", kZ * kZ * kZ},
                 {".5 + 1. + 1E-1 + 2e+1", 21.6},
                 {" x\t+\r\ny ", kX + kY},
                 {"1 + 1 < 3", 1},
                 {"0.2 < x <= 0.3", 1},
                 {"0.4 < x < 2", 0},
                 {"(x >= 1) + 2*(y > x)", 2},
                 {"(x == x) + 2*(x != x)", 1},
                 {"X1 + x2 + Z + PI", kX + kY + kZ + std::numbers::pi},
                 {"x[1] + x[4 - 2]", kX + kY},
                 {"e^x", std::exp(kX)}});
}

TEST(Formula, FunctionsAgreeWithTheStandardLibrary) {
  expect_values({{"Sin(x)", std::sin(kX)},
                 {"cos(x)", std::cos(kX)},
                 {"tan(x)", std::tan(kX)},
                 {"sec(x)*cos(x) + csc(x)*sin(x) + cot(x)*tan(x) + sech(x)*cosh(x)", 4},
                 {"asin(x) + arcsin(x)", 2 * std::asin(kX)},
                 {"acos(x) + arccos(x)", 2 * std::acos(kX)},
                 {"atan(x) + arctan(x)", 2 * std::atan(kX)},
                 {"atan2(y, z) + arctan2(y, z)", 2 * std::atan2(kY, kZ)},
                 {"sinh(x)", std::sinh(kX)},
                 {"cosh(x)", std::cosh(kX)},
                 {"tanh(x)", std::tanh(kX)},
                 {"asinh(1e9*z)", std::asinh(1e9 * kZ)},
                 {"asinh(x)", std::asinh(kX)},
                 {"acosh(-z)", std::acosh(-kZ)},
                 {"atanh(x)", std::atanh(kX)},
                 {"log(x) + ln(x)", 2 * std::log(kX)},
                 {"log2(x)", std::log2(kX)},
                 {"log10(x)", std::log10(kX)},
                 {"exp(x)", std::exp(kX)},
                 {"sqrt(x)", std::sqrt(kX)},
                 {"cbrt(z)", std::cbrt(kZ)},
                 {"pow(x, y)", std::pow(kX, kY)},
                 {"hypot(x, y, z)", std::hypot(kX, kY, kZ)},
                 {"erf(x)", std::erf(kX)},
                 {"erfc(x)", std::erfc(kX)},
                 {"abs(z)", 1.5},
                 {"sign(z)", -1},
                 {"floor(z)", -2},
                 {"ceil(z)", -1},
                 {"mod(z, 2)", 0.5},
                 {"min(x, y, z)", kZ},
                 {"max(x, y)", kY},
                 {"if(z > 0, sqrt(z), y)", kY},
                 {"where(x, 1, 2)", 1}});
}

TEST(Formula, SumsAndProductsRunOverTheCoordinates) {
  expect_values({{"sum(i, i*x[i])", kX + 2 * kY + 3 * kZ},
                 {"prod(k, x[k]) + 1", kX * kY * kZ + 1},
                 {"sum(i, sum(j, (i < j)*x[i]*x[j]))", kX * kY + kX * kZ + kY * kZ},
                 {"sum(i, 1) + sum(i, 1)", 6}});
}

TEST(Formula, ALongSeriesIsRead) {
  EXPECT_NEAR(formula_value("1" + repeated(" + 2*x - x", 5000)), 1 + 5000 * kX, 1e-9);
}

TEST(Formula, ConstantsComeInAnyOrderAndKeepTheirCase) {
  const Constants constants = {{"a", "b + R"}, {"b", "r*x"}, {"r", "2"},
                               {"R", "10"},    {"e", "1"},   {"max", "max(a, 0)"}};
  EXPECT_DOUBLE_EQ(formula_value("max + e", constants), 2 * kX + 11);
  EXPECT_THROW(formula_value("2*e", {{"E", "210e9"}}), InputError);
}

TEST(Formula, ConstantsAreSharedAndNotWrittenOut) {
  Constants constants = {{"c0", "x"}};
  for (int i = 1; i <= 100; ++i)
    constants[fmt::format("c{}", i)] = fmt::format("c{0} + c{0}", i - 1);
  const Expr doubled = FormulaReader({1}, constants).read("c100").expression;
  EXPECT_EQ(topological_order({doubled}).size(), 101);
  EXPECT_EQ(value_at(gradient(doubled, 1)[0], {kX}), 0x1p100);
}

TEST(Formula, BadConstantsAreRefused) {
  EXPECT_THAT(formula_refusal("1", {{"a", "b"}, {"b", "c"}, {"c", "a"}}),
              HasSubstr("a is defined in terms of itself, through b and c"));
  EXPECT_THAT(formula_refusal("1", {{"y", "1"}}), HasSubstr("built in"));
  EXPECT_THAT(formula_refusal("1", {{"a b", "1"}}), HasSubstr("a name is a letter"));
  EXPECT_THAT(formula_refusal("t", {{"T", "1"}}), HasSubstr("nearest valid one is \"T\""));
}

TEST(Formula, AnErrorPointsAtThePlace) {
  EXPECT_EQ(formula_refusal("1 + 2x"),
            "an operator is missing; did you mean 2*x? (character 6)\n"
            "  \"1 + 2x\"\n"
            "        ^");
  EXPECT_THAT(formula_refusal(repeated("x + ", 100) + "$" + repeated(" + y", 100)),
              testing::EndsWith("...\"\n" + std::string(86, ' ') + '^'));
}

TEST(Formula, ErrorsNameTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {" ", "empty"},
      {"x +", "the formula ends"},
      {"(x", "expected \")\""},
      {"x)", "found \")\""},
      {"z", "has only x and y"},
      {"x0", "no coordinate x0"},
      {"x[3]", "x[1] to x[2]"},
      {"x[y]", "cannot depend"},
      {"y[1]", "only x takes"},
      {"sinn(x)", "valid one is \"sin\""},
      {"sin x", "write sin(...)"},
      {"x(1 - x)", "x*(...)"},
      {"atan2(x)", "takes 2 arguments, not 1"},
      {"sum(x, 1)", "taken"},
      {"sum(x[1])", "as in sum(i,"},
      {"sum(i, 1) + i", "unknown name \"i\""},
      {"E", "unknown name"},
      {"sin(t)", "time-dependent"},
      {"u^3", "nonlinear"},
      {"0,5", "point"},
      {"1e999", "out of range"},
      {"x²³", "plain ASCII"},
      {"x²3", "3"},
      {"DiracDelta(x)", "point_loads"},
      {"1 if x else 0", "if(condition, a, b)"},
      {"heaviside(x, 1, 2)", "takes 1 to 2 arguments"},
      {"f = x", "right side alone"},
      {"|x|", "abs(x)"},
      {"scipy.sin(x)", "bare"}};
  for (const auto& [formula, cause] : cases) {
    EXPECT_THAT(formula_refusal(formula), HasSubstr(cause)) << formula;
  }
}

TEST(Formula, SizeAndNestingHaveLimits) {
  EXPECT_EQ(formula_refusal(repeated("(", 100) + "x" + repeated(")", 100)), "");
  EXPECT_THAT(formula_refusal(repeated("(", 50000)), HasSubstr("limit of 100 levels"));
  EXPECT_THAT(formula_refusal(repeated("-", 50000)), HasSubstr("limit of 100 levels"));
  EXPECT_THAT(formula_refusal(repeated("x^", 20000) + "x"), HasSubstr("limit of 100 levels"));
  EXPECT_THAT(formula_refusal(repeated("x*", 20000) + "x"), HasSubstr("limit of 500"));
  EXPECT_THAT(formula_refusal(repeated("x+", 60000) + "x"), HasSubstr("limit is 100000"));

  std::string sums = "1";
  for (int i = 0; i < 60; ++i) sums = fmt::format("sum(i{}, {})", i, sums);
  EXPECT_THAT(formula_refusal(sums), HasSubstr("limit of 500000"));
  Constants chain = {{"c1000", "x"}};
  for (int i = 1; i < 1000; ++i) chain[fmt::format("c{}", i)] = fmt::format("sin(c{})", i + 1);
  EXPECT_THAT(formula_refusal("1", chain), HasSubstr("limit of 500"));
}

/// A formula with no more brackets than it needs, and its value by plain arithmetic.
struct RandomFormula {
  enum Binding : unsigned char { terms, factors, sign, power, atom };

  std::string text;
  double value = 0;
  Binding binding = atom;

  [[nodiscard]] std::string binding_at_least(Binding needed) const {
    return binding < needed ? '(' + text + ')' : text;
  }

  static RandomFormula draw(std::mt19937& random, int depth) {
    if (depth == 0) {
      const std::vector<RandomFormula> leaves = {{"x", kX}, {"y", kY}, {"z", kZ}, {"1.25", 1.25}};
      return leaves[random() % leaves.size()];
    }
    const RandomFormula a = draw(random, depth - 1);
    const RandomFormula b = draw(random, static_cast<int>(random() % depth));
    switch (random() % 7) {
      case 0:
        return {a.text + '+' + b.binding_at_least(factors), a.value + b.value, terms};
      case 1:
        return {a.text + '-' + b.binding_at_least(factors), a.value - b.value, terms};
      case 2:
        return {a.binding_at_least(factors) + '*' + b.binding_at_least(sign), a.value * b.value,
                factors};
      case 3:
        return {a.binding_at_least(factors) + "/cosh(" + b.text + ')', a.value / std::cosh(b.value),
                factors};
      case 4:
        return {'-' + a.binding_at_least(sign), -a.value, sign};
      case 5:
        return {a.binding_at_least(atom) + "^2", a.value * a.value, power};
      default:
        return {"sin(" + a.text + ')', std::sin(a.value)};
    }
  }
};

TEST(FormulaProperty, RandomFormulasKeepTheirValueAndDerivative) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const RandomFormula formula = RandomFormula::draw(random, 4);
    const Expr parsed = FormulaReader({3}).read(formula.text).expression;
    const double scale = 1 + std::abs(formula.value);
    ASSERT_NEAR(value_at(parsed, {kX, kY, kZ}), formula.value, 1e-12 * scale) << formula.text;
    const double h = 1e-6;
    const double difference =
        (value_at(parsed, {kX, kY + h, kZ}) - value_at(parsed, {kX, kY - h, kZ})) / (2 * h);
    ASSERT_NEAR(value_at(gradient(parsed, 3)[1], {kX, kY, kZ}), difference, 1e-6 * scale)
        << formula.text;
  }
}

TEST(FormulaProperty, AnyTextIsReadOrRefused) {
  const std::vector<std::string> pieces = {"x", "y", "i",      "2",    ".",    "e",   "(", ")",
                                           "[", "]", ",",      "+",    "-",    "*",   "^", "<",
                                           "=", " ", "sum(i,", "max(", "\xC3", {'\0'}};
  std::mt19937 random(2);
  int read = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string formula;
    for (auto length = 1 + random() % 8; length > 0; --length)
      formula += pieces[random() % pieces.size()];
    const std::string message = formula_refusal(formula);
    read += message.empty() ? 1 : 0;
    ASSERT_TRUE(message.empty() || message.ends_with('^')) << message;
  }
  EXPECT_GT(read, 50);
}

}  // namespace
}  // namespace biritz
