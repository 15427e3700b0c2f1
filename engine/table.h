#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/graph/expr.h"
#include "kernels/program.h"

namespace biritz {

/// Rows of numbers that expressions read, and that can be replaced between steps with no new plan
/// or compilation. Copies name the same table.
///
/// An optimiser's state does not hold it: whoever changes a table keeps `values` with a checkpoint.
class Table {
 public:
  /// `values` is row-major, with at least one row.
  Table(std::vector<double> values, int columns);

  [[nodiscard]] std::int64_t rows() const { return std::ssize(values()) / columns(); }
  [[nodiscard]] int columns() const { return contents_->columns; }
  [[nodiscard]] const std::vector<double>& values() const { return contents_->values; }

  /// As many values as before. Optimisers see them from their next step on. All ranks assign the
  /// same ones.
  void assign(std::vector<double> values);

  /// The entry in the point's own row, on a set that has as many points as the table has rows.
  [[nodiscard]] Expr column(int column) const;
  /// The same entry at every point, such as the weight of a term.
  [[nodiscard]] Expr entry(std::int64_t row, int column = 0) const;

 private:
  [[nodiscard]] Expr leaf(Op op, std::int64_t row, int column) const;

  std::shared_ptr<TableContents> contents_;
};

}  // namespace biritz
