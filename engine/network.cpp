#include "engine/network.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "engine/graph/calculus.h"
#include "engine/graph/node.h"
#include "engine/plan/initial_parameters.h"

namespace biritz {
namespace {

NetworkShape make_shape(int dimension, const std::vector<int>& widths,
                        std::vector<double> frequencies) {
  if (dimension < 1 || widths.empty() || std::ranges::min(widths) < 1) {
    throw std::invalid_argument("a network needs an input, a hidden layer and positive widths");
  }
  if (!frequencies.empty() && std::ssize(frequencies) != widths.front()) {
    throw std::invalid_argument("a Fourier layer needs one frequency for each of its units");
  }
  NetworkShape shape{.frequencies = std::move(frequencies)};
  std::size_t next_parameter = 0;
  const auto add_layer = [&](int units, Activation activation) {
    const bool is_first = shape.layers.empty();
    const int inputs = is_first ? dimension : shape.layers.back().outputs();
    const std::size_t biases = next_parameter + static_cast<std::size_t>(inputs) * units;
    shape.layers.push_back({.inputs = inputs,
                            .units = units,
                            .activation = activation,
                            .skip = !is_first && activation == Activation::tanh && inputs == units,
                            .weights = next_parameter,
                            .biases = biases});
    next_parameter = biases + units;
  };
  for (const int width : widths) {
    const bool fourier = shape.layers.empty() && !shape.frequencies.empty();
    add_layer(width, fourier ? Activation::fourier : Activation::tanh);
  }
  add_layer(1, Activation::linear);
  return shape;
}

std::size_t first_parameter_of(const Weights& weights, const Network& network) {
  check_weights(weights);
  std::size_t first = 0;
  for (const Network& each : weights.networks) {
    if (each == network) return first;
    first += each.shape().parameter_count();
  }
  throw std::invalid_argument("the weights do not list this network");
}

}  // namespace

Network::Network(int dimension, const std::vector<int>& widths, std::vector<double> frequencies)
    : Network(make_shape(dimension, widths, std::move(frequencies))) {}

Network::Network(NetworkShape shape)
    : shape_(std::make_shared<const NetworkShape>(std::move(shape))) {}

Network Network::scalar() {
  return Network(NetworkShape{.layers = {{.units = 1, .activation = Activation::linear}}});
}

std::vector<int> Network::widths() const {
  std::vector<int> result;
  for (const LayerShape& layer : shape_->layers) result.push_back(layer.units);
  result.pop_back();
  return result;
}

Expr value(const Network& network, ExprVector inputs) {
  if (std::ssize(inputs) != network.dimension()) {
    throw std::invalid_argument(
        fmt::format("a network of {} inputs is given {}", network.dimension(), inputs.size()));
  }
  return make_expr(
      {.op = Op::network, .network = network, .inputs = make_inputs(std::move(inputs))});
}

Expr value(const Network& network) {
  const int dimension = network.dimension();
  return make_expr({.op = Op::network,
                    .network = network,
                    .inputs = make_inputs(coordinates(dimension), dimension > 0)});
}

ExprVector gradient(const Network& network) {
  return gradient(value(network), network.dimension());
}
Expr laplacian(const Network& network) { return laplacian(value(network)); }

Expr hessian_entry(const Network& network, int row, int column) {
  if (std::min(row, column) < 0 || std::max(row, column) >= network.dimension()) {
    throw std::invalid_argument("the network has no such axis");
  }
  return derivative(derivative(value(network), row), column);
}

std::vector<ExprVector> hessian(const Network& network) {
  std::vector<ExprVector> rows;
  for (const Expr& slope : gradient(network)) rows.push_back(gradient(slope, network.dimension()));
  return rows;
}

void check_weights(const Weights& weights) {
  std::size_t needed = 0;
  for (const Network& network : weights.networks) {
    if (std::ranges::count(weights.networks, network) > 1) {
      throw std::invalid_argument("the weights list one network twice: a copy names the same net");
    }
    needed += network.shape().parameter_count();
  }
  if (weights.parameters.size() != needed) {
    throw std::invalid_argument("the number of parameters does not fit the networks");
  }
}

std::span<double> parameters_of(Weights& weights, const Network& network) {
  return {&weights.parameters[first_parameter_of(weights, network)],
          network.shape().parameter_count()};
}

std::span<const double> parameters_of(const Weights& weights, const Network& network) {
  return {&weights.parameters[first_parameter_of(weights, network)],
          network.shape().parameter_count()};
}

Weights initial_weights(std::vector<Network> networks, std::uint64_t seed) {
  std::vector<double> parameters;
  for (const Network& network : networks) {
    append_initial_parameters(network.shape(), seed, parameters);
    if (network.is_scalar()) parameters.back() = 0;
  }
  return {.networks = std::move(networks), .parameters = std::move(parameters)};
}

}  // namespace biritz
