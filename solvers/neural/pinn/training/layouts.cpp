#include "solvers/neural/pinn/training/layouts.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solvers/neural/growth.h"
#include "solvers/neural/pinn/ansatz/lifting.h"
#include "solvers/neural/pinn/loss/terms.h"
#include "solvers/neural/pinn/settings.h"

namespace biritz::pinn {
namespace {

constexpr int kFirstDepth = 7;
constexpr int kFirstWidth = 7;
constexpr int kMostLayers = 8;
constexpr double kWidening = 1.2;
/// In radians for half an axis, summed over the axes.
constexpr double kHighestFrequency = 36;
constexpr double kPointsPerParameter = 3;
constexpr double kMorePointsPerLevel = 0.5;
constexpr double kFewestInside = 200;

int count_inputs(const Problem& problem) { return static_cast<int>(problem.pde.inputs.size()); }

/// For as many parameters, narrow and deep networks reach lower errors than wide ones.
Layout tanh_layout(const Problem& problem) {
  const int inputs = count_inputs(problem);
  const bool is_system = problem.pde.fields.size() > 1;
  std::vector<int> widths(is_system ? kFirstDepth - 2 : kFirstDepth,
                          is_system ? kFirstWidth - 1 : kFirstWidth);
  if (inputs == 1) widths.assign(3, 5);
  // Nothing but the size of its network keeps an unknown function from following the noise.
  if (fits_function_to_noise(problem.pde)) widths.assign(2, 5);
  // The first layer has no skip to the second, so that it can grow alone.
  widths.front() += 2;
  if (inputs > 3) {
    widths.assign(5, kFirstWidth + 2);
    widths.front() = inputs + 8;
  }
  return {.widths = problem.solver.widths.of(kName).value_or(widths)};
}

/// Gives the first units that have none frequencies up to `highest`, evenly spread.
void add_frequencies(Layout& layout, double highest) {
  const auto missing = layout.widths.front() - std::ssize(layout.frequencies);
  for (int unit = 0; unit < missing; ++unit) {
    layout.frequencies.push_back(highest * (unit + 1) / static_cast<double>(missing));
  }
}

/// One wide layer of waves.
Layout fourier_layout(const Problem& problem) {
  const int inputs = count_inputs(problem);
  Layout layout{.widths = problem.solver.widths.of(kName).value_or(
                    std::vector{inputs == 1 ? 12 : std::max(48, 2 * inputs)})};
  add_frequencies(layout, problem.solver.fourier_scale.of(kName).value_or(
                              std::max(2.0, kHighestFrequency / std::max(inputs, 2))));
  return layout;
}

/// Many ranges would drown out space and time, in which a field is far less smooth. So all of them
/// together start with the weight of one input.
void quieten_ranges(const Pde& pde, const Unknown& field, const LayerShape& first,
                    std::span<double> parameters) {
  const auto ranges = static_cast<int>(std::ranges::count_if(
      field.inputs, [&](int axis) { return axis >= pde.space + static_cast<int>(pde.has_time); }));
  if (ranges < 2) return;
  const int others = first.inputs - ranges;
  const double gain = std::sqrt(first.inputs / (others + 1.0));
  for (int i = 0; i < first.inputs * first.units; ++i) {
    parameters[i] *= i < others * first.units ? gain : gain / std::sqrt(ranges);
  }
}

/// Training finds a wave only from a unit whose wave vector is near its own. In the plane, turns by
/// the golden ratio leave no gaps between them, as random directions do.
void aim_waves(const LayerShape& first, std::span<double> parameters) {
  if (first.inputs != 2) {
    for (double& weight : parameters.first(first.biases)) weight *= to_unit_length(first);
    return;
  }
  constexpr double kLength = 1.2;
  const double start = std::atan2(parameters[0], parameters[1]);
  for (int unit = 0; unit < first.units; ++unit) {
    const double angle = start + unit * std::numbers::pi * std::numbers::phi;
    parameters[unit] = kLength * std::cos(angle);
    parameters[first.units + unit] = kLength * std::sin(angle);
  }
}

}  // namespace

std::vector<Layout> starting_layouts(const Problem& problem, int level, bool is_first_window) {
  Settings settings = settings_of(problem);
  // With penalties a stretched plate may lead after a short trial, but it then takes far longer.
  if (problem.equation.plate.stretches() && !settings.built_in_conditions)
    settings.built_in_conditions = true;
  std::optional<Layers> layers = settings.layers;
  if (!layers && problem.solver.fourier_scale.of(kName)) layers = Layers::fourier;
  if (!layers && problem.solver.widths.of(kName)) layers = Layers::tanh;

  Layout plain = layers == Layers::fourier ? fourier_layout(problem) : tanh_layout(problem);
  Layout lifted = plain;
  lifted.built_in = buildable_conditions(problem);
  if (!is_first_window) lifted = without_initial_conditions(problem.pde, lifted);
  std::vector<Layout> layouts;
  if (settings.built_in_conditions.value_or(!lifted.built_in.empty())) layouts.push_back(lifted);
  if (!settings.built_in_conditions.value_or(false)) layouts.push_back(plain);
  if (!layers) {
    layouts.push_back(fourier_layout(problem));
    if (settings.built_in_conditions.value_or(false)) layouts.back().built_in = lifted.built_in;
  }
  for (Layout& layout : layouts) {
    for (int i = 0; i < level; ++i) layout = larger_layout(problem, layout, {}).value_or(layout);
  }
  return layouts;
}

std::optional<Layout> larger_layout(const Problem& problem, Layout layout, Device device) {
  if (problem.solver.widths.of(kName)) return std::nullopt;
  if (!layout.has_waves()) {
    for (int& width : layout.widths) {
      width = static_cast<int>(std::lround(width * kWidening));
    }
    if (std::ssize(layout.widths) < kMostLayers) layout.widths.push_back(layout.widths.back());
  } else {
    // What a layer of waves lacks is finer than what it has. In many dimensions it lacks
    // directions.
    layout.widths.front() *= 2;
    add_frequencies(
        layout, std::ranges::max(layout.frequencies) * std::pow(2, 1.0 / count_inputs(problem)));
  }
  if (count_unknowns(problem.pde, layout) > most_unknowns(device)) return std::nullopt;
  return layout;
}

Layout without_initial_conditions(const Pde& pde, Layout layout) {
  std::erase_if(layout.built_in,
                [&](int index) { return pde.constraints[index].place == Place::start; });
  return layout;
}

std::int64_t inside_points(const Problem& problem, const Layout& layout, int level) {
  const double for_each_field = static_cast<double>(count_unknowns(problem.pde, layout)) /
                                static_cast<double>(problem.pde.fields.size());
  // Few points are quick at first. Later their noise limits the error.
  const double density = std::min(kPointsPerParameter + kMorePointsPerLevel * level, 8.0);
  return problem.solver.interior_points.value_or(
      std::llround(std::max(kFewestInside, density * for_each_field)));
}

std::vector<double> random_parameters(const Pde& pde, const Layout& layout, std::uint64_t seed) {
  Weights weights = initial_weights(networks_of(pde, layout), seed);
  for (std::size_t field = 0; field < pde.fields.size(); ++field) {
    const Network& network = weights.networks[field];
    const std::span<double> own = parameters_of(weights, network);
    const LayerShape& first = network.shape().layers.front();
    quieten_ranges(pde, pde.fields[field], first, own);
    if (first.activation == Activation::fourier) aim_waves(first, own);
    // Not 0, where a homogeneous or a degenerate equation has no slope. The bias picks the sign of
    // an eigenfunction.
    for (double& weight : own.subspan(network.shape().layers.back().weights)) {
      weight *= layout.has_waves() ? 1e-3 : 0.1;
    }
    own.back() = 0.2;
  }
  return std::move(weights.parameters);
}

Window enlarged(const Pde& pde, const Window& window, Layout larger, std::uint64_t seed) {
  const Weights from{networks_of(pde, window.layout), window.parameters};
  Weights to{networks_of(pde, larger), random_parameters(pde, larger, seed)};
  for (std::size_t i = 0; i < from.networks.size(); ++i) {
    const std::span<const double> old = parameters_of(from, from.networks[i]);
    const std::span<double> own = parameters_of(to, to.networks[i]);
    if (from.networks[i].is_scalar()) {
      own[0] = old[0];
    } else {
      embed(from.networks[i].shape(), old, to.networks[i].shape(), own);
    }
  }
  return {window.span, window.frame, std::move(larger), window.scales, std::move(to.parameters)};
}

}  // namespace biritz::pinn
