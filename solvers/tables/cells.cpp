#include "solvers/tables/cells.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace biritz {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0";
constexpr std::string_view kMinusSign = "\u2212";
constexpr std::size_t kLongestNumber = 400;

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    if (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
    if (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
    if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
    if (text.ends_with(kNoBreakSpace)) text.remove_suffix(kNoBreakSpace.size());
  }
  return text;
}

/// For a text that starts with a quote. Two quotes in a row stand for one.
std::size_t closing_quote(std::string_view text) {
  std::size_t at = text.find('"', 1);
  while (at != std::string_view::npos && text.substr(at).starts_with("\"\"")) {
    at = text.find('"', at + 2);
  }
  return at;
}

}  // namespace

char separator_of(std::string_view line) {
  for (const char separator : {'\t', ';', ',', '|'}) {
    bool quoted = false;
    for (const char letter : trimmed(line)) {
      quoted ^= letter == '"';
      if (letter == separator && !quoted) return separator;
    }
  }
  return kSpaces;
}

bool split_cells(std::string_view row, char separator, Cells& cells) {
  cells.clear();
  while (!row.empty()) {
    while (row.starts_with(' ')) row.remove_prefix(1);
    const std::size_t quote = row.starts_with('"') ? closing_quote(row) : 0;
    if (quote == std::string_view::npos) return false;
    const std::size_t end = std::min(row.find(separator, quote), row.size());
    const std::string_view cell = trimmed(row.substr(0, end));
    const bool quoted = quote > 0 && quote + 1 == cell.size();
    cells.push_back(quoted ? trimmed(cell.substr(1, quote - 1)) : cell);
    row.remove_prefix(std::min(end + 1, row.size()));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return true;
}

Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  return cells;
}

std::optional<double> parse_number(std::string_view cell, char decimal_mark) {
  const bool negative = cell.starts_with(kMinusSign);
  if (negative || cell.starts_with('+')) {
    cell.remove_prefix(negative ? kMinusSign.size() : 1);
    if (cell.starts_with('-')) return std::nullopt;
  }
  std::array<char, kLongestNumber> copy;  // NOLINT: clearing it would cost more than the parsing.
  if (decimal_mark != '.') {
    if (cell.size() > copy.size() || cell.find('.') != std::string_view::npos) return std::nullopt;
    std::ranges::replace_copy(cell, copy.begin(), decimal_mark, '.');
    cell = {copy.data(), cell.size()};
  }
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  if (error != std::errc() || end != cell.data() + cell.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return negative ? -value : value;
}

}  // namespace biritz
