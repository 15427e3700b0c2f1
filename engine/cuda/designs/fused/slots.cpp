#include "engine/cuda/designs/fused/slots.h"

#include <numeric>

namespace biritz::cuda {
namespace {

/// Where each of a layer's features lies among its tiles, given that for its inputs. A tile of a
/// Fourier layer holds 8 cosines and then their sines, and a skip passes that order on.
std::vector<int> place_features(const LayerShape& layer, const std::vector<int>& inputs) {
  if (layer.skip) return inputs;
  std::vector<int> places(layer.outputs());
  std::iota(places.begin(), places.end(), 0);
  if (layer.activation != Activation::fourier) return places;
  constexpr int kUnits = kTileFeatures / 2;
  for (int unit = 0; unit < layer.units; ++unit) {
    places[unit] = unit / kUnits * kTileFeatures + unit % kUnits;
    places[layer.units + unit] = places[unit] + kUnits;
  }
  return places;
}

int matrix_slot(int row, int column, int columns) {
  const int fragment = row / kTileFeatures * tiles_for(columns) + column / kTileFeatures;
  return fragment * kFragmentSlots + fragment_slot(row % kTileFeatures, column % kTileFeatures);
}

void fill_network(std::vector<Slot>& slots, const PlannedNetwork& network, short index,
                  const std::vector<LayerSlots>& firsts) {
  std::vector<int> inputs(network.shape.dimension());
  std::iota(inputs.begin(), inputs.end(), 0);
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    const LayerShape& layer = network.shape.layers[i];
    const std::vector<int> features = place_features(layer, inputs);
    const bool fourier = layer.activation == Activation::fourier;
    for (int unit = 0; unit < layer.units; ++unit) {
      const auto slot_for = [&](std::size_t parameter, int backward) {
        return Slot{.parameter = static_cast<int>(network.first_parameter + parameter + unit),
                    .backward = backward,
                    .gain = fourier ? static_cast<float>(network.shape.frequencies[unit]) : 1,
                    .network = index,
                    .fourier = fourier};
      };
      const int within_tile = features[unit] % kTileFeatures;
      slots[firsts[i].biases + features[unit] - within_tile + bias_slot(within_tile)] =
          slot_for(layer.biases, -1);
      for (int input = 0; input < layer.inputs; ++input) {
        slots[firsts[i].weights + matrix_slot(features[unit], inputs[input], layer.inputs)] =
            slot_for(
                layer.weights + static_cast<std::size_t>(input) * layer.units,
                firsts[i].weights + matrix_slot(inputs[input], features[unit], layer.outputs()));
      }
    }
    inputs = features;
  }
}

}  // namespace

SlotLayout lay_out_slots(const Plan& plan) {
  SlotLayout layout;
  for (const PlannedNetwork& network : plan.networks) {
    const std::vector<LayerShape>& layers = network.shape.layers;
    std::vector<LayerSlots>& firsts = layout.networks.emplace_back(layers.size());
    for (std::size_t i = 0; i < layers.size(); ++i) {
      firsts[i].weights = layout.count;
      layout.count += tiles_for(layers[i].inputs) * tiles_for(layers[i].outputs()) * kFragmentSlots;
    }
    for (std::size_t i = 0; i < layers.size(); ++i) {
      firsts[i].biases = layout.count;
      layout.count += tiles_for(layers[i].outputs()) * kTileFeatures;
    }
    layout.count = divide_up(layout.count, kFragmentSlots) * kFragmentSlots;
  }
  return layout;
}

std::vector<Slot> make_slots(const Plan& plan, const SlotLayout& layout) {
  std::vector<Slot> slots(layout.count);
  for (std::size_t i = 0; i < plan.networks.size(); ++i) {
    fill_network(slots, plan.networks[i], static_cast<short>(i), layout.networks[i]);
  }
  return slots;
}

}  // namespace biritz::cuda
