#pragma once

#include "kernels/math/philox.h"
#include "kernels/math/portable.h"

namespace biritz {

/// The first four coordinates of a point of Sobol's sequence. Its direction numbers follow from the
/// polynomials 1, x + 1, x² + x + 1 and x³ + x + 1, whose recurrences need no table.
BIRITZ_INLINE PhiloxBlock sobol(unsigned point) {
  PhiloxBlock bits{};
  unsigned first = 1U << 31U;
  unsigned second = first;
  unsigned third[2] = {first, 3U << 30U};
  unsigned fourth[3] = {first, 3U << 30U, 1U << 29U};
  for (; point != 0; point >>= 1U) {
    if ((point & 1U) != 0) {
      bits = {{bits.word[0] ^ first, bits.word[1] ^ second, bits.word[2] ^ third[0],
               bits.word[3] ^ fourth[0]}};
    }
    first >>= 1U;
    second ^= second >> 1U;
    const unsigned next_third = third[1] ^ third[0] ^ third[0] >> 2U;
    third[0] = third[1];
    third[1] = next_third;
    const unsigned next_fourth = fourth[1] ^ fourth[0] ^ fourth[0] >> 3U;
    fourth[0] = fourth[1];
    fourth[1] = fourth[2];
    fourth[2] = next_fourth;
  }
  return bits;
}

/// Added to `Draw::series`, it spreads the points' first four random numbers evenly.
constexpr unsigned kEvenSpread = 1U << 16U;

/// `random_bits`, or Sobol's where the draw asks for them. One random mask for all of a step's
/// points makes each of them uniform, and keeps their spacing. A redrawn point is simply random.
BIRITZ_INLINE PhiloxBlock point_bits(Draw draw, unsigned point, unsigned attempt, unsigned group) {
  const bool is_even = (draw.series & kEvenSpread) != 0 && attempt == 0 && group == 0;
  PhiloxBlock bits = random_bits(draw, is_even ? 0 : point, attempt, group);
  if (!is_even) return bits;
  const PhiloxBlock spread = sobol(point);
  for (int word = 0; word < 4; ++word) bits.word[word] ^= spread.word[word];
  return bits;
}

}  // namespace biritz
