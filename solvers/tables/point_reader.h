#pragma once

#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/tables/abaqus_deck.h"
#include "solvers/tables/decimal_mark.h"
#include "solvers/tables/table_format.h"

namespace biritz {

/// Reads points from a table as people and programs write it, a few at a time. A fault, or a file
/// that has two readings, throws an InputError that names the file, the line and the cause.
class PointReader {
 public:
  /// `values` names further columns to read, such as "t" and "u", and `optional` those that follow
  /// if the header has them. With a dimension of 0 there must be a value.
  PointReader(std::istream& input, std::string file_name, int dimension,
              std::vector<std::string> values = {}, const std::vector<std::string>& optional = {});

  /// The `values` with which a dimension of 0 reads every column of this input.
  static std::vector<std::string> all_names(std::istream& input, const std::string& file_name);

  /// Of the numbers in a row.
  [[nodiscard]] std::vector<std::string> names() const;

  /// Up to `count` more points, row-major, each followed by its values. Empty at the end of the
  /// file.
  std::vector<double> read(std::size_t count);

  /// What it has so far left out that the user may have meant.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  void open(int dimension, const std::vector<std::string>& optional);
  bool next_line(Line& line);
  bool next_row();
  bool is_row();
  void skip_comment();
  void join_quoted_lines();
  void check_cells();
  double number_in(std::size_t column, const std::string& name);
  [[noreturn]] void refuse(const std::string& cause) const;

  LineReader lines_;
  std::string file_name_;
  std::vector<std::string> axes_;
  std::vector<std::string> values_;

  std::vector<Line> opening_;  ///< The lines that were read ahead to find the format.
  std::size_t next_opening_ = 0;
  TableFormat format_;
  DecimalMark decimal_mark_{','};
  AbaqusDeck deck_;
  bool is_past_table_ = false;

  Line row_;
  Cells cells_;  ///< Of `row_`.

  std::string spare_coordinate_;  ///< Tells of the first that is not 0.
  std::int64_t commented_points_ = 0;
};

}  // namespace biritz
