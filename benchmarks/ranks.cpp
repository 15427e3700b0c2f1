// Times the paper's four methods on one rank and on all, with one thread each:
//
//   mpirun -n 2 build/benchmarks/ranks examples/example3.json [DEVICE]

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "engine/error.h"
#include "engine/machine/hardware.h"
#include "engine/machine/step_timing.h"
#include "engine/machine/stopwatch.h"
#include "engine/ranks/world.h"
#include "solvers/neural/energy/ritz_setup.h"
#include "solvers/problem/reader.h"

namespace biritz {
namespace {

constexpr int kRounds = 9;
constexpr double kSecondsAlone = 0.5;
constexpr int kSumsInRound = 100;

/// Rank 0's time for the work, which all start together.
double seconds_of(const Ranks& ranks, const std::function<void()>& work) {
  double nothing = 0;
  ranks.sum({&nothing, 1});
  const Stopwatch watch;
  work();
  return ranks.of_first(watch.seconds());
}

/// One rank and all ranks take turns, so that a machine's slow spells hit both.
std::string scaling_row(const Problem& problem, NetworkMethod method, const SolveOptions& options) {
  const Ranks& ranks = options.ranks;
  RitzSetup setup(problem, method, options);
  Trainer together = setup.make_trainer();
  setup.training.ranks = {};
  std::optional<Trainer> alone;
  if (ranks.rank() == 0) alone = setup.make_trainer();
  std::vector<float> gradient(together.state().parameters.size());

  std::int64_t steps = 1;
  const auto time_alone = [&] {
    return seconds_of(ranks, [&] {
      if (alone) alone->advance(steps);
    });
  };
  while (time_alone() < kSecondsAlone / std::sqrt(2)) steps *= 2;
  together.advance(steps);

  std::vector<double> one;
  std::vector<double> all;
  std::vector<double> sums;
  for (int round = 0; round < kRounds; ++round) {
    one.push_back(time_alone() / static_cast<double>(steps));
    all.push_back(seconds_of(ranks, [&] { together.advance(steps); }) / static_cast<double>(steps));
    sums.push_back(seconds_of(ranks, [&] {
      for (int i = 0; i < kSumsInRound; ++i) ranks.sum(gradient);
    }));
  }
  return fmt::format("| {} | {} | {:.3g} | {:.3g} | {:.2f} | {:.0f} |\n", method.name,
                     gradient.size(), 1e3 * median_of(one), 1e3 * median_of(all),
                     median_of(one) / median_of(all), 1e6 * median_of(sums) / kSumsInRound);
}

void print_scaling(const std::vector<std::string>& arguments) {
  const Ranks& ranks = join_ranks();
  if (ranks.size() < 2 || arguments.empty() || arguments.size() > 2) {
    throw InputError("usage: mpirun -n RANKS ranks PROBLEM.json [cpu|cuda]");
  }
  const Problem problem = read_problem_file(arguments[0]);
  const std::string device = arguments.size() > 1 ? arguments[1] : "cpu";
  const SolveOptions options{.device = choose_device(device, ranks.local_rank()).device,
                             .threads = 1,
                             .as_in_paper = true,
                             .ranks = ranks};
  std::string table = fmt::format(
      "{} on {}\n\n| Method | Parameters | 1 rank, ms | {} ranks, ms | Speed-up | MPI's sum, µs |\n"
      "| --- | --- | --- | --- | --- | --- |\n",
      arguments[0], hardware_name(options.device), ranks.size());
  for (const NetworkMethod method : kPaperMethods) {
    table += scaling_row(problem, method, options);
  }
  if (ranks.rank() == 0) fmt::print("{}", table);
}

}  // namespace
}  // namespace biritz

int main(int argc, char** argv) {
  try {
    biritz::print_scaling({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
