#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <filesystem>
#include <fstream>
#include <future>
#include <random>

#include "engine/cuda/backend.h"
#include "engine/cuda/cuda.h"
#include "engine/cuda/designs/fused/design.h"
#include "engine/cuda/designs/fused/designs.h"
#include "engine/cuda/kernel_cache.h"
#include "engine/cuda/phases/packing.h"
#include "engine/cuda/start_up_check.h"
#include "engine/error.h"
#include "engine/gauss_newton.h"
#include "engine/trainer.h"
#include "tests/cuda/target.h"
#include "tests/emulator/machine.h"
#include "tests/support/gradient_check.h"

namespace biritz::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(CudaSurvey, ListsDevicesOrSaysWhyNot) {
  const cuda::Inventory survey = cuda::survey();
  EXPECT_NE(survey.devices.empty(), survey.why_none.empty());
  const TrainingOptions missing{.device = {Device::Kind::cuda, 999}};
  const auto [loss, start] = coupled_objective({.widths = {3}});
  EXPECT_THROW(Trainer(loss, start, missing), InputError);
}

TEST(CudaGaussNewton, RefusesAGpuThatIsNotThere) {
  const auto [loss, start] = residual_cases().front().make();
  EXPECT_THROW(GaussNewton(loss, start, {.device = {Device::Kind::cuda, 999}}), InputError);
}

TEST(CudaStartUpCheck, CatchesAWrongGradient) {
  // Coordinates beyond fp16's range are harmless on the CPU.
  const Network u(1, {3});
  const Objective far{mean(square(value(u) - 1.0), PointSet(5, {1e6 * uniform(0)})),
                      initial_weights({u}, 1)};
  const auto runtime = std::make_shared<cuda::Runtime>(0);
  const Plan plan = plan_of(far);
  const cuda::Design design = cuda::allowed_designs(plan, emulator::kH100, {}).front();
  EXPECT_THAT([&] { cuda::check_against_cpu(runtime, plan, design, checking_options()); },
              ThrowsMessage<std::runtime_error>(HasSubstr("disagree with the CPU")));
}

TEST(FusedDesign, GivesTheTwoNetworksOfACoupledLossTheSameCode) {
  const auto choice =
      cuda::design_fused(plan_of(coupled_objective({.widths = {20, 20}})), emulator::kH100);
  EXPECT_EQ(choice.designs.at(0).stages.size(), 4U);
  EXPECT_EQ(choice.designs.at(0).routines.size(), 1U) << "in registers, the boundary's too";
  EXPECT_EQ(choice.designs.at(1).routines.size(), 2U);
}

TEST(FusedDesign, StaysWithinSharedMemoryOrSaysWhyNot) {
  std::mt19937 random(1);
  const auto up_to = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
  int designs = 0;
  for (int trial = 0; trial < 40; ++trial) {
    CaseShape shape{.dimension = up_to(10),
                    .widths = std::vector<int>(up_to(10)),
                    .interior_points = 1 << up_to(20)};
    for (int& width : shape.widths) width = up_to(trial % 2 == 0 ? 60 : 500);
    cuda::Limits limits = emulator::kH100;
    limits.shared_bytes = (trial % 3 == 0 ? 99 : 227) << 10;
    const auto choice = cuda::design_fused(
        plan_of(trial % 4 < 2 ? coupled_objective(shape) : direct_objective(shape)), limits);
    EXPECT_EQ(choice.designs.size() + choice.misfits.size(), cuda::kFusedDesigns.size());
    for (const cuda::FusedDesign& design : choice.designs) {
      EXPECT_LE(design.shared_bytes, limits.shared_bytes);
    }
    if (!choice.designs.empty()) ++designs;
  }
  EXPECT_GE(designs, 25);
}

TEST(LossScale, RepeatsAnOverflowUntilTheCeilingRunsOut) {
  const cuda::Observation overflow{.largest_cotangent = std::bit_cast<unsigned>(3.0F),
                                   .overflow = 1};
  cuda::Judgement judgement{cuda::Verdict::repeat, {}};
  int tries = 0;
  for (; judgement.verdict == cuda::Verdict::repeat && tries < 99; ++tries) {
    judgement = cuda::judge(judgement.next, overflow, 0);
  }
  EXPECT_EQ(judgement.verdict, cuda::Verdict::diverged);
  EXPECT_EQ(tries, 11);
}

TEST(LossScale, FollowsTheCotangentsAndRaisesItsCeilingAgain) {
  const cuda::Observation seen{.largest_cotangent = std::bit_cast<unsigned>(3.0F)};
  const cuda::LossScale used{.scale = 0, .ceiling = 4};
  EXPECT_EQ(cuda::judge(used, seen, 0).verdict, cuda::Verdict::accept);
  EXPECT_EQ(cuda::judge(used, seen, 0).next.scale, 2);
  EXPECT_EQ(cuda::judge(used, seen, cuda::kStepsBetweenRaises - 1).next.ceiling, 5);
  EXPECT_EQ(cuda::judge({.scale = -9, .ceiling = 4}, seen, 0).verdict, cuda::Verdict::repeat);
  EXPECT_EQ(cuda::judge(used, {}, 0).verdict, cuda::Verdict::accept);
}

TEST(Packing, SharesSpaceOnlyBetweenLeasesThatDoNotMeet) {
  std::mt19937 random(2);
  std::vector<cuda::Lease> leases(60);
  std::size_t total = 0;
  for (cuda::Lease& lease : leases) {
    lease = {.size = 1 + random() % 9, .first = static_cast<int>(random() % 30)};
    lease.last = lease.first + static_cast<int>(random() % 6);
    total += lease.size;
  }
  const cuda::Packing packing = cuda::pack(leases);
  EXPECT_LT(packing.size, total / 2);
  std::vector<std::vector<int>> holders(36, std::vector<int>(packing.size));
  for (std::size_t i = 0; i < leases.size(); ++i) {
    for (int time = leases[i].first; time <= leases[i].last; ++time) {
      for (std::size_t k = 0; k < leases[i].size; ++k) {
        ASSERT_EQ(++holders[time].at(packing.offsets[i] + k), 1);
      }
    }
  }
}

TEST(KernelCache, CompilesOnceAndMendsADamagedEntry) {
  namespace fs = std::filesystem;
  const fs::path folder =
      fs::path(::testing::TempDir()) / ("biritz-cache-" + std::to_string(getpid()));
  const std::string code("code\0with a zero", 16);
  int compilations = 0;
  const auto fetch = [&](const fs::path& where, const std::string& key) {
    EXPECT_EQ(cuda::cached(where, key, [&] { return ++compilations, code + key; }), code + key);
    return compilations;
  };
  EXPECT_EQ(fetch(folder, "a"), 1);
  EXPECT_EQ(fetch(folder, "a"), 1);

  const fs::path entry = fs::directory_iterator(folder)->path();
  fs::resize_file(entry, fs::file_size(entry) - 1);
  EXPECT_EQ(fetch(folder, "a"), 2);
  EXPECT_EQ(fetch(folder, "a"), 2);
  EXPECT_EQ(fetch(folder, "b"), 3);
  EXPECT_EQ(fetch(entry / "cannot be a folder", "a"), 4);
  EXPECT_EQ(fetch(entry / "cannot be a folder", "a"), 4);
  fs::remove_all(folder);
}

TEST(KernelCache, LetsThreadsShareAnEntryAndMakeOthersMeanwhile) {
  std::future<std::string> same;
  const auto fetch = [](const char* key) {
    return std::async(std::launch::async, cuda::cached, "", key, [] { return "second"; });
  };
  cuda::cached({}, "shared", [&] {
    same = fetch("shared");
    EXPECT_EQ(fetch("other").get(), "second");
    return "first";
  });
  EXPECT_EQ(same.get(), "first");
}

}  // namespace
}  // namespace biritz::testing
