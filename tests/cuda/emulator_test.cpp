// The emulator must notice the faults that the other tests trust it to notice.

#include <cublas_v2.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <cstring>
#include <numeric>
#include <set>

#include "engine/cuda/backend.h"
#include "engine/cuda/device/blas.h"
#include "engine/cuda/phases/program_source.h"
#include "engine/error.h"
#include "tests/cuda/target.h"
#include "tests/emulator/device.h"
#include "tests/emulator/machine.h"

namespace biritz::testing {
namespace {

TEST(Emulator, RoundsToTheNearestEvenHalf) {
  EXPECT_EQ(cuda::pack_halves(1, -2), 0xC0003C00);
  EXPECT_EQ(cuda::pack_halves(1 + 0x1p-11F, 1 + 0x3p-11F), 0x3C023C00U);
  EXPECT_EQ(cuda::pack_halves(65519, 65520), 0x7C007BFFU);
  EXPECT_EQ(cuda::pack_halves(0x1p-24F, 0x1p-25F), 0x00000001U);
}

TEST(Emulator, NoticesABarrierThatSomeThreadsMiss) {
  const auto run = [](int limit) {
    emulator::run_block({.kernel =
                             [](const void* argument) {
                               if (cuda::thread_index() < *static_cast<const int*>(argument))
                                 cuda::sync_block();
                             },
                         .arguments = &limit,
                         .threads = 64});
  };
  EXPECT_NO_THROW(run(64));
  EXPECT_THROW(run(32), std::logic_error);
  EXPECT_THROW(run(40), std::logic_error);
}

struct ListArguments {
  void* list;
};

/// Each thread appends its index in the grid to a list, whose first entry is its length.
cuda::Kernel queueing_kernel(cuda::Runtime& runtime) {
  const std::string source = cuda::source_file("hardware.cuh", R"(
    using List = int*;
    BIRITZ_KERNEL(queue, 64, List) { arguments[++arguments[0]] = 64 * block_index() + thread_index(); }
  )");
  return runtime.kernel(source, "queue", 64, 0);
}

std::vector<int> order_of_threads(int seed) {
  const emulator::Machine machine("seed=" + std::to_string(seed));
  cuda::Runtime runtime(0);
  const cuda::Memory list = runtime.allocate(129 * sizeof(int));
  runtime.launch({queueing_kernel(runtime), 2}, ListArguments{list.get()});
  std::vector<int> order = runtime.download<int>(list, 129);
  order.erase(order.begin());
  return order;
}

TEST(Emulator, RunsWholeBlocksAndWarpsInAnOrderThatItsSeedDecides) {
  std::vector<int> all(128);
  std::iota(all.begin(), all.end(), 0);
  std::set<int> first_warps;
  std::set<int> first_lanes;
  for (int seed = 0; seed < 20; ++seed) {
    const std::vector<int> order = order_of_threads(seed);
    EXPECT_TRUE(std::ranges::is_permutation(order, all));
    EXPECT_EQ(order.front() / 64, order[63] / 64);
    first_warps.insert(order.front() / 32);
    first_lanes.insert(order.front() % 32);
  }
  EXPECT_EQ(first_warps.size(), 4U);
  EXPECT_GT(first_lanes.size(), 8U);
  EXPECT_EQ(order_of_threads(3), order_of_threads(3));
}

TEST(Emulator, ShowsLaunchesAndMemoryWithoutRunningKernels) {
  emulator::Machine machine("kernels=skipped");
  cuda::Runtime runtime(0);
  const cuda::Memory list = runtime.upload(std::vector{7});
  machine.on_launch([&](const emulator::KernelLaunch& launch) {
    EXPECT_THAT(launch.source, ::testing::HasSubstr(launch.name));
    EXPECT_EQ(launch.blocks * launch.threads, 3 * 64);
    const void* argument = nullptr;
    ASSERT_EQ(launch.arguments.size(), sizeof argument);
    std::memcpy(static_cast<void*>(&argument), launch.arguments.data(), sizeof argument);
    EXPECT_EQ(emulator::Machine::read(argument, 1).front(), std::byte{7});
  });
  runtime.launch({queueing_kernel(runtime), 3}, ListArguments{list.get()});
  EXPECT_EQ(machine.calls("queue"), 0) << "work must wait until the host does";
  EXPECT_EQ(runtime.download<int>(list, 1).front(), 7);
  EXPECT_EQ(machine.calls("queue"), 1);
  EXPECT_EQ(emulator::Machine::allocations().size(), 1U);
}

TEST(Emulator, AdvancesTheClockOfEveryPathWhenKernelsTakeNoTime) {
  const emulator::Machine machine("kernels=instant");
  const Objective objective = coupled_objective({.widths = {3}});
  for (const Target& target : targets()) {
    const auto backend = target.backend(objective);
    backend->restore(initial_state(objective.weights.parameters));
    backend->advance(1000);
    EXPECT_EQ(backend->state().step, 1000) << target.name();
  }
}

TEST(Emulator, RefusesAWordThatItDoesNotKnow) {
  EXPECT_THROW(emulator::Machine("card=h200"), std::invalid_argument);
  EXPECT_THROW(emulator::Machine("kernel=skipped"), std::invalid_argument);
}

class EmulatorRule : public ::testing::Test {
 protected:
  EmulatorRule() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    runtime.prepare_gemm();
  }

  const emulator::Machine machine{"card=h100 card=h100"};
  cuda::Runtime runtime{0};
  const cuda::Memory memory = runtime.upload(std::vector<double>(16));
  double* const numbers = static_cast<double*>(memory.get());
};

TEST_F(EmulatorRule, DeviceMemoryIsClosedToTheHostAndEndsWhereItShould) {
  const auto by_fault = ::testing::KilledBySignal(SIGSEGV);
  EXPECT_EXIT(*static_cast<volatile double*>(numbers) = 1, by_fault, "");
  const auto run_on = [&](const cuda::Memory& list) {
    runtime.launch({queueing_kernel(runtime), 1}, ListArguments{list.get()});
    runtime.download<int>(memory, 1);
  };
  run_on(runtime.upload(std::vector<int>(68, 0)));
  EXPECT_EXIT(run_on(runtime.allocate(64 * sizeof(int))), by_fault, "");
  const cuda::Memory elsewhere = cuda::Runtime(1).allocate(4096);
  EXPECT_EXIT(run_on(elsewhere), by_fault, "");
}

TEST_F(EmulatorRule, OperandsMustFitTheirStridesAndAllocations) {
  runtime.blas().trsv({numbers, 3, 3, 3}, numbers + 13);
  EXPECT_DEATH(runtime.blas().trsv({numbers, 3, 3, 2}, numbers + 13), "leading dimension");
  EXPECT_DEATH(runtime.blas().trsv({numbers, 3, 3, 3}, numbers + 14), "past the end");
  std::vector<double> on_host(3);
  EXPECT_DEATH(runtime.blas().trsv({numbers, 3, 3, 3}, on_host.data()), "not in this GPU's memory");
}

TEST_F(EmulatorRule, DestroyingAHandleSpoilsAGraph) {
  cublasHandle_t handle = nullptr;
  ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
  EXPECT_THROW(runtime.record([&] { cublasDestroy(handle); }), DeviceFailure);
}

TEST_F(EmulatorRule, AGraphCanNeitherWaitNorAllocate) {
  EXPECT_DEATH(runtime.record([&] { runtime.download<double>(memory, 1); }),
               "while it is captured");
  EXPECT_DEATH(runtime.record([&] { runtime.allocate(8); }), "allocation");
}

}  // namespace
}  // namespace biritz::testing
