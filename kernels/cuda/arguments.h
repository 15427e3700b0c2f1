// What the host passes to the kernels that both paths share, and to those of the layered path.
#pragma once

#include "kernels/cuda/phase.h"
#include "kernels/math/stream_table.h"

namespace biritz::cuda {

constexpr int kWarpSize = 32;
/// The block size of every kernel in which a thread works alone.
constexpr int kPlainThreads = 128;

template <class Integer>
BIRITZ_INLINE constexpr Integer divide_up(Integer a, Integer b) {
  return (a + b - 1) / b;
}

/// The index of the step, kept on the device so that a recorded graph serves any step. A step's
/// first kernel copies `next` to `running`, and its last sets `next`. So no kernel writes a number
/// that its other blocks read.
struct Clock {
  long long next = 0;
  long long running = 0;
};

/// One term's points in one chunk, for several steps: numbers[step % steps][row][capacity].
struct Samples {
  void* numbers = nullptr;
  int steps = 0;
  int rows = 0;
  int capacity = 0;
  int count = 0;      ///< The points in this chunk.
  double weight = 0;  ///< Of a point in its mean.
};

/// For a program, the values of each of its `Program::contents`.
using TableList = const double* const*;

struct SampleArguments {
  const Clock* clock = nullptr;
  Samples samples;
  int steps = 0;  ///< To draw, from the next one on.
  unsigned first_point = 0;
  unsigned series = 0;
  unsigned long long seed = 0;
  TableList accept_tables = nullptr;
  TableList row_tables = nullptr;
};

/// The arrays are in the order of the plan's parameters.
struct AdamArrays {
  void* parameters = nullptr;
  void* first_moment = nullptr;
  void* second_moment = nullptr;
  /// Where this is set, a step writes its gradient here and changes none of the above.
  void* gradient = nullptr;
  double* rates = nullptr;  ///< With the bias correction, by step % `rate_count`.
  int rate_count = 0;
  double beta1 = 0;
  double beta2 = 0;
  double epsilon = 0;
};

struct RateArguments {
  const Clock* clock = nullptr;
  AdamArrays optimizer;
  int steps = 0;
  TableList tables = nullptr;
};

/// Each warp that evaluates an integrand owns one sum, and the host adds them up in order.
struct LossSums {
  double* sums = nullptr;  ///< Null in a step whose loss nobody reads.
  bool add = false;        ///< To what the earlier chunks left.
};

// The layered path keeps arrays as [feature][stream][point], and the table as [row][point].

struct TableArguments {
  Clock* clock = nullptr;
  Samples samples;
  void* table = nullptr;
  int points = 0;  ///< `samples.count`, padded to whole warps.
  int first_cotangent_row = 0;
  LossSums loss;
};

struct LayeredArray {
  void* numbers = nullptr;
  int streams = 0;
};

struct RuleArguments {
  Operation operation;
  int points = 0;
  void* product = nullptr;  ///< Null for a trained scalar, which has only its bias.
  void* table = nullptr;
  /// Set for the first layer's forward rule, if its input has a unit vector for each axis and then
  /// zeros. Only the first stream of its product is stored: the others are these weights.
  const void* first_weights = nullptr;
  const void* biases = nullptr;
  const void* frequencies = nullptr;
  const StreamPair* hessian = nullptr;
  const InputSource* sources = nullptr;  ///< [stream][input].
  const StreamProduct* products = nullptr;
  int product_count = 0;
  LayeredArray arrays[kRoleCount];
};

struct AdamArguments {
  Clock* clock = nullptr;
  AdamArrays optimizer;
  void* sums = nullptr;  ///< The gradient, which the kernel clears for the next step.
  long long count = 0;
};

// Gauss-Newton's matrices are column-major, and in fp64.

/// A thread computes the derivatives by this many of a layer's weights, at one point.
constexpr int kJacobianInputs = 4;
constexpr int kJacobianUnits = 8;

/// One layer's columns of the Jacobian.
struct JacobianArguments {
  RuleArguments factors;  ///< Of its weight gradient.
  int count = 0;          ///< The points, without padding.
  int inputs = 0;
  int units = 0;
  bool has_unit_vectors = false;  ///< Whether its inputs are as for `first_weights`.
  bool add = false;               ///< To what an earlier use of the network wrote.
  double* columns = nullptr;
  long long stride = 0;

  /// The biases count as the weights of one more input.
  [[nodiscard]] BIRITZ_INLINE constexpr int tiles() const {
    return divide_up(inputs + 1, kJacobianInputs) * divide_up(units, kJacobianUnits);
  }
};

/// to = from + shift·I.
struct FillArguments {
  double* to = nullptr;
  long long to_stride = 0;
  int rows = 0;
  const double* from = nullptr;  ///< Null stands for zeros.
  long long from_stride = 0;
  double shift = 0;
};

}  // namespace biritz::cuda
