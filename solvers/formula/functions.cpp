#include "solvers/formula/functions.h"

#include <numbers>

namespace biritz {
namespace {

constexpr int kManyMore = 254;

FormulaFunction primitive(Op op) {
  return {operand_count(op), [op](const ExprVector& a) { return operation(op, a); }, 0, op};
}

FormulaFunction of_one(Expr (*function)(const Expr&)) {
  return {1, [function](const ExprVector& a) { return function(a[0]); }};
}

FormulaFunction reciprocal(Op op) {
  return {1, [op](const ExprVector& a) { return 1 / operation(op, a); }};
}

FormulaFunction of_many(Op op) {
  const auto build = [op](const ExprVector& a) {
    Expr result = a[0];
    for (std::size_t i = 1; i < a.size(); ++i) result = operation(op, {result, a[i]});
    return result;
  };
  return {2, build, kManyMore, op};
}

Expr inverse_sinh(const Expr& a) {
  // Each side by the form in which nothing cancels.
  const Expr root = sqrt(square(a) + 1);
  return select(a < 0, -log(root - a), log(root + a));
}

Expr inverse_cosh(const Expr& a) { return log(a + sqrt(square(a) - 1)); }
Expr inverse_tanh(const Expr& a) { return 0.5 * log((1 + a) / (1 - a)); }

/// At 0 it is the second argument, or else a half.
Expr heaviside(const ExprVector& a) {
  return select(a[0] < 0, 0.0, select(a[0] > 0, 1.0, a.size() > 1 ? a[1] : 0.5));
}

Expr truth_of(const Expr& a) { return select(a, 1.0, 0.0); }
Expr in_radians(const Expr& a) { return a * (std::numbers::pi / 180); }

FormulaFunction of_degrees(Op op) {
  return {1, [op](const ExprVector& a) { return operation(op, {in_radians(a[0])}); }};
}

}  // namespace

const std::map<std::string, FormulaFunction>& formula_functions() {
  static const std::map<std::string, FormulaFunction> kFunctions = {
      {"sin", primitive(Op::sin)},
      {"cos", primitive(Op::cos)},
      {"tan", primitive(Op::tan)},
      {"sec", reciprocal(Op::cos)},
      {"csc", reciprocal(Op::sin)},
      {"cot", reciprocal(Op::tan)},
      {"asin", primitive(Op::asin)},
      {"acos", primitive(Op::acos)},
      {"atan", primitive(Op::atan)},
      {"atan2", primitive(Op::atan2)},
      {"arcsin", primitive(Op::asin)},
      {"arccos", primitive(Op::acos)},
      {"arctan", primitive(Op::atan)},
      {"arctan2", primitive(Op::atan2)},
      {"sinh", primitive(Op::sinh)},
      {"cosh", primitive(Op::cosh)},
      {"tanh", primitive(Op::tanh)},
      {"sech", reciprocal(Op::cosh)},
      {"asinh", of_one(inverse_sinh)},
      {"acosh", of_one(inverse_cosh)},
      {"atanh", of_one(inverse_tanh)},
      {"arcsinh", of_one(inverse_sinh)},
      {"arccosh", of_one(inverse_cosh)},
      {"arctanh", of_one(inverse_tanh)},
      {"exp", primitive(Op::exp)},
      {"log", primitive(Op::log)},
      {"ln", primitive(Op::log)},
      {"log2", of_one([](const Expr& a) { return log(a) / std::numbers::ln2; })},
      {"log10", of_one([](const Expr& a) { return log(a) / std::numbers::ln10; })},
      {"sqrt", primitive(Op::sqrt)},
      {"cbrt", of_one([](const Expr& a) { return sign(a) * pow(abs(a), 1.0 / 3); })},
      {"pow", primitive(Op::pow)},
      {"power", primitive(Op::pow)},
      {"square", of_one([](const Expr& a) { return square(a); })},
      {"hypot", {2, [](const ExprVector& a) { return sqrt(squared_norm(a)); }, kManyMore}},
      {"erf", primitive(Op::erf)},
      {"erfc", of_one([](const Expr& a) { return 1 - operation(Op::erf, {a}); })},
      {"abs", primitive(Op::abs)},
      {"sign", primitive(Op::sign)},
      {"floor", primitive(Op::floor)},
      {"ceil", of_one([](const Expr& a) { return -floor(-a); })},
      {"mod", {2, [](const ExprVector& a) { return a[0] - a[1] * floor(a[0] / a[1]); }}},
      {"min", of_many(Op::min)},
      {"max", of_many(Op::max)},
      {"minimum", of_many(Op::min)},
      {"maximum", of_many(Op::max)},
      {"if", primitive(Op::select)},
      {"where", primitive(Op::select)},
      {"heaviside", {1, heaviside, 1}},
      {"clip", {3, [](const ExprVector& a) { return min(max(a[0], a[1]), a[2]); }}},
      {"fabs", primitive(Op::abs)},
      {"absolute", primitive(Op::abs)},
      {"deg2rad", of_one(in_radians)},
      {"radians", of_one(in_radians)},
      {"sind", of_degrees(Op::sin)},
      {"cosd", of_degrees(Op::cos)},
      {"tand", of_degrees(Op::tan)},
      {"ones_like", of_one([](const Expr&) { return Expr(1.0); })},
      {"zeros_like", of_one([](const Expr&) { return Expr(0.0); })},
      {"logical_not", of_one([](const Expr& a) { return select(a, 0.0, 1.0); })},
      {"logical_and", {2, [](const ExprVector& a) { return truth_of(a[0]) * truth_of(a[1]); }}},
      {"logical_or", {2, [](const ExprVector& a) { return select(a[0], 1.0, truth_of(a[1])); }}},
  };
  return kFunctions;
}

std::string name_of_function(Op op) {
  if (op == Op::log) return "log";
  std::string shortest;
  for (const auto& [name, function] : formula_functions()) {
    if (function.op == op && (shortest.empty() || name.size() < shortest.size())) shortest = name;
  }
  return shortest;
}

}  // namespace biritz
