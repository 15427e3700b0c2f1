// Stands in for the product's header of the same path. Like NVRTC it offers the mathematical
// functions without <math.h>, which takes longer to read than most kernels take to compile.
#pragma once

#define BIRITZ_INLINE inline

#define BIRITZ_UNARY(name)                                               \
  extern "C" __attribute__((visibility("default"))) double name(double); \
  inline float name(float x) { return __builtin_##name##f(x); }
#define BIRITZ_BINARY(name)                                                      \
  extern "C" __attribute__((visibility("default"))) double name(double, double); \
  inline float name(float x, float y) { return __builtin_##name##f(x, y); }

BIRITZ_UNARY(fabs)
BIRITZ_UNARY(floor)
BIRITZ_UNARY(sqrt)
BIRITZ_UNARY(exp)
BIRITZ_UNARY(log)
BIRITZ_UNARY(sin)
BIRITZ_UNARY(cos)
BIRITZ_UNARY(tan)
BIRITZ_UNARY(asin)
BIRITZ_UNARY(acos)
BIRITZ_UNARY(atan)
BIRITZ_UNARY(sinh)
BIRITZ_UNARY(cosh)
BIRITZ_UNARY(tanh)
BIRITZ_UNARY(erf)
BIRITZ_BINARY(pow)
BIRITZ_BINARY(atan2)
