#pragma once

#include "kernels/cuda/arguments.h"
#include "kernels/cuda/hardware.cuh"
#include "kernels/math/adam_rule.h"

namespace biritz::cuda {

/// One parameter with its moments. Loading is a step of its own, so that it can start early.
template <class T>
struct AdamState {
  T parameter = 0;
  T first_moment = 0;
  T second_moment = 0;

  BIRITZ_DEVICE void load(const AdamArrays& optimizer, long long index) {
    parameter = static_cast<const T*>(optimizer.parameters)[index];
    first_moment = static_cast<const T*>(optimizer.first_moment)[index];
    second_moment = static_cast<const T*>(optimizer.second_moment)[index];
  }

  /// Takes the step, or only reports the gradient if the optimizer asks for that.
  BIRITZ_DEVICE void update(const AdamArrays& optimizer, long long index, double rate, T gradient) {
    if (optimizer.gradient != nullptr) {
      static_cast<T*>(optimizer.gradient)[index] = gradient;
      return;
    }
    const AdamCoefficients<T> adam{static_cast<T>(rate), static_cast<T>(optimizer.beta1),
                                   static_cast<T>(optimizer.beta2),
                                   static_cast<T>(optimizer.epsilon)};
    adam_update(adam, gradient, parameter, first_moment, second_moment);
    static_cast<T*>(optimizer.parameters)[index] = parameter;
    static_cast<T*>(optimizer.first_moment)[index] = first_moment;
    static_cast<T*>(optimizer.second_moment)[index] = second_moment;
  }
};

}  // namespace biritz::cuda
