// engine/cuda/device, on the stand-ins for NVIDIA's libraries.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <thread>

#include "engine/cuda/backend.h"
#include "engine/cuda/cuda.h"
#include "engine/cuda/device/blas.h"
#include "engine/cuda/device/solver.h"
#include "engine/error.h"
#include "engine/trainer.h"
#include "tests/cuda/target.h"
#include "tests/emulator/machine.h"
#include "tests/support/gradient_check.h"

namespace biritz::testing {
namespace {

using emulator::Machine;
using ::testing::HasSubstr;

auto fails_with(const std::string& text) {
  return ::testing::ThrowsMessage<DeviceFailure>(HasSubstr(text));
}

TEST(CudaDevice, DescribesEachCard) {
  const Machine machine("card=v100 card=a10");
  EXPECT_THAT(cuda::survey().devices,
              ::testing::ElementsAre("Emulated V100 (sm_70, 80 multiprocessors, 16 GiB)",
                                     "Emulated A10 (sm_86, 72 multiprocessors, 24 GiB)"));
  EXPECT_EQ(cuda::limits_of(1).shared_bytes, 99U << 10U);
  EXPECT_EQ(machine.calls("cuDevicePrimaryCtxRetain"), 0) << "a survey must start no card";
}

TEST(CudaDevice, SaysWhyThereIsNoCardToUse) {
  for (const auto& [words, reason] : {std::pair{"card=none", "no CUDA-capable device"},
                                      {"card=v100", "too old"},
                                      {"sm=990", "newer CUDA toolkit"},
                                      {"driver=11080", "serves CUDA 11"}}) {
    const Machine machine(words);
    EXPECT_THAT(cuda::survey().why_none, HasSubstr(reason));
  }
}

TEST(CudaDevice, ReportsABusyOrFullCard) {
  const Machine machine("card=h100 busy=1 card=h100 free=1000");
  EXPECT_THAT([] { return cuda::Runtime(0).device(); }, fails_with("busy"));
  EXPECT_THAT([] { cuda::Runtime(1).allocate(1001); }, fails_with("1001 bytes: out of memory"));
}

TEST(CudaDevice, MovesTensorsBetweenCardsAndClearsNewOnes) {
  const Machine machine("card=h100 card=t4");
  const Device first{Device::Kind::cuda, 0};
  const Device second{Device::Kind::cuda, 1};
  const std::vector<double> numbers{0.5, -3};
  EXPECT_EQ(Tensor::from(numbers).to(first, DataType::fp32).to(second, DataType::fp32).to_vector(),
            numbers);
  EXPECT_EQ(Tensor({2}, DataType::fp64, second).to_vector(), std::vector<double>(2));
  EXPECT_TRUE(Machine::allocations().empty());
}

TEST(CudaDevice, TrainsOnTwoCardsFromOneThread) {
  const Machine machine("card=h100 card=a10");
  const Objective objective = coupled_objective({.widths = {3}});
  Trainer first(objective.loss, objective.weights, {.device = {Device::Kind::cuda, 0}});
  Trainer second(objective.loss, objective.weights, {.device = {Device::Kind::cuda, 1}});
  for (int round = 0; round < 2; ++round) EXPECT_EQ(first.advance(1), second.advance(1));
  EXPECT_EQ(second.path(), "cuda-fused-registers-mixed");
}

TEST(CudaDevice, RecordsNoOverlappingLaunchesWhereTheyAreUnknown) {
  const Objective objective = coupled_objective({.widths = {3}});
  for (const char* words : {"card=a100", "card=h100 driver=12020"}) {
    const Machine machine(std::string("kernels=skipped ") + words);
    const auto backend =
        cuda::make_backend_on(std::make_shared<cuda::Runtime>(0), plan_of(objective), {});
    backend->restore(initial_state(objective.weights.parameters));
    backend->advance(2);
    EXPECT_EQ(machine.calls("cuGraphLaunch"), 1);
    EXPECT_EQ(backend->state().step, 2);
  }
}

/// Whichever call of a library fails, the failure is reported and no memory is left behind.
TEST(CudaDevice, ReportsAFailureOfEachCall) {
  const Objective objective = coupled_objective({.widths = {3}});
  for (const char* fault :
       {"fail=cuStreamCreate", "fail=cuMemAlloc:3", "fail=cuMemsetD8:3", "fail=cuMemcpyAsync:3",
        "fail=cuModuleLoadData", "fail=cuModuleGetFunction:2", "fail=cuLaunchKernelEx:5",
        "fail=cuStreamBeginCapture", "fail=cuStreamEndCapture", "fail=cuGraphInstantiate",
        "fail=cuGraphLaunch", "fail=cublasSetWorkspace", "fail=cublasDgemm", "missing=nvrtc",
        "crash=biritz_adam"}) {
    const Machine machine(std::string("kernels=skipped ") + fault);
    const auto train = [&] {
      const auto backend = Target{}.backend(objective);
      backend->restore(initial_state(objective.weights.parameters));
      backend->advance(2);
    };
    EXPECT_THROW(train(), DeviceFailure) << fault;
    EXPECT_TRUE(Machine::allocations().empty()) << fault;
  }
}

TEST(CudaDevice, RecordsAGraphWhileAnotherThreadComesAndGoes) {
  const Machine machine;
  const auto factorize_four = [] {
    cuda::Runtime other(0);
    other.prepare_gemm();
    const cuda::Memory four = other.upload(std::vector{4.0});
    EXPECT_TRUE(other.solver().potrf({static_cast<double*>(four.get()), 1, 1, 1}));
  };
  cuda::Runtime runtime(0);
  runtime.prepare_gemm();
  const cuda::Memory memory = runtime.upload(std::vector{2.0, 12.0});
  auto* const numbers = static_cast<double*>(memory.get());
  const cuda::Runtime::Work halve = runtime.record([&] {
    runtime.blas().trsv({numbers, 1, 1, 1}, numbers + 1);
    std::thread(factorize_four).join();
  });
  halve();
  halve();
  EXPECT_EQ(runtime.download<double>(memory, 2).back(), 3);

  const int handles = machine.calls("cublasCreate") + machine.calls("cusolverDnCreate");
  factorize_four();
  EXPECT_EQ(machine.calls("cublasCreate") + machine.calls("cusolverDnCreate"), handles);
}

TEST(CudaDevice, FactorizesAMatrixOfMoreEntriesThanAnIntCounts) {
  const Machine machine("kernels=skipped");
  constexpr int kRows = 46'341;
  cuda::Runtime runtime(0);
  const cuda::Memory memory = runtime.allocate(sizeof(double) * kRows * kRows);
  EXPECT_TRUE(runtime.solver().potrf({static_cast<double*>(memory.get()), kRows, kRows, kRows}));
  EXPECT_EQ(machine.calls("cusolverDnXpotrf"), 1);
}

TEST(CudaDevice, GivesTheTriangleOfAQrIfTheMatrixFits) {
  const std::vector<double> columns{3, 4, 0, 3, 4, 2};
  std::vector<double> matrix = columns;
  {
    const Machine machine("free=90");
    EXPECT_FALSE(cuda::factorize_qr(0, {matrix.data(), 3, 2, 3}));
    EXPECT_EQ(matrix, columns);
  }
  ASSERT_TRUE(cuda::factorize_qr(0, {matrix.data(), 3, 2, 3}));
  EXPECT_NEAR(std::abs(matrix[0]), 5, 1e-14);
  EXPECT_NEAR(matrix[3] / matrix[0], 1, 1e-14);
  EXPECT_NEAR(std::abs(matrix[4]), 2, 1e-14);
}

}  // namespace
}  // namespace biritz::testing
