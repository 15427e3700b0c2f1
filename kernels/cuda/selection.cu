// The selection of kernels/math/selection.h on the current GPU, by Thrust and cuRAND.
//
// Thrust launches its kernels from the host through the CUDA runtime, so NVRTC cannot compile it.
// nvcc builds this file into a plugin that has the runtime inside. With Thrust's back end for the
// host it is plain C++, which is how the tests run it.

#include <curand_kernel.h>
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/functional.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>

#include <thrust/execution_policy.h>
#include <exception>
#include <string>

#include "kernels/math/selection.h"

namespace biritz::cuda {

struct SizeOf {
  Selection selection;

  BIRITZ_INLINE double operator()(long long candidate) const {
    return selection.size_of(candidate);
  }
};

struct WeightOf {
  Selection selection;
  double largest;

  BIRITZ_INLINE unsigned long long operator()(long long candidate) const {
    return selection.weight_of(candidate, largest);
  }
};

struct ThresholdOf {
  Selection selection;
  unsigned long long total;

  /// cuRAND counts its offset in words, in the low half of Philox's counter, and has its
  /// subsequence in the high half. So these are the bits that the CPU gets from `random_bits`.
  __device__ unsigned long long operator()(long long row) const {
    const Draw draw = selection.draw;
    curandStatePhilox4_32_10_t state;
    curand_init(draw.seed, static_cast<unsigned long long>(draw.series) << 48U | draw.step, 4 * row,
                &state);
    return selection.threshold_of(row, curand(&state), total);
  }
};

struct EntryOf {
  Selection selection;
  const long long* picks;

  BIRITZ_INLINE double operator()(long long index) const {
    return selection.entry_of(picks[index / selection.columns], index % selection.columns);
  }
};

double select_by_thrust(const Selection& selection) {
  const thrust::counting_iterator<long long> first(0);
  const double largest =
      thrust::transform_reduce(thrust::device, first, first + selection.count, SizeOf{selection},
                               0.0, thrust::maximum<double>());
  thrust::device_vector<unsigned long long> sums(selection.count);
  thrust::tabulate(sums.begin(), sums.end(), WeightOf{selection, largest});
  thrust::inclusive_scan(sums.begin(), sums.end(), sums.begin());
  const unsigned long long total = sums.back();

  thrust::device_vector<unsigned long long> thresholds(selection.rows);
  thrust::tabulate(thresholds.begin(), thresholds.end(), ThresholdOf{selection, total});
  thrust::device_vector<long long> picks(selection.rows);
  thrust::upper_bound(sums.begin(), sums.end(), thresholds.begin(), thresholds.end(),
                      picks.begin());

  thrust::device_vector<double> chosen(selection.rows * selection.columns);
  thrust::tabulate(chosen.begin(), chosen.end(),
                   EntryOf{selection, thrust::raw_pointer_cast(picks.data())});
  thrust::copy(chosen.begin(), chosen.end(), selection.chosen);
  return selection.mean_size(largest, total);
}

}  // namespace biritz::cuda

/// A `SelectionRoutine`.
extern "C" __attribute__((visibility("default"))) const char* biritz_select(
    const biritz::Selection* selection, double* mean_size) {
  thread_local std::string failure;
  try {
    *mean_size = biritz::cuda::select_by_thrust(*selection);
    return nullptr;
  } catch (const std::exception& error) {
    failure = error.what();
    return failure.c_str();
  }
}
