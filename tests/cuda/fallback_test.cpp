// What the optimisers and the QR do on machines whose GPUs are unfit or fail.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ostream>
#include <random>
#include <string>
#include <vector>

#include "engine/cuda/cuda.h"
#include "engine/error.h"
#include "engine/gauss_newton.h"
#include "engine/linalg/qr.h"
#include "engine/trainer.h"
#include "tests/emulator/machine.h"
#include "tests/support/gradient_check.h"

namespace biritz::testing {
namespace {

constexpr Device kFirstGpu{Device::Kind::cuda, 0};

struct Mishap {
  std::string machine;
  std::string device;  ///< On which the work ends.
  std::string note;    ///< A part of the last.
};

void PrintTo(const Mishap& mishap, std::ostream* out) { *out << mishap.machine; }

class AutomaticDevice : public ::testing::Test {
 protected:
  AutomaticDevice() {
    adam_.adam.epsilon = 1e-2;  // Or Adam would magnify the error of a gradient near zero.
    adam_.adam.learning_rate = 1e-2;
  }

  [[nodiscard]] Trainer trainer() const { return {loss_, start_, adam_}; }

  void expect_last_note(const std::string& part) const {
    ASSERT_FALSE(notes_.empty());
    EXPECT_THAT(notes_.back(), ::testing::HasSubstr(part));
  }

  Network u_{1, {3}};
  Loss loss_ = mean(square(value(u_) - sin(3.0 * coordinate(0))), PointSet(20, {uniform(0)}));
  Weights start_ = initial_weights({u_}, 1);
  std::vector<std::string> notes_;
  Notify listener_ = [this](const std::string& note) { notes_.push_back(note); };
  TrainingOptions adam_{.device = kAutomaticDevice, .threads = 1, .on_note = listener_};
};

TEST_F(AutomaticDevice, TakesTheFirstDesignOfASoundGpuAndSaysNothing) {
  const emulator::Machine machine("card=h100 card=h100");
  const Trainer chosen = trainer();
  EXPECT_EQ(chosen.device(), kFirstGpu);
  adam_.device = kFirstGpu;
  EXPECT_EQ(chosen.design(), cuda::designs_to_try(make_plan(loss_, {u_}), adam_).front());
  EXPECT_THAT(notes_, ::testing::IsEmpty());
}

TEST_F(AutomaticDevice, KeepsASmallJobAwayFromCudaUnlessADesignIsAskedFor) {
  const emulator::Machine machine;
  adam_.planned_steps = 1000;
  EXPECT_EQ(trainer().path(), "cpu-fused-fp32");
  EXPECT_EQ(GaussNewton(loss_, start_, {.device = kAutomaticDevice}).device(), Device{});
  EXPECT_EQ(machine.calls("cuDeviceGetCount"), 0);
  expect_last_note("small jobs");

  adam_.design = "layered";
  EXPECT_EQ(trainer().path(), "cuda-layered-fp32");
  EXPECT_GT(machine.calls("cuDeviceGetCount"), 0);
}

TEST_F(AutomaticDevice, LeavesOutACardThatIsSlowerThanTheCpuInFp64) {
  const emulator::Machine machine("card=t4 card=a100");
  const auto offer = [](bool is_fp64, int threads) {
    return gpus_for(kAutomaticDevice, {.is_fp64 = is_fp64, .threads = threads}, {});
  };
  EXPECT_THAT(offer(true, 32).gpus, ::testing::ElementsAre(Device{Device::Kind::cuda, 1}));
  EXPECT_THAT(offer(true, 32).objection, ::testing::ContainsRegex("T4.* slower than the CPU"));
  EXPECT_EQ(offer(true, 2).gpus.size(), 2U);
  EXPECT_EQ(offer(false, 32).gpus.size(), 2U);
}

TEST_F(AutomaticDevice, SeeksTensorCoresForMixedPrecisionAndElseUsesFp32) {
  adam_.precision = Precision::mixed;
  {
    const emulator::Machine machine("card=t4 card=h100");
    EXPECT_EQ(trainer().device().index, 1);
    expect_last_note("compute capability 8.0");
  }
  const emulator::Machine machine("busy=1");
  EXPECT_EQ(trainer().path(), "cpu-fused-fp32");
}

TEST_F(AutomaticDevice, TriesNoOtherDesignThanAPinnedOne) {
  const emulator::Machine machine("idle=_update");
  adam_.design = "taped";
  EXPECT_EQ(trainer().device(), Device{});
  EXPECT_THAT(notes_, ::testing::ElementsAre(::testing::HasSubstr("taped on cuda:0 failed")));
}

TEST_F(AutomaticDevice, DoesNotMakeTheCpuTakeAGpusStride) {
  emulator::Machine machine("card=t4 kernels=instant");
  Trainer moving = trainer();
  std::int64_t last_on_gpu = 0;
  std::int64_t stride = 0;
  moving.train(1'000'000, 1000, [&](double /*loss*/) {
    if (moving.device() == Device{}) return false;
    stride = moving.step() - std::exchange(last_on_gpu, moving.step());
    if (stride > 1) machine.on_launch([](auto& launch) { launch.action = emulator::Action::idle; });
    return true;
  });
  EXPECT_GT(stride, 1);
  EXPECT_EQ(moving.step(), last_on_gpu + 1);
}

TEST_F(AutomaticDevice, GoesOnInFp32WhereMixedPrecisionOverflows) {
  const emulator::Machine machine;
  // The third step takes the weights far beyond the range of fp16.
  adam_.adam.learning_rate = select(step_index() < 2.0, 1e-2, 1e7);
  Trainer moving = trainer();
  ASSERT_NE(moving.design(), "layered");
  moving.advance(7);
  EXPECT_EQ(moving.step(), 7);
  EXPECT_EQ(moving.path(), "cuda-layered-fp32");
  EXPECT_THAT(notes_, ::testing::ElementsAre(::testing::HasSubstr("NaN or infinity at step 4")));

  adam_.device = kFirstGpu;
  adam_.precision = Precision::mixed;
  EXPECT_THROW(trainer().advance(7), Divergence);
}

TEST_F(AutomaticDevice, ReportsADivergenceOnceTheCpuHasItToo) {
  const emulator::Machine machine("card=h100 card=h100");
  adam_.adam.learning_rate = 1e-2 * sqrt(4.5 - step_index());
  Trainer diverging = trainer();
  EXPECT_THROW(diverging.train(20, 10, [](double /*loss*/) { return true; }), Divergence);
  EXPECT_EQ(diverging.step(), 5);
  EXPECT_THAT(notes_, ::testing::ElementsAre(::testing::StartsWith("using the design layered"),
                                             ::testing::StartsWith("using the CPU")));

  const Loss failing =
      mean(square(value(u_) - sqrt(0.5 - step_index())), PointSet(9, {uniform(0)}));
  GaussNewton newton(
      failing, start_,
      {.device = kAutomaticDevice, .planned_steps = 1LL << 40, .on_note = listener_});
  EXPECT_THROW(newton.advance(3), Divergence);
  EXPECT_EQ(newton.step(), 1);
  expect_last_note("using the CPU: cuda:0 failed: training turned to NaN or infinity at step 2");
}

TEST_F(AutomaticDevice, TakesGaussNewtonToACardWithRoomForItsMatrices) {
  // Most of it goes to the workspace of cuBLAS.
  const emulator::Machine machine("card=h100 memory=4.2e7 card=h100");
  const Network wide(1, {40, 40});
  const GaussNewton run(mean(square(value(wide) - 1.0), PointSet(1200, {uniform(0)})),
                        initial_weights({wide}, 1),
                        {.device = kAutomaticDevice, .threads = 1, .on_note = listener_});
  EXPECT_EQ(run.device().index, 1);
  expect_last_note(std::to_string(1200 * 1200 * sizeof(double)) + " bytes: out of memory");
}

class Mishaps : public AutomaticDevice, public ::testing::WithParamInterface<Mishap> {
 protected:
  void expect_move_to(Device device) const {
    EXPECT_EQ(to_string(device), GetParam().device);
    expect_last_note(GetParam().note);
  }

  /// `make(device)` gives an optimiser. A named GPU must fail wherever an automatic device leaves
  /// it.
  template <class Make>
  void expect_steps_of_the_cpu(const Make& make, double tolerance) {
    const auto change_on = [&](Device device) {
      const emulator::Machine machine(GetParam().machine);
      auto optimizer = make(device);
      // In several calls, so that a fault can strike between them.
      for (int call = 0; call < 3; ++call) optimizer.advance(2);
      EXPECT_EQ(optimizer.step(), 6);
      if (device == kAutomaticDevice) expect_move_to(optimizer.device());
      std::vector<double> change = optimizer.weights().parameters;
      for (std::size_t i = 0; i < change.size(); ++i) change[i] -= start_.parameters[i];
      return change;
    };
    const std::vector<double> expected = change_on({});
    EXPECT_LT(relative_error(change_on(kAutomaticDevice), expected), tolerance);
    if (GetParam().device == "cuda:0") {
      EXPECT_LT(relative_error(change_on(kFirstGpu), expected), tolerance);
    } else {
      EXPECT_THROW(change_on(kFirstGpu), std::runtime_error);
    }
  }
};

class AdamMishaps : public Mishaps {};

TEST_P(AdamMishaps, MoveTheRunWhichGoesOnFromItsState) {
  const auto make = [&](Device device) {
    adam_.device = device;
    return trainer();
  };
  expect_steps_of_the_cpu(make, 5e-3);
}

INSTANTIATE_TEST_SUITE_P(
    Each, AdamMishaps,
    ::testing::Values(
        Mishap{"card=none", "cpu", "using the CPU"}, Mishap{"card=v100", "cpu", "too old"},
        Mishap{"card=v100 card=h100", "cuda:1", "too old"},
        Mishap{"busy=1", "cpu", "cuda:0 failed"},
        Mishap{"card=h100 busy=1 card=h100", "cuda:1", "cuda:0 failed"},
        Mishap{"fail=cuDeviceGetCount:2", "cpu", "cuda:0 failed"},
        Mishap{"free=100", "cpu", "allocate"}, Mishap{"missing=nvrtc", "cpu", "NVRTC"},
        Mishap{"card=t4 missing=cublas", "cpu", "cuBLAS"},
        Mishap{"idle=sample_term", "cpu", "disagree with the CPU"},
        Mishap{"idle=_update faults=graphs", "cuda:0", "using the design layered"},
        Mishap{"idle=_update:4 faults=late", "cuda:0", "do not count their steps"},
        Mishap{"fail=cuGraphLaunch:2-2 faults=late", "cuda:0", "launch a graph"},
        Mishap{"fail=cuGraphLaunch:2 faults=late", "cpu", "launch a graph"},
        Mishap{"crash=_update:4 faults=late", "cpu", "cuda:0 failed"},
        Mishap{"card=h100 card=h100 crash=_update:4-4 faults=late", "cuda:1", "cuda:0 failed"}));

class NewtonMishaps : public Mishaps {};

TEST_P(NewtonMishaps, MoveTheRunWhichGoesOnFromItsState) {
  GaussNewtonOptions options{.threads = 1, .planned_steps = 1LL << 40, .on_note = listener_};
  expect_steps_of_the_cpu(
      [&](Device device) {
        options.device = device;
        return GaussNewton(loss_, start_, options);
      },
      1e-7);
}

INSTANTIATE_TEST_SUITE_P(Each, NewtonMishaps,
                         ::testing::Values(Mishap{"card=v100 card=h100", "cuda:1", "too old"},
                                           Mishap{"busy=1", "cpu", "cuda:0 failed"},
                                           Mishap{"missing=cusolver", "cpu", "cuSOLVER"},
                                           Mishap{"idle=Dsyrk", "cpu", "linear algebra"},
                                           Mishap{"idle=jacobian", "cpu", "Jacobian"},
                                           Mishap{"fail=Dsyrk:4 faults=late", "cpu", "cuBLAS"}));

class QrMishaps : public Mishaps {};

TEST_P(QrMishaps, MoveTheFactorisationToTheCpu) {
  // Large enough for a GPU with its ridge, whose rows the CPU can skip.
  Matrix system(4, 3000);
  std::mt19937 random(1);
  for (double& entry : system.entries()) entry = random() / 0x1p32 - 0.5;
  const emulator::Machine machine(GetParam().machine);
  const ThreadScope one_thread(1);
  FitPlace place{kAutomaticDevice, listener_};
  const Matrix fit = fit_columns(system, 1, &place);
  expect_move_to(place.used);
  for (int row = 0; row < system.rows(); ++row) {
    double sum = 0;
    for (int column = 0; column < fit.rows(); ++column) sum += system(row, column) * fit(column, 0);
    EXPECT_NEAR(sum, system(row, fit.rows()), 1e-9);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, QrMishaps,
                         ::testing::Values(Mishap{"busy=1", "cpu", "cuda:0 failed"},
                                           Mishap{"free=1e6", "cpu", "no room"},
                                           Mishap{"missing=cusolver", "cpu", "cuSOLVER"},
                                           Mishap{"idle=geqrf", "cpu", "length of a column"}));

}  // namespace
}  // namespace biritz::testing
