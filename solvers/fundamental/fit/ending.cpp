#include "solvers/fundamental/fit/ending.h"

#include <fmt/format.h>

namespace biritz::fundamental {

std::string shortfall(std::optional<double> estimate, double tolerance,
                      const std::string& obstacle) {
  return estimate ? fmt::format("the estimated error {:.1e} is above the tolerance {:g}: {}",
                                *estimate, tolerance, obstacle)
                  : "the error could not be estimated: " + obstacle;
}

void note_stop(const Stopped& stopped, Result& result) {
  result.outcome = stopped.outcome();
  if (stopped.is_interrupted) result.reason = stopped.cause();
}

void note_device(const FitPlace& place, Result& result) {
  result.device = place.used;
  result.path = result.device.kind == Device::Kind::cuda ? "cusolver" : "openblas";
}

}  // namespace biritz::fundamental
