#include "apps/points/point_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "apps/points/cells.h"
#include "engine/error.h"
#include "solvers/formula/spelling.h"
#include "solvers/geometry/shape.h"

namespace biritz::app {
namespace {

constexpr std::size_t kBlockBytes = 1 << 16;
constexpr std::size_t kLongestRow = 1 << 20;
constexpr std::size_t kOpeningLines = 200;
constexpr std::string_view kByteOrderMark = "\ufeff";

bool is_blank(std::string_view line) {
  return line.find_first_not_of(" \t,;|\"") == std::string::npos;
}

/// Such as "1,250", where the comma might set off thousands.
bool could_be_thousands(std::string_view number) {
  const std::string_view digits = number.substr(number.find_first_of("0123456789,"));
  const std::size_t comma = digits.find(',');
  return comma >= 1 && comma <= 3 && digits.size() == comma + 4 && !digits.starts_with('0');
}

}  // namespace

PointReader::PointReader(std::istream& input, std::string file_name, int dimension)
    : input_(&input), file_name_(std::move(file_name)) {
  while (opening_.size() < kOpeningLines && read_line(row_)) {
    if (row_.text.find('\0') != std::string::npos) {
      refuse(
          "this is not UTF-8 text. Save the points as CSV in UTF-8, not as UTF-16 or a workbook");
    }
    if (!is_blank(row_.text)) opening_.push_back(row_);
  }
  try {
    layout_ = find_layout(opening_, dimension);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file_name_, error.what()));
  }
  next_opening_ = layout_.first_row;
}

std::vector<double> PointReader::read(std::size_t count) {
  std::vector<double> points;
  for (std::size_t i = 0; i < count && next_row(); ++i) {
    if (cells_.size() > layout_.width) {
      refuse(fmt::format(
          "there are {} columns, where {} were expected{}", cells_.size(), layout_.width,
          layout_.separator == ',' ? ". Decimal commas need semicolons between the columns" : ""));
    }
    for (int axis = 0; axis < std::ssize(layout_.columns); ++axis)
      points.push_back(coordinate(axis));
  }
  return points;
}

/// A line ends with LF, CR LF or CR.
bool PointReader::read_line(Line& line) {
  const auto peek = [this]() -> std::optional<char> {
    if (position_ == buffer_.size()) {
      buffer_.resize(kBlockBytes);
      buffer_.resize(input_->read(buffer_.data(), kBlockBytes).gcount());
      position_ = 0;
      if (input_->bad()) refuse("the file cannot be read");
    }
    return buffer_.empty() ? std::nullopt : std::optional(buffer_[position_]);
  };
  if (!peek()) return false;
  line.number = ++lines_read_;
  line.text.clear();
  while (peek()) {
    const auto begin = buffer_.begin() + position_;
    const auto end =
        std::find_if(begin, buffer_.end(), [](char c) { return c == '\n' || c == '\r'; });
    line.text.append(begin, end);
    position_ += end - begin;
    if (line.text.size() > kLongestRow) refuse("the line is longer than the limit of 1 MB");
    if (end == buffer_.end()) continue;
    if (buffer_[position_++] == '\r' && peek() == '\n') ++position_;
    break;
  }
  if (line.text.starts_with(kByteOrderMark)) line.text.erase(0, kByteOrderMark.size());
  return true;
}

/// Passes over blank lines, comments, and the header where joined files repeat it.
bool PointReader::next_row() {
  const auto next_line = [this](Line& line) {
    if (next_opening_ == opening_.size()) return read_line(line);
    line = opening_[next_opening_++];
    return true;
  };
  do {
    if (!next_line(row_)) return false;
  } while (is_blank(row_.text) || is_comment(row_.text) || row_.text == layout_.header);

  for (int joined = 0; !split_cells(row_.text, layout_.separator, cells_); ++joined) {
    Line more;
    if (joined == kOpeningLines || !next_line(more)) refuse("a quote is never closed");
    row_.text += '\n' + more.text;
  }
  return true;
}

/// The first number that has a mark sets it for the whole file.
void PointReader::settle_decimal_mark(std::string_view cell) {
  const bool with_point = parse_number(cell, '.').has_value();
  if (with_point == parse_number(cell, ',').has_value()) return;
  // Semicolons are what a spreadsheet uses where the comma is the decimal mark.
  if (!with_point && layout_.separator != ';' && could_be_thousands(cell)) {
    refuse(
        fmt::format("the comma in '{}' could mark decimals or thousands. Write the numbers with "
                    "a decimal point and no thousands separator",
                    cell));
  }
  decimal_mark_ = with_point ? '.' : ',';
}

double PointReader::coordinate(int axis) {
  const std::size_t column = layout_.columns[axis];
  const std::string_view cell = column < cells_.size() ? cells_[column] : "";
  if (!decimal_mark_) settle_decimal_mark(cell);
  const char mark = decimal_mark_.value_or('.');
  if (const auto value = parse_number(cell, mark)) return *value;

  const std::string name = axis_name(axis);
  if (cell.empty()) refuse(fmt::format("{} is missing in column {}", name, column + 1));
  if (parse_number(cell, mark == '.' ? ',' : '.')) {
    refuse(
        fmt::format("{} is '{}', but the numbers before it have '{}' as their decimal mark. Use "
                    "one mark, and no thousands separator",
                    name, cell, mark));
  }
  refuse(fmt::format("{} is {}, which is not a plain finite number", name, in_quotes(cell)));
}

void PointReader::refuse(const std::string& cause) const {
  throw InputError(fmt::format("{}: line {}: {}", file_name_, row_.number, cause));
}

}  // namespace biritz::app
