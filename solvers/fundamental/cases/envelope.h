#pragma once

#include <span>
#include <string>
#include <vector>

#include "solvers/fundamental/results/summary.h"

namespace biritz {

/// The least and the greatest force on one support. They have no place.
struct ReactionRange {
  std::string name;
  Extreme min;
  Extreme max;
};

/// The extremes over all load cases and combinations, each with the one that governs.
struct Envelope {
  /// A side is unbounded if it is in any case, and withheld if a case that has not converged there
  /// could govern it. A case that is bounded enters the design values with its true extreme.
  std::vector<QuantityRange> ranges;
  std::vector<ReactionRange> reactions;
};

struct CaseSummary {
  std::string name;
  const PlateSummary* summary;
};

/// Of at least one case of one plate.
Envelope envelope_of(std::span<const CaseSummary> cases);

}  // namespace biritz
