#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/graph/expr.h"
#include "kernels/network_shape.h"

namespace biritz {

/// A scalar function of `dimension` inputs with trainable parameters: tanh layers, with a skip
/// wherever a layer after the first keeps its width, and a linear output. Copies name the same net.
class Network {
 public:
  /// With `frequencies`, one for each unit of the first layer, that layer is a Fourier layer, whose
  /// output is twice its width.
  Network(int dimension, const std::vector<int>& widths, std::vector<double> frequencies = {});

  /// A trained constant: a network with no input, whose one parameter is its `value`.
  static Network scalar();

  [[nodiscard]] bool is_scalar() const { return dimension() == 0; }
  [[nodiscard]] const NetworkShape& shape() const { return *shape_; }
  [[nodiscard]] int dimension() const { return shape_->dimension(); }
  [[nodiscard]] std::vector<int> widths() const;

  bool operator==(const Network&) const = default;

 private:
  explicit Network(NetworkShape shape);

  std::shared_ptr<const NetworkShape> shape_;
};

/// The network at these inputs, which are any expressions that read no network. `derivative` and
/// `laplacian` of engine/graph/calculus.h differentiate it in the coordinates, through the inputs.
Expr value(const Network& network, ExprVector inputs);

// With the point's coordinates as its inputs.
Expr value(const Network& network);
ExprVector gradient(const Network& network);
Expr laplacian(const Network& network);
/// Only the entries that a loss goes on to use are computed.
std::vector<ExprVector> hessian(const Network& network);
Expr hessian_entry(const Network& network, int row, int column);

/// Networks with values for their parameters, which lie net after net in one flat array.
struct Weights {
  std::vector<Network> networks;
  std::vector<double> parameters;
};

/// Throws unless the networks are distinct, and there is one number for each of their parameters.
void check_weights(const Weights& weights);

/// Those of one network or scalar.
std::span<double> parameters_of(Weights& weights, const Network& network);
std::span<const double> parameters_of(const Weights& weights, const Network& network);

/// Every weight and bias drawn from N(0, 2 / (inputs + units)), and every scalar 0.
Weights initial_weights(std::vector<Network> networks, std::uint64_t seed);

}  // namespace biritz
