#include "engine/cuda/start_up_check.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>
#include <vector>

#include "engine/cpu/cpu_backend.h"
#include "engine/cpu/residuals.h"
#include "engine/cuda/backend.h"
#include "engine/error.h"
#include "engine/machine/device_policy.h"
#include "engine/plan/initial_parameters.h"

namespace biritz::cuda {
namespace {

/// More than the largest block takes.
constexpr std::int64_t kCheckedPoints = 150;
/// Far above rounding, which gives 1e-3 in mixed precision, and far below a wrong index or sum.
constexpr double kCheckTolerance = 0.03;
/// The same for Gauss-Newton, which is all in fp64.
constexpr double kNewtonTolerance = 1e-5;
/// Few, as a whole run may take less than a second, and each has a number for every unknown.
constexpr std::int64_t kCheckedResiduals = 7;

/// Untrained weights, whatever the run starts from: near a minimum the gradient is a small
/// difference of large sums, and rounding would look like a fault.
std::vector<double> untrained_parameters(const Plan& plan, std::uint64_t seed = 0) {
  std::vector<double> parameters;
  for (const PlannedNetwork& network : plan.networks) {
    append_initial_parameters(network.shape, seed, parameters);
  }
  return parameters;
}

struct Comparison {
  Comparison(const std::vector<double>& actual, const std::vector<double>& expected) {
    for (std::size_t i = 0; i < expected.size(); ++i) {
      distance = std::hypot(distance, actual[i] - expected[i]);
      length = std::hypot(length, expected[i]);
    }
  }

  /// Data that are not finite are the training loop's to report.
  [[nodiscard]] bool agrees(double tolerance = kCheckTolerance) const {
    return distance <= tolerance * length || !std::isfinite(length);
  }

  double distance = 0;
  double length = 0;
};

void require_agreement(const char* what, const std::vector<double>& actual,
                       const std::vector<double>& expected) {
  const Comparison comparison(actual, expected);
  if (comparison.agrees(kNewtonTolerance)) return;
  throw DeviceFailure(fmt::format(
      "the GPU disagrees with the CPU on the {} of Gauss-Newton, by {:.2g} of the whole", what,
      comparison.distance / comparison.length));
}

/// A matrix with memory of its own, which starts with arbitrary numbers.
class TrialMatrix : public MatrixView {
 public:
  TrialMatrix(Algebra& algebra, int height, int width)
      : MatrixView{nullptr, height, width, height},
        algebra_(algebra),
        memory_({size()}, DataType::fp64, algebra.device()) {
    data = memory_.address<double>();
    std::vector<double> numbers(size());
    for (std::size_t i = 0; i < size(); ++i) numbers[i] = i * i % 101 / 50.0 - 1;
    algebra.copy(data, numbers.data(), size());
  }

  [[nodiscard]] std::vector<double> read() const {
    std::vector<double> numbers(size());
    algebra_.copy(numbers.data(), data, size());
    return numbers;
  }

 private:
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(rows) * columns; }

  Algebra& algebra_;
  Tensor memory_;
};

/// Numbers that depend on every operation of the algebra, in every form that a step uses.
std::vector<double> try_algebra(Algebra& algebra) {
  constexpr int kSize = 23;
  constexpr int kDepth = 37;
  const TrialMatrix wide(algebra, kSize, kDepth);
  const TrialMatrix tall(algebra, kDepth, kSize);
  const TrialMatrix gram(algebra, kSize, kSize);
  const TrialMatrix factor(algebra, kSize, kSize);
  const TrialMatrix column(algebra, kSize, 1);
  algebra.multiply_by_transpose(wide, gram, false);
  algebra.multiply_by_transpose(tall.transpose(), gram, true);
  const bool indefinite = algebra.factorize(gram, -1e3, factor);
  const bool definite = algebra.factorize(gram, 1, factor);
  algebra.multiply(wide, tall.part(0, 0, kDepth, 1), column, false);
  algebra.multiply(tall.transpose(), tall.part(0, 1, kDepth, 1), column, true);
  algebra.solve(factor, column);
  algebra.multiply(wide, wide.part(1, 0, 2, kDepth).transpose(), gram.part(0, 0, kSize, 2), false);
  algebra.multiply(gram.part(0, 0, kSize, 2), factor.part(1, 1, 2, 1), column, true);
  std::vector<double> numbers = column.read();
  numbers.insert(numbers.end(), {indefinite ? 1.0 : 0.0, definite ? 1.0 : 0.0});
  return numbers;
}

}  // namespace

double check_against_cpu(const std::shared_ptr<Runtime>& runtime, const Plan& plan,
                         const Design& design, const TrainingOptions& options) {
  const TrainingState start = initial_state(untrained_parameters(plan));
  const auto device =
      make_backend_on(runtime, with_fewer_points(plan, kCheckedPoints), design, options);
  const int threads = options.ranks.threads(options.threads);
  // Each rank's CPU takes all the points, so this checks the sum over the ranks too.
  const TrainingOptions alone{
      .seed = options.seed, .precision = Precision::fp64, .threads = threads};
  const auto cpu = make_cpu_backend(with_fewer_points(plan, kCheckedPoints), alone);
  device->restore(start);
  cpu->restore(start);
  const LossGradient actual = device->gradient();
  const LossGradient expected = cpu->gradient();

  const Comparison gradients(actual.gradient, expected.gradient);
  // A loss may be near 0 by chance, so its slope helps to set its scale.
  const Comparison losses({actual.loss, gradients.length}, {expected.loss, gradients.length});
  const double error = gradients.distance / gradients.length;
  together(options.ranks, [&] {
    if (gradients.agrees() && losses.agrees()) return;
    throw DeviceFailure(fmt::format(
        "the GPU kernels ({}) disagree with the CPU on this loss: its value is {:.6g} against "
        "{:.6g}, and its gradient is off by {:.2g} of its length. Very large or very small numbers "
        "need a higher precision",
        device->path(), actual.loss, expected.loss, error));
  });
  return error;
}

void check_replay(const std::shared_ptr<Runtime>& runtime, const Plan& plan, const Design& design,
                  TrainingOptions options) {
  constexpr int kSteps = 4;
  const TrainingState start = initial_state(untrained_parameters(plan));
  // The first moment sums the gradients of all the steps.
  const auto first_moment = [&](bool eager) {
    options.eager = eager;
    const auto device =
        make_backend_on(runtime, with_fewer_points(plan, kCheckedPoints), design, options);
    device->restore(start);
    device->advance(kSteps);
    return device->state().first_moment.to_vector();
  };
  const std::vector<double> expected = first_moment(true);
  const Comparison replayed(first_moment(false), expected);
  together(options.ranks, [&] {
    if (replayed.agrees()) return;
    throw DeviceFailure(
        "the GPU gives other results for steps in a CUDA graph than for the same steps launched "
        "eagerly, one by one");
  });
}

void check_algebra(Algebra& algebra) {
  require_agreement("linear algebra", try_algebra(algebra), try_algebra(*make_cpu_algebra(1)));
}

void check_residuals(Runtime& runtime, newton::Residuals& residuals, newton::ResidualPlan plan,
                     std::uint64_t seed) {
  plan.plan = with_fewer_points(std::move(plan.plan), kCheckedResiduals);
  const auto expected = cpu::make_newton_backend(1).prepare(plan, seed);
  for (int term = 0; term < std::ssize(plan.plan.terms); ++term) {
    const newton::PointRange points = plan.all_points(term);
    const auto rows = static_cast<int>(points.count * plan.plan.terms[term].outputs());
    const auto values_of = [&](newton::Residuals& source) {
      std::vector<double> values(rows);
      source.evaluate(points, values.data());
      return values;
    };
    // Not zeros, so that an entry that is left out shows.
    const std::vector<double> ones(rows * plan.unknowns, 1);
    const Tensor on_gpu = runtime.upload(ones, DataType::fp64);
    const Tensor on_cpu = Tensor::from(ones);
    const auto view_of = [&](const Tensor& entries) {
      return MatrixView{entries.address<double>(), rows, static_cast<int>(plan.unknowns), rows};
    };
    // The second round is replayed from graphs.
    for (const int round : {0, 1}) {
      const std::vector<double> parameters = untrained_parameters(plan.plan, round);
      for (newton::Residuals* each : {&residuals, expected.get()}) {
        each->draw(round);
        each->set_parameters(parameters);
      }
      require_agreement("residuals", values_of(residuals), values_of(*expected));
      if (plan.unknowns == 0) continue;
      residuals.differentiate(points, view_of(on_gpu));
      expected->differentiate(points, view_of(on_cpu));
      require_agreement("Jacobian", runtime.download(on_gpu).to_vector(), on_cpu.to_vector());
    }
  }
}

}  // namespace biritz::cuda
