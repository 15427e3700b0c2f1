// Compiles the fused kernels of the paper's cells for an H100, and checks their gradients against
// the CPU's in fp64, under the emulator.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <ctime>
#include <map>

#include "engine/cpu/cpu_backend.h"
#include "engine/cuda/backend.h"
#include "engine/cuda/device/compiler.h"
#include "engine/cuda/start_up_check.h"
#include "solvers/neural/energy/ritz_setup.h"
#include "solvers/problem/reader.h"
#include "tests/cuda/toolkit/recorded_step.h"
#include "tests/cuda/toolkit/resources.h"
#include "tests/emulator/machine.h"
#include "tests/support/gradient_check.h"

namespace biritz::testing {
namespace {

struct Arguments {
  std::vector<int> examples{1, 2, 3, 4};
  std::vector<std::string> methods{"drm", "fdrm", "cdnn", "fcdnn"};
  std::vector<std::string> overrides;
  std::vector<std::string> checks{"resources", "gradient"};
  std::int64_t steps = 0;
  std::string design;
  std::filesystem::path keep;
};

/// A run compiles its sources side by side, so with enough cores it waits for the slowest.
void print_resources(const RitzSetup& setup, const Plan& plan,
                     const std::filesystem::path& folder) {
  const RecordedStep step(plan, setup.training);
  const emulator::Machine machine("nvrtc=real");
  std::map<std::string, std::string> cubins;
  std::map<std::string, Resources> kernels;
  double total = 0;
  double slowest = 0;
  for (const std::string& source : step.sources) {
    const std::clock_t start = std::clock();
    const cuda::Compiled compiled = cuda::compile(source, emulator::kH100.architecture);
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    total += seconds;
    slowest = std::max(slowest, seconds);
    kernels.merge(read_resources(compiled.log));
    cubins[source] = compiled.cubin;
  }
  fmt::print(" {}, compiled in {:.1f} s (the slowest source in {:.1f} s);", step.path, total,
             slowest);
  for (const RecordedLaunch& launch : step.launches) {
    const Resources used = kernels.at(launch.name);
    fmt::print(" {} {} × {}, {} KB, {} registers, {} B stack;", launch.name, launch.blocks,
               launch.threads, launch.shared_bytes >> 10, used.registers, used.stack_bytes);
  }
  if (!folder.empty()) step.save(folder, cubins);
}

void print_start_up_error(const RitzSetup& setup, const Plan& plan) {
  const auto runtime = std::make_shared<cuda::Runtime>(0);
  const cuda::Design design = cuda::allowed_designs(plan, emulator::kH100, setup.training).front();
  fmt::print(" gradient error {:.1e}",
             cuda::check_against_cpu(runtime, plan, design, setup.training));
}

/// On all the points. The sampling noise is the standard deviation of one step's gradient, from two
/// sets of points.
void print_trained_error(const RitzSetup& setup, const Plan& plan, std::int64_t steps) {
  Trainer trainer = setup.make_trainer();
  trainer.advance(steps);
  const auto gradient_of = [&](const std::unique_ptr<Backend>& backend) {
    backend->restore(trainer.state());
    return backend->gradient().gradient;
  };
  TrainingOptions options = setup.training;
  options.precision = Precision::mixed;
  const std::vector<double> actual =
      gradient_of(cuda::make_backend_on(std::make_shared<cuda::Runtime>(0), plan, options));
  options.precision = Precision::fp64;
  options.design.clear();
  const std::vector<double> expected = gradient_of(make_cpu_backend(plan, options));
  ++options.seed;
  const std::vector<double> redrawn = gradient_of(make_cpu_backend(plan, options));
  fmt::print(" gradient error {:.1e}, sampling noise {:.1e}", relative_error(actual, expected),
             relative_error(redrawn, expected) / std::sqrt(2));
}

void run(const Arguments& arguments) {
  const auto wanted = [](const std::vector<std::string>& list, std::string_view name) {
    return std::ranges::count(list, name) > 0;
  };
  std::vector<std::string> overrides = arguments.overrides;
  if (arguments.steps > 0) overrides.push_back(fmt::format("solver.steps={}", arguments.steps));
  for (const int example : arguments.examples) {
    const Problem problem =
        read_problem_file(fmt::format(BIRITZ_EXAMPLES "/example{}.json", example), overrides);
    for (const NetworkMethod method : kPaperMethods) {
      if (!wanted(arguments.methods, method.name)) continue;
      RitzSetup setup(problem, method, {.as_in_paper = true});
      setup.training.design = arguments.design;
      const Plan plan = make_plan(setup.loss(), setup.solver->networks());
      fmt::print("Example {} {:<6}", example, fmt::format("{}:", method.name));
      if (wanted(arguments.checks, "resources")) {
        const std::string cell = fmt::format("{}-{}", example, method.name);
        print_resources(setup, plan, arguments.keep.empty() ? "" : arguments.keep / cell);
      }
      if (wanted(arguments.checks, "gradient")) {
        arguments.steps > 0 ? print_trained_error(setup, plan, arguments.steps)
                            : print_start_up_error(setup, plan);
      }
      fmt::print("\n");
      std::fflush(stdout);
    }
  }
}

}  // namespace
}  // namespace biritz::testing

int main(int argc, char** argv) {
  biritz::testing::Arguments arguments;
  CLI::App app("Checks the fused CUDA kernels of the paper's cells, without a GPU.");
  app.add_option("--example", arguments.examples, "Default: all");
  app.add_option("--method", arguments.methods, "Default: all");
  app.add_option("--set", arguments.overrides, "Change a key of the problem");
  app.add_option("--check", arguments.checks, "Default: both")
      ->check(CLI::IsMember(arguments.checks));
  app.add_option("--steps", arguments.steps,
                 "First run the whole schedule on the CPU in this many steps");
  app.add_option("--design", arguments.design, "Default: the first that serves a cell");
  app.add_option("--keep", arguments.keep,
                 "Write what benchmarks/instructions counts to this folder");
  CLI11_PARSE(app, argc, argv);
  biritz::testing::run(arguments);
}
