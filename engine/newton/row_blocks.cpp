#include "engine/newton/row_blocks.h"

#include <algorithm>

namespace biritz::newton {
namespace {

std::vector<PointRange> points_of_rank(const ResidualPlan& plan, const Ranks& ranks, int rank) {
  std::vector<PointRange> own;
  for (int term = 0; term < std::ssize(plan.sets); ++term) {
    const IndexRange share = ranks.share(plan.plan.terms[term].count, rank);
    if (!plan.sets[term].is_summed) {
      own.push_back({term, share.first, share.count()});
    } else if (rank + 1 == ranks.size()) {
      own.push_back(plan.all_points(term));
    }
  }
  return own;
}

}  // namespace

std::int64_t rows_in_block(std::int64_t rows, std::size_t unknowns, std::size_t block_size) {
  const auto most = std::max<std::int64_t>(1, static_cast<std::int64_t>(block_size / unknowns));
  const std::int64_t blocks = (rows - 1) / most + 1;
  return (rows - 1) / blocks + 1;
}

std::vector<RowBlock> cut_into_blocks(const ResidualPlan& plan, const Ranks& ranks,
                                      std::size_t block_size, bool by_rank) {
  std::vector<RowBlock> blocks;
  int row = 0;
  std::int64_t room = 0;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const std::vector<PointRange> own = points_of_rank(plan, ranks, rank);
    std::int64_t own_rows = 0;
    for (const PointRange& points : own) own_rows += plan.rows(points);
    if (by_rank) room = 0;
    for (PointRange left : own) {
      while (left.count > 0) {
        if (room <= 0) {
          blocks.push_back({.first_row = row});
          room = rows_in_block(by_rank ? own_rows : plan.rows(), plan.unknowns, block_size);
        }
        // The rows of one point stay together, even where they overfill the block a little.
        PointRange taken = left;
        if (!plan.sets[left.term].is_summed) {
          taken.count = std::min(left.count, (room - 1) / plan.plan.terms[left.term].outputs() + 1);
        }
        const auto rows = static_cast<int>(plan.rows(taken));
        blocks.back().pieces.push_back({taken, row, rows, rank});
        blocks.back().rows += rows;
        row += rows;
        room -= rows;
        left = {left.term, left.first + taken.count, left.count - taken.count};
      }
    }
  }
  return blocks;
}

}  // namespace biritz::newton
