#include <cblas.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/commands/commands.h"
#include "apps/library/output/report.h"
#include "apps/library/run/console.h"
#include "engine/cuda/cuda.h"
#include "engine/device.h"
#include "engine/machine/hardware.h"
#include "solvers/storage/model_file.h"

namespace biritz::app {

std::string describe_machine(const CommonOptions& common) {
  const cuda::Inventory gpus = cuda::survey();
  std::string text = fmt::format("biritz {}\n", BIRITZ_VERSION);
  const auto add = [&](std::string_view name, const auto& value) {
    text += fmt::format("{:<14}{}\n", name, value);
  };
  add("Device", to_string(choose_device(common.device).device));
  add("CPU", hardware_name({}));
  if (gpus.devices.empty()) add("GPU", "none: " + gpus.why_none);
  for (std::size_t i = 0; i < gpus.devices.size(); ++i) {
    const std::string& obstacle = gpus.fitness[i].obstacle;
    add(fmt::format("cuda:{}", i), obstacle.empty() ? gpus.devices[i] : obstacle);
  }
  add("SIMD target", simd_target());
  add("Threads", resolve_threads(common.threads));
  add("BLAS", openblas_get_config());
  add("BLAS kernel", openblas_get_corename());
  add("Model format", kFormatVersion);
  return text;
}

int run_info(const CommonOptions& common) {
  if (!common.json) {
    print_output(describe_machine(common));
    return kExitSuccess;
  }
  const cuda::Inventory gpus = cuda::survey();
  print_output(json_text({{"version", BIRITZ_VERSION},
                          {"format_version", kFormatVersion},
                          {"device", to_string(choose_device(common.device).device)},
                          {"cpu", hardware_name({})},
                          {"gpus", gpus.devices},
                          {"why_no_gpu", gpus.why_none},
                          {"simd_target", simd_target()},
                          {"threads", resolve_threads(common.threads)},
                          {"blas", openblas_get_config()},
                          {"blas_kernel", openblas_get_corename()}}));
  return kExitSuccess;
}

}  // namespace biritz::app
