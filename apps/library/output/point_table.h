#pragma once

#include <span>
#include <string>
#include <vector>

#include "solvers/fields/field_evaluator.h"

namespace biritz::app {

/// The text that `eval` writes: CSV, or a JSON array with one object for each point. Numbers are
/// the shortest that read back exactly.
class PointTable {
 public:
  enum class Format : unsigned char { csv, json };

  /// Of `columns` it takes only the names.
  PointTable(Format format, std::vector<std::string> inputs, const Columns& columns);

  [[nodiscard]] std::string opening() const;
  /// `first` is true for the rows that follow the opening.
  [[nodiscard]] std::string rows(std::span<const double> points, const SampledFields& samples,
                                 bool first) const;
  [[nodiscard]] std::string closing() const;

 private:
  void append_cell(std::string& text, std::size_t column, double value) const;

  bool json_;
  std::size_t dimension_;
  std::vector<std::string>
      names_;  ///< The coordinates', and then the fields', quoted as the format needs.
};

}  // namespace biritz::app
