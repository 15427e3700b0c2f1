#pragma once

#include "kernels/math/portable.h"

namespace biritz {

struct PhiloxBlock {
  unsigned word[4];
};

/// Philox4x32-10 (Salmon et al., SC'11), the counter-based generator that cuRAND also offers. It is
/// stated here so that every device draws the same points, with or without a CUDA toolkit.
BIRITZ_INLINE PhiloxBlock philox(PhiloxBlock counter, unsigned long long key) {
  auto key_low = static_cast<unsigned>(key);
  auto key_high = static_cast<unsigned>(key >> 32U);
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round) {
    const unsigned long long first = 0xD2511F53ULL * counter.word[0];
    const unsigned long long second = 0xCD9E8D57ULL * counter.word[2];
    counter = {{static_cast<unsigned>(second >> 32U) ^ counter.word[1] ^ key_low,
                static_cast<unsigned>(second),
                static_cast<unsigned>(first >> 32U) ^ counter.word[3] ^ key_high,
                static_cast<unsigned>(first)}};
    key_low += 0x9E3779B9U;
    key_high += 0xBB67AE85U;
  }
  return counter;
}

/// Names one batch of points. With a point's index it fixes that point's random numbers.
struct Draw {
  unsigned long long seed;
  unsigned step;
  unsigned series;  ///< Its low 16 bits tell the point sets of one step apart.
};

/// A rejected point is redrawn at most this often. After that its row is NaN, which stops the run.
constexpr unsigned kMaxAttempts = 1U << 16U;

/// The bits of random numbers 4·group … 4·group + 3 of one attempt at one point.
BIRITZ_INLINE PhiloxBlock random_bits(Draw draw, unsigned point, unsigned attempt, unsigned group) {
  return philox({{point, draw.step, attempt, draw.series << 16U | group}}, draw.seed);
}

/// A number strictly between 0 and 1.
BIRITZ_INLINE double to_uniform(unsigned bits) { return (bits + 0.5) * 0x1p-32; }

}  // namespace biritz
