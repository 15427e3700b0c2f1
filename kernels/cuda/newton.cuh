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
    const Streams streams = arguments_.factors.operation.streams;
    add_streams(Role::inputs, Role::adjoints, first,
                arguments_.has_unit_vectors ? 1 : streams.count, 1);
    if (arguments_.has_unit_vectors) add_unit_vectors(first);
    if (arguments_.factors.arrays[Role::tangents].numbers != nullptr) {
      add_streams(Role::tangents, Role::deltas, first, 1, 0);
    }
  }

  BIRITZ_DEVICE void store() const {
#pragma unroll
    for (int i = 0; i < kJacobianInputs; ++i) {
      if (first_input_ + i > arguments_.inputs) break;
      const long long column = 1LL * (first_input_ + i) * arguments_.units + first_unit_;
      double* to = arguments_.columns + column * arguments_.stride + point_;
#pragma unroll
      for (int u = 0; u < kJacobianUnits; ++u, to += arguments_.stride) {
        if (first_unit_ + u < arguments_.units)
          *to = arguments_.add ? *to + sums_[i][u] : sums_[i][u];
      }
    }
  }

 private:
  /// Some neighbouring features of an array, at this point. Past `end` they repeat the first one,
  /// so that no load needs a branch.
  template <int count>
  class Features {
   public:
    BIRITZ_DEVICE Features(const JacobianTile& tile, Role role, int first, int end)
        : points_(tile.arguments_.factors.points) {
      const LayeredArray& array = tile.arguments_.factors.arrays[role];
      numbers_ = static_cast<const double*>(array.numbers) + tile.point_;
#pragma unroll
      for (int i = 0; i < count; ++i) {
        offsets_[i] = (first + i < end ? first + i : 0) * array.streams * points_;
      }
    }

    [[nodiscard]] BIRITZ_DEVICE double load(int feature, unsigned stream) const {
      return numbers_[offsets_[feature] + stream * points_];
    }

   private:
    const double* numbers_;
    unsigned points_;
    unsigned offsets_[count];
  };

  [[nodiscard]] BIRITZ_DEVICE Features<kJacobianUnits> units(Role role, int first) const {
    return {*this, role, first + first_unit_, first + arguments_.units};
  }

  /// The biases meet `bias_input` in the first stream, and 0 in the others.
  BIRITZ_DEVICE void add_streams(Role left, Role right, int first, int streams, double bias_input) {
    const Features<kJacobianInputs> inputs(*this, left, first_input_, arguments_.inputs);
    const Features<kJacobianUnits> adjoints = units(right, first);
#pragma unroll 1
    for (int stream = 0; stream < streams; ++stream, bias_input = 0) {
#pragma unroll
      for (int i = 0; i < kJacobianInputs; ++i) {
        const double loaded = inputs.load(i, stream);
        const double input = first_input_ + i < arguments_.inputs ? loaded : bias_input;
#pragma unroll
        for (int u = 0; u < kJacobianUnits; ++u) sums_[i][u] += input * adjoints.load(u, stream);
      }
    }
  }

  /// A coordinate is 1 in its own derivative stream and 0 in all others, which in high dimensions
  /// leaves out nearly all of the first layer's work.
  BIRITZ_DEVICE void add_unit_vectors(int first) {
    const Features<kJacobianUnits> adjoints = units(Role::adjoints, first);
#pragma unroll
    for (int i = 0; i < kJacobianInputs; ++i) {
      if (first_input_ + i >= arguments_.inputs) break;
#pragma unroll
      for (int u = 0; u < kJacobianUnits; ++u)
        sums_[i][u] += adjoints.load(u, 1 + first_input_ + i);
    }
  }

  const JacobianArguments& arguments_;
  int point_;
  int first_input_;
  int first_unit_;
  double sums_[kJacobianInputs][kJacobianUnits] = {};
};

/// Blocks that run together take the same points, whose factors then stay in L2.
BIRITZ_BOUNDED_KERNEL(biritz_jacobian, kPlainThreads, 4, JacobianArguments) {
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
