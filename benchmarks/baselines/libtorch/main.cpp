// The LibTorch baseline. benchmarks/baselines/baseline.h says how it is called.

#include <ATen/Parallel.h>
#include <malloc.h>
#include <sys/resource.h>
#include <torch/cuda.h>
#include <torch/version.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <limits>
#include <nlohmann/json.hpp>

#include "benchmarks/baselines/libtorch/cuda_graph.h"
#include "benchmarks/baselines/libtorch/steps.h"
#include "engine/machine/step_timing.h"

namespace biritz::libtorch {
namespace {

struct Variant {
  std::string name;
  std::function<Step(const Workload&)> make_step;
  at::ScalarType type = at::kFloat;
  bool graph = false;  ///< Replays a CUDA graph, and allows TF32.
};

std::vector<Variant> variants_for(c10::Device device) {
  std::vector<Variant> variants{{"double backward", plain_step}};
  if (device.is_cuda()) {
    variants.insert(variants.end(),
                    {{"two passes, TF32, graph", two_pass_step, at::kFloat, true},
                     {"one pass, TF32, graph", one_pass_step, at::kFloat, true},
                     {"two passes, bfloat16, graph", two_pass_step, at::kBFloat16, true},
                     {"one pass, bfloat16, graph", one_pass_step, at::kBFloat16, true}});
    return variants;
  }
  variants.insert(variants.end(), {{"two passes", two_pass_step}, {"one pass", one_pass_step}});
  for (const int size : {256, 1024, 4096}) {
    variants.push_back({"tiles of " + std::to_string(size),
                        [size](const Workload& workload) { return tiled_step(workload, size); }});
  }
  return variants;
}

void tune_for_cpu() {
  // Before any thread starts, so that all inherit it.
  at::globalContext().setFlushDenormal(true);
  // By default glibc hands large tensors back to the system, and each step faults them in again.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
  mallopt(M_TOP_PAD, 64 << 20);
  // A variant that needs too much then fails alone, where the system would kill the process.
  const rlim_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4 * 3;
  const rlimit limit{memory, memory};
  setrlimit(RLIMIT_DATA, &limit);
}

nlohmann::json check(const Variant& variant, const std::string& folder, c10::Device device) {
  const Workload workload = read_workload(folder, at::device(device).dtype(at::kDouble));
  Evaluation result = variant.make_step(workload)();
  for (at::Tensor& gradient : result.gradients) gradient = gradient.flatten();
  const at::Tensor gradient = at::cat(result.gradients).cpu();
  const double* first = gradient.data_ptr<double>();
  return {{"loss", result.loss.item<double>()},
          {"gradient", std::vector(first, first + gradient.numel())}};
}

nlohmann::json time(const Variant& variant, const std::string& folder, c10::Device device,
                    double budget_seconds) {
  const Workload workload = read_workload(folder, at::device(device).dtype(variant.type));
  at::globalContext().setAllowTF32CuBLAS(variant.graph);
  std::function<void()> step = variant.make_step(workload);
  if (variant.graph) step = capture_cuda_graph(step, device);
  const auto advance = [&](std::int64_t steps) {
    while (steps-- > 0) step();
    if (device.is_cuda()) torch::cuda::synchronize(device.index());
  };
  advance(1);  // The first is slow enough to mislead the choice of a batch.
  return {{"microseconds", 1e6 * seconds_per_step(advance, budget_seconds)}};
}

void run(const std::string& folder) {
  const auto request = nlohmann::json::parse(std::ifstream(folder + "/request.json"));
  const c10::Device device(request.at("device").get<std::string>());
  if (device.is_cpu()) tune_for_cpu();
  at::set_num_threads(request.at("threads"));

  nlohmann::json results = nlohmann::json::array();
  for (const Variant& variant : variants_for(device)) {
    nlohmann::json result;
    try {
      result = request.at("task") == "check" ? check(variant, folder, device)
                                             : time(variant, folder, device, request.at("seconds"));
    } catch (const c10::Error& error) {
      result["failure"] = error.what_without_backtrace();
    }
    result["name"] = variant.name;
    results.push_back(result);
  }
  std::ofstream(folder + "/reply.json")
      << nlohmann::json{{"version", TORCH_VERSION}, {"variants", results}};
}

}  // namespace
}  // namespace biritz::libtorch

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::invalid_argument("this program is run by benchmarks/step");
    biritz::libtorch::run(argv[1]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "LibTorch baseline: " << error.what() << '\n';
    return 1;
  }
}
