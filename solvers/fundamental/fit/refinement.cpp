#include "solvers/fundamental/fit/refinement.h"

#include <fmt/format.h>

#include <cmath>

#include "solvers/fundamental/setup/refusals.h"

namespace biritz::fundamental {
namespace {

constexpr int kHighestLevel = 12;

}  // namespace

void Refinement::check_size() {
  try {
    size_first_level();
  } catch (const TooLarge&) {
    refuse_first_level();
  }
}

void Refinement::solve() {
  std::string limit;
  std::optional<Stopped> stop;
  try {
    for (int number = 1; number <= kHighestLevel; ++number) {
      run_.poll(has_answer() ? 0 : -INFINITY);
      if (!solve_level(number)) break;
    }
  } catch (const TooLarge&) {
    if (!has_answer()) refuse_first_level();
    limit = "the next level is too large. " + cause_of_size();
  } catch (const Stopped& stopped) {
    stop = stopped;
    limit = stopped.cause();
  }
  Result& result = run_.result;
  result.device = place_.used;
  result.path = result.device.kind == Device::Kind::cuda ? "cusolver" : "openblas";
  if (has_answer()) {
    result.solution = answer();
    result.estimated_error = estimate();
  }
  const std::optional<double> error = result.estimated_error;
  if (!(error.value_or(INFINITY) <= tolerance_)) {
    result.outcome = has_answer() || stop ? Outcome::not_converged : Outcome::diverged;
    result.reason = error
                        ? fmt::format("the estimated error {:.1e} is above the tolerance {:g}: {}",
                                      *error, tolerance_, obstacle(limit))
                        : "the error could not be estimated: " + obstacle(limit);
  }
  if (!stop || !stop->is_interrupted) return;
  result.outcome = Outcome::interrupted;
  result.reason = limit;
}

void Refinement::record(int number, double residual, std::optional<double> rel) {
  run_.record({number, run_.seconds(), residual, rel});
  run_.result.steps = run_.progress.step = number;
}

}  // namespace biritz::fundamental
