#include "solvers/tables/table_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <span>

#include "engine/error.h"
#include "solvers/formula/spelling.h"
#include "solvers/geometry/shape.h"
#include "solvers/tables/abaqus_deck.h"
#include "solvers/tables/column_names.h"

namespace biritz {
namespace {

using Lines = std::span<const Line>;

/// NumPy and COMSOL write their header as a comment.
std::string_view header_text(std::string_view line) {
  return line.substr(line.starts_with('#') || line.starts_with('%') ? 1 : 0);
}

/// A number, or a faulty one such as "250mm" or "#N/A".
bool is_like_number(std::string_view cell) {
  static const std::set<std::string> kMissing{"nan", "inf",  "infinity", "na",
                                              "n/a", "null", "none"};
  const std::size_t start = std::min(cell.find_first_not_of("+-.([{'\"~=#\u2212"), cell.size());
  const std::string rest = lower_case(cell.substr(start));
  return (!rest.empty() && rest[0] >= '0' && rest[0] <= '9') || kMissing.contains(rest);
}

/// A title may hold a number among its words, but a row with a number in a cell is data, if faulty.
bool looks_like_data(std::string_view line, int dimension) {
  const Cells cells = cells_of(line);
  const auto numbers = std::ranges::count_if(cells, is_like_number);
  if (is_remark(line) || numbers == 0) return false;
  if (separator_of(line) != kSpaces) return true;
  if (cells.size() == 1) {
    const bool is_date = cells[0].find_first_of("-/:", 1) != std::string_view::npos;
    return dimension <= 1 || is_number(cells[0]) || !is_date;
  }
  return numbers >= std::max(2, dimension) ||
         numbers + std::ranges::count_if(cells, is_length_unit) == std::ssize(cells);
}

Lines::iterator first_data(Lines lines, int dimension) {
  return std::ranges::find_if(
      lines, [&](const Line& line) { return looks_like_data(line.text, dimension); });
}

/// Splits at runs of at least `gap` spaces, but keeps a unit with its name, as in "x (mm)".
Cells words_of(std::string_view text, int gap) {
  Cells words;
  for (const std::string_view word : cells_of(text, kSpaces)) {
    const bool continues =
        !words.empty() &&
        (word.starts_with('(') || word.starts_with('[') || word.starts_with(')') ||
         word.starts_with(']') || words.back().ends_with('(') || words.back().ends_with('[') ||
         word.begin() - words.back().end() < gap);
    if (continues) words.back() = {words.back().begin(), word.end()};
    if (!continues) words.push_back(word);
  }
  return words;
}

struct HeaderLine {
  Cells names;
  char separator = kSpaces;  ///< Of the rows.
  std::size_t width = 0;
};

/// The line as the header of this row, which is empty if there is none. Words between spaces are a
/// sentence, unless they are as many as the row's cells.
std::optional<HeaderLine> header_line_of(const std::string& line, std::string_view row,
                                         int dimension) {
  const std::string_view text = header_text(line);
  const char own = separator_of(text);
  const Cells cells = cells_of(text, own);
  if (row.empty() || (own != kSpaces && (!is_remark(line) || row.find(own) != row.npos))) {
    return HeaderLine{cells, own, cells.size()};
  }
  // A comma with no space after it may be a decimal mark.
  const bool has_commas = separator_of(row) == ',' && row.find(", ") == row.npos;
  for (const char separator : {has_commas ? kSpaces : separator_of(row), separator_of(row)}) {
    const std::size_t width = cells_of(row, separator).size();
    for (const Cells& names : {words_of(text, 2), words_of(text, 1), cells}) {
      if (names.size() == width && std::ssize(names) >= dimension)
        return HeaderLine{names, separator, width};
    }
  }
  // COMSOL's coordinates come first, and the names after them may hold any number of spaces.
  Cells names = words_of(text, 1);
  const std::size_t width = cells_of(row).size();
  if (!line.starts_with('%') || names.size() < width || std::ssize(names) < dimension) return {};
  names.resize(std::min<std::size_t>(width, std::max(dimension, 3)));
  return HeaderLine{names, separator_of(row), width};
}

void set_columns(TableFormat& format, const std::vector<std::size_t>& columns, int dimension) {
  format.columns.assign(columns.begin(), columns.begin() + dimension);
  format.spare_columns.assign(columns.begin() + dimension, columns.end());
  std::erase(format.spare_columns, kNoColumn);
}

/// A rule, units such as "[mm],[mm]", a remark, or the second line of an Abaqus report's header.
bool belongs_to_header(std::string_view line, const TableFormat& format) {
  if (line.starts_with("% ")) return !format.reads_as_point(line);
  if (line.find_first_not_of("-=_+|: \t") == line.npos) return true;
  if (format.kind == TableFormat::Kind::abaqus_report && line.find("@Loc") != line.npos)
    return true;
  const Cells cells = cells_of(line, format.separator);
  return std::ranges::all_of(format.columns, [&](std::size_t column) {
    return column < cells.size() &&
           (is_length_unit(cells[column]) || cells[column] == "-" || cells[column] == "[-]");
  });
}

/// Such as "h,mg/L" or "[K],[W/m K]", in a table whose rows are told by a time or another value.
bool lists_units_of_values(std::string_view line, const TableFormat& format) {
  static const std::set<std::string> kTimes{
      "ns", "us", "µs",    "μs", "ms",  "s",    "sec",   "seconds", "min", "minutes", "h",
      "hr", "d",  "hours", "a",  "day", "days", "weeks", "months",  "yr",  "year",    "years"};
  const Cells cells = cells_of(line, format.separator);
  if (format.columns.front() >= cells.size() || std::ranges::any_of(cells, is_number)) return false;
  const std::string_view unit = cells[format.columns.front()];
  const bool is_bracketed = unit.starts_with('[') || unit.starts_with('(');
  return kTimes.contains(lower_case(unit)) || (is_bracketed && !is_like_number(unit));
}

/// A dash stands for "no unit", but also for a missing number.
bool has_dash_for_coordinate(std::string_view line, const TableFormat& format) {
  const Cells cells = cells_of(line, format.separator);
  return std::ranges::any_of(format.columns, [&](std::size_t column) {
    return column < cells.size() && (cells[column] == "-" || cells[column] == "--");
  });
}

std::optional<TableFormat> format_under(Lines opening, std::size_t index, int dimension,
                                        const std::vector<std::string>& values) {
  const Line& line = opening[index];
  const bool is_report = line.text.find("COORD.COOR") != std::string::npos;
  const Lines below = opening.subspan(index + 1);
  const auto row = std::ranges::find_if(below, [&](const Line& other) {
    return looks_like_data(other.text, dimension) && other.text.find("@Loc") == std::string::npos;
  });
  const auto header_line =
      header_line_of(line.text, row == below.end() ? std::string_view() : row->text, dimension);
  if (!header_line) return std::nullopt;
  TableFormat format{.separator = header_line->separator,
                     .width = header_line->width,
                     .header = line.text,
                     .names = {header_line->names.begin(), header_line->names.end()},
                     .first_row = index + 1};
  if (is_report && format.separator == kSpaces) format.kind = TableFormat::Kind::abaqus_report;
  if (dimension == 0) {
    format.columns = {column_named(format.names, values.front(), values)};
  } else {
    set_columns(format, coordinate_columns(header_line->names, dimension, line.number), dimension);
  }
  if (std::ranges::count(format.columns, kNoColumn) > 0) return std::nullopt;
  for (const Line& next : below) {
    const bool has_units = dimension == 0 && lists_units_of_values(next.text, format);
    if (!has_units && !belongs_to_header(next.text, format)) break;
    ++format.first_row;
    if (!has_dash_for_coordinate(next.text, format)) continue;
    format.warnings.push_back(
        fmt::format("line {}: {} was skipped as part of the header, though it could be a point "
                    "with no coordinates",
                    next.number, in_quotes(next.text)));
  }
  return format;
}

/// The first line that names every coordinate, or else the last comment that does.
std::optional<TableFormat> format_by_name(Lines opening, int dimension,
                                          const std::vector<std::string>& values) {
  std::optional<TableFormat> found;
  for (std::size_t index = 0; index < opening.size(); ++index) {
    const std::string& text = opening[index].text;
    const Cells cells = cells_of(text);
    if (std::ssize(cells) >= dimension && std::ranges::all_of(cells, is_number)) break;
    std::optional<TableFormat> format = format_under(opening, index, dimension, values);
    if (!format) continue;
    for (const Line& above : opening.first(index)) {
      if (is_remark(above.text) || !format->reads_as_point(above.text)) continue;
      if (found) return found;
      refuse_line(above.number, fmt::format("this row is above the header, which is in line {}",
                                            opening[index].number));
    }
    found = std::move(format);
    if (!is_remark(text)) break;
  }
  return found;
}

std::string coordinate_names(int dimension) {
  return dimension == 1 ? "x" : dimension == 2 ? "x, y" : "x, y, …";
}

std::vector<std::string> all_names(int dimension, std::vector<std::string> values) {
  for (int axis = dimension - 1; axis >= 0; --axis) values.insert(values.begin(), axis_name(axis));
  return values;
}

/// Less a unit in brackets.
std::string bare_name(std::string_view name) {
  name = name.substr(0, name.find_first_of("(["));
  return std::string(name.substr(0, name.find_last_not_of(' ') + 1));
}

bool are_words(const Cells& names) {
  return std::ranges::all_of(names, [](std::string_view name) {
    return words_of(name, 1).size() == 1 && !is_like_number(name);
  });
}

/// Tells "# r theta" or "# columns: lat, lon" from prose of as many words, such as "# my sensors".
bool lists_other_coordinates(std::string_view line, std::string_view row, int dimension) {
  std::string_view list = header_text(line);
  if (const std::size_t colon = list.find(':'); colon != list.npos) list.remove_prefix(colon + 1);
  const Cells names = separator_of(list) == kSpaces ? words_of(list, 1) : cells_of(list);
  return dimension > 1 && std::ssize(names) >= dimension && names.size() == cells_of(row).size() &&
         std::all_of(names.begin(), names.begin() + dimension, names_another_coordinate);
}

/// Going by position under a header such as "y,t" or "lat,lon" could swap the columns.
void refuse_if_header(const Line& line, const Line& row, int dimension) {
  const auto header_line = header_line_of(line.text, row.text, dimension);
  if (header_line) {
    const auto columns = coordinate_columns(header_line->names, dimension, line.number);
    const auto missing = static_cast<int>(std::ranges::find(columns, kNoColumn) - columns.begin());
    if (std::ranges::count(columns, kNoColumn) < std::ssize(columns) && missing < dimension) {
      refuse_line(line.number,
                  fmt::format("the header has no column named {}, and the model is {}-D",
                              axis_name(missing), dimension));
    }
  }
  // A comment is more likely prose, unless it is a list of single words.
  const bool is_prose = is_remark(line.text) && (separator_of(line.text) == kSpaces ||
                                                 (header_line && !are_words(header_line->names)));
  const bool names_columns =
      header_line && !is_prose && dimension > 1 && header_line->width == cells_of(row.text).size();
  if (!names_columns && !lists_other_coordinates(line.text, row.text, dimension) &&
      !mentions_another_order(line.text)) {
    return;
  }
  refuse_line(line.number,
              fmt::format("{} leaves open which column is which coordinate. Put a header with "
                          "their names ({}) above the first row",
                          in_quotes(line.text), coordinate_names(dimension)));
}

/// Without names, pandas heads the columns 0, 1, … They keep these numbers when they are reordered.
std::vector<std::string> pandas_header(std::size_t width) {
  std::vector<std::string> header;
  header.reserve(width);
  for (std::size_t column = 0; column < width; ++column) header.push_back(std::to_string(column));
  return header;
}

/// pandas writes a column's numbers either all with a decimal mark or all without.
bool could_be_from_pandas(Lines rows, const TableFormat& format) {
  std::set<std::pair<std::size_t, bool>> styles;
  for (const Line& row : rows) {
    const Cells cells = cells_of(row.text, format.separator);
    for (std::size_t column = 0; column < cells.size(); ++column) {
      styles.emplace(column, cells[column].find_first_of(".,e") != std::string_view::npos);
    }
  }
  return styles.size() == format.width;
}

/// The coordinates come first, and then so many values.
TableFormat format_by_position(Lines opening, int dimension,
                               const std::vector<std::string>& values) {
  const auto first = first_data(opening, dimension);
  if (first == opening.end()) throw InputError("found no row of numbers at the top of the file");
  for (const Line& above : Lines(opening.begin(), first)) {
    if (dimension > 0) refuse_if_header(above, *first, dimension);
  }
  // Values could be swapped with each other, or with a coordinate.
  if (first != opening.begin() && dimension + std::ssize(values) > 1 && !values.empty()) {
    const Line& above = *(first - 1);
    if (!is_remark(above.text) && cells_of(above.text).size() == cells_of(first->text).size()) {
      refuse_line(above.number, fmt::format("the header needs columns named {}",
                                            in_words(all_names(dimension, values))));
    }
  }

  const Cells cells = cells_of(first->text);
  const Lines rest(first + 1, opening.end());
  // A table need not start in a sheet's first column.
  const auto numbers =
      std::span(std::ranges::find_if_not(cells, &std::string_view::empty), cells.end());
  TableFormat format{.separator = separator_of(first->text),
                     .margin = cells.size() - numbers.size(),
                     .width = cells.size(),
                     .first_row = static_cast<std::size_t>(first - opening.begin())};
  if (std::ssize(numbers) != dimension + std::ssize(values)) {
    refuse_line(
        first->number,
        fmt::format("the row has {} value(s), but the model is {}-D. Give one column for "
                    "each coordinate{}, or a header that names them ({})",
                    numbers.size(), dimension, values.empty() ? "" : " and for " + in_words(values),
                    coordinate_names(dimension)));
  }
  for (std::size_t column = format.margin; column < cells.size(); ++column) {
    (std::ssize(format.columns) < dimension ? format.columns : format.value_columns)
        .push_back(column);
  }
  if (first != opening.begin() && numbers.size() > 1) {
    const Line& above = *(first - 1);
    const auto names = header_line_of(above.text, first->text, dimension);
    if (names && names->width == cells.size() && are_words(names->names)) {
      format.warnings.push_back(fmt::format(
          "line {}: {} names no coordinates, so the columns were read in order, {} first",
          above.number, in_quotes(above.text), coordinate_names(dimension)));
    }
  }
  if (dimension == 0) format.columns = {format.value_columns.front()};
  const std::vector<std::string> header = pandas_header(numbers.size());
  if (rest.empty() || !std::is_permutation(numbers.begin(), numbers.end(), header.begin())) {
    return format;
  }
  const Cells next = cells_of(rest.front().text, format.separator);
  const bool has_index = format.margin == 1 && !next.empty() && !next.front().empty();
  if (has_index && std::ranges::equal(numbers, header)) {
    format.margin = 0;
    format.header = first->text;
    ++format.first_row;
    return format;
  }
  if (format.margin > 0 || !could_be_from_pandas(rest, format)) return format;
  if (format.width > 1) {
    refuse_line(first->number,
                fmt::format("{} could be a point, or the header that pandas gives to columns with "
                            "no names. Put a header ({}) above it or in its place",
                            in_quotes(first->text), coordinate_names(dimension)));
  }
  // Most lists along a beam start at 0, so refusing those would do more harm than the extra row.
  format.warnings.emplace_back(
      "the first 0 was read as a point, though pandas writes it as a header. A header x settles "
      "it");
  return format;
}

/// A row is a node's number, its coordinates, and perhaps a normal.
TableFormat format_of_abaqus_input(const Line& keyword, int dimension) {
  if (dimension > 3) {
    refuse_line(keyword.number,
                fmt::format("these nodes are 3-D, but the model is {}-D", dimension));
  }
  TableFormat format{.kind = TableFormat::Kind::abaqus_input, .width = 7};
  set_columns(format, {1, 2, 3}, dimension);
  return format;
}

/// Ansys heads its listings X, Y and Z in any coordinate system, and only DSYS 0 is the global one.
void refuse_if_other_axes(const Line& line) {
  constexpr std::string_view kLabel = "DSYS=";
  const std::size_t label = line.text.find(kLabel);
  if (label == std::string::npos) return;
  const Cells words = cells_of(std::string_view(line.text).substr(label + kLabel.size()), kSpaces);
  if (words.empty() || parse_number(words.front(), '.').value_or(0) == 0) return;
  refuse_line(line.number,
              fmt::format("with DSYS={}, Ansys does not list the global x, y and z. Give DSYS,0 "
                          "before NLIST",
                          words.front()));
}

void find_values(TableFormat& format, const std::vector<std::string>& values) {
  for (const std::string& value : values) {
    format.value_columns.push_back(column_named(format.names, value, values));
    if (format.value_columns.back() == kNoColumn) {
      throw InputError(fmt::format("the header needs exactly one column named {}", value));
    }
  }
}

}  // namespace

bool TableFormat::reads_as_point(std::string_view line) const {
  const Cells cells = cells_of(line, separator);
  return (separator != kSpaces || cells.size() == width) &&
         std::ranges::all_of(columns, [&](std::size_t column) {
           return column < cells.size() && is_like_number(cells[column]);
         });
}

TableFormat find_format(const std::vector<Line>& opening, int dimension,
                        const std::vector<std::string>& values) {
  for (const Line& line : opening) {
    if (values.empty() && AbaqusDeck::begins_nodes(line.text)) {
      return format_of_abaqus_input(line, dimension);
    }
    refuse_if_other_axes(line);
    if (folded(line.text) == "%grid") {
      refuse_line(line.number, "this is COMSOL's grid format. Export in its spreadsheet format");
    }
  }
  const std::optional<TableFormat> named = format_by_name(opening, dimension, values);
  TableFormat format = named ? *named : format_by_position(opening, dimension, values);
  if (named) find_values(format, values);
  if (opening.front().text.starts_with('%')) format.kind = TableFormat::Kind::comsol;
  return format;
}

std::size_t column_named(const std::vector<std::string>& header, const std::string& name,
                         const std::vector<std::string>& others) {
  std::vector<std::size_t> same;
  std::vector<std::size_t> alike;
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::string own = bare_name(header[column]);
    if (own == name) same.push_back(column);
    if (std::ranges::count(others, own) > 0) continue;
    if (folded(own) == folded(name) || (name == "t" && folded(own) == "time"))
      alike.push_back(column);
  }
  const std::vector<std::size_t>& found = same.empty() ? alike : same;
  if (found.size() > 1)
    throw InputError(fmt::format("the header needs exactly one column named {}", name));
  return found.empty() ? kNoColumn : found.front();
}

std::vector<std::string> names_of_columns(const std::vector<Line>& opening) {
  const Lines lines = opening;
  const auto first = first_data(lines, 1);
  if (first == lines.end()) throw InputError("found no row of numbers at the top of the file");
  std::vector<std::string> names;
  for (const Line& line : Lines(lines.begin(), first)) {
    const auto header_line = header_line_of(line.text, first->text, 1);
    if (!header_line || (is_remark(line.text) && !are_words(header_line->names))) continue;
    const Cells row = cells_of(first->text, header_line->separator);
    if (header_line->width < row.size()) continue;
    names.clear();
    for (std::size_t column = 0; column < header_line->names.size(); ++column) {
      // One bad cell among numbers is a fault to report, and no reason to drop their column.
      int lead_of_words = 0;
      for (const Line& later : Lines(first, lines.end())) {
        const Cells cells = cells_of(later.text, header_line->separator);
        if (column < cells.size() && !cells[column].empty())
          lead_of_words += is_like_number(cells[column]) ? -1 : 1;
      }
      if (lead_of_words <= 0) names.push_back(bare_name(header_line->names[column]));
    }
    std::erase(names, "");  // Such as pandas' index.
    if (!is_remark(line.text)) break;
  }
  const std::size_t width = names.empty() ? cells_of(first->text).size() : 0;
  for (std::size_t column = 1; column <= width; ++column)
    names.push_back("column" + std::to_string(column));
  return names;
}

bool is_another_header(const Line& comment, const TableFormat& format) {
  const Cells names = cells_of(header_text(comment.text));
  if (names.size() > format.width && separator_of(comment.text) == kSpaces) return false;
  auto columns = coordinate_columns(names, std::ssize(format.columns), comment.number);
  columns.resize(format.columns.size());
  return std::ranges::count(columns, kNoColumn) == 0 && columns != format.columns;
}

}  // namespace biritz
