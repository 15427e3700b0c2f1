#include "apps/points/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "apps/points/cells.h"
#include "engine/error.h"
#include "solvers/formula/spelling.h"
#include "solvers/geometry/shape.h"

namespace biritz::app {
namespace {

using Cells = std::vector<std::string_view>;

constexpr std::size_t kAbsent = std::string::npos;

Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  return cells;
}

Cells cells_of(std::string_view line) { return cells_of(line, separator_of(line)); }

bool is_number(std::string_view cell) { return parse_number(cell, '.') || parse_number(cell, ','); }

/// A title may hold a number among its words, but a row with a number in a cell is data, if faulty.
bool looks_like_data(std::string_view line) {
  const Cells cells = cells_of(line);
  if (is_comment(line) || cells.empty()) return false;
  return separator_of(line) == kSpaces ? std::ranges::all_of(cells, is_number)
                                       : std::ranges::any_of(cells, is_number);
}

/// In lower case, and without a unit, as in "X (mm)".
std::string plain_name(std::string_view cell) {
  return folded(cell.substr(0, cell.find_first_of("([/")));
}

/// NumPy writes its header as a comment.
std::string_view header_text(const Line& line) {
  return std::string_view(line.text).substr(line.text.starts_with('#') ? 1 : 0);
}

/// For each coordinate, the column that has its name, or `kAbsent`.
std::vector<std::size_t> named_columns(const Line& line, int dimension) {
  const Cells cells = cells_of(header_text(line));
  std::vector<std::size_t> columns(dimension, kAbsent);
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const std::string name = plain_name(cells[column]);
    for (int axis = 0; axis < dimension; ++axis) {
      if (name != axis_name(axis) && name != fmt::format("x{}", axis + 1)) continue;
      if (columns[axis] != kAbsent) {
        throw InputError(fmt::format("line {}: columns {} and {} both name the coordinate {}",
                                     line.number, columns[axis] + 1, column + 1, axis_name(axis)));
      }
      columns[axis] = column;
    }
  }
  return columns;
}

/// Words split at spaces are a sentence, unless they are as many as the cells of a row below.
bool can_be_header(const std::vector<Line>& opening, std::size_t index) {
  const std::string_view text = header_text(opening[index]);
  if (separator_of(text) != kSpaces || index + 1 == opening.size()) return true;
  const std::string& next = opening[index + 1].text;
  return looks_like_data(next) && cells_of(text).size() == cells_of(next, kSpaces).size();
}

/// Such as "[mm],[mm]" below the header.
bool gives_units(const Line& line, const Layout& layout) {
  static const std::set<std::string> kUnits{"m", "cm", "mm", "in", "ft", "-"};
  const Cells cells = cells_of(line.text, layout.separator);
  return std::ranges::all_of(layout.columns, [&](std::size_t column) {
    std::string unit = column < cells.size() ? lower_case(cells[column]) : "";
    std::erase_if(unit,
                  [](char letter) { return std::string_view("()[]").find(letter) != kAbsent; });
    return kUnits.contains(unit);
  });
}

std::optional<Layout> layout_by_name(const std::vector<Line>& opening, int dimension) {
  for (std::size_t i = 0; i < opening.size(); ++i) {
    const std::string_view text = header_text(opening[i]);
    const Cells cells = cells_of(text);
    if (std::ssize(cells) >= dimension && std::ranges::all_of(cells, is_number)) break;
    if (!can_be_header(opening, i)) continue;
    const std::vector<std::size_t> columns = named_columns(opening[i], dimension);
    if (std::ranges::count(columns, kAbsent) > 0) continue;
    Layout layout{.separator = separator_of(text),
                  .columns = columns,
                  .width = cells.size(),
                  .header = opening[i].text,
                  .first_row = i + 1};
    if (i + 1 < opening.size() && gives_units(opening[i + 1], layout)) ++layout.first_row;
    return layout;
  }
  return std::nullopt;
}

/// Going by position under a header such as "y,t" would give a wrong answer without a word.
void refuse_partial_header(const Line& line, int dimension) {
  const std::vector<std::size_t> columns = named_columns(line, dimension);
  if (std::ranges::count(columns, kAbsent) == dimension) return;
  const auto missing = static_cast<int>(std::ranges::find(columns, kAbsent) - columns.begin());
  throw InputError(fmt::format("line {}: the header has no column named {}, and the model is {}-D",
                               line.number, axis_name(missing), dimension));
}

Layout layout_by_position(const std::vector<Line>& opening, int dimension) {
  const auto first = std::ranges::find_if(opening, looks_like_data, &Line::text);
  if (first == opening.end()) throw InputError("found no row of numbers at the top of the file");
  const Cells cells = cells_of(first->text);
  Layout layout{.separator = separator_of(first->text),
                .width = cells.size(),
                .first_row = static_cast<std::size_t>(first - opening.begin())};
  // A table need not start in a sheet's first column.
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (!cells[column].empty() || !layout.columns.empty()) layout.columns.push_back(column);
  }
  if (layout.first_row > 0 && can_be_header(opening, layout.first_row - 1)) {
    refuse_partial_header(*(first - 1), dimension);
  }
  if (std::ssize(layout.columns) != dimension) {
    throw InputError(fmt::format(
        "line {}: the row has {} value(s), but the model is {}-D. Give one column for each "
        "coordinate, or a header that names them ({}{})",
        first->number, layout.columns.size(), dimension, axis_name(0),
        dimension == 1 ? "" : ", " + axis_name(1) + (dimension > 2 ? ", …" : "")));
  }

  return layout;
}

}  // namespace

Layout find_layout(const std::vector<Line>& opening, int dimension) {
  const std::optional<Layout> named = layout_by_name(opening, dimension);
  return named ? *named : layout_by_position(opening, dimension);
}

}  // namespace biritz::app
