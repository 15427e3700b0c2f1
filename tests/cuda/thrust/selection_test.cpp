// The plugin's own source, on Thrust's back end for the host and the host's side of cuRAND.

#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP
#define QUALIFIERS static inline
#include <cuda_runtime.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/cpu/selection.h"
#include "engine/plan/random_series.h"
#include "kernels/cuda/selection.cu"  // NOLINT(bugprone-suspicious-include)
#include "tests/emulator/machine.h"
#include "tests/support/gradient_check.h"
#include "tests/support/selection_case.h"

namespace biritz::testing {
namespace {

TEST(ThrustSelection, PicksFromTheCandidatesOfAGpuWhatTheCpuPicks) {
  const emulator::Machine machine;
  const SelectionCase test;
  const Device gpu{Device::Kind::cuda, 0};
  constexpr std::uint64_t kSeed = 0x1'0000'0003;
  const newton::ResidualPlan plan =
      newton::plan_values({test.size, coordinate(0), coordinate(1), test.size}, test.candidates,
                          kCandidateSeries, {test.u});
  const auto values = newton::make_residuals(plan, kSeed, gpu, 1);
  const Tensor on_gpu({static_cast<std::size_t>(plan.rows())}, DataType::fp64, gpu);
  values->set_parameters(initial_weights({test.u}, 1).parameters);
  for (const unsigned round : {0, 5}) {
    values->draw(round);
    values->evaluate(plan.all_points(0), on_gpu.address<double>());
    const std::vector<double> candidates = on_gpu.to_vector();
    const std::vector<double> expected = test.rows({.seed = kSeed}, round);
    std::vector<double> chosen(expected.size());
    const Selection selection{
        candidates.data(),      test.candidates.count(),          3,
        std::ssize(chosen) / 3, {kSeed, round, kSelectionSeries}, chosen.data()};
    double mean_size = 0;
    ASSERT_EQ(biritz_select(&selection, &mean_size), nullptr);
    EXPECT_LT(relative_error(chosen, expected), 1e-13);
    EXPECT_EQ(mean_size, cpu::select_points(selection));
  }
}

// The CUDA runtime inside the real plugin finds no driver that it can use.
TEST(ThrustSelection, LeavesThePointsToTheCpuWhereItFails) {
  const emulator::Machine machine;
  const SelectionCase test;
  std::string note;
  EXPECT_EQ(test.rows({.device = {Device::Kind::cuda, 0},
                       .on_note = [&](const std::string& text) { note = text; }},
                      2),
            test.rows({}, 2));
  EXPECT_THAT(note, ::testing::HasSubstr(BIRITZ_NVCC_HAS_THRUST ? "Thrust failed" : "no nvcc"));
}

}  // namespace
}  // namespace biritz::testing
