#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "solvers/tables/cells.h"

namespace biritz {

constexpr std::size_t kNoColumn = std::string::npos;

/// Such as "mm" or "[m]".
bool is_length_unit(std::string_view cell);

/// Such as "lat", "theta (rad)" or "u", which are not x, y or z.
bool names_another_coordinate(std::string_view name);

/// For each coordinate, the column that has its name, or `kNoColumn`. They go on to z even if
/// `dimension` is less. Where the names allow two readings, it throws an InputError for this line.
std::vector<std::size_t> coordinate_columns(const Cells& names, int dimension, std::int64_t line);

/// Whether a title or a comment has the coordinates out of order, as "columns: py, px" does.
bool mentions_another_order(std::string_view text);

}  // namespace biritz
