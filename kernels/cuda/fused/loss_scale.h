// Keeps each network's fp16 adjoints in range.
//
// Its cotangents are multiplied by a power of two, chosen so that the largest cotangent of the step
// before would come out just under a ceiling. A step that overflows all the same, or whose
// cotangents come out far too small, changes no parameter and is run again with a better scale:
// none is skipped.
#pragma once

#include "kernels/math/portable.h"

namespace biritz::cuda {

constexpr int kMaxFusedNetworks = 4;

/// Leaves room for adjoints and sums that are 256 times the largest cotangent.
constexpr int kHighestCeiling = 8;
/// If even this overflows, the gradient is taken to be infinite.
constexpr int kLowestCeiling = -12;
/// Cotangents may fall this many powers of two below the ceiling before the step is run again.
constexpr int kScaleSlack = 6;
constexpr int kStepsBetweenRaises = 512;
constexpr int kScaleLimit = 100;

/// Both are exponents of two.
struct LossScale {
  int scale = 0;
  int ceiling = kHighestCeiling;
};

/// What the blocks of a step saw of one network. Maxima do not depend on the order of arrival.
struct Observation {
  unsigned largest_cotangent = 0;  ///< The bits of a float's magnitude, before scaling.
  unsigned overflow = 0;
};

struct ScaleState {
  LossScale networks[kMaxFusedNetworks];
  int parity = 0;  ///< Which observations are filled while the others are cleared.
};

/// `next` and `running` work as in `Clock`.
struct ScaleControl {
  ScaleState next;
  ScaleState running;
  Observation observations[2][kMaxFusedNetworks];
};

enum class Verdict : unsigned char { accept, repeat, diverged };

struct Judgement {
  Verdict verdict;
  LossScale next;
};

BIRITZ_INLINE Judgement judge(LossScale used, Observation seen, long long step) {
  constexpr unsigned kInfinity = 0x7F800000;
  if (seen.largest_cotangent >= kInfinity) return {Verdict::diverged, used};
  // The largest cotangent is below 2^exponent.
  const int exponent = static_cast<int>(seen.largest_cotangent >> 23U) - 126;
  const auto fit = [&](int ceiling) -> LossScale {
    if (seen.largest_cotangent == 0) return {used.scale, ceiling};
    const int scale = ceiling - exponent;
    if (scale > kScaleLimit) return {kScaleLimit, ceiling};
    return {scale < -kScaleLimit ? -kScaleLimit : scale, ceiling};
  };

  const LossScale ideal = fit(used.ceiling);
  if (seen.overflow != 0) {
    // Unless the cotangents leapt, the ceiling leaves them too little room to vary from step to
    // step.
    if (ideal.scale < used.scale - 2) return {Verdict::repeat, ideal};
    if (used.ceiling <= kLowestCeiling) return {Verdict::diverged, used};
    return {Verdict::repeat, fit(used.ceiling - 2)};
  }
  if (ideal.scale > used.scale + kScaleSlack) return {Verdict::repeat, ideal};
  const bool raise = (step + 1) % kStepsBetweenRaises == 0 && used.ceiling < kHighestCeiling;
  return {Verdict::accept, fit(used.ceiling + (raise ? 1 : 0))};
}

}  // namespace biritz::cuda
