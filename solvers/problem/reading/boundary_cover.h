#pragma once

#include <vector>

#include "solvers/problem/problem.h"
#include "solvers/problem/reading/part_names.h"
#include "solvers/problem/reading/values.h"

namespace biritz {

inline constexpr std::size_t kMaxBoundaryEntries = 1000;

/// Where one entry of "boundary" holds.
struct Cover {
  int entry = 0;
  std::vector<int> parts;  ///< Ascending.
  Expr where = 1.0;        ///< 1 or 0. The constant 1 if it has the whole of those parts.
};

/// The share of a part on which an expression of the inputs is 1.
double share_of_part(const Problem& problem, int part, const Expr& where);

/// Each entry gets what it asks for, less what the more specific ones take: first those with "on"
/// and "where", then those with "on", then those with "where". The covers follow the entries'
/// order. If `is_partition`, it fails unless every point of the boundary has just one entry.
std::vector<Cover> cover_boundary(const JsonField& list, const PartNames& names,
                                  ValueReader& values, const Problem& problem, bool is_partition);

}  // namespace biritz
