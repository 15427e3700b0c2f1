#pragma once

#include "solvers/fundamental/basis/expansion.h"

// The expansions of a plate's load cases have the same fitted neurons, and a combination holds the
// terms of its cases. These functions evaluate what they share once.
namespace biritz::fundamental {

struct JetRequest {
  Expansion expansion;
  std::span<const Position> points;
};

/// As `evaluate` for each. Work is shared at the points that several of them ask for.
std::vector<std::vector<Jet>> evaluate_jointly(std::span<const JetRequest> requests, int order);

}  // namespace biritz::fundamental
