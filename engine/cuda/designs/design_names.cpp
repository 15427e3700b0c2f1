// A build without the toolkit has this too, so that every build takes the same options.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/cuda/cuda.h"
#include "engine/cuda/designs/design.h"
#include "engine/error.h"

namespace biritz::cuda {

std::vector<std::string> design_names() {
  std::vector<std::string> names(kFusedDesigns.begin(), kFusedDesigns.end());
  names.emplace_back(kLayered);
  return names;
}

std::vector<Precision> precisions_of(const std::string& design) {
  if (design == kLayered) return {Precision::fp32, Precision::fp64};
  return {Precision::mixed};
}

void check_design_name(const std::string& name) {
  const std::vector<std::string> names = design_names();
  if (name.empty() || std::ranges::count(names, name) > 0) return;
  throw InputError(
      fmt::format("unknown design \"{}\": use one of {}", name, fmt::join(names, ", ")));
}

}  // namespace biritz::cuda
