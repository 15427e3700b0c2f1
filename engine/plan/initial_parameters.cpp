#include "engine/plan/initial_parameters.h"

#include <cmath>
#include <numbers>

#include "engine/plan/random_series.h"
#include "kernels/math/philox.h"

namespace biritz {
namespace {

/// Box-Muller on Philox, since std::normal_distribution differs between standard libraries.
double standard_normal(std::uint64_t seed, std::size_t index) {
  const PhiloxBlock bits = random_bits({.seed = seed, .step = 0, .series = kWeightSeries},
                                       static_cast<unsigned>(index), 0, 0);
  return std::sqrt(-2 * std::log(to_uniform(bits.word[0]))) *
         std::cos(2 * std::numbers::pi * to_uniform(bits.word[1]));
}

}  // namespace

void append_initial_parameters(const NetworkShape& shape, std::uint64_t seed,
                               std::vector<double>& parameters) {
  for (const LayerShape& layer : shape.layers) {
    const double deviation = std::sqrt(2.0 / (layer.inputs + layer.units));
    for (std::size_t i = layer.weights; i < layer.biases + layer.units; ++i) {
      parameters.push_back(deviation * standard_normal(seed, parameters.size()));
    }
  }
}

}  // namespace biritz
