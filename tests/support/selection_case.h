#pragma once

#include <vector>

#include "engine/point_selector.h"

namespace biritz::testing {

/// Rows (x, y, size) by a residual of an untrained network, from a square less a strip.
struct SelectionCase {
  [[nodiscard]] std::vector<double> rows(const SelectionOptions& options,
                                         std::int64_t round) const {
    Table table(std::vector<double>(3UL * 50), 3);
    PointSelector(candidates, size, {coordinate(0), coordinate(1), size}, {u}, options)
        .fill(table, initial_weights({u}, 1), round);
    return table.values();
  }

  Network u{2, {4, 3}};
  Expr size = laplacian(u) - coordinate(1);
  PointSet candidates{300, {uniform(0), uniform(1)}, coordinate(0) > 0.2};
};

}  // namespace biritz::testing
