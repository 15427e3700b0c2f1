#pragma once

#include <string>
#include <vector>

#include "solvers/tables/cells.h"
#include "solvers/tables/lines.h"

namespace biritz {

/// How a table of points is written.
struct TableFormat {
  /// The files that hold more than their table.
  enum class Kind : unsigned char { table, abaqus_input, abaqus_report, comsol };

  Kind kind = Kind::table;
  char separator = ',';
  std::vector<std::size_t> columns;        ///< Of each coordinate.
  std::vector<std::size_t> value_columns;  ///< Of each value that was asked for.
  /// Of y or z, where the model lacks them.
  std::vector<std::size_t> spare_columns;
  std::size_t margin = 0;             ///< The columns at the left that must stay empty.
  std::size_t width = 0;              ///< The most cells that a row may have.
  std::string header;                 ///< Empty if there is none.
  std::vector<std::string> names;     ///< Of all the columns, if the header gives them.
  std::size_t first_row = 0;          ///< An index into the opening lines.
  std::vector<std::string> warnings;  ///< Of lines that may have been meant otherwise.

  /// Whether the line has numbers where a row has its coordinates.
  [[nodiscard]] bool reads_as_point(std::string_view line) const;
};

/// Works the format out from the first lines that are not blank. Where they allow two readings, it
/// throws an InputError that names the line, though not the file.
/// With no coordinates, the first of the `values` tells which lines are rows.
TableFormat find_format(const std::vector<Line>& opening, int dimension,
                        const std::vector<std::string>& values);

/// The column with this name, or `kNoColumn`. Letter case counts only if `others` need it.
std::size_t column_named(const std::vector<std::string>& header, const std::string& name,
                         const std::vector<std::string>& others);

/// Of all the columns but those of words, less their units. Without a header they are "column1" and
/// so on.
std::vector<std::string> names_of_columns(const std::vector<Line>& opening);

/// Whether a comment among the rows is a header, and puts the coordinates in other columns.
bool is_another_header(const Line& comment, const TableFormat& format);

}  // namespace biritz
