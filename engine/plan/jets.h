#pragma once

#include <vector>

#include "engine/graph/expr.h"
#include "engine/network.h"
#include "engine/plan/plan.h"

namespace biritz {

std::vector<PlannedNetwork> plan_networks(const std::vector<Network>& networks);

/// The passes through networks that some expressions need.
struct Jets {
  /// One for each network and each set of inputs at which it is read, by network, with the cheapest
  /// scheme that serves it. Their rows count from 0, and their `JetShape::inputs` have no sources.
  std::vector<NetworkUse> uses;
  /// What those sources must give, by use, then by stream, from `InputStream::first` on.
  std::vector<std::vector<ExprVector>> inputs;
  /// The expressions. Their `Op::network` leaves have nothing but an index, which is their row.
  ExprVector outputs;
};

Jets find_jets(const ExprVector& expressions, const std::vector<Network>& networks, int dimension);

}  // namespace biritz
