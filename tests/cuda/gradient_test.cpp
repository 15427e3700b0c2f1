#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>
#include <tuple>

#include "engine/error.h"
#include "tests/cuda/target.h"
#include "tests/support/gradient_check.h"

namespace biritz::testing {
namespace {

class CudaGradient : public ::testing::TestWithParam<std::tuple<GradientCase, Target>> {};

TEST_P(CudaGradient, MatchesFiniteDifferencesAtTheStartAndWhenTrained) {
  const auto& [test, target] = GetParam();
  if (!target.why_skipped().empty()) GTEST_SKIP() << target.why_skipped();
  const Objective objective = test.make();
  if (target.is_fused() && test.name == "direct_many_dimensions") {
    EXPECT_THROW(static_cast<void>(target.backend(objective)), InputError);
    return;
  }
  const auto backend = target.backend(objective);
  if (objective.loss.means.size() > 1) {
    EXPECT_EQ(backend->path(), target.name());
  }
  for (const int steps : {0, 600}) {
    const TrainingState state = state_after(objective, steps);
    const FiniteDifferences expected(objective, state);
    backend->restore(state);
    const LossGradient actual = backend->gradient();
    std::printf("ERR %s %s %d %.2e %.2e\n", test.name.c_str(), backend->path().c_str(), steps, expected.error_of(actual.gradient), std::abs(actual.loss - expected.loss()) / (1 + std::abs(expected.loss())));
    EXPECT_LT(expected.error_of(actual.gradient), target.tolerance()) << "after " << steps;
    EXPECT_NEAR(actual.loss, expected.loss(), target.tolerance() * (1 + std::abs(expected.loss())));
  }
}

auto all_cases(bool on_gpu) {
  return ::testing::Combine(::testing::ValuesIn(gradient_cases()),
                            ::testing::ValuesIn(targets(on_gpu)));
}

INSTANTIATE_TEST_SUITE_P(Emulator, CudaGradient, all_cases(false));
INSTANTIATE_TEST_SUITE_P(Gpu, CudaGradient, all_cases(true));

}  // namespace
}  // namespace biritz::testing
