#pragma once

#include <set>
#include <vector>

#include "engine/graph/derivative.h"
#include "kernels/math/stream_table.h"

namespace biritz {

/// Faà di Bruno's formula for σ(z), for some derivatives and no more than the lower ones that they
/// need. A Laplacian stays one stream, and needs only the first derivatives on its axes.
struct Composition {
  /// By order, with the value first. Within an order, those with more Laplacians come first.
  std::vector<Derivative> streams;
  std::vector<StreamProduct> products;

  [[nodiscard]] int stream_of(const Derivative& derivative) const;
};

/// Throws std::invalid_argument past `kMaxDerivativeOrder`.
Composition plan_composition(const std::set<Derivative>& wanted);

}  // namespace biritz
