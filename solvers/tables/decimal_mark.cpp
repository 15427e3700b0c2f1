#include "solvers/tables/decimal_mark.h"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/tables/cells.h"

namespace biritz {
namespace {

constexpr std::size_t kGroup = 3;

/// From the first digit or mark on.
std::string_view without_sign(std::string_view cell) {
  return cell.substr(std::min(cell.find_first_of("0123456789.,"), cell.size()));
}

/// Nothing for a whole number, or for what is no number.
std::optional<char> mark_in(std::string_view cell) {
  const std::size_t at = cell.find_first_of(".,");
  if (at == std::string_view::npos || !parse_number(cell, cell[at])) return std::nullopt;
  return cell[at];
}

bool could_be_thousands(std::string_view digits) {
  const std::size_t at = digits.find_first_of(".,");
  return at >= 1 && at <= kGroup && digits.size() == at + 1 + kGroup && !digits.starts_with('0') &&
         digits.find_first_of("eE") == std::string_view::npos;
}

}  // namespace

void DecimalMark::observe(std::string_view cell) {
  if (mark_) return;
  const std::string_view digits = without_sign(cell);
  const std::optional<char> mark = mark_in(cell);
  if (!mark) {
    if (std::ranges::all_of(digits, [](char c) { return c >= '0' && c <= '9'; })) {
      longest_whole_number_ = std::max(longest_whole_number_, digits.size());
    }
  } else if (could_be_thousands(digits)) {
    has_needless_zero_ |= digits.ends_with('0');
  } else {
    mark_ = mark;
  }
}

char DecimalMark::decide(std::string_view cell, std::int64_t line) {
  observe(cell);
  const std::optional<char> mark = mark_in(cell);
  if (mark_ || !mark) return mark_.value_or('.');
  // Semicolons are what a spreadsheet uses where the comma is the decimal mark.
  const bool is_usual = (*mark == ',') == (separator_ == ';');
  // Beside "600", "1.011" may well be thousands. And no format of decimals writes "1.100" and "20".
  const bool looks_grouped =
      longest_whole_number_ == kGroup || (has_needless_zero_ && longest_whole_number_ > 0);
  const bool has_no_groups = longest_whole_number_ > kGroup || (*mark == '.' && separator_ == ',');
  if (!has_no_groups && (!is_usual || looks_grouped)) {
    refuse_line(line, fmt::format("the {} in '{}' could mark decimals or thousands. Write the "
                                  "numbers with no thousands separator, or with a fourth decimal",
                                  *mark == '.' ? "point" : "comma", cell));
  }
  mark_ = mark;
  return *mark;
}

}  // namespace biritz
