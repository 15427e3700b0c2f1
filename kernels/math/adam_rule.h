#pragma once

#include "kernels/math/portable.h"

namespace biritz {

template <class T>
struct AdamCoefficients {
  T rate;  ///< The learning rate times `adam_bias_correction`.
  T beta1;
  T beta2;
  T epsilon;
};

/// For the step with this zero-based index. As in TensorFlow, which the paper used, the correction
/// scales the rate and leaves epsilon alone.
BIRITZ_INLINE double adam_bias_correction(double beta1, double beta2, double step) {
  return ::sqrt(1 - ::pow(beta2, step + 1)) / (1 - ::pow(beta1, step + 1));
}

template <class T>
BIRITZ_INLINE void adam_update(const AdamCoefficients<T>& adam, T gradient, T& parameter,
                               T& first_moment, T& second_moment) {
  first_moment = adam.beta1 * first_moment + (1 - adam.beta1) * gradient;
  second_moment = adam.beta2 * second_moment + (1 - adam.beta2) * gradient * gradient;
  parameter -= adam.rate * first_moment / (::sqrt(second_moment) + adam.epsilon);
}

}  // namespace biritz
