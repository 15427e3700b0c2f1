#include "apps/library/output/point_table.h"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace biritz::app {

PointTable::PointTable(Format format, std::vector<std::string> inputs, const Columns& columns)
    : json_(format == Format::json), dimension_(inputs.size()), names_(std::move(inputs)) {
  for (const Column& column : columns) names_.push_back(column.name);
  for (std::string& name : names_) {
    // A name may be a formula, which has no quotes but any kind of white space.
    std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' '; }, ' ');
    // A spreadsheet would take it for a formula of its own.
    if (!json_ && name.find_first_of("+-=@") == name.find_first_not_of(' '))
      name = '(' + name + ')';
    if (json_ || name.find(',') != std::string::npos) name = '"' + name + '"';
  }
}

std::string PointTable::opening() const {
  return json_ ? "[" : fmt::format("{},inside\n", fmt::join(names_, ","));
}

std::string PointTable::rows(std::span<const double> points, const SampledFields& samples,
                             bool first) const {
  const auto& [inside, columns, unconverged] = samples;
  std::string text;
  for (std::size_t row = 0; row < inside.size(); ++row) {
    if (json_) text += first && row == 0 ? "\n{" : ",\n{";
    for (std::size_t axis = 0; axis < dimension_; ++axis) {
      append_cell(text, axis, points[row * dimension_ + axis]);
    }
    for (std::size_t i = 0; i < columns.size(); ++i) {
      append_cell(text, dimension_ + i, columns[i].values[row]);
    }
    if (inside[row]) {
      text += json_ ? "\"inside\":true}" : "1\n";
    } else {
      text += json_ ? "\"inside\":false}" : "0\n";
    }
  }
  return text;
}

std::string PointTable::closing() const { return json_ ? "\n]\n" : ""; }

void PointTable::append_cell(std::string& text, std::size_t column, double value) const {
  if (json_) text.append(names_[column]).append(":");
  if (std::isfinite(value)) {
    std::array<char, 32> digits{};
    text.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
  } else {
    text += json_ ? "null" : "nan";
  }
  text += ',';
}

}  // namespace biritz::app
