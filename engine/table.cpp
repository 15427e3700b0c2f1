#include "engine/table.h"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "engine/graph/node.h"

namespace biritz {

Table::Table(std::vector<double> values, int columns) {
  if (columns < 1 || values.empty() || values.size() % columns != 0) {
    throw std::invalid_argument(fmt::format("{} values do not make one or more rows of {} columns",
                                            values.size(), columns));
  }
  contents_ = std::make_shared<TableContents>(TableContents{std::move(values), columns});
}

void Table::assign(std::vector<double> values) {
  if (values.size() != contents_->values.size()) {
    throw std::invalid_argument(
        fmt::format("a table of {} rows and {} columns cannot take {} values", rows(), columns(),
                    values.size()));
  }
  contents_->values = std::move(values);
  ++contents_->version;
}

Expr Table::column(int column) const { return leaf(Op::column, 0, column); }
Expr Table::entry(std::int64_t row, int column) const { return leaf(Op::entry, row, column); }

Expr Table::leaf(Op op, std::int64_t row, int column) const {
  if (row < 0 || row >= rows() || column < 0 || column >= columns()) {
    throw std::invalid_argument(fmt::format(
        "a table of {} rows and {} columns has no entry ({}, {})", rows(), columns(), row, column));
  }
  return make_expr(
      {.op = op, .constant = static_cast<double>(row * columns() + column), .contents = contents_});
}

}  // namespace biritz
