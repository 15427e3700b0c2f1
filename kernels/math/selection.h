// Picks points by their size, with the same result on every device.
//
// Sizes become whole numbers, so that their running sums do not depend on the order of adding. The
// total is cut into equal strata, one for each chosen point, which falls at random within its own.
// So a candidate is picked as often as its share of the total asks for, to within two.
#pragma once

#include "kernels/math/philox.h"

namespace biritz {

struct Selection {
  /// In the device's memory: the size of every candidate, then the first column of every one, ….
  const double* candidates = nullptr;
  long long count = 0;
  int columns = 0;
  long long rows = 0;        ///< To choose.
  Draw draw{};               ///< Its step is the round.
  double* chosen = nullptr;  ///< Row-major, in the host's memory.

  /// 0 unless it is finite.
  [[nodiscard]] BIRITZ_INLINE double size_of(long long candidate) const {
    constexpr double kLargest = 0x1.fffffffffffffp1023;
    const double size = ::fabs(candidates[candidate]);
    return size <= kLargest ? size : 0;
  }

  /// Where all sizes are 0, all candidates weigh the same.
  [[nodiscard]] BIRITZ_INLINE unsigned long long weight_of(long long candidate,
                                                           double largest) const {
    return largest > 0
               ? static_cast<unsigned long long>(size_of(candidate) / largest * most_weight())
               : 1;
  }

  /// The candidate for this row is the first whose running sum exceeds this.
  [[nodiscard]] BIRITZ_INLINE unsigned long long threshold_of(long long row, unsigned bits,
                                                              unsigned long long total) const {
    const double share = (static_cast<double>(row) + to_uniform(bits)) / static_cast<double>(rows);
    const auto threshold = static_cast<unsigned long long>(share * static_cast<double>(total));
    return threshold < total ? threshold : total - 1;
  }

  [[nodiscard]] BIRITZ_INLINE double entry_of(long long candidate, long long column) const {
    return candidates[(1 + column) * count + candidate];
  }

  [[nodiscard]] BIRITZ_INLINE double mean_size(double largest, unsigned long long total) const {
    return static_cast<double>(total) / most_weight() / static_cast<double>(count) * largest;
  }

 private:
  [[nodiscard]] BIRITZ_INLINE double most_weight() const {
    return 0x1p62 / static_cast<double>(count);
  }
};

/// Fills `chosen`, and sets the mean of the sizes. Returns null, or why it failed.
using SelectionRoutine = const char*(const Selection* selection, double* mean_size);

}  // namespace biritz
