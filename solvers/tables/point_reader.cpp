#include "solvers/tables/point_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/error.h"
#include "solvers/formula/spelling.h"
#include "solvers/geometry/shape.h"
#include "solvers/tables/column_names.h"

namespace biritz {
namespace {

constexpr std::size_t kOpeningLines = 200;

bool is_blank(std::string_view line) {
  return line.find_first_not_of(" \t,;|\"") == std::string::npos;
}

std::vector<Line> opening_of(LineReader& lines) {
  std::vector<Line> opening;
  for (Line line; opening.size() < kOpeningLines && lines.read(line);) {
    if (!is_blank(line.text)) opening.push_back(line);
  }
  return opening;
}

/// The lines below each table of an Abaqus report.
bool is_summary(std::string_view line) {
  static const std::set<std::string_view> kStarts{"Minimum", "Maximum", "At", "Total"};
  const Cells words = cells_of(line, kSpaces);
  return !words.empty() && kStarts.contains(words.front());
}

/// A spreadsheet's last row may hold these of the columns above.
bool names_a_sum(std::string_view cell) {
  static const std::set<std::string> kSums{"total", "totals", "sum", "average", "mean"};
  return !cell.empty() && cell.front() >= 'A' && kSums.contains(lower_case(cell));
}

template <class Work>
auto naming_file(const std::string& file_name, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file_name, error.what()));
  }
}

}  // namespace

PointReader::PointReader(std::istream& input, std::string file_name, int dimension,
                         std::vector<std::string> values, const std::vector<std::string>& optional)
    : lines_(input), file_name_(std::move(file_name)), values_(std::move(values)) {
  for (int axis = 0; axis < dimension; ++axis) axes_.push_back(axis_name(axis));
  naming_file(file_name_, [&] { open(dimension, optional); });
}

std::vector<std::string> PointReader::all_names(std::istream& input, const std::string& file_name) {
  LineReader lines(input);
  return naming_file(file_name, [&] { return names_of_columns(opening_of(lines)); });
}

std::vector<std::string> PointReader::names() const {
  std::vector<std::string> all = axes_;
  all.insert(all.end(), values_.begin(), values_.end());
  return all;
}

std::vector<double> PointReader::read(std::size_t count) {
  return naming_file(file_name_, [&] {
    std::vector<double> points;
    for (std::size_t i = 0; i < count && next_row(); ++i) {
      check_cells();
      for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
        points.push_back(number_in(format_.columns[axis], axes_[axis]));
      }
      for (std::size_t value = 0; value < values_.size(); ++value) {
        points.push_back(number_in(format_.value_columns[value], values_[value]));
      }
    }
    return points;
  });
}

std::vector<std::string> PointReader::warnings() const {
  std::vector<std::string> warnings;
  const auto add = [&](const std::string& text) { warnings.push_back(file_name_ + ": " + text); };
  if (!spare_coordinate_.empty()) add(spare_coordinate_);
  if (commented_points_ > 0) {
    add(fmt::format("{} row(s) of numbers start with # or %, and were skipped", commented_points_));
  }
  for (const std::string& warning : format_.warnings) add(warning);
  if (deck_.includes_a_file()) add("the file of an *Include was not read, nor any nodes in it");
  if (deck_.places_a_part()) {
    add("an *Instance moves its part, but the points are the part's own coordinates");
  }
  return warnings;
}

void PointReader::open(int dimension, const std::vector<std::string>& optional) {
  opening_ = opening_of(lines_);
  format_ = find_format(opening_, dimension, values_);
  std::vector<std::string> wanted = names();
  wanted.insert(wanted.end(), optional.begin(), optional.end());
  for (const std::string& name : optional) {
    const std::size_t column = column_named(format_.names, name, wanted);
    if (column == kNoColumn) continue;
    values_.push_back(name);
    format_.value_columns.push_back(column);
  }
  std::vector<std::size_t> used = format_.value_columns;
  if (dimension > 0) used.insert(used.end(), format_.columns.begin(), format_.columns.end());
  for (const std::size_t column : format_.value_columns) {
    std::erase(format_.spare_columns, column);
    if (std::ranges::count(used, column) == 1) continue;
    throw InputError(fmt::format("the column {} has two readings; name the columns {}",
                                 in_quotes(format_.names[column]), in_words(wanted)));
  }
  next_opening_ = format_.first_row;
  decimal_mark_ = DecimalMark(format_.separator);
  for (std::size_t index = 0; index < opening_.size(); ++index) {
    const std::string& text = opening_[index].text;
    if (index < format_.first_row) {
      commented_points_ += is_remark(text) && format_.reads_as_point(text.substr(1));
    } else if (!is_comment(text) && format_.reads_as_point(text)) {
      const Cells cells = cells_of(text, format_.separator);
      for (const std::size_t column : used) {
        if (column < cells.size()) decimal_mark_.observe(cells[column]);
      }
    }
  }
}

bool PointReader::next_line(Line& line) {
  if (next_opening_ == opening_.size()) return lines_.read(line);
  line = opening_[next_opening_++];
  return true;
}

bool PointReader::next_row() {
  do {
    if (is_past_table_ || !next_line(row_)) return false;
  } while (!is_row());
  if (!split_cells(row_.text, format_.separator, cells_)) join_quoted_lines();
  return true;
}

/// Joined files and Ansys's listings repeat the header.
bool PointReader::is_row() {
  if (is_blank(row_.text) || row_.text == format_.header) return false;
  if (format_.kind == TableFormat::Kind::abaqus_input) return deck_.is_node(row_);
  if (format_.kind == TableFormat::Kind::abaqus_report) return !is_summary(row_.text);
  if (format_.kind == TableFormat::Kind::comsol && row_.text.starts_with('%')) {
    is_past_table_ = folded(row_.text).starts_with("%elements");
    if (is_past_table_) return false;
    // Below a header that is not a remark, the sign may start a point's name.
    if (!is_remark(format_.header) && format_.reads_as_point(row_.text)) return true;
  } else if (!is_comment(row_.text)) {
    return true;
  }
  skip_comment();
  return false;
}

void PointReader::skip_comment() {
  const bool starts_with_a_name = std::ranges::count(format_.columns, 0) == 0;
  if (starts_with_a_name && format_.reads_as_point(row_.text)) {
    refuse(fmt::format(
        "the row could be a comment, or a point whose name starts with {}. Delete it, or put the "
        "name in quotes",
        row_.text.front()));
  }
  if (is_another_header(row_, format_)) refuse("this header puts the coordinates in other columns");
  commented_points_ += format_.reads_as_point(row_.text.substr(1));
}

/// A cell in quotes may span lines. But so does a stray quote, which would swallow their points.
void PointReader::join_quoted_lines() {
  const auto holds_point = [&](std::string text) {
    std::erase(text, '"');
    return static_cast<int>(format_.reads_as_point(text));
  };
  int points = holds_point(row_.text);
  Line more;
  for (std::size_t joined = 0; !split_cells(row_.text, format_.separator, cells_); ++joined) {
    if (joined == kOpeningLines || !next_line(more)) refuse("a quote is never closed");
    row_.text += '\n' + more.text;
    points += holds_point(more.text);
  }
  if (points < 2) return;
  refuse(fmt::format("a quote is not closed until line {}, and would swallow the points between",
                     more.number));
}

void PointReader::check_cells() {
  // Between spaces, a missing cell moves those after it.
  if (cells_.size() > format_.width ||
      (format_.separator == kSpaces && cells_.size() < format_.width)) {
    refuse(fmt::format(
        "there are {} columns, where {} were expected{}", cells_.size(), format_.width,
        format_.separator == ',' ? ". Decimal commas need semicolons between the columns" : ""));
  }
  if (!cells_.empty() && names_a_sum(cells_.front())) {
    refuse(
        fmt::format("the row {} could sum up the others. Delete it, or give the point another name",
                    in_quotes(cells_.front())));
  }
  for (std::size_t column = 0; column < std::min(format_.margin, cells_.size()); ++column) {
    if (cells_[column].empty()) continue;
    refuse(fmt::format(
        "column {} is empty in the first row, but not here. Name the columns in a header",
        column + 1));
  }
  for (const std::size_t column : format_.spare_columns) {
    if (!spare_coordinate_.empty() || column >= cells_.size()) continue;
    const std::string_view digits = cells_[column].substr(0, cells_[column].find_first_of("eE"));
    if (std::ranges::none_of(digits, [](char c) { return c >= '1' && c <= '9'; })) continue;
    spare_coordinate_ = fmt::format(
        "the model is {}-D, so the coordinate in column {} was ignored, though it is {} in line {}",
        format_.columns.size(), column + 1, in_quotes(cells_[column]), row_.number);
  }
}

double PointReader::number_in(std::size_t column, const std::string& name) {
  const std::string_view cell = column < cells_.size() ? cells_[column] : "";
  const char mark = decimal_mark_.for_cell(cell, row_.number);
  if (const auto value = parse_number(cell, mark)) return *value;

  if (cell.empty()) refuse(fmt::format("{} is missing in column {}", name, column + 1));
  if (is_number(cell)) {
    refuse(
        fmt::format("{} is '{}', but other numbers have '{}' as their decimal mark. Use one mark, "
                    "and no thousands separator",
                    name, cell, mark));
  }
  refuse(fmt::format("{} is {}, which is not a plain finite number", name, in_quotes(cell)));
}

void PointReader::refuse(const std::string& cause) const { refuse_line(row_.number, cause); }

}  // namespace biritz
