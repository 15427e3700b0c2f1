#include "kernels/cpu/primitives.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/primitives.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <hwy/highway.h>

#include "kernels/cpu/activations-inl.h"
#include "kernels/cpu/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace biritz::cpu::HWY_NAMESPACE {

template <class T>
const Primitives<T>* primitives_of_target() {
  static const Primitives<T> kTable{.target = hwy::TargetName(HWY_TARGET),
                                    .panel_points = kPanelPoints<T>,
                                    .block_rows = kBlockRows,
                                    .multiply = multiply<T>,
                                    .add_outer = add_outer<T>,
                                    .add_outer_by_point = add_outer_by_point<T>,
                                    .tanh = ActivationKernels<T, Tanh<T>>::table(),
                                    .fourier = ActivationKernels<T, Fourier<T>>::table()};
  return &kTable;
}

const Primitives<float>* fp32_primitives() { return primitives_of_target<float>(); }
const Primitives<double>* fp64_primitives() { return primitives_of_target<double>(); }

}  // namespace biritz::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace biritz::cpu {

HWY_EXPORT(fp32_primitives);
HWY_EXPORT(fp64_primitives);

template <>
const Primitives<float>& primitives() {
  return *HWY_DYNAMIC_DISPATCH(fp32_primitives)();
}

template <>
const Primitives<double>& primitives() {
  return *HWY_DYNAMIC_DISPATCH(fp64_primitives)();
}

}  // namespace biritz::cpu
#endif
