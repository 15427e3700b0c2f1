#include "engine/checks/gradient_check.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/cpu/cpu_backend.h"
#include "engine/graph/node.h"
#include "engine/plan/plan.h"

namespace biritz::checks {
namespace {

std::unique_ptr<Backend> fp64_backend(const Loss& loss, const std::vector<Network>& networks) {
  TrainingOptions options = checking_options();
  options.precision = Precision::fp64;
  return make_cpu_backend(make_plan(loss, networks), options);
}

/// Appends a twin of each network, and has the twins stand in under `stop_gradient`.
Loss with_frozen_twins(Loss loss, std::vector<Network>& networks) {
  const std::vector<Network> originals = networks;
  for (const Network& net : originals) {
    networks.push_back(net.is_scalar()
                           ? Network::scalar()
                           : Network(net.dimension(), net.widths(), net.shape().frequencies));
  }
  const auto to_twin = [&](const Expr& part) -> std::optional<Expr> {
    Node node = part.node();
    if (!node.network) return std::nullopt;
    const auto index = std::ranges::find(originals, *node.network) - originals.begin();
    node.network = networks[originals.size() + index];
    return make_expr(node);
  };
  for (Mean& term : loss.terms) {
    term.integrand = rewrite({term.integrand}, [&](const Expr& part) -> std::optional<Expr> {
                       if (part.node().op != Op::stop_gradient) return std::nullopt;
                       return rewrite(part.node().operands, to_twin).front();
                     }).front();
  }
  return loss;
}

}  // namespace

TrainingOptions checking_options() {
  return {.adam = {.learning_rate = 5e-3}, .seed = 7, .threads = 1};
}

TrainingState state_after(const Objective& objective, std::int64_t steps) {
  const auto backend = fp64_backend(objective.loss, objective.weights.networks);
  backend->restore(initial_state(objective.weights.parameters));
  if (steps > 0) backend->advance(steps);
  return backend->state();
}

double relative_error(std::span<const double> actual, std::span<const double> expected) {
  if (actual.size() != expected.size()) return std::numeric_limits<double>::infinity();
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += (actual[i] - expected[i]) * (actual[i] - expected[i]);
    size += expected[i] * expected[i];
  }
  return std::isnan(error / size) ? std::numeric_limits<double>::infinity()
                                  : std::sqrt(error / size);
}

double tolerance_of(Precision precision) {
  if (precision == Precision::fp64) return 1e-7;
  return precision == Precision::fp32 ? 1e-4 : 5e-3;
}

FiniteDifferences::FiniteDifferences(const Objective& objective, const TrainingState& state,
                                     std::size_t limit) {
  std::vector<Network> networks = objective.weights.networks;
  const Loss loss = with_frozen_twins(objective.loss, networks);
  const auto backend = fp64_backend(loss, networks);

  const std::vector<double> parameters = state.parameters.to_vector();
  std::vector<double> twice = parameters;
  twice.insert(twice.end(), parameters.begin(), parameters.end());
  TrainingState probe = initial_state(twice);
  probe.step = state.step;
  const auto loss_with = [&](std::size_t index, double shift) {
    probe.parameters.elements<double>()[index] += shift;
    backend->restore(probe);
    probe.parameters.elements<double>()[index] = parameters[index];
    return backend->gradient().loss;
  };

  constexpr double kShift = 1e-6;
  loss_ = loss_with(0, 0);
  const std::size_t count = std::min(limit, parameters.size());
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t index = i * parameters.size() / count;
    indices_.push_back(index);
    slopes_.push_back((loss_with(index, kShift) - loss_with(index, -kShift)) / (2 * kShift));
  }
}

double FiniteDifferences::error_of(std::span<const double> gradient) const {
  if (!std::ranges::all_of(gradient, [](double value) { return std::isfinite(value); })) {
    return std::numeric_limits<double>::infinity();
  }
  std::vector<double> checked(indices_.size());
  std::ranges::transform(indices_, checked.begin(), [&](std::size_t i) { return gradient[i]; });
  return relative_error(checked, slopes_);
}

double FiniteDifferences::error_of(const LossGradient& actual) const {
  if (!std::isfinite(actual.loss)) return std::numeric_limits<double>::infinity();
  // A loss may be near 0 by chance.
  return std::max(error_of(actual.gradient), std::abs(actual.loss - loss_) / (1 + std::abs(loss_)));
}

}  // namespace biritz::checks
