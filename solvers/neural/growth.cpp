#include "solvers/neural/growth.h"

#include <algorithm>
#include <cmath>

namespace biritz {

double typical_loss(std::span<const double> losses, double from, double to) {
  const auto at = [&](double fraction) {
    return static_cast<std::size_t>(fraction * static_cast<double>(losses.size()));
  };
  double logs = 0;
  for (std::size_t i = at(from); i < at(to); ++i) logs += std::log(losses[i]);
  return std::exp(logs / static_cast<double>(at(to) - at(from)));
}

bool keeps_more_than(double share, std::span<const double> losses) {
  return typical_loss(losses, 0.75, 1) > share * typical_loss(losses, 0.25, 0.5);
}

std::int64_t most_unknowns(Device device) {
  // About 3·10¹¹ operations a step, or 5·10¹² and 2.3 GB of matrices.
  return device.kind == Device::Kind::cuda ? 12000 : 4500;
}

double to_unit_length(const LayerShape& first) {
  return std::sqrt((first.inputs + first.units) / (2.0 * first.inputs));
}

void embed(const NetworkShape& small, std::span<const double> from, const NetworkShape& large,
           std::span<double> to) {
  const auto row_in = [](auto parameters, const LayerShape& shape, std::size_t row) {
    return parameters.subspan(shape.weights + row * shape.units, shape.units).begin();
  };
  const std::size_t hidden = small.layers.size() - 1;
  for (std::size_t l = 0; l < large.layers.size(); ++l) {
    const LayerShape& layer = large.layers[l];
    const bool is_new = l >= hidden && l + 1 < large.layers.size();
    const LayerShape& old_layer = small.layers[is_new ? hidden - 1 : std::min(l, hidden)];
    // The biases follow the weights as one more row.
    for (int row = 0; row <= layer.inputs; ++row) {
      std::fill_n(row_in(to, layer, row), old_layer.units, 0.0);
    }
    if (is_new) continue;
    for (int row = 0; row < old_layer.inputs; ++row) {
      // A Fourier layer's sines follow all of its cosines.
      const bool is_sine = l == 1 && row >= small.layers[0].units;
      const int shift = is_sine ? large.layers[0].units - small.layers[0].units : 0;
      std::copy_n(row_in(from, old_layer, row), old_layer.units, row_in(to, layer, row + shift));
    }
    std::copy_n(&from[old_layer.biases], old_layer.units, &to[layer.biases]);
  }
}

}  // namespace biritz
