#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/graph/node.h"
#include "solvers/formula/spelling.h"
#include "solvers/formula/spline.h"
#include "solvers/problem/typed/declarations.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxTableRows = 1'000'000;
/// A spline reads 4^d numbers at each point.
constexpr std::size_t kMaxTableArguments = 4;
/// A jump gives 0.1, and a sine wave with eight rows to a period at most 0.04.
constexpr double kMostOvershoot = 0.05;

/// The distinct numbers, ascending. Those that differ by rounding count as one.
std::vector<double> knots_among(std::vector<double> numbers) {
  std::ranges::sort(numbers);
  const double rounding = 1e-9 * (numbers.back() - numbers.front());
  const auto is_same = [&](double a, double b) { return b - a <= rounding; };
  numbers.erase(std::unique(numbers.begin(), numbers.end(), is_same), numbers.end());
  return numbers;
}

GridSpline spline_through(const NamedNumbers& table, const std::vector<std::size_t>& arguments,
                          std::size_t value_column, const JsonField& field) {
  const std::size_t rows = table.numbers.front().size();
  std::vector<std::vector<double>> knots;
  std::vector<std::string> counts;
  double nodes = 1;
  for (const std::size_t column : arguments) {
    knots.push_back(knots_among(table.numbers[column]));
    if (knots.back().size() < 2)
      field.fail(fmt::format("the column {} has only one value", table.names[column]));
    counts.push_back(fmt::format("{} values of {}", knots.back().size(), table.names[column]));
    nodes *= static_cast<double>(knots.back().size());
  }
  if (nodes > static_cast<double>(rows)) {
    field.fail(fmt::format(
        R"(the rows must fill a grid, but {} rows have {}. Give scattered values as "data" for one more field)",
        rows, in_words(counts)));
  }
  std::vector<double> values(static_cast<std::size_t>(nodes), NAN);
  for (std::size_t row = 0; row < rows; ++row) {
    std::size_t node = 0;
    for (std::size_t axis = 0; axis < knots.size(); ++axis) {
      const auto above = std::ranges::upper_bound(knots[axis], table.numbers[arguments[axis]][row]);
      node = node * knots[axis].size() + (above - knots[axis].begin() - 1);
    }
    if (!std::isnan(values[node])) {
      field.fail(
          fmt::format("row {} of the numbers repeats the place of an earlier one. For a jump, use "
                      "if(...) in the formula",
                      row + 1));
    }
    values[node] = table.numbers[value_column][row];
  }
  return {std::move(knots), values};
}

}  // namespace

FormulaFunction read_table(const std::string& name, const JsonField& field, const Pde& pde,
                           ColumnReader& tables) {
  const NamedNumbers table = tables.all(field, kMaxTableRows);
  const std::size_t width = table.names.size();
  if (width < 2 || width > kMaxTableArguments + 1) {
    field.fail(fmt::format(
        "a table has a column of values, and 1 to {} of arguments, but this has {} in all",
        kMaxTableArguments, width));
  }
  const auto input_of = [&](std::size_t column) { return input_named(pde, table.names[column]); };
  std::size_t value_column = std::ranges::find(table.names, name) - table.names.begin();
  if (value_column == width) {
    --value_column;
    while (value_column > 0 && input_of(value_column)) --value_column;
  }
  std::vector<std::size_t> arguments(width);
  std::iota(arguments.begin(), arguments.end(), 0);
  std::erase(arguments, value_column);
  if (std::ranges::all_of(arguments,
                          [&](std::size_t column) { return input_of(column).has_value(); })) {
    std::ranges::stable_sort(arguments, {}, input_of);
  }
  const GridSpline spline = spline_through(table, arguments, value_column, field);
  if (spline.overshoot() > kMostOvershoot) {
    tables.warnings.push_back(field.message(fmt::format(
        "the rows are too far apart for so sudden a change: between them, the curve swings past "
        "the values by {:.0f} % of their range. Give more rows, or write a jump with if(...)",
        100 * spline.overshoot())));
  }
  return {
      static_cast<int>(arguments.size()), [spline](const ExprVector& at) {
        if (contains(at, {Op::symbol})) {
          throw InputError("a table cannot be read at a field or a parameter; fit a formula to it");
        }
        return spline(at);
      }};
}

}  // namespace biritz
