#pragma once

#include <cstdint>
#include <memory>

#include "engine/graph/expr.h"
#include "engine/table.h"

namespace biritz {

/// Random points, drawn afresh at each step, or the rows of a table. Copies name the same points.
///
/// The sampler is itself an expression, so it runs on any device and the kernels know no geometry.
class PointSet {
 public:
  /// `position` gives the coordinates from `uniform` numbers. A point is redrawn until `accept`, an
  /// expression of the coordinates and the same numbers, is not zero.
  PointSet(std::int64_t count, ExprVector position, Expr accept = 1.0);

  /// Meets each row of the table once in each step. Its first columns are the coordinates.
  PointSet(const Table& table, int dimension);

  /// Another set like this one, whose first four `uniform` numbers are Sobol's, shifted at random
  /// at each step. Its points leave no gaps, so means over them are far less noisy up to 3-D.
  [[nodiscard]] PointSet spread_evenly() const;

  [[nodiscard]] std::int64_t count() const { return definition_->count; }
  [[nodiscard]] int dimension() const { return static_cast<int>(position().size()); }
  [[nodiscard]] const ExprVector& position() const { return definition_->position; }
  [[nodiscard]] const Expr& accept() const { return definition_->accept; }

  /// The `Draw::series` of its points, as the set with this index.
  [[nodiscard]] unsigned series(unsigned index) const;

  bool operator==(const PointSet&) const = default;

 private:
  struct Definition {
    std::int64_t count;
    ExprVector position;
    Expr accept;
    bool is_even = false;
  };

  std::shared_ptr<const Definition> definition_;
};

}  // namespace biritz
