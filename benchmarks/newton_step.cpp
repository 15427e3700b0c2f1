// Times a Gauss-Newton step on Burgers' equation with one and two threads, against OpenBLAS's
// dgemm.

#include <cblas.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "benchmarks/sgemm_rate.h"
#include "engine/gauss_newton.h"
#include "engine/graph/calculus.h"
#include "engine/machine/stopwatch.h"

namespace {

template <class Work>
double least_seconds(int repeats, const Work& work) {
  double least = INFINITY;
  while (repeats-- > 0) {
    const biritz::Stopwatch watch;
    work();
    least = std::min(least, watch.seconds());
  }
  return least;
}

/// In a second, on one thread.
double dgemm_flops() {
  constexpr int kSize = 1500;
  const std::vector<double> factor(std::size_t{kSize} * kSize, 0.3);
  std::vector<double> product(factor.size());
  openblas_set_num_threads(1);
  return 2 * std::pow(kSize, 3) / least_seconds(8, [&] {
           cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, kSize, kSize, kSize, 1,
                       factor.data(), kSize, factor.data(), kSize, 0, product.data(), kSize);
         });
}

}  // namespace

int main(int /*argc*/, char** argv) {
  using namespace biritz;
  restart_if_blas_kernel_is_slow(argv);
  using std::numbers::pi;
  constexpr int kPoints = 4000;
  const Expr x = coordinate(0);
  const Network net(2, {12, 12, 12, 12, 12});
  const Expr u = coordinate(1) * (1.0 - x * x) * value(net) - sin(pi * x);
  const Expr residual = derivative(u, 1) + u * derivative(u, 0) - 0.01 / pi * laplacian(u, {1});
  const Loss loss = mean(square(residual), PointSet(kPoints, {2.0 * uniform(0) - 1.0, uniform(1)}));
  const auto unknowns = static_cast<double>(net.shape().parameter_count());
  const double flops = (kPoints + unknowns / 3) * unknowns * unknowns;

  const double dgemm = dgemm_flops();
  fmt::print("dgemm ({}) on one thread: {:.0f} GFLOP/s\n", blas_kernel(), dgemm / 1e9);

  for (const int threads : {1, 2}) {
    GaussNewton optimizer(loss, initial_weights({net}, 0), {.threads = threads});
    const double seconds = least_seconds(40, [&] { optimizer.advance(); });
    fmt::print("threads {}: {:.1f} ms a step, {:.0f} % of dgemm on each\n", threads, 1e3 * seconds,
               100 * flops / seconds / threads / dgemm);
  }
}
