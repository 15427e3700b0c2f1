// The vocabulary of a schedule, which the host writes and both CUDA paths execute. A phase is an
// optional matrix product followed by one elementwise rule of rules.cuh.
#pragma once

#include "kernels/math/portable.h"

namespace biritz::cuda {

enum class Rule : unsigned char {
  coordinates,      ///< The points and their derivative streams, as the first layer's input.
  forward,          ///< A hidden layer's values and derivative streams.
  emit,             ///< A product, into rows of the table.
  unit,             ///< ∂y/∂y = 1, which starts the backward pass for ∇y.
  gradient,         ///< That pass through a hidden layer.
  cotangent,        ///< Cotangents from rows of the table.
  tangent,          ///< The forward pass along ∂loss/∂∇y.
  tangent_adjoint,  ///< The backward pass after `tangent`.
  adjoint,          ///< The backward pass after `forward` alone.

  // For jets that are past those rules: see composed.cuh.
  inputs,
  composed_forward,
  composed_adjoint,

  // These have no product and no elementwise rule.
  cotangents_program,
  weight_gradient,
};

enum class Product : unsigned char {
  none,
  forward,   ///< By W, from a layer's inputs to its features.
  backward,  ///< By Wᵀ, from its features to its inputs.
};

/// What an array is to a phase. The rules say what each holds.
enum Role : unsigned char {
  operand,  ///< Of the product.
  output,
  activation,
  skip,
  saved,  ///< What an earlier pass kept at this layer.
  kept,   ///< For a later phase.

  // dW = inputsᵀ·adjoints + tangentsᵀ·deltas, and db sums the first stream of the adjoints.
  inputs,
  adjoints,
  tangents,
  deltas,
};

constexpr int kRoleCount = Role::deltas + 1;

/// In the order of a jet's rows: the value, the first derivatives, the Laplacian, Hessian entries.
/// The composed rules use only the count.
struct Streams {
  int count = 1;
  int first_order = 0;
  bool laplacian = false;
  /// Derivatives are taken per 1/`reach` of length, which keeps fp16 streams in range.
  float reach = 1;
  unsigned skipped_axes = 0;  ///< A bit for each axis that the first derivatives pass over.

  /// Of a first derivative.
  [[nodiscard]] BIRITZ_INLINE constexpr int axis_of(int stream) const {
    int axis = stream - 1;
    for (int bit = 0; bit <= axis && skipped_axes >> bit != 0; ++bit) {
      axis += static_cast<int>(skipped_axes >> bit & 1U);
    }
    return axis;
  }
  [[nodiscard]] BIRITZ_INLINE constexpr int laplacian_stream() const { return 1 + first_order; }
  [[nodiscard]] BIRITZ_INLINE constexpr int first_hessian_stream() const {
    return laplacian_stream() + (laplacian ? 1 : 0);
  }
  /// A row of the jet is its stream times this.
  [[nodiscard]] BIRITZ_INLINE constexpr float factor(int stream) const {
    if (stream == 0) return 1;
    return stream <= first_order ? reach : reach * reach;
  }
};

/// The two first-order streams behind an entry of the Hessian.
struct StreamPair {
  int first = 0;
  int second = 0;
};

struct Operation {
  Rule rule = Rule::coordinates;
  Product product = Product::none;
  /// What the phase computes for each point and stream. A Fourier unit gives two features.
  int features = 0;
  bool fourier = false;
  Streams streams;
  int first_row = 0;  ///< In the table, for the rules and programs that touch it.
  int network = 0;

  /// In mixed precision the products on the way to the value and the forward streams keep a low
  /// part of both factors. A loss's residuals are small differences of these, so 11 bits would
  /// leave them mostly noise.
  [[nodiscard]] BIRITZ_INLINE constexpr bool is_split() const {
    return product == Product::forward && rule != Rule::tangent;
  }
};

}  // namespace biritz::cuda
