#include "engine/point_set.h"

#include <limits>
#include <stdexcept>
#include <utility>

#include "engine/graph/node.h"
#include "kernels/math/sobol.h"

namespace biritz {

namespace {

ExprVector first_columns(const Table& table, int count) {
  ExprVector columns;
  while (std::ssize(columns) < count)
    columns.push_back(table.column(static_cast<int>(columns.size())));
  return columns;
}

}  // namespace

PointSet::PointSet(const Table& table, int dimension)
    : PointSet(table.rows(), first_columns(table, dimension)) {}

PointSet::PointSet(std::int64_t count, ExprVector position, Expr accept)
    : definition_(std::make_shared<const Definition>(
          Definition{count, std::move(position), std::move(accept)})) {
  // A point's index is one 32-bit word of the random generator's counter.
  if (count < 1 || count > std::numeric_limits<std::int32_t>::max() || dimension() < 1) {
    throw std::invalid_argument("a point set needs a coordinate, and from 1 to 2^31 - 1 points");
  }
  if (contains(this->position(), {Op::input, Op::network})) {
    throw std::invalid_argument(
        "a point's position is made of uniform numbers, and can read no coordinate or network");
  }
}

PointSet PointSet::spread_evenly() const {
  PointSet even = *this;
  even.definition_ =
      std::make_shared<const Definition>(Definition{count(), position(), accept(), true});
  return even;
}

unsigned PointSet::series(unsigned index) const {
  return definition_->is_even ? index | kEvenSpread : index;
}

}  // namespace biritz
