#pragma once

#include <ATen/ATen.h>

#include <vector>

namespace biritz::libtorch {

struct Layer {
  at::Tensor weights;  ///< inputs × units
  at::Tensor biases;
  bool skip = false;
};

/// Tanh layers, of which the first may be a Fourier layer instead, and then one linear unit.
struct Network {
  std::vector<Layer> layers;
  at::Tensor frequencies;  ///< Undefined without a Fourier layer.
};

struct Derivatives {
  bool gradient = false;
  bool laplacian = false;
};

/// One row for each point. What was not asked for may be undefined.
struct Jet {
  at::Tensor value;
  at::Tensor gradient;
  at::Tensor laplacian;
};

/// Leaves the derivatives in x to autograd: one backward pass for ∇y, and one more for each axis
/// of Δy.
Jet autograd_jet(const Network& network, const at::Tensor& points, Derivatives wanted);

/// The engine's schemes as tensor operations: ∇y alone by a backward sweep, and Δy by forward
/// streams. Autograd is left with the first derivatives in the weights.
Jet written_jet(const Network& network, const at::Tensor& points, Derivatives wanted);

}  // namespace biritz::libtorch
