#pragma once

#include <cstddef>
#include <vector>

namespace biritz {

enum class Activation : unsigned char { tanh, fourier, linear };

/// z = hW + b, then the activation, plus h where there is a skip. A Fourier layer gives
/// [cos(k z), sin(k z)], with one fixed frequency k for each unit.
struct LayerShape {
  int inputs = 0;
  int units = 0;
  Activation activation = Activation::tanh;
  bool skip = false;
  std::size_t weights = 0;  ///< Where W (inputs × units, row-major) starts in the net's parameters.
  std::size_t biases = 0;

  [[nodiscard]] int outputs() const {
    return activation == Activation::fourier ? 2 * units : units;
  }
};

/// One or more hidden layers, of which only the first may be Fourier, then one linear unit.
struct NetworkShape {
  std::vector<LayerShape> layers;
  std::vector<double> frequencies;  ///< Empty without a Fourier layer.

  [[nodiscard]] int dimension() const { return layers.front().inputs; }
  [[nodiscard]] std::size_t parameter_count() const { return layers.back().biases + 1; }
};

/// How a network's derivatives in x are computed.
enum class JetScheme : unsigned char {
  value,     ///< None: three products a layer, adjoint included.
  gradient,  ///< ∇y by a backward pass: six products a layer in any dimension.
  streams,   ///< One forward stream for each row of the jet: three products for each.
};

struct HessianEntry {
  int row = 0;
  int column = 0;  ///< At least `row`.

  bool operator==(const HessianEntry&) const = default;
};

/// What a network delivers at each point, as rows in this order: the value, the gradient (unless
/// the scheme is `value`), the Laplacian (if asked for) and the listed entries of the Hessian.
struct JetShape {
  JetScheme scheme = JetScheme::value;
  int dimension = 0;
  bool laplacian = false;
  std::vector<HessianEntry> hessian;

  [[nodiscard]] int laplacian_row() const { return 1 + dimension; }
  [[nodiscard]] int first_hessian_row() const { return laplacian_row() + (laplacian ? 1 : 0); }
  [[nodiscard]] int rows() const {
    return scheme == JetScheme::value ? 1 : first_hessian_row() + static_cast<int>(hessian.size());
  }
};

}  // namespace biritz
