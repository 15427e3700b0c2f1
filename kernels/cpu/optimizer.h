#pragma once

#include <cstddef>

#include "kernels/math/adam_rule.h"

// Both functions zero the gradient that they consume, ready for the next step, while it is still
// in the cache. T is float or double.
namespace biritz::cpu {

template <class T>
void add_and_clear(T* gradient, T* total, std::size_t count);

template <class T>
void adam_step_and_clear(AdamCoefficients<T> adam, T* gradient, T* parameters, T* first_moment,
                         T* second_moment, std::size_t count);

}  // namespace biritz::cpu
