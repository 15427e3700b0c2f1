#include "engine/cpu/selection.h"

#include <algorithm>
#include <vector>

namespace biritz::cpu {

double select_points(const Selection& selection) {
  double largest = 0;
  for (long long i = 0; i < selection.count; ++i) largest = std::max(largest, selection.size_of(i));
  std::vector<unsigned long long> sums(selection.count);
  unsigned long long total = 0;
  for (long long i = 0; i < selection.count; ++i)
    sums[i] = total += selection.weight_of(i, largest);

  // The round takes the place of the attempt, which is where cuRAND can put it.
  const Draw draw{selection.draw.seed, 0, selection.draw.series};
  double* next = selection.chosen;
  for (long long row = 0; row < selection.rows; ++row) {
    const unsigned bits =
        random_bits(draw, static_cast<unsigned>(row), selection.draw.step, 0).word[0];
    const auto pick =
        std::ranges::upper_bound(sums, selection.threshold_of(row, bits, total)) - sums.begin();
    for (int column = 0; column < selection.columns; ++column)
      *next++ = selection.entry_of(pick, column);
  }
  return selection.mean_size(largest, total);
}

}  // namespace biritz::cpu
