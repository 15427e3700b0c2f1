#include "engine/trainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "engine/cpu/cpu_backend.h"
#include "engine/cuda/cuda.h"
#include "engine/error.h"
#include "engine/graph/node.h"
#include "engine/machine/stopwatch.h"
#include "engine/plan/plan.h"

namespace biritz {
namespace {

constexpr double kObserverSeconds = 0.2;

std::string describe_training(const Plan& plan, const TrainingOptions& options) {
  std::string text =
      fmt::format("{}, precision {}, seed {}, {} parameters, points", name_of(options.device.kind),
                  name_of(options.precision), options.seed, plan.parameter_count);
  for (const PlannedTerm& term : plan.terms) text += fmt::format(" {}", term.count);
  return text;
}

Plan checked_plan(const Loss& loss, const Weights& start, const TrainingOptions& options) {
  check_weights(start);
  if (!is_schedule(options.adam.learning_rate)) {
    throw std::invalid_argument("the learning rate can depend only on the step");
  }
  check_design_name(options.design);
  Plan plan = make_plan(loss, start.networks);
  options.ranks.require_same("training", describe_training(plan, options));
  return plan;
}

Job training_job(const Plan& plan, const TrainingOptions& options) {
  Job job{.is_fp64 = options.precision == Precision::fp64, .threads = options.threads};
  if (options.planned_steps) {
    job.flops = product_flops(plan) * static_cast<double>(*options.planned_steps);
  }
  job.wants_gpu = !options.design.empty() || !options.preferred_design.empty() ||
                  options.precision == Precision::mixed;
  return job;
}

}  // namespace

Trainer::Trainer(const Loss& loss, const Weights& start, const TrainingOptions& options)
    : loss_(loss),
      networks_(start.networks),
      plan_(checked_plan(loss, start, options)),
      options_(options),
      policy_(options.device, training_job(plan_, options), options.ranks, options.on_note,
              [plan = plan_, there = options](Device gpu) mutable {
                there.device = gpu;
                return cuda::designs_to_try(plan, there);
              }),
      state_(initial_state(start.parameters)) {
  // Machines may round the first weights differently.
  options.ranks.broadcast(std::as_writable_bytes(state_.parameters.elements<double>()));
  on_device([] {});
}

void Trainer::start_backend() {
  means_.reset();
  backend_.reset();  // Frees its memory first.
  TrainingOptions there = options_;
  there.device = device();
  there.design = design();
  const bool on_gpu = there.device.kind == Device::Kind::cuda;
  if (!on_gpu && options_.device == kAutomaticDevice && there.precision == Precision::mixed) {
    there.precision = Precision::fp32;
  }
  backend_ = on_gpu ? cuda::make_backend(plan_, there) : make_cpu_backend(plan_, there);
  stride_ = 1;
  path_ = backend_->path();
  together(options_.ranks, [&] { backend_->restore(state_); });
}

void Trainer::on_device(const std::function<void()>& work) {
  policy_.run([this] { start_backend(); },
              [&] {
                try {
                  work();
                } catch (const DeviceFailure&) {
                  throw;
                } catch (...) {
                  backend_->restore(state_);  // It may have been stopped in the middle of a step.
                  throw;
                }
              });
}

void Trainer::compile_ahead(const Loss& loss, const std::vector<Network>& networks,
                            TrainingOptions options) {
  const Plan plan = make_plan(loss, networks);
  const GpuOffer offer = gpus_for(options.device, training_job(plan, options), options.ranks);
  if (offer.gpus.empty()) return;
  options.device = offer.gpus.front();
  cuda::compile_kernels(plan, options);
}

double Trainer::host_bytes(const Loss& loss, const std::vector<Network>& networks,
                           const TrainingOptions& options) {
  const Plan plan = make_plan(loss, networks);
  // The start, two states of three arrays each, and the copies that checks and callers make.
  constexpr double kBytesPerParameter = 10 * sizeof(double);
  const bool may_use_cpu = options.device.kind != Device::Kind::cuda;
  return kBytesPerParameter * static_cast<double>(plan.parameter_count) +
         (may_use_cpu ? cpu_backend_bytes(plan, options) : 0);
}

Weights Trainer::weights() const { return {networks_, state_.parameters.to_vector()}; }

void Trainer::restore(TrainingState state) {
  for (const Tensor* part : {&state.parameters, &state.first_moment, &state.second_moment}) {
    if (part->size() != state_.parameters.size()) {
      throw InputError(fmt::format("the saved state has {} parameters, but the networks have {}",
                                   part->size(), state_.parameters.size()));
    }
  }
  options_.ranks.require_same("saved state", fmt::format("that of step {}", state.step));
  state_ = std::move(state);
  on_device([&] { backend_->restore(state_); });
}

LossGradient Trainer::gradient() {
  LossGradient result;
  on_device([&] { result = backend_->gradient(); });
  return result;
}

std::vector<double> Trainer::term_losses() {
  const Ranks& ranks = options_.ranks;
  std::vector<double> losses;
  const auto evaluate_own_share = [&] {
    if (!means_) {
      means_plan_ = newton::plan_means(loss_, networks_);
      means_ = newton::make_residuals(means_plan_, options_.seed, device(),
                                      ranks.threads(options_.threads));
    }
    means_->draw(step());
    means_->set_parameters(state_.parameters.to_vector());
    losses.clear();
    for (int term = 0; term < std::ssize(means_plan_.sets); ++term) {
      const IndexRange own = ranks.share(means_plan_.plan.terms[term].count);
      const std::vector<double> sums =
          sums_over({term, own.first, own.count()}, means_plan_, *means_);
      losses.insert(losses.end(), sums.begin(), sums.end());
    }
  };
  on_device([&] { together(ranks, evaluate_own_share); });
  ranks.sum(losses);
  return losses;
}

bool Trainer::try_advance(std::int64_t steps, double& loss) {
  loss = backend_->advance(steps);
  TrainingState next = backend_->state();
  // An infinite second moment leaves the weights finite, but frozen for good.
  const bool is_finite =
      std::isfinite(loss) && next.parameters.is_finite() && next.second_moment.is_finite();
  if (!options_.ranks.any(!is_finite)) {
    state_ = std::move(next);
    return true;
  }
  backend_->restore(state_);
  return false;
}

double Trainer::advance_by(const StepCount& steps_left) {
  if (!has_use(plan_, &NetworkUse::trained)) {
    throw std::invalid_argument(
        "no gradient of this loss reaches a network: it reads none, or only through stop_gradient, "
        "comparisons, sign or floor");
  }
  double loss = 0;
  on_device([&] {
    std::int64_t suspects = steps_left();
    if (try_advance(suspects, loss)) return;
    // Steps repeat bit for bit, so bisection finds the one that failed, and no step needs a check.
    while (suspects > 1) {
      const std::int64_t half = suspects / 2;
      suspects = try_advance(half, loss) ? suspects - half : half;
    }
    throw Divergence(step());
  });
  return loss;
}

double Trainer::advance(std::int64_t steps) {
  if (steps < 1) throw std::invalid_argument("advance needs at least one step");
  return advance_by([this, end = step() + steps] { return end - step(); });
}

void Trainer::train(std::int64_t last_step, std::int64_t period, const Observer& observer) {
  if (period < 1) throw std::invalid_argument("the observer's period is at least one step");
  while (step() < last_step) {
    const std::int64_t first = step();
    const Stopwatch watch;
    const std::int64_t stop = first + std::min(last_step - first, period - first % period);
    const double loss = advance_by([&] { return std::min(stride_, stop - step()); });
    const std::int64_t steps = step() - first;
    const double intervals = options_.ranks.of_first(watch.seconds() / kObserverSeconds);
    stride_ =
        static_cast<std::int64_t>(std::clamp(static_cast<double>(steps) / intervals, 1.0, 1e9));
    if (options_.ranks.any(!observer(loss))) return;
  }
}

}  // namespace biritz
