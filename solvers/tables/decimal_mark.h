#pragma once

#include <optional>
#include <string_view>

#include "solvers/tables/lines.h"

namespace biritz {

/// Finds the one decimal mark of a table. "1.250" and "1,250" do not show it, as either mark may
/// set off thousands.
class DecimalMark {
 public:
  explicit DecimalMark(char separator) : separator_(separator) {}

  /// Takes a coordinate as evidence.
  void observe(std::string_view cell);

  /// The mark with which to read this cell. Throws an InputError if the evidence allows two values.
  char for_cell(std::string_view cell, std::int64_t line) {
    return mark_ ? *mark_ : decide(cell, line);
  }

 private:
  char decide(std::string_view cell, std::int64_t line);

  char separator_;
  std::optional<char> mark_;
  std::size_t longest_whole_number_ = 0;  ///< In digits.
  bool has_needless_zero_ = false;        ///< At the end of a number like "1.250".
};

}  // namespace biritz
