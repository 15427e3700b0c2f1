// A build without the toolkit has this too, so that every build takes the same options.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "engine/cuda/cuda.h"
#include "engine/cuda/designs/design.h"
#include "engine/cuda/designs/fused/designs.h"
#include "engine/error.h"

namespace biritz {

std::vector<std::string> design_names() {
  // Taken while compiling, since such a build has none of the designs' code.
  constexpr auto kNames = std::apply(
      [](auto... fused) { return std::array{fused.name..., cuda::kLayered}; }, cuda::kFusedDesigns);
  return {kNames.begin(), kNames.end()};
}

std::vector<Precision> cuda::precisions_of(const std::string& design) {
  if (design == kLayered) return {Precision::fp32, Precision::fp64};
  return {Precision::mixed};
}

void check_design_name(const std::string& name) {
  const std::vector<std::string> names = design_names();
  if (name.empty() || std::ranges::count(names, name) > 0) return;
  throw InputError(
      fmt::format("unknown design \"{}\": use one of {}", name, fmt::join(names, ", ")));
}

}  // namespace biritz
