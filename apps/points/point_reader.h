#pragma once

#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "apps/points/layout.h"

namespace biritz::app {

/// Reads points from a table as people and spreadsheets write it, a few at a time. A fault throws
/// an InputError that names the file, the line and the cause.
class PointReader {
 public:
  PointReader(std::istream& input, std::string file_name, int dimension);

  /// Up to `count` more points, row-major. Empty at the end of the file.
  std::vector<double> read(std::size_t count);

 private:
  bool read_line(Line& line);
  bool next_row();
  void settle_decimal_mark(std::string_view cell);
  double coordinate(int axis);
  [[noreturn]] void refuse(const std::string& cause) const;

  std::istream* input_;
  std::string file_name_;
  std::string buffer_;
  std::size_t position_ = 0;  ///< In `buffer_`.
  std::int64_t lines_read_ = 0;

  std::vector<Line> opening_;  ///< The lines that were read ahead to find the layout.
  std::size_t next_opening_ = 0;
  Layout layout_;
  std::optional<char> decimal_mark_;  ///< Unknown while there have been only whole numbers.

  Line row_;
  std::vector<std::string_view> cells_;  ///< Of `row_`.
};

}  // namespace biritz::app
