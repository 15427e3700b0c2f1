#include "solvers/neural/pinn/training/optimizers.h"

#include "engine/gauss_newton.h"
#include "engine/trainer.h"
#include "solvers/neural/energy/adam_settings.h"

namespace biritz::pinn {
namespace {

constexpr std::int64_t kAdamStride = 100;

class ByGaussNewton final : public Optimizer {
 public:
  ByGaussNewton(const Problem& problem, const Loss& loss, const Weights& start,
                const SolveOptions& options)
      : optimizer_(loss, start,
                   {.seed = problem.solver.seed,
                    .device = options.device,
                    .threads = options.threads,
                    .ranks = options.ranks,
                    .eager = options.eager,
                    .on_note = options.on_note}),
        first_dampings_(optimizer_.state().dampings) {}

  void restore(State state, std::int64_t step) override {
    optimizer_.restore(
        {step, std::move(state.parameters), state.memory.empty() ? first_dampings_ : state.memory});
  }

  [[nodiscard]] State state() const override {
    return {optimizer_.state().parameters, optimizer_.state().dampings};
  }

  std::vector<double> take_stride() override {
    optimizer_.advance();
    return optimizer_.term_losses();
  }

  void describe(Result& result) const override {
    result.device = optimizer_.device();
    result.path = optimizer_.path();
  }

 private:
  GaussNewton optimizer_;
  std::vector<double> first_dampings_;
};

TrainingOptions adam_options(const Problem& problem, const SolveOptions& options) {
  // A run does not know its length, so the rate falls as that of a stochastic approximation does.
  constexpr double kHalvingSteps = 3000;
  const double first_rate = problem.solver.own<AdamSettings>().learning_rate.value_or(1e-2);
  return {
      .adam = {.learning_rate = first_rate / (1 + step_index() / kHalvingSteps), .epsilon = 1e-16},
      .seed = problem.solver.seed,
      .device = options.device,
      // The residuals are in the problem's own units, whose squares fp32 may not hold.
      .precision = Precision::fp64,
      .threads = options.threads,
      .eager = options.eager,
      .ranks = options.ranks,
      .design = options.design,
      .on_note = options.on_note};
}

class ByAdam final : public Optimizer {
 public:
  ByAdam(const Problem& problem, const Loss& loss, const Weights& start,
         const SolveOptions& options)
      : trainer_(loss, start, adam_options(problem, options)) {}

  void restore(State state, std::int64_t step) override {
    TrainingState own = initial_state(state.parameters);
    own.step = step;
    if (const std::vector<double>& both = state.memory; !both.empty()) {
      const auto middle = both.begin() + std::ssize(both) / 2;
      own.first_moment = Tensor::from(std::vector(both.begin(), middle));
      own.second_moment = Tensor::from(std::vector(middle, both.end()));
    }
    trainer_.restore(std::move(own));
  }

  [[nodiscard]] State state() const override {
    std::vector<double> both = trainer_.state().first_moment.to_vector();
    const std::vector<double> second = trainer_.state().second_moment.to_vector();
    both.insert(both.end(), second.begin(), second.end());
    return {trainer_.weights().parameters, both};
  }

  std::vector<double> take_stride() override {
    trainer_.advance(kAdamStride);
    return trainer_.term_losses();
  }

  void describe(Result& result) const override {
    result.device = trainer_.device();
    result.path = trainer_.path();
    result.design = trainer_.design();
  }

 private:
  Trainer trainer_;
};

}  // namespace

bool trains_by_adam(const Problem& problem) { return problem.solver.optimizer == "adam"; }

std::int64_t steps_in_stride(const Problem& problem) {
  return trains_by_adam(problem) ? kAdamStride : 1;
}

std::unique_ptr<Optimizer> make_optimizer(const Problem& problem, const Loss& loss,
                                          const Weights& start, const SolveOptions& options) {
  // A GPU's kernels are compiled here, which a run that is short of time must await.
  const PollScope undisturbed(nullptr);
  if (trains_by_adam(problem)) return std::make_unique<ByAdam>(problem, loss, start, options);
  return std::make_unique<ByGaussNewton>(problem, loss, start, options);
}

}  // namespace biritz::pinn
