#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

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

std::optional<int> input_heading(const Pde& pde, const std::string& heading) {
  const std::optional<int> input = input_named(pde, heading);
  return !input && pde.has_time && lower_case(heading) == "time" ? pde.space : input;
}

std::size_t column_of_values(const std::string& name, const std::vector<std::string>& headings,
                             const Pde& pde, const JsonField& field,
                             std::vector<std::string>& warnings) {
  if (const auto own = std::ranges::find(headings, name); own != headings.end())
    return own - headings.begin();
  // A curve is often headed x and y, even where y is a coordinate.
  const std::size_t last = headings.size() - 1;
  std::size_t values = last;
  for (std::size_t column = 0; column <= last; ++column) {
    if (!input_heading(pde, headings[column])) values = column;
  }
  const auto is_rival = [&](const std::string& heading) {
    return lower_case(heading) == lower_case(name) && !input_heading(pde, heading);
  };
  if (values != last || std::any_of(headings.begin(), headings.end() - 1, is_rival)) {
    warnings.push_back(field.message(fmt::format(
        "no column is named {}, so {} was taken for the table's values", name, headings[values])));
  }
  return values;
}

struct Argument {
  std::string heading;
  std::optional<int> input;  ///< That the heading names.
};

/// The input on which an expression depends, if there is just one.
std::optional<int> sole_input_of(const Expr& expression) {
  std::set<int> inputs;
  for (const Expr& part : topological_order({expression})) {
    if (part.node().op == Op::input) inputs.insert(part.node().index);
  }
  return inputs.size() == 1 ? std::optional(*inputs.begin()) : std::nullopt;
}

/// a(t, x) looks right beside columns t and x, but would read their table transposed.
void refuse_swapped(const std::string& name, const std::vector<Argument>& arguments,
                    const ExprVector& at) {
  std::vector<std::optional<int>> given;
  std::ranges::transform(at, std::back_inserter(given), sole_input_of);
  std::vector<std::string> headings;
  std::ranges::transform(arguments, std::back_inserter(headings), &Argument::heading);
  for (std::size_t place = 0; place < arguments.size(); ++place) {
    const std::optional<int> input = arguments[place].input;
    if (!input || given[place] == input || std::ranges::count(given, input) == 0) continue;
    throw InputError(fmt::format(
        "this table is read as {0}({1}), but {2} stands in another place here. To mean that, give "
        "its columns other names",
        name, fmt::join(headings, ", "), headings[place]));
  }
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
  const auto input_of = [&](std::size_t column) { return input_heading(pde, table.names[column]); };
  const std::size_t value_column = column_of_values(name, table.names, pde, field, tables.warnings);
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
  std::vector<Argument> headings;
  headings.reserve(arguments.size());
  for (const std::size_t column : arguments)
    headings.push_back({table.names[column], input_of(column)});
  const auto read_at = [name, headings, spline](const ExprVector& at) {
    if (contains(at, {Op::symbol})) {
      throw InputError("a table cannot be read at a field or a parameter; fit a formula to it");
    }
    refuse_swapped(name, headings, at);
    return spline(at);
  };
  return {static_cast<int>(arguments.size()), read_at};
}

}  // namespace biritz
