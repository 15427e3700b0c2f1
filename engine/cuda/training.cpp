// From a plan to a checked back end on a GPU.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <vector>

#include "engine/cuda/backend.h"
#include "engine/cuda/cuda.h"
#include "engine/cuda/runtime.h"
#include "engine/cuda/start_up_check.h"
#include "engine/error.h"
#include "engine/machine/device_policy.h"

namespace biritz::cuda {
namespace {

std::unique_ptr<Backend> make_checked(const std::shared_ptr<Runtime>& runtime, const Plan& plan,
                                      const Design& design, const TrainingOptions& options) {
  runtime->annotate("biritz start-up check", [&] {
    check_against_cpu(runtime, plan, design, options);
    if (!options.eager) check_replay(runtime, plan, design, options);
  });
  return make_backend_on(runtime, plan, design, options);
}

}  // namespace

std::vector<std::string> designs_to_try(const Plan& plan, const TrainingOptions& options) {
  const Ranks& ranks = options.ranks;
  Limits limits;
  together(ranks, [&] { limits = open_gpu(options.device.index)->limits(); });
  std::vector<std::string> names;
  for (const Design& design : allowed_designs(plan, limits, options)) {
    names.push_back(design.name());
  }
  // Each rank's card has its own list, but all lists are in one order.
  for (const std::string& list : ranks.gather(fmt::format(" {} ", fmt::join(names, " ")))) {
    std::erase_if(names, [&](const std::string& name) {
      return list.find(" " + name + " ") == std::string::npos;
    });
  }
  if (names.empty()) throw InputError("no design serves the GPUs of all the ranks");
  return names;
}

std::unique_ptr<Backend> make_backend(const Plan& plan, const TrainingOptions& options) {
  std::shared_ptr<Runtime> runtime;
  Design design;
  together(options.ranks, [&] {
    runtime = open_gpu(options.device.index);
    design = allowed_designs(plan, runtime->limits(), options).front();
    compile_side_by_side(design.sources(plan, options), runtime->limits().architecture);
    if (options.ranks.size() == 1) return;
    // A rank that failed among the others would leave them waiting in a sum, so each rehearses its
    // share alone.
    TrainingOptions alone = options;
    alone.threads = options.ranks.threads(options.threads);
    alone.ranks = {};
    make_checked(runtime, largest_share_of(plan, options.ranks), design, alone);
  });
  return make_checked(runtime, plan, design, options);
}

void compile_kernels(const Plan& plan, const TrainingOptions& options) {
  const Limits limits = limits_of(options.device.index);
  compile_side_by_side(allowed_designs(plan, limits, options).front().sources(plan, options),
                       limits.architecture);
}

}  // namespace biritz::cuda
