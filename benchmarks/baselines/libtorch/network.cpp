#include "benchmarks/baselines/libtorch/network.h"

#include <torch/csrc/autograd/autograd.h>

#include <span>

namespace biritz::libtorch {
namespace {

/// A pass for the values, with what their derivatives need.
struct Forward {
  at::Tensor first_weights;  ///< Times the frequencies, if there are any.
  at::Tensor cosines;        ///< These two are undefined without a Fourier layer.
  at::Tensor sines;
  at::Tensor features;            ///< The first layer's output.
  std::vector<at::Tensor> tanhs;  ///< Of each inner layer.
  at::Tensor value;
};

/// Those between the first and the output.
std::span<const Layer> inner_layers(const Network& network) {
  return std::span(network.layers).subspan(1, network.layers.size() - 2);
}

at::Tensor affine(const Layer& layer, const at::Tensor& inputs) {
  return at::addmm(layer.biases, inputs, layer.weights);
}

at::Tensor with_skip(const Layer& layer, const at::Tensor& input, const at::Tensor& output) {
  return layer.skip ? input + output : output;
}

Forward forward(const Network& network, const at::Tensor& points) {
  Forward pass;
  const Layer& first = network.layers.front();
  if (network.frequencies.defined()) {
    pass.first_weights = first.weights * network.frequencies;
    const at::Tensor angles =
        at::addmm(first.biases * network.frequencies, points, pass.first_weights);
    pass.cosines = angles.cos();
    pass.sines = angles.sin();
    pass.features = at::cat({pass.cosines, pass.sines}, 1);
  } else {
    pass.first_weights = first.weights;
    pass.features = affine(first, points).tanh_();
  }
  at::Tensor hidden = pass.features;
  for (const Layer& layer : inner_layers(network)) {
    pass.tanhs.push_back(affine(layer, hidden).tanh_());
    hidden = with_skip(layer, hidden, pass.tanhs.back());
  }
  pass.value = affine(network.layers.back(), hidden).squeeze(1);
  return pass;
}

/// tanh_backward(g, t) is g·(1 − t²) in one kernel.
at::Tensor gradient_by_sweep(const Network& network, const Forward& pass) {
  const std::span<const Layer> layers = inner_layers(network);
  at::Tensor slopes = network.layers.back().weights.t().expand({pass.value.size(0), -1});
  for (std::size_t i = layers.size(); i-- > 0;) {
    const at::Tensor deltas = at::tanh_backward(slopes, pass.tanhs[i]);
    const at::Tensor transposed = layers[i].weights.t();
    slopes = layers[i].skip ? at::addmm(slopes, deltas, transposed) : deltas.mm(transposed);
  }
  if (!pass.cosines.defined()) {
    return at::tanh_backward(slopes, pass.features).mm(pass.first_weights.t());
  }
  const std::vector<at::Tensor> halves = slopes.chunk(2, 1);
  return at::addcmul(halves[1] * pass.cosines, halves[0], pass.sines, -1)
      .mm(pass.first_weights.t());
}

struct Streams {
  at::Tensor partials;   ///< axes × points × units
  at::Tensor laplacian;  ///< points × units
};

at::Tensor tanh_slope(const at::Tensor& tanh) { return 1 - tanh * tanh; }

Streams first_streams(const Forward& pass) {
  const bool fourier = pass.cosines.defined();
  const at::Tensor weights =
      fourier ? at::cat({pass.first_weights, pass.first_weights}, 1) : pass.first_weights;
  const at::Tensor squares = (weights * weights).sum(0);
  if (fourier) {
    return {at::cat({-pass.sines, pass.cosines}, 1) * weights.unsqueeze(1),
            pass.features * -squares};
  }
  const at::Tensor slope = tanh_slope(pass.features);
  return {slope * weights.unsqueeze(1), slope * pass.features * (-2 * squares)};
}

Jet jet_by_streams(const Network& network, const Forward& pass, bool with_gradient) {
  const std::span<const Layer> layers = inner_layers(network);
  auto [partials, laplacian] = first_streams(pass);
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const Layer& layer = layers[i];
    const at::Tensor slope = tanh_slope(pass.tanhs[i]);
    const at::Tensor linear = partials.matmul(layer.weights);
    const at::Tensor bracket =
        at::addcmul(laplacian.mm(layer.weights), pass.tanhs[i], (linear * linear).sum(0), -2);
    laplacian = layer.skip ? at::addcmul(laplacian, slope, bracket) : slope * bracket;
    if (with_gradient || i + 1 < layers.size()) {
      partials = layer.skip ? at::addcmul(partials, slope, linear) : slope * linear;
    }
  }
  const at::Tensor& output = network.layers.back().weights;
  return {pass.value, with_gradient ? partials.matmul(output).squeeze(2).t() : at::Tensor(),
          laplacian.mm(output).squeeze(1)};
}

at::Tensor gradient_of_sum(const at::Tensor& values, const at::Tensor& points) {
  return torch::autograd::grad({values.sum()}, {points}, {}, /*retain_graph=*/true,
                               /*create_graph=*/true)[0];
}

}  // namespace

Jet autograd_jet(const Network& network, const at::Tensor& points, Derivatives wanted) {
  if (!wanted.gradient && !wanted.laplacian) return {forward(network, points).value};
  const at::Tensor x = points.detach().requires_grad_();
  Jet jet{forward(network, x).value};
  jet.gradient = gradient_of_sum(jet.value, x);
  if (wanted.laplacian) {
    jet.laplacian = at::zeros_like(jet.value);
    for (std::int64_t axis = 0; axis < x.size(1); ++axis) {
      jet.laplacian =
          jet.laplacian + gradient_of_sum(jet.gradient.select(1, axis), x).select(1, axis);
    }
  }
  return jet;
}

Jet written_jet(const Network& network, const at::Tensor& points, Derivatives wanted) {
  const Forward pass = forward(network, points);
  if (wanted.laplacian) return jet_by_streams(network, pass, wanted.gradient);
  return {pass.value, wanted.gradient ? gradient_by_sweep(network, pass) : at::Tensor()};
}

}  // namespace biritz::libtorch
