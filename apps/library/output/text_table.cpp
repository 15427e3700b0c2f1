#include "apps/library/output/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace biritz::app {

std::string number_text(double value) {
  // Adding 0 turns −0 into 0.
  return std::isfinite(value) ? fmt::format("{:.7g}", value + 0.0) : kUnbounded;
}

std::string format_table(const std::vector<TextRow>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const TextRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }

  std::string text;
  for (const TextRow& row : rows) {
    text += fmt::format("| {:<{}} |", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i)
      text += fmt::format(" {:>{}} |", row[i], widths[i]);
    text += '\n';
    if (&row != &rows.front()) continue;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      text += '|' + std::string(widths[i] + 1, '-') + (i == 0 ? '-' : ':');
    }
    text += "|\n";
  }
  return text;
}

}  // namespace biritz::app
