#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace biritz {

using Cells = std::vector<std::string_view>;

/// The separator that stands for any run of spaces.
constexpr char kSpaces = ' ';

/// The first of tab, semicolon, comma and bar that the line has outside quotes, or else `kSpaces`.
char separator_of(std::string_view line);

/// Splits a row into cells without their quotes and outer spaces, and drops empty ones at its end.
/// Returns false if the row ends inside quotes, and so goes on in the next line.
bool split_cells(std::string_view row, char separator, Cells& cells);

/// Those before any quote that stays open.
Cells cells_of(std::string_view line, char separator);
inline Cells cells_of(std::string_view line) { return cells_of(line, separator_of(line)); }

/// A space must follow the sign: "#N/A" is a faulty cell, and "#7" a point's name.
inline bool is_comment(std::string_view line) { return line == "#" || line.starts_with("# "); }

/// COMSOL's comments start with a percent sign.
inline bool is_remark(std::string_view line) { return is_comment(line) || line.starts_with('%'); }

/// A finite number with this decimal mark, and nothing else.
std::optional<double> parse_number(std::string_view cell, char decimal_mark);

/// With either decimal mark.
inline bool is_number(std::string_view cell) {
  return parse_number(cell, '.') || parse_number(cell, ',');
}

}  // namespace biritz
