#include "solvers/problem/reading/values.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/graph/node.h"
#include "solvers/formula/spelling.h"
#include "solvers/formula/tokens.h"
#include "solvers/geometry/checks.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxConstants = 1000;

FormulaReader formula_reader(const Vocabulary& vocabulary,
                             const std::optional<JsonField>& constants) {
  std::map<std::string, std::string> definitions;
  std::map<std::string, JsonField> fields;
  if (constants) {
    for (const auto& [name, field] : constants->members(kMaxConstants)) {
      definitions.emplace(name, field.formula());
      fields.emplace(name, field);
    }
  }
  try {
    return FormulaReader(vocabulary, definitions);
  } catch (const ConstantError& error) {
    fields.at(error.name()).fail(error.what());
  }
}

std::string range_in_words(const NumberRange& range) {
  std::vector<std::string> bounds;
  if (std::isfinite(range.low)) {
    bounds.push_back(fmt::format("{} {}", range.includes_low ? "at least" : "above", range.low));
  }
  if (std::isfinite(range.high)) {
    bounds.push_back(fmt::format("{} {}", range.includes_high ? "at most" : "below", range.high));
  }
  return in_words(bounds);
}

}  // namespace

ValueReader::ValueReader(const Vocabulary& vocabulary, const std::optional<JsonField>& constants)
    : dimension_(vocabulary.dimension), formulas_(formula_reader(vocabulary, constants)) {
  if (formulas_.highest_index() == 0) return;
  for (const auto& [name, field] : constants->members(kMaxConstants)) {
    if (name == formulas_.indexing_constant()) indexing_field_ = field;
  }
}

std::optional<std::string> ValueReader::doubt_about_indices() const {
  const int index = formulas_.highest_index();
  if (index == 0 || index == dimension_) return std::nullopt;
  const auto name = [&](int number) {
    return dimension_ <= 3 ? axis_name(number - 1) : fmt::format("x{}", number);
  };
  return indexing_field_->message(fmt::format(
      "x[{0}] has two readings: it is {1} if indices count from 1, as they do here, and {2} if "
      "they "
      "count from 0, as in NumPy, FEniCS and DeepXDE. Write {1} or {2}, and names for the file's "
      "other fixed indices too",
      index, name(index), name(index + 1)));
}

Statement ValueReader::statement(const JsonField& field, bool is_equation) {
  const std::string formula = field.formula();
  const int earlier_index = formulas_.highest_index();
  // A bare word is more often a value of the wrong type than a misspelt constant.
  Statement result =
      field.blame([&] { return formulas_.read(formula, is_equation); },
                  is_name(formula) && !is_equation ? "expected a number or a formula: " : "");
  if (formulas_.highest_index() > earlier_index) indexing_field_ = field;
  return result;
}

Expr ValueReader::of_unknowns(std::string_view formula) {
  Expr result = formulas_.read(formula).expression;
  for (const Expr& part : topological_order({result})) {
    if (!part.node().symbol || is_name(part.node().symbol->name)) continue;
    throw InputError(in_quotes(formula) +
                     " has an integral or the normal, and so no value at a point");
  }
  return result;
}

Expr ValueReader::expression(const JsonField& field) {
  if (field.is_number()) return field.number();
  const auto [result, differentiated] = statement(field, /*is_equation=*/false);
  const std::string quoted = in_quotes(field.formula());
  if (!std::isfinite(result.constant().value_or(0))) field.fail(quoted + " is not finite");
  if (contains({result}, {Op::symbol})) {
    field.fail(quoted +
               " depends on a field, a parameter, an integral or the normal, as only an equation "
               "or a condition may");
  }
  if (may_jump(differentiated)) {
    field.fail(quoted + " takes the derivative of a jump, which no formula can hold");
  }
  return result;
}

double ValueReader::number(const JsonField& field, NumberRange range) {
  const std::optional<double> value = expression(field).constant();
  if (!value) {
    field.fail(in_quotes(field.text()) +
               " depends on the coordinates, but this must be one number");
  }
  if ((range.includes_low ? *value < range.low : *value <= range.low) ||
      (range.includes_high ? *value > range.high : *value >= range.high)) {
    field.fail(fmt::format("{} is out of range: the limit is {}", *value, range_in_words(range)));
  }
  return *value;
}

std::optional<double> ValueReader::number_at(const JsonField& object, std::string_view key,
                                             NumberRange range) {
  const std::optional<JsonField> field = object.find(key);
  return field ? std::optional(number(*field, range)) : std::nullopt;
}

std::optional<std::vector<double>> ValueReader::numbers_at(const JsonField& object,
                                                           std::string_view key,
                                                           NumberRange range) {
  constexpr std::size_t kMostNumbers = 16384;
  const std::optional<JsonField> list = object.find(key);
  if (!list) return std::nullopt;
  std::vector<double> numbers;
  for (const JsonField& item : list->items(kMostNumbers)) numbers.push_back(number(item, range));
  return numbers;
}

std::int64_t ValueReader::whole_number(const JsonField& field, std::int64_t low,
                                       std::int64_t high) {
  const double value = number(field, {static_cast<double>(low), static_cast<double>(high)});
  if (value != std::floor(value)) field.expected("a whole number");
  return static_cast<std::int64_t>(value);
}

Point ValueReader::point(const JsonField& field) {
  if (!field.is_list()) {
    if (dimension_ == 1) return {number(field)};
    field.expected(fmt::format("a point, as a list of {} coordinates", dimension_));
  }
  Point result;
  for (const JsonField& item : field.items(kMaxDimension)) result.push_back(number(item));
  // CAD programs give a point of the plane a z of 0.
  if (dimension_ == 2 && result.size() == 3 && std::abs(result[2]) < 1e-12) result.pop_back();
  if (std::ssize(result) != dimension_) {
    field.fail(fmt::format("the domain is {}-D, but this has {} coordinate{}", dimension_,
                           result.size(), result.size() == 1 ? "" : "s"));
  }
  return result;
}

Point ValueReader::point_in(const Domain& domain, const JsonField& field) {
  Point result = point(field);
  if (!domain.contains(result, domain.boundary_tolerance())) {
    field.fail(fmt::format("the point {} lies outside the domain{}", point_in_words(result),
                           domain.holes().empty() ? "" : ", or in a hole"));
  }
  return result;
}

std::string point_in_words(std::span<const double> point) {
  constexpr std::size_t kMostShown = 8;
  std::string words = "(";
  for (std::size_t axis = 0; axis < std::min(point.size(), kMostShown); ++axis) {
    words += fmt::format("{}{:.10g}", axis > 0 ? ", " : "", point[axis]);
  }
  return words + (point.size() > kMostShown ? ", ...)" : ")");
}

}  // namespace biritz
