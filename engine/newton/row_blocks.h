#pragma once

#include <cstddef>
#include <vector>

#include "engine/newton/residual_plan.h"
#include "engine/ranks/ranks.h"

namespace biritz::newton {

/// All the rows of some points, which are computed together.
struct RowPiece {
  PointRange points;
  int first_row = 0;
  int rows = 0;
  int rank = 0;  ///< That evaluates them.
};

/// The rows of the Jacobian that are in memory at once.
struct RowBlock {
  int first_row = 0;
  int rows = 0;
  std::vector<RowPiece> pieces;
};

/// Of nearly equal blocks of about `block_size` numbers at most.
std::int64_t rows_in_block(std::int64_t rows, std::size_t unknowns, std::size_t block_size);

/// Numbers the rows rank after rank, each with its share of every point set. The last rank has all
/// of a summed set. With `by_rank`, no block has rows of two ranks.
std::vector<RowBlock> cut_into_blocks(const ResidualPlan& plan, const Ranks& ranks,
                                      std::size_t block_size, bool by_rank);

}  // namespace biritz::newton
