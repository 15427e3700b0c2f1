#include "solvers/neural/residual/starting_weights.h"

#include <algorithm>
#include <span>
#include <utility>

#include "solvers/neural/growth.h"

namespace biritz {
namespace {

/// Scales or sets each first unit's direction to a length of about 1. A Fourier layer applies the
/// wave numbers itself.
void aim_first_units(const LayerShape& layer, const Attempt& attempt, std::span<double> weights) {
  auto weight = weights.begin();
  for (int axis = 0; axis < layer.inputs; ++axis) {
    for (int unit = 0; unit < layer.units; ++unit, ++weight) {
      *weight *= to_unit_length(layer);
      if (attempt.start == Attempt::Start::along_axes)
        *weight = unit % layer.inputs == axis ? 1 : 0;
      if (layer.activation == Activation::tanh) *weight *= attempt.wave_numbers[unit];
    }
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
