#include <gtest/gtest.h>

#include <cmath>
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
  const bool has_second_derivatives =
      test.name.starts_with("direct") || test.name.starts_with("hessian") || test.name == "mutual";
  if ((target.is_fused() && (test.name == "direct_many_dimensions" || test.name == "scalars" ||
                             test.name.starts_with("composed"))) ||
      (target.path == Target::Path::fused_registers && has_second_derivatives)) {
    EXPECT_THROW(static_cast<void>(target.backend(objective)), InputError);
    return;
  }
  const auto backend = target.backend(objective);
  EXPECT_EQ(backend->path(), target.name());
  for (const int steps : {0, 600}) {
    const TrainingState state = state_after(objective, steps);
    const FiniteDifferences expected(objective, state);
    backend->restore(state);
    const LossGradient actual = backend->gradient();
    // Near a minimum the terms of the gradient cancel, but their rounding to fp16 does not.
    const double tolerance = target.tolerance() * (target.is_fused() && steps > 0 ? 10 : 1);
    EXPECT_LT(expected.error_of(actual.gradient), tolerance) << "after " << steps;
    EXPECT_NEAR(actual.loss, expected.loss(), target.tolerance() * (1 + std::abs(expected.loss())));
  }
}

INSTANTIATE_TEST_SUITE_P(Paths, CudaGradient,
                         ::testing::Combine(::testing::ValuesIn(gradient_cases()),
                                            ::testing::ValuesIn(targets())));

}  // namespace
}  // namespace biritz::testing
