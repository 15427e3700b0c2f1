#include "engine/cuda/backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "engine/cuda/phases/sampling.h"
#include "engine/error.h"
#include "engine/machine/parallel.h"

namespace biritz::cuda {
namespace {

// A graph holds this many steps at most, which keeps it to a few thousand launches.
constexpr int kMostFusedSteps = 128;
constexpr int kMostLayeredSteps = 16;
/// A step of more chunks than this takes so long that a graph would gain nothing.
constexpr int kMostRecordedChunks = 16;
/// The loss scales settle, or give up, in far fewer tries of one step.
constexpr int kMostTries = 200;

class CudaBackend final : public Backend {
 public:
  CudaBackend(std::shared_ptr<Runtime> runtime, Plan plan, const Design& design,
              const TrainingOptions& options)
      : runtime_(std::move(runtime)),
        plan_(std::move(plan)),
        type_(design.type),
        sampling_(*runtime_, plan_, options, type_,
                  design.step_bytes(largest_share_of(plan_, options.ranks)),
                  design.fused ? kMostFusedSteps : kMostLayeredSteps),
        sum_(*runtime_, options.ranks),
        eager_(options.eager || sum_.goes_through_host() ||
               sampling_.chunks() > kMostRecordedChunks),
        clock_(runtime_->allocate(sizeof(Clock))),
        rates_(runtime_->zeros(sampling_.steps_ahead())),
        parameters_(allocate_vector()),
        first_moment_(allocate_vector()),
        second_moment_(allocate_vector()),
        gradient_(allocate_vector()),
        optimizer_{.parameters = parameters_.address(),
                   .first_moment = first_moment_.address(),
                   .second_moment = second_moment_.address(),
                   .rates = rates_.address<double>(),
                   .rate_count = sampling_.steps_ahead(),
                   .beta1 = options.adam.beta1,
                   .beta2 = options.adam.beta2,
                   .epsilon = options.adam.epsilon} {
    path_ = design.make_path({*runtime_, plan_, sampling_, type_, clock(), optimizer_, sum_});
    options.ranks.require_same(
        "kind of GPU", fmt::format("the design {}, {} {} steps at once", design.name(),
                                   eager_ ? "launching" : "recording", sampling_.steps_ahead()));
  }

  [[nodiscard]] std::string path() const override { return path_->name() + sum_.suffix(); }

  void restore(const TrainingState& state) override {
    upload(parameters_, state.parameters);
    upload(first_moment_, state.first_moment);
    upload(second_moment_, state.second_moment);
    rewind(state.step, state.adaptive);
  }

  [[nodiscard]] TrainingState state() const override {
    return {.step = next_step(),
            .parameters = runtime_->download(parameters_),
            .first_moment = runtime_->download(first_moment_),
            .second_moment = runtime_->download(second_moment_),
            .adaptive = path_->adaptive()};
  }

  LossGradient gradient() override {
    const std::int64_t step = next_step();
    const std::vector<double> adaptive = path_->adaptive();
    AdamArrays reporter = optimizer_;
    reporter.gradient = gradient_.address();
    runtime_->annotate("biritz gradient", [&] {
      move_clock(1, [&](std::int64_t /*left*/) { enqueue_steps(1, reporter); });
    });
    LossGradient result{loss(), runtime_->download(gradient_).to_vector()};
    rewind(step, adaptive);
    return result;
  }

  double advance(std::int64_t steps) override {
    runtime_->annotate("biritz steps",
                       [&] { move_clock(steps, [&](std::int64_t left) { attempt_steps(left); }); });
    return loss();
  }

 private:
  [[nodiscard]] Clock* clock() const { return static_cast<Clock*>(clock_.get()); }
  [[nodiscard]] std::int64_t next_step() const {
    return runtime_->download<Clock>(clock_, 1)[0].next;
  }

  [[nodiscard]] double loss() const {
    const std::vector<double> sums = path_->loss_sums();
    double total = std::accumulate(sums.begin(), sums.end(), 0.0);
    sum_.ranks().sum({&total, 1});
    return total;
  }

  [[nodiscard]] Tensor allocate_vector() const {
    return runtime_->zeros(plan_.parameter_count, type_);
  }

  /// In place, since graphs have taken down the address.
  void upload(const Tensor& to, const Tensor& from) {
    if (from.size() != to.size()) {
      throw InputError(fmt::format("the state has {} parameters, but the networks have {}",
                                   from.size(), to.size()));
    }
    runtime_->copy(to.address(), from.to({}, type_).data(), to.bytes());
  }

  void rewind(std::int64_t step, const std::vector<double>& adaptive) {
    const Clock time{.next = step, .running = step};
    runtime_->copy(clock(), &time, sizeof time);
    path_->restore(adaptive);
  }

  /// A step that has to be repeated leaves the clock behind, and a further round makes up for it.
  void move_clock(std::int64_t steps, const std::function<void(std::int64_t)>& attempt) {
    sampling_.refresh_tables();
    const std::int64_t end = next_step() + steps;
    std::int64_t idle_tries = 0;
    for (std::int64_t left = steps; left > 0;) {
      attempt(left);
      const std::int64_t tried = std::exchange(left, end - next_step());
      idle_tries = left < tried ? 0 : idle_tries + tried;
      if (left < 0 || left > tried || idle_tries >= kMostTries) {
        throw DeviceFailure(
            fmt::format("its kernels do not count their steps at step {}", end - tried));
      }
    }
  }

  /// In batches whose sizes are powers of two, so that a few graphs serve every count.
  void attempt_steps(std::int64_t count) {
    while (count > 0) {
      const auto batch =
          static_cast<int>(std::bit_floor(std::min<std::uint64_t>(count, sampling_.steps_ahead())));
      count -= batch;
      const auto enqueue = [&] { enqueue_steps(batch, optimizer_); };
      if (eager_) {
        enqueue();
        continue;
      }
      Runtime::Work& graph = graphs_[batch];
      if (!graph) graph = runtime_->record(enqueue);
      graph();
    }
  }

  void enqueue_steps(int steps, const AdamArrays& optimizer) {
    sampling_.compute_rates({clock(), optimizer, steps});
    for (int step = 0; step < steps; ++step) {
      runtime_->annotate("biritz step", [&] {
        for (int chunk = 0; chunk < sampling_.chunks(); ++chunk) {
          if (step == 0) sampling_.draw(clock(), chunk, steps);
          path_->add_chunk(chunk, step + 1 == steps);
          if (eager_ && (chunk + 1) % kMostRecordedChunks == 0) {
            (void)next_step();  // Waits for the queue, which could else hold minutes of work.
            stop_point();
          }
        }
        path_->end_step(optimizer);
      });
    }
  }

  std::shared_ptr<Runtime> runtime_;
  Plan plan_;
  DataType type_;
  Sampling sampling_;
  RankSum sum_;
  bool eager_;
  Memory clock_;
  Tensor rates_;
  Tensor parameters_;
  Tensor first_moment_;
  Tensor second_moment_;
  Tensor gradient_;
  AdamArrays optimizer_;
  std::unique_ptr<Path> path_;
  std::map<int, Runtime::Work> graphs_;  ///< By their number of steps.
};

}  // namespace

std::unique_ptr<Backend> make_backend_on(const std::shared_ptr<Runtime>& runtime, const Plan& plan,
                                         const Design& design, const TrainingOptions& options) {
  return std::make_unique<CudaBackend>(runtime, plan, design, options);
}

std::unique_ptr<Backend> make_backend_on(const std::shared_ptr<Runtime>& runtime, const Plan& plan,
                                         const TrainingOptions& options) {
  return make_backend_on(runtime, plan, allowed_designs(plan, runtime->limits(), options).front(),
                         options);
}

Plan with_fewer_points(Plan plan, std::int64_t most_points) {
  for (PlannedTerm& term : plan.terms) term.count = std::min(term.count, most_points);
  return plan;
}

}  // namespace biritz::cuda
