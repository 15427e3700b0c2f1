#include "engine/newton/newton_backend.h"

#include <algorithm>
#include <numeric>

#include "engine/cpu/residuals.h"
#include "engine/cuda/cuda.h"

namespace biritz::newton {

NewtonBackend make_backend(Device device, int threads, bool eager) {
  return device.kind == Device::Kind::cuda ? cuda::make_newton_backend(device.index, eager)
                                           : cpu::make_newton_backend(threads);
}

std::unique_ptr<Residuals> make_residuals(const ResidualPlan& plan, std::uint64_t seed,
                                          Device device, int threads) {
  return device.kind == Device::Kind::cuda ? cuda::make_checked_residuals(device.index, plan, seed)
                                           : cpu::make_newton_backend(threads).prepare(plan, seed);
}

std::vector<double> sums_over(PointRange points, const ResidualPlan& plan, Residuals& residuals) {
  constexpr std::int64_t kMostPoints = 1 << 18;
  std::vector<double> sums(plan.plan.terms[points.term].outputs());
  std::vector<double> values(sums.size() * std::min(points.count, kMostPoints));
  for (std::int64_t done = 0; done < points.count; done += kMostPoints) {
    const std::int64_t count = std::min(points.count - done, kMostPoints);
    residuals.evaluate({points.term, points.first + done, count}, values.data());
    const double* next = values.data();
    for (double& sum : sums) {
      sum = std::accumulate(next, next + count, sum);
      next += count;
    }
  }
  return sums;
}

}  // namespace biritz::newton
