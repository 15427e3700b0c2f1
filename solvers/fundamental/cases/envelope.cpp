#include "solvers/fundamental/cases/envelope.h"

#include <algorithm>
#include <cmath>

namespace biritz {
namespace {

void add_places(const std::vector<Singularity>& places, std::vector<Singularity>& all) {
  for (const Singularity& place : places) {
    if (std::ranges::count(all, place.at, &Singularity::at) == 0) all.push_back(place);
  }
}

/// One side of one quantity. A rough value that withholds it goes into `unconverged`.
std::optional<Extreme> governing(std::span<const CaseSummary> cases, std::size_t quantity,
                                 double sign, bool is_design,
                                 std::vector<RoughExtreme>& unconverged) {
  std::optional<Extreme> best;
  std::optional<RoughExtreme> rival;
  for (const auto& [name, summary] : cases) {
    const QuantityRange& range = summary->ranges[quantity];
    const bool reads_design = is_design && range.design;
    const std::optional<Extreme>& own = reads_design
                                            ? (sign < 0 ? range.design->min : range.design->max)
                                            : (sign < 0 ? range.min : range.max);
    if (own && (!best || sign * own->value > sign * best->value))
      best = {own->value, own->at, name};
    for (const RoughExtreme& rough : range.unconverged) {
      if (rough.sign != sign || rough.is_design != reads_design) continue;
      if (!rival || rough.reach > rival->reach)
        rival = {{rough.value, rough.at, name}, sign, rough.reach, is_design};
    }
  }
  if (!rival || (best && rival->reach < sign * best->value)) return best;
  unconverged.push_back(*rival);
  return std::nullopt;
}

QuantityRange range_over(std::span<const CaseSummary> cases, std::size_t quantity) {
  QuantityRange all{cases[0].summary->ranges[quantity].quantity};
  for (const CaseSummary& each : cases) {
    const QuantityRange& range = each.summary->ranges[quantity];
    add_places(range.unbounded, all.unbounded);
    add_places(range.left_out, all.left_out);
    for (int side = 0; side < 2; ++side)
      all.is_unbounded[side] = all.is_unbounded[side] || range.is_unbounded[side];
    if (range.design) all.design = DesignRange{range.design->distance};
  }
  if (!all.is_unbounded[0]) all.min = governing(cases, quantity, -1, false, all.unconverged);
  if (!all.is_unbounded[1]) all.max = governing(cases, quantity, 1, false, all.unconverged);
  if (!all.design) return all;
  all.design->min = governing(cases, quantity, -1, true, all.unconverged);
  all.design->max = governing(cases, quantity, 1, true, all.unconverged);
  return all;
}

}  // namespace

Envelope envelope_of(std::span<const CaseSummary> cases) {
  const PlateSummary& first = *cases[0].summary;
  Envelope envelope;
  for (std::size_t quantity = 0; quantity < first.ranges.size(); ++quantity)
    envelope.ranges.push_back(range_over(cases, quantity));
  for (std::size_t i = 0; i < first.reactions.size(); ++i) {
    ReactionRange& range = envelope.reactions.emplace_back(
        ReactionRange{first.reactions[i].name, {INFINITY}, {-INFINITY}});
    for (const auto& [name, summary] : cases) {
      const double force = summary->reactions[i].force;
      if (force < range.min.value) range.min = {force, {}, name};
      if (force > range.max.value) range.max = {force, {}, name};
    }
  }
  return envelope;
}

}  // namespace biritz
