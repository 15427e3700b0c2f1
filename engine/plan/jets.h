#pragma once

#include <vector>

#include "engine/graph/expr.h"
#include "engine/network.h"
#include "engine/plan/plan.h"

namespace biritz {

// Where networks meet the table of a point: shared by the planner and the evaluator.

std::vector<PlannedNetwork> plan_networks(const std::vector<Network>& networks);

/// One use for each network that the expressions read, with the cheapest jet that serves them.
std::vector<NetworkUse> find_uses(const ExprVector& expressions,
                                  const std::vector<Network>& networks, int dimension);

/// Lays the jets out one after another from `first_row` on. Returns the row after the last.
int assign_rows(std::vector<NetworkUse>& uses, int first_row);

/// The expressions with each network output replaced by the input that is its row.
ExprVector read_jets_from_rows(const ExprVector& expressions, const std::vector<Network>& networks,
                               const std::vector<NetworkUse>& uses);

}  // namespace biritz
