// What Gauss-Newton adds to the layered kernels. Neighbouring threads take neighbouring points,
// which are neighbours in every array and in every column.
#pragma once

#include "kernels/cuda/program.cuh"

namespace biritz::cuda {

/// One point's derivatives by a few of a layer's weights: the outer product of the factors of the
/// weight gradient, summed over their streams.
class JacobianTile {
 public:
  BIRITZ_DEVICE JacobianTile(const JacobianArguments& arguments, int tile, int point)
      : arguments_(arguments),
        point_(point),
        first_input_(tile / divide_up(arguments.units, kJacobianUnits) * kJacobianInputs),
        first_unit_(tile % divide_up(arguments.units, kJacobianUnits) * kJacobianUnits) {}

  /// Adds what the units' features give, which start at this one.
  BIRITZ_DEVICE void add_features(int first) {
    const RuleArguments& factors = arguments_.factors;
    add_stream(Role::inputs, Role::adjoints, first, 0, 1);
    if (factors.arrays[Role::tangents].numbers != nullptr) {
      add_stream(Role::tangents, Role::deltas, first, 0, 0);
    }
    if (arguments_.is_first) {
      if (factors.operation.streams.first_order > 0) add_unit_vectors(first);
      return;
    }
    for (int stream = 1; stream < factors.operation.streams.count; ++stream) {
      add_stream(Role::inputs, Role::adjoints, first, stream, 0);
    }
  }

  BIRITZ_DEVICE void store() const {
#pragma unroll
    for (int i = 0; i < kJacobianInputs; ++i) {
#pragma unroll
      for (int u = 0; u < kJacobianUnits; ++u) {
        if (first_input_ + i > arguments_.inputs || first_unit_ + u >= arguments_.units) continue;
        const long long column = 1LL * (first_input_ + i) * arguments_.units + first_unit_ + u;
        arguments_.columns[column * arguments_.stride + point_] = sums_[i][u];
      }
    }
  }

 private:
  [[nodiscard]] BIRITZ_DEVICE double load(Role role, int feature, int stream) const {
    const LayeredArray& array = arguments_.factors.arrays[role];
    const long long row = 1LL * feature * array.streams + stream;
    return static_cast<const double*>(array.numbers)[row * arguments_.factors.points + point_];
  }

  /// Past the layer's edge the tile repeats the last unit, and `store` drops it.
  [[nodiscard]] BIRITZ_DEVICE int unit(int offset) const {
    return first_unit_ + offset < arguments_.units ? first_unit_ + offset : arguments_.units - 1;
  }

  BIRITZ_DEVICE void add_stream(Role left, Role right, int first, int stream, double bias_input) {
    double adjoints[kJacobianUnits];
#pragma unroll
    for (int u = 0; u < kJacobianUnits; ++u) adjoints[u] = load(right, first + unit(u), stream);
#pragma unroll
    for (int i = 0; i < kJacobianInputs; ++i) {
      const int input = first_input_ + i;
      const double factor = input < arguments_.inputs ? load(left, input, stream) : bias_input;
#pragma unroll
      for (int u = 0; u < kJacobianUnits; ++u) sums_[i][u] += factor * adjoints[u];
    }
  }

  /// A coordinate is 1 in its own derivative stream and 0 in all others, which in high dimensions
  /// leaves out nearly all of the first layer's work.
  BIRITZ_DEVICE void add_unit_vectors(int first) {
#pragma unroll
    for (int i = 0; i < kJacobianInputs; ++i) {
      if (first_input_ + i >= arguments_.inputs) continue;
#pragma unroll
      for (int u = 0; u < kJacobianUnits; ++u) {
        sums_[i][u] += load(Role::adjoints, first + unit(u), 1 + first_input_ + i);
      }
    }
  }

  const JacobianArguments& arguments_;
  int point_;
  int first_input_;
  int first_unit_;
  double sums_[kJacobianInputs][kJacobianUnits] = {};
};

/// Blocks that run together take the same points, whose factors then stay in L2.
BIRITZ_KERNEL(biritz_jacobian, kPlainThreads, JacobianArguments) {
  const int point = block_index() / arguments.tiles() * kPlainThreads + thread_index();
  if (point >= arguments.count) return;
  JacobianTile tile(arguments, block_index() % arguments.tiles(), point);
  // A Fourier layer's cosines and sines both add to the weights that they share.
  for (int first = 0; first < arguments.factors.operation.features; first += arguments.units) {
    tile.add_features(first);
  }
  tile.store();
}

/// A block takes one column.
BIRITZ_KERNEL(biritz_fill, kPlainThreads, FillArguments) {
  const int column = block_index();
  for (int row = thread_index(); row < arguments.rows; row += kPlainThreads) {
    const double value =
        arguments.from == nullptr ? 0 : arguments.from[column * arguments.from_stride + row];
    arguments.to[column * arguments.to_stride + row] =
        row == column ? value + arguments.shift : value;
  }
}

}  // namespace biritz::cuda
