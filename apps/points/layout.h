#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace biritz::app {

struct Line {
  std::int64_t number = 0;  ///< Counted from 1, as an editor does.
  std::string text;
};

/// How a table of points is written.
struct Layout {
  char separator = ',';
  std::vector<std::size_t> columns;  ///< Of each coordinate.
  std::size_t width = 0;             ///< The most cells that a row may have.
  std::string header;                ///< Empty if the columns go by position.
  std::size_t first_row = 0;         ///< An index into the opening lines.
};

/// Works the layout out from the first lines that are not blank. Where they allow two readings, it
/// throws an InputError that names the line, though not the file.
Layout find_layout(const std::vector<Line>& opening, int dimension);

}  // namespace biritz::app
