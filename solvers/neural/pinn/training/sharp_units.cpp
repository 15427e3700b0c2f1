#include "solvers/neural/pinn/training/sharp_units.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/evaluator.h"
#include "solvers/neural/pinn/training/layouts.h"

namespace biritz::pinn {
namespace {

constexpr int kSharpUnits = 12;
/// The slopes lie between these, for an axis from −1 to 1.
constexpr double kLeastSlope = 4;
constexpr double kMostSlope = 200;

/// Row-major. Each of the terms' points is as likely as its share of the loss.
std::vector<double> worst_points(const Problem& problem, const Terms& terms, const Fit& fit,
                                 std::uint64_t seed) {
  const TimeWindow answer = express(problem, fit.window);
  const int inputs = problem.input_count();
  std::vector<double> candidates;
  std::vector<double> running_loss{0};
  for (std::size_t i = 0; i < terms.list.size(); ++i) {
    const PointGroup& site = terms.sites[terms.list[i].site];
    const PointSet points = site.points(site.dimension > 0 ? 4096 : 8);
    ExprVector columns = coordinates(inputs);
    columns.push_back(fit.term_weights[i] / static_cast<double>(points.count()) *
                      square(site.bound(problem.pde, terms.list[i].residual, answer.ansatz)));
    const std::vector<double> rows =
        sample(points, columns, terms.with_frozen(answer.weights), seed);
    for (auto row = rows.begin(); row != rows.end(); row += inputs + 1) {
      candidates.insert(candidates.end(), row, row + inputs);
      running_loss.push_back(running_loss.back() + (std::isfinite(row[inputs]) ? row[inputs] : 0));
    }
  }
  std::vector<double> worst;
  for (int unit = 0; unit < kSharpUnits; ++unit) {
    const double share = std::fmod(0.5 + unit * std::numbers::sqrt2, 1) * running_loss.back();
    const auto index = std::lower_bound(running_loss.begin() + 1, running_loss.end() - 1, share) -
                       (running_loss.begin() + 1);
    worst.insert(worst.end(), &candidates[index * inputs], &candidates[index * inputs] + inputs);
  }
  return worst;
}

}  // namespace

Window with_sharp_units(const Problem& problem, const Terms& terms, const Fit& fit,
                        std::uint64_t seed) {
  const Pde& pde = problem.pde;
  Layout layout = fit.window.layout;
  const int first_new = layout.widths.front();
  layout.widths.front() += kSharpUnits;
  Window window = enlarged(pde, fit.window, layout, seed);
  Weights weights{networks_of(pde, layout), window.parameters};
  const std::vector<double> points = worst_points(problem, terms, fit, seed);
  for (std::size_t field = 0; field < pde.fields.size(); ++field) {
    const LayerShape& layer = weights.networks[field].shape().layers.front();
    const std::span<double> own = parameters_of(weights, weights.networks[field]);
    const std::vector<double> centres =
        Evaluator(network_inputs(inputs_within(pde, window.frame), pde.fields[field]),
                  problem.input_count())(points, 1);
    for (int unit = 0; unit < kSharpUnits; ++unit) {
      const double slope =
          kLeastSlope * std::pow(kMostSlope / kLeastSlope, unit / (kSharpUnits - 1.0));
      const int axis = unit % layer.inputs;
      for (int input = 0; input < layer.inputs; ++input) {
        own[input * layer.units + first_new + unit] = input == axis ? slope : 0;
      }
      own[layer.biases + first_new + unit] = -slope * centres[unit * layer.inputs + axis];
    }
  }
  window.parameters = std::move(weights.parameters);
  return window;
}

}  // namespace biritz::pinn
