// The pointwise part of a loss, on a table of [row][point]: its samples, its cotangents and its
// mean.
#pragma once

#include "kernels/cuda/program.cuh"

namespace biritz::cuda {

/// A point's first row. Padding repeats the chunk's last point, so that it is as finite as the real
/// points are.
template <class T>
BIRITZ_DEVICE const T* sample_column(const Samples& samples, int slot, int point) {
  const int last = samples.count > 0 ? samples.count - 1 : 0;
  const long long first = static_cast<long long>(slot) * samples.rows * samples.capacity;
  return static_cast<const T*>(samples.numbers) + first + (point < last ? point : last);
}

template <class T>
BIRITZ_DEVICE T read_sample(const Samples& samples, int slot, int row, int point) {
  return sample_column<T>(samples, slot, point)[static_cast<long long>(row) * samples.capacity];
}

/// One point of the table, as a program sees it. Its outputs are weighted for the mean.
template <class T>
struct TablePoint {
  using Real = T;

  const T* rows;
  T* outputs;
  long long stride;
  T weight;  ///< 0 for padding.

  BIRITZ_DEVICE T input(int row) const { return rows[row * stride]; }
  BIRITZ_DEVICE void output(int row, T value) const {
    outputs[row * stride] = weight == 0 ? 0 : value * weight;
  }
};

template <class Cotangents, class T>
BIRITZ_DEVICE void write_cotangents(Cotangents cotangents, T* column, long long stride,
                                    int first_row, T weight) {
  TablePoint<T> point{column, column + first_row * stride, stride, weight};
  cotangents.run(point);
}

/// Whole warps call this.
template <class Integrand, class T>
BIRITZ_DEVICE void add_to_loss(Integrand integrand, const T* column, long long stride,
                               double weight, LossSums loss, int index) {
  T value = 0;
  TablePoint<T> point{column, &value, stride, 1};
  integrand.run(point);
  double sum = weight == 0 ? 0 : value * weight;
#pragma unroll
  for (int mask = kWarpSize / 2; mask > 0; mask /= 2) sum += shuffle_xor(sum, mask);
  if (thread_index() % kWarpSize == 0) loss.sums[index] = loss.add ? loss.sums[index] + sum : sum;
}

BIRITZ_DEVICE double point_weight(const Samples& samples, int point) {
  return point < samples.count ? samples.weight : 0;
}

// The bodies of the layered path's generated kernels.

/// Writes a program's outputs, such as cotangents, below the term's own rows.
template <class Outputs, class T>
BIRITZ_DEVICE void layered_outputs(const TableArguments& arguments) {
  const auto point = static_cast<int>(global_thread_index());
  if (point >= arguments.points) return;
  write_cotangents(Outputs(), static_cast<T*>(arguments.table) + point, arguments.points,
                   arguments.first_cotangent_row,
                   static_cast<T>(point_weight(arguments.samples, point)));
}

template <class Integrand, class T>
BIRITZ_DEVICE void layered_loss(const TableArguments& arguments) {
  const auto point = static_cast<int>(global_thread_index());
  if (point >= arguments.points) return;
  add_to_loss(Integrand(), static_cast<T*>(arguments.table) + point, arguments.points,
              point_weight(arguments.samples, point), arguments.loss, point / kWarpSize);
}

}  // namespace biritz::cuda
