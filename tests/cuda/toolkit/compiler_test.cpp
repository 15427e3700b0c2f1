#include "engine/cuda/device/compiler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <vector_functions.h>

// cuRAND's generator is for the device unless told otherwise.
#define QUALIFIERS static inline
#include <curand_philox4x32_x.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

#include "engine/cuda/backend.h"
#include "engine/cuda/designs/fused/rank_update.h"
#include "engine/cuda/newton/residuals.h"
#include "kernels/math/philox.h"
#include "tests/cuda/target.h"
#include "tests/cuda/toolkit/resources.h"
#include "tests/emulator/machine.h"
#include "tests/support/gradient_check.h"

namespace biritz::testing {
namespace {

/// Has the real NVRTC compile the kernels that were asked for on a machine.
std::map<std::string, Resources> compile_all(const emulator::Machine& machine) {
  const int architecture = cuda::limits_of(0).architecture;
  const emulator::Machine with_compiler("nvrtc=real");
  std::map<std::string, Resources> kernels;
  std::set<std::string> sources;
  for (const auto& [source, name] : machine.kernels()) {
    if (sources.insert(source).second) {
      const std::string log = cuda::compile(source, architecture).log;
      EXPECT_THAT(log, ::testing::Not(::testing::HasSubstr("warning")));
      kernels.merge(read_resources(log));
    }
    EXPECT_TRUE(kernels.contains(name)) << name;
  }
  EXPECT_FALSE(kernels.empty());
  return kernels;
}

void expect_to_compile(const Objective& objective, const std::string& card, Precision precision,
                       const std::string& path) {
  const emulator::Machine machine("kernels=skipped card=" + card);
  const auto runtime = std::make_shared<cuda::Runtime>(0);
  EXPECT_EQ(cuda::make_backend_on(runtime, plan_of(objective), {.precision = precision})->path(),
            path);
  for (const auto& [name, resources] : compile_all(machine)) {
    if (!name.starts_with("biritz_fused")) continue;
    EXPECT_GT(resources.registers, 0) << name;
    EXPECT_EQ(resources.stack_bytes, 0) << name;
  }
}

TEST(Nvrtc, CompilesTheCoupledNetsOfExample3WithoutSpills) {
  expect_to_compile(coupled_objective({3, {50, 80, 60, 60, 40}, 6.28, 6000, 1000}), "h100",
                    Precision::automatic, "cuda-fused-registers-mixed");
}

TEST(Nvrtc, CompilesTheDirectNetOfExample4WithoutSpillsAndInBoundedMemory) {
  expect_to_compile(direct_objective({8, {300, 200, 200, 100, 100}, 0, 2'000'000, 500'000}),
                    "h100 free=1.2e9", Precision::automatic, "cuda-fused-taped-mixed");
}

TEST(Nvrtc, CompilesFusedKernelsForAmpere) {
  expect_to_compile(direct_objective({2, {60, 60, 50, 50, 40}, 1, 3000, 500}), "a10",
                    Precision::automatic, "cuda-fused-taped-mixed");
}

TEST(Nvrtc, CompilesTheKernelsAroundTheSumOverRanks) {
  const Plan plan = plan_of(direct_objective({2, {5, 5}, 1}));
  const cuda::FusedDesign design = cuda::design_fused(plan, emulator::kH100).designs.at(0);
  const emulator::Machine machine;
  cuda::Runtime(0).kernel(cuda::rank_update_source(plan, design), "biritz_ranks_fill", 0, 0);
  compile_all(machine);
}

TEST(Nvrtc, CompilesTheLayeredPathForTuring) {
  const Objective objective = direct_objective({2, {5, 5}, 1});
  expect_to_compile(objective, "t4", Precision::automatic, "cuda-layered-fp32");
  expect_to_compile(objective, "t4", Precision::fp64, "cuda-layered-fp64");
}

TEST(Nvrtc, CompilesTablesAndScalars) {
  expect_to_compile(objective_named(gradient_cases(), "scalars"), "h100", Precision::automatic,
                    "cuda-layered-fp32");
}

TEST(Nvrtc, CompilesTheKernelsOfGaussNewtonWithoutSpills) {
  const Network u(2, {5, 5});
  const Loss loss = mean(square(laplacian(u) - 1.0), PointSet(9, {uniform(0), uniform(1)}));
  const newton::ResidualPlan plan = newton::plan_residuals(loss, {u}).front();
  const emulator::Machine machine("kernels=skipped");
  cuda::make_residuals(std::make_shared<cuda::Runtime>(0), plan, 0, false);
  const auto kernels = compile_all(machine);
  for (const char* name :
       {"biritz_jacobian", "biritz_fill", "biritz_adjoint", "biritz_composed_adjoint"}) {
    EXPECT_GT(kernels.at(name).registers, 0) << name;
    EXPECT_EQ(kernels.at(name).stack_bytes, 0) << name;
  }
}

TEST(Nvrtc, CompilesEveryOperationAndLongPrograms) {
  ExprVector parts{lookup({3, HUGE_VAL}, uniform(1)), search({0.5, 1}, uniform(2)),
                   min(uniform(3), HUGE_VAL)};
  const Network u(1, {3});
  ExprVector of_network;
  for (int op = static_cast<int>(Op::negate); op <= static_cast<int>(Op::select); ++op) {
    const int count = operand_count(static_cast<Op>(op));
    parts.push_back(operation(static_cast<Op>(op), ExprVector(count, coordinate(0))));
    of_network.push_back(operation(static_cast<Op>(op), ExprVector(count, value(u))));
  }
  for (int i = 0; i < 500; ++i) parts.push_back(sin(i * coordinate(0)));
  const Objective objective{mean(sum(of_network) * sum(parts), PointSet(9, {uniform(0)})),
                            initial_weights({u}, 1)};
  expect_to_compile(objective, "t4", Precision::fp32, "cuda-layered-fp32");
}

TEST(Nvrtc, FusesNoProductOfAFormulaIntoASum) {
  const emulator::Machine machine("nvrtc=real");
  cuda::compile(R"(
    #include "kernels/math/ops.h"
    template <class T> __global__ void rest(T* x) {
      using namespace biritz;
      x[0] = apply<Op::subtract>(x[0], apply<Op::multiply>(x[1], x[1]));
    }
    template __global__ void rest(float*);
    template __global__ void rest(double*);)",
                90);
  // The assembler may still fuse a product that names no rounding.
  EXPECT_THAT(machine.ptx(), ::testing::HasSubstr("mul.rn.f32"));
  EXPECT_THAT(machine.ptx(), ::testing::HasSubstr("mul.rn.f64"));
}

TEST(Nvrtc, ReportsAFailedCompilation) {
  const emulator::Machine machine("nvrtc=real");
  EXPECT_THAT([] { cuda::compile("int broken = missing;", 90); },
              ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("\"missing\"")));
}

/// The source includes a pipe, which holds NVRTC until the signal has come.
void interrupt_compilation(const std::filesystem::path& pipe) {
  const emulator::Machine machine("nvrtc=real");
  std::signal(SIGINT, [](int /*signal*/) { std::_Exit(0); });
  const std::jthread user([&] {
    const std::ofstream held(pipe);
    std::raise(SIGINT);
  });
  cuda::compile("#include \"" + pipe.string() + '"', 90);
}

TEST(NvrtcDeathTest, LeavesCtrlCToTheProgramDuringItsFirstCompilation) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A new process, in which NVRTC has not run.
  const std::filesystem::path pipe = std::filesystem::absolute("nvrtc_pipe.h");
  mkfifo(pipe.c_str(), S_IRUSR | S_IWUSR);
  EXPECT_EXIT(interrupt_compilation(pipe), ::testing::ExitedWithCode(0), "");
  std::filesystem::remove(pipe);
}

TEST(Philox, IsTheGeneratorOfCurand) {
  for (unsigned i = 0; i < 100; ++i) {
    const unsigned key = 0x9E3779B1 * i;
    const uint4 theirs = curand_Philox4x32_10({i, 7 * i, ~i, 3}, {key, i});
    const PhiloxBlock ours =
        philox({{i, 7 * i, ~i, 3}}, static_cast<unsigned long long>(i) << 32U | key);
    EXPECT_THAT(ours.word, ::testing::ElementsAre(theirs.x, theirs.y, theirs.z, theirs.w));
  }
}

}  // namespace
}  // namespace biritz::testing
