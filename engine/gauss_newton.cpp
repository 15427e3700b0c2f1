#include "engine/gauss_newton.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "engine/cpu/residuals.h"
#include "engine/error.h"
#include "engine/newton/damped_step.h"

namespace biritz {
namespace {

constexpr double kFirstDamping = 1;

std::string describe_groups(const std::vector<newton::ResidualPlan>& groups,
                            const GaussNewtonOptions& options) {
  std::string text = fmt::format("{}, seed {}", name_of(options.device.kind), options.seed);
  for (const newton::ResidualPlan& group : groups) {
    text += fmt::format(", {} residuals for {} parameters", group.rows(), group.unknowns);
  }
  return text;
}

std::vector<newton::ResidualPlan> checked_groups(const Loss& loss, const Weights& start,
                                                 const GaussNewtonOptions& options) {
  std::vector<newton::ResidualPlan> groups = newton::plan_residuals(loss, start.networks);
  check_weights(start);
  options.ranks.require_same("training", describe_groups(groups, options));
  return groups;
}

Job newton_job(const std::vector<newton::ResidualPlan>& groups, const GaussNewtonOptions& options) {
  Job job{.flops = 0, .is_fp64 = true, .threads = options.threads};
  for (const newton::ResidualPlan& group : groups) {
    const auto rows = static_cast<double>(group.rows());
    const auto unknowns = static_cast<double>(group.unknowns);
    job.flops +=
        static_cast<double>(options.planned_steps) * rows * unknowns * std::min(rows, unknowns);
  }
  return job;
}

/// Calls copy(start among all the weights, start in the group's, count) for each of its networks.
template <class Copy>
void for_each_network(const newton::ResidualPlan& group, const Copy& copy) {
  for (std::size_t i = 0; i < group.origins.size(); ++i) {
    const PlannedNetwork& network = group.plan.networks[i];
    copy(group.origins[i], network.first_parameter, network.shape.parameter_count());
  }
}

}  // namespace

GaussNewton::GaussNewton(const Loss& loss, const Weights& start, const GaussNewtonOptions& options)
    : networks_(start.networks),
      options_(options),
      groups_(checked_groups(loss, start, options)),
      policy_(options.device, newton_job(groups_, options), options.ranks, options.on_note),
      state_{.parameters = start.parameters,
             .dampings = std::vector<double>(groups_.size(), kFirstDamping)},
      term_losses_(loss.terms.size()) {
  // Machines may round the first weights differently.
  options.ranks.broadcast(std::as_writable_bytes(std::span(state_.parameters)));
  policy_.run([this] { set_up(); }, [] {});
}

void GaussNewton::set_up() {
  systems_.clear();
  together(options_.ranks, [&] {
    const newton::NewtonBackend backend =
        newton::make_backend(device(), options_.ranks.threads(options_.threads), options_.eager);
    systems_.reserve(groups_.size());
    for (const newton::ResidualPlan& group : groups_) {
      systems_.emplace_back(group, backend, options_.seed, options_.ranks);
    }
  });
}

double GaussNewton::host_bytes(const Loss& loss, const std::vector<Network>& networks,
                               Device device) {
  // The residuals at a few places along a step, and the parameters there.
  constexpr double kCopies = 8;
  // A GPU keeps the points and the matrices.
  const bool on_cpu = device.kind != Device::Kind::cuda;
  double bytes = 0;
  for (const newton::ResidualPlan& group : newton::plan_residuals(loss, networks)) {
    double numbers = kCopies * static_cast<double>(group.plan.parameter_count + group.rows());
    for (const PlannedTerm& term : group.plan.terms) {
      if (on_cpu) numbers += static_cast<double>(cpu::kept_numbers(term));
    }
    bytes += sizeof(double) * numbers;
    if (on_cpu) bytes += newton::LinearSystem::bytes(group, cpu::kJacobianBlockSize);
  }
  return bytes;
}

void GaussNewton::restore(GaussNewtonState state) {
  if (state.parameters.size() != state_.parameters.size() ||
      state.dampings.size() != state_.dampings.size()) {
    throw InputError(fmt::format(
        "the saved state has {} parameters in {} groups, but the networks have {} in {}",
        state.parameters.size(), state.dampings.size(), state_.parameters.size(), groups_.size()));
  }
  state_ = std::move(state);
}

double GaussNewton::take_step() {
  GaussNewtonState next = state_;
  double total = 0;
  std::vector<double> by_term(term_losses_.size());
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    std::vector<double> own(groups_[i].plan.parameter_count);
    for_each_network(groups_[i], [&](std::size_t origin, std::size_t place, std::size_t count) {
      std::copy_n(&next.parameters[origin], count, &own[place]);
    });
    systems_[i].draw(next.step);
    const std::vector<double> residuals = systems_[i].residuals_at(own);
    systems_[i].add_squares(residuals, by_term);
    const std::optional<double> loss =
        take_damped_step(systems_[i], residuals, own, next.dampings[i], options_.least_remainder);
    if (!loss) throw Divergence(next.step);
    total += *loss;
    for_each_network(groups_[i], [&](std::size_t origin, std::size_t place, std::size_t count) {
      std::copy_n(&own[place], count, &next.parameters[origin]);
    });
  }
  ++next.step;
  state_ = std::move(next);
  term_losses_ = std::move(by_term);
  return total;
}

double GaussNewton::advance(std::int64_t steps) {
  if (steps < 1) throw std::invalid_argument("advance needs at least one step");
  double loss = 0;
  while (steps-- > 0) policy_.run([this] { set_up(); }, [&] { loss = take_step(); });
  return loss;
}

}  // namespace biritz
