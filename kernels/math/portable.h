#pragma once

// The headers of kernels/math are compiled by the host compiler and by NVRTC. NVRTC has no standard
// library, so they include none of it on that side.
#ifdef __CUDACC__
#define BIRITZ_INLINE __host__ __device__ __forceinline__
#else
#include <math.h>  // NOLINT(modernize-deprecated-headers): declares ::sin(float), as CUDA does.
#define BIRITZ_INLINE inline __attribute__((always_inline))
#endif
