#pragma once

#include <cstddef>
#include <vector>

#include "kernels/math/stream_table.h"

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

/// One or more hidden layers, of which only the first may be Fourier, then one linear unit. A
/// trained scalar has that unit alone, with no input.
struct NetworkShape {
  std::vector<LayerShape> layers;
  std::vector<double> frequencies;  ///< Empty without a Fourier layer.

  [[nodiscard]] int dimension() const { return layers.front().inputs; }
  [[nodiscard]] std::size_t parameter_count() const { return layers.back().biases + 1; }
};

/// How a network's derivatives in x are computed.
enum class JetScheme : unsigned char {
  value,     ///< None: three products a layer, adjoint included.
  gradient,  ///< ∇y in the inputs, by a backward pass: six products a layer in any dimension.
  streams,   ///< One forward stream for each row of the jet: three products for each.
};

/// One stream of a network's inputs. Those outside its range are zero.
struct InputStream {
  int first = 0;
  std::vector<InputSource> sources;

  [[nodiscard]] int size() const { return static_cast<int>(sources.size()); }
};

/// What a network reads and delivers at each point. Its rows are the value, and then the gradient
/// or the derivative streams, as the scheme has it.
struct JetShape {
  JetScheme scheme = JetScheme::value;
  int dimension = 0;  ///< The number of inputs.
  /// By stream. The first has all the inputs, and only the scheme `streams` has more.
  std::vector<InputStream> inputs;
  std::vector<StreamProduct> products;

  [[nodiscard]] int rows() const {
    return scheme == JetScheme::gradient ? 1 + dimension : static_cast<int>(inputs.size());
  }
};

}  // namespace biritz
