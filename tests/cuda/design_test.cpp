#include "engine/cuda/designs/design.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "engine/cuda/backend.h"
#include "engine/cuda/cuda.h"
#include "engine/error.h"
#include "tests/cuda/target.h"
#include "tests/emulator/machine.h"

namespace biritz::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class CudaDesigns : public ::testing::Test {
 protected:
  [[nodiscard]] std::vector<std::string> allowed() const {
    std::vector<std::string> names;
    for (const cuda::Design& design :
         cuda::allowed_designs(plan_of(objective(shape)), limits, options)) {
      names.push_back(design.name());
    }
    return names;
  }

  void expect_refusal(const std::string& reason) const {
    EXPECT_THAT([&] { return allowed(); }, ThrowsMessage<InputError>(HasSubstr(reason)));
  }

  Objective (*objective)(const CaseShape&) = direct_objective;
  CaseShape shape{.widths = {20, 20}};
  cuda::Limits limits = emulator::kH100;
  TrainingOptions options;
};

TEST_F(CudaDesigns, ComeBestFirstAndEndWithLayered) {
  EXPECT_THAT(allowed(), ElementsAre("tile", "taped", "layered"));
  shape.interior_points = 1'000'000;
  EXPECT_THAT(allowed(), ElementsAre("taped", "layered"));
  limits.architecture = 75;
  EXPECT_THAT(allowed(), ElementsAre("layered"));
}

TEST_F(CudaDesigns, StartWithRegistersForALossInYAndItsGradientThatFits) {
  options.design = "registers";
  expect_refusal("second derivatives");
  objective = coupled_objective;
  shape.widths = {200, 200};
  expect_refusal("too wide for a warp's registers");
  shape.widths = std::vector(9, 80);
  expect_refusal("does not fit this GPU's shared memory");
  shape = {.widths = {20, 20}, .interior_points = 100'000'000};
  expect_refusal("too many points");

  options.design.clear();
  shape.interior_points = 1'000'000;
  EXPECT_THAT(allowed(), ElementsAre("registers", "taped", "layered"));
  shape.interior_points = 1000;
  EXPECT_THAT(allowed(), ElementsAre("registers", "tile", "taped", "layered"));
}

TEST_F(CudaDesigns, KeepToThePrecision) {
  options.precision = Precision::fp32;
  EXPECT_THAT(allowed(), ElementsAre("layered"));
  options.precision = Precision::mixed;
  EXPECT_THAT(allowed(), ElementsAre("tile", "taped"));
  limits.architecture = 75;
  expect_refusal("compute capability 8.0");
}

TEST_F(CudaDesigns, ArePinnedOrSayWhyNot) {
  options.design = "taped";
  EXPECT_THAT(allowed(), ElementsAre("taped"));
  options.design = "tiles";
  expect_refusal("unknown design \"tiles\": use one of");
  options.design = "tile";
  shape.interior_points = 1'000'000;
  expect_refusal("the design tile is not possible here: a step's points");
  options.precision = Precision::fp64;
  expect_refusal("mixed precision only");
}

TEST_F(CudaDesigns, StartWithThePreferredOneIfItServes) {
  options.preferred_design = "layered";
  EXPECT_THAT(allowed(), ElementsAre("layered", "tile", "taped"));
  options.preferred_design = "tile";
  shape.interior_points = 1'000'000;
  EXPECT_THAT(allowed(), ElementsAre("taped", "layered"));
}

TEST_F(CudaDesigns, ListTheVerySourcesThatTheyLoad) {
  const Plan plan = plan_of(coupled_objective(shape));
  const std::vector<cuda::Design> designs = cuda::allowed_designs(plan, limits, options);
  ASSERT_EQ(designs.size(), design_names().size());
  for (const cuda::Design& design : designs) {
    const emulator::Machine machine("kernels=skipped");
    cuda::make_backend_on(std::make_shared<cuda::Runtime>(0), plan, design, options);
    std::set<std::string> loaded;
    for (const emulator::KernelName& kernel : machine.kernels()) loaded.insert(kernel.source);
    const std::vector<std::string> listed = design.sources(plan, options);
    EXPECT_TRUE(loaded == std::set(listed.begin(), listed.end())) << design.name();
  }
}

}  // namespace
}  // namespace biritz::testing
