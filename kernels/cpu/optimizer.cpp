#include "kernels/cpu/optimizer.h"

namespace biritz::cpu {

template <class T>
void add_and_clear(T* gradient, T* total, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    total[i] += gradient[i];
    gradient[i] = 0;
  }
}

template <class T>
void adam_step_and_clear(AdamCoefficients<T> adam, T* gradient, T* parameters, T* first_moment,
                         T* second_moment, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    adam_update(adam, gradient[i], parameters[i], first_moment[i], second_moment[i]);
    gradient[i] = 0;
  }
}

template void add_and_clear(float*, float*, std::size_t);
template void add_and_clear(double*, double*, std::size_t);
template void adam_step_and_clear(AdamCoefficients<float>, float*, float*, float*, float*,
                                  std::size_t);
template void adam_step_and_clear(AdamCoefficients<double>, double*, double*, double*, double*,
                                  std::size_t);

}  // namespace biritz::cpu
