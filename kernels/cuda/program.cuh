// What generated programs need. A program is a struct whose `run` takes a point, which has the type
// `Real` and whichever of `input`, `random_bits`, `step`, `table_entry` and `output` the program
// calls.
#pragma once

#include "kernels/cuda/arguments.h"
#include "kernels/cuda/hardware.cuh"
#include "kernels/math/ops.h"
#include "kernels/math/philox.h"

namespace biritz::cuda {

/// For long programs, in which a copy of sin or pow at every use would take minutes to compile.
template <Op op, class T>
BIRITZ_OUTLINED T apply_outlined(T a, T b = T(0)) {
  return apply<op>(a, b);
}

/// Whichever of these programs has this index.
template <class... Programs>
struct OneOf {
  int index;

  template <class Point>
  BIRITZ_DEVICE void run(Point& point) const {
    int candidate = 0;
    ((candidate++ == index ? Programs::run(point) : void()), ...);
  }
};

BIRITZ_DEVICE float not_a_number() { return float_from_bits(0x7FC00000); }

BIRITZ_DEVICE long long global_thread_index() {
  return static_cast<long long>(block_index()) * kPlainThreads + thread_index();
}

}  // namespace biritz::cuda
