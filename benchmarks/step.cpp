// Times whole training steps, beside a large matrix product on the same device and threads.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "benchmarks/baselines/baseline.h"
#include "benchmarks/sgemm_rate.h"
#include "embedded/examples.h"
#include "engine/error.h"
#include "engine/machine/hardware.h"
#include "engine/machine/step_timing.h"
#include "solvers/neural/energy/ritz_setup.h"
#include "solvers/problem/reader.h"

namespace biritz {
namespace {

using Row = nlohmann::ordered_json;

struct Arguments {
  std::vector<int> examples;
  std::vector<std::string> configs;
  std::vector<std::string> methods;
  std::vector<std::string> overrides;
  std::string device = "auto";
  std::string design;
  int threads = 0;
  double seconds = 1;
  bool eager = false;
  bool json = false;
  bool libtorch = true;
  bool jax = false;
  bool quiet = false;
};

/// One of the paper's examples, or else a problem file.
struct Source {
  int example = 0;
  std::string config;

  [[nodiscard]] Problem read(const std::vector<std::string>& overrides) const {
    if (example == 0) return read_problem_file(config, overrides);
    const std::string name = fmt::format("example{}.json", example);
    return read_problem(embedded::examples().at(name), name, overrides);
  }
};

std::vector<Source> sources_of(const Arguments& arguments) {
  std::vector<Source> sources;
  sources.reserve(arguments.examples.size() + arguments.configs.size());
  for (const int example : arguments.examples) sources.push_back({.example = example});
  for (const std::string& config : arguments.configs) sources.push_back({.config = config});
  return sources.empty() ? std::vector<Source>{{1}, {2}, {3}, {4}} : sources;
}

/// Those on the command line, or else the file's own, or else all four.
std::vector<NetworkMethod> methods_for(const Problem& problem, const Arguments& arguments) {
  std::vector<NetworkMethod> all(kPaperMethods.begin(), kPaperMethods.end());
  std::vector<NetworkMethod> chosen;
  std::ranges::copy_if(all, std::back_inserter(chosen), [&](NetworkMethod method) {
    return arguments.methods.empty() ? method.name == problem.solver.method
                                     : std::ranges::count(arguments.methods, method.name) > 0;
  });
  return chosen.empty() ? all : chosen;
}

/// Those that were asked for and that this build has.
std::vector<Baseline> baselines_for(const Arguments& arguments) {
  std::vector<Baseline> baselines;
  if (const auto found = libtorch_baseline(); found && arguments.libtorch)
    baselines.push_back(*found);
  if (const auto found = jax_baseline(); found && arguments.jax) baselines.push_back(*found);
  return baselines;
}

Row measure(const Source& source, const Problem& problem, NetworkMethod method,
            const SolveOptions& options, const std::vector<Baseline>& baselines,
            double budget_seconds) {
  const RitzSetup setup(problem, method, options);
  Trainer trainer = setup.make_trainer();
  const double seconds =
      seconds_per_step([&](std::int64_t steps) { trainer.advance(steps); }, budget_seconds);
  Row row{{"example", source.example},
          {"method", method.name},
          {"device", to_string(options.device)},
          {"path", trainer.path()},
          {"design", trainer.design().empty() ? Row() : Row(trainer.design())},
          {"threads", setup.training.threads},
          {"microseconds", 1e6 * seconds},
          {"gflops", trainer.step_flops() / seconds / 1e9},
          {"sgemm_gflops", sgemm_gflops(options.device, setup.training.threads)}};
  if (source.example == 0) row["config"] = source.config;
  for (const Baseline& baseline : baselines) {
    Row report = measure_baseline(baseline, setup, budget_seconds);
    row[baseline.name + "_microseconds"] = report["microseconds"];
    row[baseline.name] = report;
  }
  return row;
}

void print_header(const SolveOptions& options, const std::vector<Baseline>& baselines) {
  fmt::print("{} ({}), {} threads, {}, OpenBLAS kernel {}\n\n", to_string(options.device),
             hardware_name(options.device), resolve_threads(options.threads), simd_target(),
             blas_kernel());
  fmt::print("{:<16} {:<6} {:<26} {:>12} {:>9} {:>9} {:>9}", "problem", "method", "path", "µs/step",
             "GFLOP/s", "sgemm", "of sgemm");
  for (const Baseline& baseline : baselines) {
    fmt::print(" {:>12} {:>6}", baseline.name + " µs", "ratio");
  }
  fmt::print("\n");
}

void print_row(const Problem& problem, const Row& row, const std::vector<Baseline>& baselines) {
  const double gflops = row["gflops"];
  const double sgemm = row["sgemm_gflops"];
  fmt::print("{:<16} {:<6} {:<26} {:>12.1f} {:>9.1f} {:>9.1f} {:>8.0f}%", problem.file_name,
             row["method"].get<std::string>(), row["path"].get<std::string>(),
             row["microseconds"].get<double>(), gflops, sgemm, 100 * gflops / sgemm);
  for (const Baseline& baseline : baselines) {
    const Row& time = row[baseline.name + "_microseconds"];
    if (time.is_null()) {
      fmt::print(" {:>12} {:>6}", "failed", "");
    } else {
      fmt::print(" {:>12.1f} {:>6.2f}", time.get<double>(),
                 time.get<double>() / row["microseconds"].get<double>());
    }
  }
  fmt::print("\n");
  std::fflush(stdout);
}

/// With "all", a design that does not serve a cell, or that fails, gets a note in place of a row.
void for_each_design(const Arguments& arguments, SolveOptions options,
                     const std::function<void(const SolveOptions&)>& time) {
  if (arguments.design != "all") {
    options.design = arguments.design;
    return time(options);
  }
  if (options.device.kind == Device::Kind::cpu) return time(options);
  for (const std::string& design : design_names()) {
    options.design = design;
    try {
      time(options);
    } catch (const InputError& misfit) {
      options.on_note(misfit.what());
    } catch (const DeviceFailure& failure) {
      fmt::print(stderr, "the design {} failed: {}\n", design, failure.what());
    }
  }
}

void run(const Arguments& arguments) {
  const DeviceChoice choice = choose_device(arguments.device);
  SolveOptions options{
      .device = choice.device, .threads = arguments.threads, .eager = arguments.eager};
  options.on_note = [&](const std::string& note) {
    if (!arguments.quiet) fmt::print(stderr, "{}\n", note);
  };
  if (!choice.note.empty()) options.on_note(choice.note);
  const std::vector<Baseline> baselines = baselines_for(arguments);
  if (!arguments.json) print_header(options, baselines);
  Row rows = Row::array();
  for (const Source& source : sources_of(arguments)) {
    const Problem problem = source.read(arguments.overrides);
    options.as_in_paper = source.example != 0;
    for (const NetworkMethod method : methods_for(problem, arguments)) {
      // The baselines are the same for every design.
      std::vector<Baseline> untimed = baselines;
      for_each_design(arguments, options, [&](const SolveOptions& chosen) {
        rows.push_back(measure(source, problem, method, chosen, untimed, arguments.seconds));
        if (!arguments.json) print_row(problem, rows.back(), untimed);
        untimed.clear();
      });
    }
  }
  if (arguments.json) fmt::print("{}\n", rows.dump(2, ' ', false, Row::error_handler_t::replace));
}

void add_options(CLI::App& app, Arguments& arguments) {
  app.add_option("--example", arguments.examples, "The paper's examples (default: all)")
      ->check(CLI::Range(1, 4));
  app.add_option("--config", arguments.configs, "Problem files");
  app.add_option("--method", arguments.methods, "Default: the file's method, or all four")
      ->transform(CLI::IsMember({"drm", "fdrm", "cdnn", "fcdnn"}, CLI::ignore_case));
  app.add_option("--set", arguments.overrides, "Change a key, such as solver.widths=[64,64]")
      ->allow_extra_args(false);
  app.add_option_function<std::string>(
      "--seed",
      [&](const std::string& seed) { arguments.overrides.push_back("solver.seed=" + seed); },
      "Of the weights and the points");
  app.add_option("--device", arguments.device, "auto, cpu or cuda[:N]");
  app.add_option("--design", arguments.design,
                 "A CUDA design, or all (default: the rule's choice)");
  app.add_option("--threads", arguments.threads, "Default: all cores")->check(CLI::Range(1, 1024));
  app.add_option("--seconds", arguments.seconds, "Time spent on each row")
      ->check(CLI::PositiveNumber);
  app.add_flag("--eager", arguments.eager, "Launch CUDA kernels outside a graph, for profilers");
  app.add_flag("--libtorch,!--no-libtorch", arguments.libtorch,
               "Time LibTorch too, if benchmarks/compare has set it up (default)");
  app.add_flag("--jax,!--no-jax", arguments.jax,
               "Time JAX too, if benchmarks/compare has set it up");
  app.add_flag("--json", arguments.json, "Print an array with one object for each row");
  app.add_flag("--quiet", arguments.quiet, "Print no notes");
}

}  // namespace
}  // namespace biritz

int main(int argc, char** argv) {
  biritz::restart_if_blas_kernel_is_slow(argv);
  CLI::App app("Times a whole training step: sampling, gradient and Adam.");
  biritz::Arguments arguments;
  biritz::add_options(app, arguments);
  try {
    app.parse(argc, argv);
    biritz::run(arguments);
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return dynamic_cast<const biritz::InputError*>(&error) != nullptr ? 2 : 1;
  }
}
