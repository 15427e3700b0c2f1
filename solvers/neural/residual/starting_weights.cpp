#include "solvers/neural/residual/starting_weights.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace biritz {
namespace {

/// Scales or sets each first unit's direction to a length of about 1. A Fourier layer applies the
/// wave numbers itself.
void aim_first_units(const LayerShape& layer, const Attempt& attempt, std::span<double> weights) {
  const double to_unit_length = std::sqrt((layer.inputs + layer.units) / (2.0 * layer.inputs));
  auto weight = weights.begin();
  for (int axis = 0; axis < layer.inputs; ++axis) {
    for (int unit = 0; unit < layer.units; ++unit, ++weight) {
      *weight *= to_unit_length;
      if (attempt.start == Attempt::Start::along_axes)
        *weight = unit % layer.inputs == axis ? 1 : 0;
      if (layer.activation == Activation::tanh) *weight *= attempt.wave_numbers[unit];
    }
  }
}

/// Puts a narrower network with the same skips into a wider one. The old units hear nothing from
/// the new, so the function stays the same.
void embed(const NetworkShape& narrow, std::span<const double> from, const NetworkShape& wide,
           std::span<double> to) {
  for (std::size_t l = 0; l < wide.layers.size(); ++l) {
    const LayerShape& old_layer = narrow.layers[l];
    const LayerShape& layer = wide.layers[l];
    const auto row_in = [](auto parameters, const LayerShape& shape, std::size_t row) {
      return parameters.subspan(shape.weights + row * shape.units, shape.units).begin();
    };
    for (int row = 0; row < layer.inputs; ++row) {
      std::fill_n(row_in(to, layer, row), old_layer.units, 0.0);
    }
    for (int row = 0; row < old_layer.inputs; ++row) {
      // A Fourier layer's sines follow all of its cosines.
      const bool is_sine = l > 0 && row >= narrow.layers[l - 1].units;
      const int shift = is_sine ? wide.layers[l - 1].units - narrow.layers[l - 1].units : 0;
      std::copy_n(row_in(from, old_layer, row), old_layer.units, row_in(to, layer, row + shift));
    }
    std::copy_n(&from[old_layer.biases], old_layer.units, &to[layer.biases]);
  }
}

}  // namespace

Weights starting_weights(std::vector<Network> networks, const Attempt& attempt, std::uint64_t seed,
                         const Weights& earlier) {
  // The high half keeps one seed's second attempt from being the next seed's first.
  const std::uint64_t own_seed = seed + (static_cast<std::uint64_t>(attempt.index) << 32U);
  Weights weights = initial_weights(std::move(networks), own_seed);
  const NetworkShape& shape = weights.networks.front().shape();
  for (std::size_t link = 0; link < weights.networks.size(); ++link) {
    const auto own = std::span(weights.parameters)
                         .subspan(link * shape.parameter_count(), shape.parameter_count());
    aim_first_units(shape.layers.front(), attempt, own);
    std::ranges::fill(own.subspan(shape.layers.back().weights), 0.0);
    if (attempt.start != Attempt::Start::continued) continue;
    const NetworkShape& narrow = earlier.networks.front().shape();
    embed(narrow, std::span(earlier.parameters).subspan(link * narrow.parameter_count()), shape,
          own);
  }
  return weights;
}

}  // namespace biritz
