#include "solvers/neural/pinn/ansatz/window.h"

#include <algorithm>
#include <numbers>

#include "solvers/neural/pinn/ansatz/lifting.h"

namespace biritz::pinn {
namespace {

Tensor tensor_of(const std::vector<int>& counts) {
  return Tensor::from(std::vector<double>(counts.begin(), counts.end()));
}

std::vector<int> read_counts(const Archive& archive, const std::string& name, double limit) {
  std::vector<int> counts;
  for (const double count : archive.numbers(name)) {
    counts.push_back(static_cast<int>(checked_count(count, name, limit)));
  }
  return counts;
}

Layout read_layout(const Pde& pde, const Archive& archive, const std::string& prefix) {
  const auto last_constraint = static_cast<double>(pde.constraints.size()) - 1;
  Layout layout{.widths = read_counts(archive, prefix + "widths", 1e6),
                .frequencies = archive.numbers(prefix + "frequencies"),
                .built_in = read_counts(archive, prefix + "built_in", last_constraint)};
  if (layout.widths.empty() || std::ranges::min(layout.widths) == 0 ||
      (layout.has_waves() && std::ssize(layout.frequencies) != layout.widths.front())) {
    throw InputError("the arrays " + prefix + "* do not make a network");
  }
  return layout;
}

}  // namespace

bool can_march(const Pde& pde) {
  const auto has_time = [&](const Unknown& field) {
    return std::ranges::count(field.inputs, pde.space) > 0;
  };
  return pde.has_time && pde.parameters.empty() && pde.data.empty() &&
         std::ranges::all_of(pde.fields, has_time) &&
         std::ranges::count(pde.constraints, Place::start, &Constraint::place) > 0;
}

ExprVector network_inputs(const std::vector<Input>& inputs, const Unknown& field) {
  ExprVector features;
  for (const int axis : field.inputs) {
    const Expr across = centred(inputs, axis);
    if (inputs[axis].is_periodic) {
      features.push_back(cos(std::numbers::pi * across));
      features.push_back(sin(std::numbers::pi * across));
    } else {
      features.push_back(across);
    }
  }
  return features;
}

std::vector<Network> networks_of(const Pde& pde, const Layout& layout) {
  std::vector<Network> networks;
  networks.reserve(pde.fields.size());
  for (const Unknown& field : pde.fields) {
    networks.emplace_back(static_cast<int>(network_inputs(pde.inputs, field).size()), layout.widths,
                          layout.frequencies);
  }
  for (std::size_t i = 0; i < pde.parameters.size(); ++i) networks.push_back(Network::scalar());
  return networks;
}

std::int64_t count_unknowns(const Pde& pde, const Layout& layout) {
  std::int64_t count = 0;
  for (const Network& network : networks_of(pde, layout)) {
    count += static_cast<std::int64_t>(network.shape().parameter_count());
  }
  return count;
}

TimeWindow express(const Problem& problem, const Window& window) {
  const Pde& pde = problem.pde;
  const std::vector<Input> inputs = inputs_within(pde, window.frame);
  TimeWindow answer{.end = window.span.end,
                    .weights = {networks_of(pde, window.layout), window.parameters}};
  auto network = answer.weights.networks.begin();
  auto scale = window.scales.begin();
  for (int field = 0; field < std::ssize(pde.fields); ++field, ++scale) {
    const auto [lift, factor] =
        lifting_of(problem, field, window.layout.built_in, scale->offset, window.frame);
    const Expr output = value(*network++, network_inputs(inputs, pde.fields[field]));
    answer.ansatz.fields.push_back(lift + scale->size * factor * output);
  }
  for (const Parameter& parameter : pde.parameters) {
    const Expr trained = value(*network++);
    answer.ansatz.parameters.push_back(
        parameter.is_positive ? scale->size * exp(trained) : scale->offset + scale->size * trained);
    ++scale;
  }
  return answer;
}

void write_window(const Window& window, const std::string& prefix, Archive& archive) {
  std::vector<double> scales;
  for (const auto [offset, size] : window.scales) scales.insert(scales.end(), {offset, size});
  auto& tensors = archive.tensors;
  tensors[prefix + "times"] = Tensor::from(
      std::vector{window.span.start, window.span.end, window.frame.start, window.frame.end});
  tensors[prefix + "widths"] = tensor_of(window.layout.widths);
  tensors[prefix + "frequencies"] = Tensor::from(window.layout.frequencies);
  tensors[prefix + "built_in"] = tensor_of(window.layout.built_in);
  tensors[prefix + "scales"] = Tensor::from(scales);
  tensors[prefix + "parameters"] = Tensor::from(window.parameters);
}

Window read_window(const Pde& pde, const Archive& archive, const std::string& prefix) {
  const std::vector<double> times = archive.numbers(prefix + "times", {4});
  Window window{.span = {times[0], times[1]},
                .frame = {times[2], times[3]},
                .layout = read_layout(pde, archive, prefix)};
  const std::vector<double> scales =
      archive.numbers(prefix + "scales", {2 * (pde.fields.size() + pde.parameters.size())});
  for (std::size_t i = 0; i < scales.size(); i += 2) {
    window.scales.push_back({scales[i], scales[i + 1]});
  }
  window.parameters = archive.numbers(
      prefix + "parameters", {static_cast<std::size_t>(count_unknowns(pde, window.layout))});
  return window;
}

}  // namespace biritz::pinn
