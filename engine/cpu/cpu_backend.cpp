#include "engine/cpu/cpu_backend.h"

#include <algorithm>
#include <utility>

#include "engine/cpu/term_executor.h"
#include "engine/error.h"
#include "engine/graph/lower.h"
#include "engine/machine/parallel.h"
#include "kernels/cpu/optimizer.h"

namespace biritz {
namespace {

/// Each worker has a fixed share of the points and a gradient of its own, and the gradients are
/// summed in the workers' order, and then over the ranks. So the bits depend on the numbers of
/// workers and of ranks, and on nothing else.
template <class T>
class CpuBackend final : public Backend {
 public:
  CpuBackend(const Plan& plan, const TrainingOptions& options)
      : options_(options),
        parameter_count_(plan.parameter_count),
        learning_rate_(lower({options.adam.learning_rate})) {
    for (const PlannedNetwork& network : plan.networks) {
      const std::size_t index = networks_.size();
      for (const cpu::WeightSlice& slice : networks_.emplace_back(network.shape).slices()) {
        slices_.push_back({index, network.first_parameter, slice});
      }
    }
    cpu::ScratchSizes sizes{.registers = learning_rate_.scratch_size()};
    for (const PlannedTerm& term : plan.terms)
      terms_.emplace_back(plan, term, networks_).require(sizes);
    for (int i = 0; i < options.ranks.threads(options.threads); ++i) {
      workers_.push_back(
          {.scratch = {sizes, kType}, .gradient = Tensor({parameter_count_}, kType)});
    }
  }

  [[nodiscard]] std::string path() const override {
    return kType == DataType::fp32 ? "cpu-fused-fp32" : "cpu-fused-fp64";
  }

  void restore(const TrainingState& state) override {
    state_ = copy_of(state);
    for (const Slice& slice : slices_) pack(slice);
    // A step that was stopped has left some of its gradient.
    for (Worker& worker : workers_) clear_gradient(worker);
  }

  [[nodiscard]] TrainingState state() const override { return copy_of(state_); }

  LossGradient gradient() override {
    run_workers(state_.step, true);
    sum_all_gradients();
    LossGradient result{.loss = loss(), .gradient = workers_[0].gradient.to_vector()};
    clear_gradient(workers_[0]);
    return result;
  }

  double advance(std::int64_t steps) override {
    const std::int64_t end = state_.step + steps;
    for (std::int64_t step = state_.step; step < end; ++step) {
      run_workers(step, step + 1 == end);
      // Alone, a slice is summed and updated in one go, while it is in the cache.
      const bool is_alone = options_.ranks.size() == 1;
      if (!is_alone) sum_all_gradients();
      for_each_slice([&](const Slice& slice) {
        if (is_alone) sum_gradients(slice);
        update(slice);
        pack(slice);
      });
    }
    state_.step = end;
    return loss();
  }

 private:
  static constexpr DataType kType = kDataTypeOf<T>;

  struct Worker {
    cpu::Scratch scratch;
    Tensor gradient;  ///< Zero between steps.
    double loss = 0;
  };

  struct Slice {
    std::size_t network = 0;
    std::size_t network_start = 0;
    cpu::WeightSlice weights;

    [[nodiscard]] T* in(Tensor& all) const {
      return all.address<T>() + network_start + weights.first_parameter;
    }
    [[nodiscard]] T* network_in(Tensor& all) const { return all.address<T>() + network_start; }
  };

  static TrainingState copy_of(const TrainingState& state) {
    return {.step = state.step,
            .parameters = state.parameters.to({}, kType),
            .first_moment = state.first_moment.to({}, kType),
            .second_moment = state.second_moment.to({}, kType)};
  }

  static void clear_gradient(Worker& worker) {
    std::ranges::fill(worker.gradient.template elements<T>(), T{0});
  }

  [[nodiscard]] int worker_count() const { return static_cast<int>(workers_.size()); }

  /// Each worker has the same slices at every step, which keeps them in its cache.
  template <class Work>
  void for_each_slice(const Work& work) {
    run_in_parallel(workers_.size(), worker_count(), [&](std::size_t worker) {
      for (std::size_t i = worker; i < slices_.size(); i += workers_.size()) work(slices_[i]);
    });
  }

  void run_workers(std::int64_t step, bool want_loss) {
    run_in_parallel(workers_.size(), worker_count(), [&](int index) {
      Worker& worker = workers_[index];
      if (index == 0) adam_ = coefficients_at(step, worker);
      double loss = 0;
      for (unsigned term = 0; term < terms_.size(); ++term) {
        const auto [first, end] = share_of(index, term);
        loss += terms_[term].run(options_.seed, step, first, end, want_loss,
                                 worker.gradient.template address<T>(), worker.scratch);
      }
      worker.loss = loss;
    });
  }

  /// Whole panels of the rank's share. Every other term deals them out from the far end, so that
  /// the workers who got an extra panel of one term do not get those of the next too.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> share_of(int worker, unsigned term) const {
    const IndexRange share = options_.ranks.share(terms_[term].count());
    const std::int64_t panels = (share.count() + panel_points_ - 1) / panel_points_;
    const int place = term % 2 == 0 ? worker : worker_count() - 1 - worker;
    const auto start = [&](int i) {
      return std::min(share.end, share.first + panels * i / worker_count() * panel_points_);
    };
    return {start(place), start(place + 1)};
  }

  AdamCoefficients<T> coefficients_at(std::int64_t step, Worker& worker) const {
    const Adam& adam = options_.adam;
    const auto index = static_cast<double>(step);
    double rate = 0;
    learning_rate_.run({.step = index}, 1, {&rate, 0},
                       worker.scratch.registers.template address<double>());
    return {.rate = static_cast<T>(rate * adam_bias_correction(adam.beta1, adam.beta2, index)),
            .beta1 = static_cast<T>(adam.beta1),
            .beta2 = static_cast<T>(adam.beta2),
            .epsilon = static_cast<T>(adam.epsilon)};
  }

  /// Leaves the total with the first worker.
  void sum_gradients(const Slice& slice) {
    Tensor& total = workers_[0].gradient;
    for (int i = 1; i < worker_count(); ++i) {
      cpu::add_and_clear(slice.in(workers_[i].gradient), slice.in(total), slice.weights.size);
    }
    networks_[slice.network].unfold_gradient(slice.weights, slice.network_in(total));
  }

  /// Over the workers and the ranks.
  void sum_all_gradients() {
    for_each_slice([&](const Slice& slice) { sum_gradients(slice); });
    options_.ranks.sum(workers_[0].gradient.template elements<T>());
  }

  void update(const Slice& slice) {
    cpu::adam_step_and_clear(adam_, slice.in(workers_[0].gradient), slice.in(state_.parameters),
                             slice.in(state_.first_moment), slice.in(state_.second_moment),
                             slice.weights.size);
  }

  void pack(const Slice& slice) {
    networks_[slice.network].pack(slice.weights, slice.network_in(state_.parameters));
  }

  [[nodiscard]] double loss() const {
    double sum = 0;
    for (const Worker& worker : workers_) sum += worker.loss;
    options_.ranks.sum({&sum, 1});
    return sum;
  }

  TrainingOptions options_;
  std::size_t parameter_count_;
  int panel_points_ = cpu::primitives<T>().panel_points;
  cpu::Interpreter learning_rate_;
  std::vector<cpu::PackedNetwork<T>> networks_;
  std::vector<Slice> slices_;
  std::vector<cpu::TermExecutor<T>> terms_;
  std::vector<Worker> workers_;
  TrainingState state_;
  AdamCoefficients<T> adam_{};
};

}  // namespace

double cpu_backend_bytes(const Plan& plan, const TrainingOptions& options) {
  double activations = 0;
  for (const PlannedTerm& term : plan.terms) {
    for (const Stage& stage : term.stages) {
      double of_stage = 0;
      for (const NetworkUse& use : stage.uses) {
        of_stage +=
            cpu::NetworkPass<float>::estimated_workspace(plan.networks[use.network].shape, use.jet);
      }
      activations = std::max(activations, of_stage);
    }
  }
  // A tile has the same bytes in either type. Parameters, two moments and two packed copies are
  // shared, and each thread has a gradient.
  const int threads = options.ranks.threads(options.threads);
  const double number = options.precision == Precision::fp64 ? sizeof(double) : sizeof(float);
  return number * static_cast<double>(plan.parameter_count) * (5 + threads) +
         sizeof(float) * activations * threads;
}

std::unique_ptr<Backend> make_cpu_backend(const Plan& plan, const TrainingOptions& options) {
  if (options.precision == Precision::mixed) {
    throw InputError(
        "mixed precision needs a GPU's tensor cores: use auto, fp32 or fp64 on the CPU");
  }
  if (options.precision == Precision::fp64)
    return std::make_unique<CpuBackend<double>>(plan, options);
  return std::make_unique<CpuBackend<float>>(plan, options);
}

}  // namespace biritz
