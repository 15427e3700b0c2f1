#include "engine/checks/qr_check.h"

#include <random>
#include <utility>

#include "engine/checks/gradient_check.h"
#include "engine/cuda/cuda.h"
#include "engine/error.h"
#include "engine/linalg/dense.h"
#include "engine/linalg/qr.h"
#include "engine/machine/step_timing.h"

namespace biritz::checks {
namespace {

/// A random matrix with twice as many different rows as unknowns is well conditioned.
constexpr int kRowsPerUnknown = 4;
constexpr double kQrTolerance = 1e-12;

/// Each equation comes twice, with opposite misfits, so that `answer` is the best fit but no
/// subset of the rows gives it.
struct KnownFit {
  explicit KnownFit(int unknowns) : system(kRowsPerUnknown * unknowns, unknowns + 1) {
    std::mt19937_64 generator(unknowns);
    std::uniform_real_distribution<double> random(-1, 1);
    const int half = system.rows() / 2;
    for (int column = 0; column <= unknowns; ++column) {
      for (int row = 0; row < half; ++row) {
        system(row, column) = random(generator);
        system(half + row, column) = (column < unknowns ? 1 : -1) * system(row, column);
      }
    }
    for (int column = 0; column < unknowns; ++column) {
      answer.push_back(random(generator));
      add_scaled(answer.back(), system.column(column), system.column(unknowns));
    }
  }

  Matrix system;
  std::vector<double> answer;
};

/// `fit_columns` would keep a small matrix on the CPU.
std::vector<double> fit_on_gpu(int device, Matrix system) {
  const int unknowns = system.columns() - 1;
  if (!cuda::factorize_qr(device, system.view())) {
    throw DeviceFailure("the GPU has no room for the matrix");
  }
  cpu::solve_upper(system.view(), system.view().part(0, unknowns, unknowns, 1), 1);
  return {&system(0, unknowns), &system(unknowns, unknowns)};
}

double error_of_fit(const KnownFit& fit, Device device, int threads) {
  if (device.kind == Device::Kind::cuda) {
    return relative_error(fit_on_gpu(device.index, fit.system), fit.answer);
  }
  const ThreadScope scope(threads);
  return relative_error(fit_columns(fit.system, 1, nullptr).entries(), fit.answer);
}

Measurement try_full_size_fit(Device device, int threads) {
  const KnownFit fit(1500);
  double error = 0;
  const auto solve = [&](std::int64_t count) {
    while (count-- > 0) error = std::max(error, error_of_fit(fit, device, threads));
  };
  const double seconds = seconds_per_step(solve, kTimingSeconds);
  return {error, seconds};
}

}  // namespace

PathCheck qr_check(Device device, int threads) {
  const auto small = [=] { return Measurement{error_of_fit(KnownFit(71), device, threads)}; };
  return {.path = device.kind == Device::Kind::cuda ? "cuda-qr-fp64" : "cpu-qr-fp64",
          .tolerance = kQrTolerance,
          .small_cases = {{"small", small}},
          .full_size = {"full_size", [=] { return try_full_size_fit(device, threads); }}};
}

}  // namespace biritz::checks
