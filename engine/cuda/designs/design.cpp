#include "engine/cuda/designs/design.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/cuda/designs/fused/designs.h"
#include "engine/cuda/designs/fused/fused_path.h"
#include "engine/cuda/designs/layered_path.h"
#include "engine/cuda/phases/layered_terms.h"
#include "engine/error.h"

namespace biritz::cuda {

std::string Design::name() const { return fused ? fused->name : kLayered; }

double Design::step_bytes(const Plan& plan) const {
  return fused ? fused_step_bytes(plan, *fused) : layered_step_bytes(plan, type);
}

std::vector<std::string> Design::sources(const Plan& plan, const TrainingOptions& options) const {
  std::vector<std::string> all =
      fused ? fused_sources(plan, *fused, options.ranks)
            : LayeredTerms::sources(plan, type, LayeredTerms::Result::mean);
  all.push_back(Sampling::source(plan, options.adam, type));
  return all;
}

std::unique_ptr<Path> Design::make_path(const PathContext& context) const {
  return fused ? make_fused_path(context, *fused) : make_layered_path(context);
}

Candidates candidates(const Plan& plan, const Limits& limits, Precision precision) {
  Candidates found;
  if (precision == Precision::fp32 || precision == Precision::fp64) {
    for (const NamedDesign& fused : kFusedDesigns) {
      found.misfits.push_back({fused.name, "it works in mixed precision only"});
    }
  } else {
    FusedChoice choice = design_fused(plan, limits);
    for (FusedDesign& fused : choice.designs) found.designs.push_back({.fused = std::move(fused)});
    found.misfits = std::move(choice.misfits);
  }
  if (precision == Precision::mixed) {
    found.misfits.push_back({kLayered, "it works in fp32 and fp64 only"});
  } else {
    found.designs.push_back(
        {.type = precision == Precision::fp64 ? DataType::fp64 : DataType::fp32});
  }
  return found;
}

std::vector<Design> allowed_designs(const Plan& plan, const Limits& limits,
                                    const TrainingOptions& options) {
  if (plan.terms.empty()) throw InputError("the loss has no terms");
  check_design_name(options.design);
  auto [designs, misfits] =
      candidates(largest_share_of(plan, options.ranks), limits, options.precision);
  const auto why_not = [&all = misfits](const std::string& name) {
    return std::ranges::find(all, name, &Misfit::name)->why;
  };
  if (!options.design.empty()) {
    const auto pinned = std::ranges::find(designs, options.design, &Design::name);
    if (pinned != designs.end()) return {std::move(*pinned)};
    throw InputError(fmt::format("the design {} is not possible here: {}", options.design,
                                 why_not(options.design)));
  }
  // The last fused design asks the least.
  if (designs.empty()) {
    throw InputError(fmt::format("mixed precision is not possible here: {}; use fp32",
                                 why_not(kFusedDesigns.back().name)));
  }
  std::ranges::stable_partition(
      designs, [&](const Design& design) { return design.name() == options.preferred_design; });
  return designs;
}

Plan largest_share_of(Plan plan, const Ranks& ranks) {
  for (PlannedTerm& term : plan.terms)
    term.count = divide_up<std::int64_t>(term.count, ranks.size());
  return plan;
}

}  // namespace biritz::cuda
