#include "apps/library/output/plate_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "apps/library/output/text_table.h"
#include "solvers/formula/spelling.h"
#include "solvers/problem/reading/values.h"

namespace biritz::app {
namespace {

using nlohmann::ordered_json;

constexpr std::size_t kMostPlacesListed = 4;

/// An extreme is flat, so its place has far fewer sure digits than its value.
Point rounded(Point place, double domain_size) {
  const double unit = std::pow(10.0, std::floor(std::log10(domain_size)) - 4);
  for (double& coordinate : place) coordinate = std::round(coordinate / unit) * unit + 0.0;
  return place;
}

std::string place_in_words(const Extreme& extreme, double domain_size) {
  return point_in_words(rounded(extreme.at, domain_size)) +
         (extreme.load_case.empty() ? "" : " under " + extreme.load_case);
}

/// One line for each set of quantities that have the same `places`. `format` takes the two lists.
void add_notes_on(const std::vector<QuantityRange>& ranges,
                  std::vector<Singularity> QuantityRange::* places,
                  fmt::format_string<std::string, const std::string&> format,
                  std::vector<std::string>& lines) {
  std::map<std::string, std::vector<std::string>> quantities_at;
  for (const QuantityRange& range : ranges) {
    std::vector<std::string> words;
    for (const Singularity& place : range.*places) {
      words.push_back(fmt::format("{} at {}", place.reason, point_in_words(place.at)));
      if (places == &QuantityRange::left_out)
        words.back().insert(0, fmt::format("{:.2g} of ", place.swing_radius));
    }
    if (!words.empty()) quantities_at[in_words(words, kMostPlacesListed)].push_back(range.quantity);
  }
  for (const auto& [words, quantities] : quantities_at)
    lines.push_back(fmt::format(format, fmt::to_string(fmt::join(quantities, ", ")), words));
}

std::vector<std::string> notes_on_extremes(const std::vector<QuantityRange>& ranges,
                                           double domain_size) {
  std::vector<std::string> lines;
  add_notes_on(ranges, &QuantityRange::unbounded, "Thin-plate theory has no finite {} near {}.",
               lines);
  add_notes_on(ranges, &QuantityRange::left_out,
               "The extremes of {} leave out where they settle on no value, within {}.", lines);
  std::vector<std::string> rough;
  for (const QuantityRange& range : ranges) {
    for (const Extreme& extreme : range.unconverged) {
      const std::string words = fmt::format("{} (roughly {:.2g}) at {}", range.quantity,
                                            extreme.value, place_in_words(extreme, domain_size));
      // The true extreme and the design value may be one point.
      if (std::ranges::count(rough, words) == 0) rough.push_back(words);
    }
  }
  if (!rough.empty()) {
    lines.push_back(fmt::format("Not converged: {}. A smaller solver.tolerance may help.",
                                in_words(rough, kMostPlacesListed)));
  }
  return lines;
}

Section reactions_section(const PlateSummary& plate, double domain_size) {
  std::vector<TextRow> rows{{"reaction", "force"}};
  std::vector<std::string> joints;
  for (const auto& [name, force, shared_at] : plate.reactions) {
    rows.push_back({name, number_text(force)});
    for (const Point& at : shared_at) {
      const std::string words = point_in_words(rounded(at, domain_size));
      if (std::ranges::count(joints, words) == 0) joints.push_back(words);
    }
  }
  std::vector<std::string> corners;
  corners.reserve(plate.corner_forces.size());
  for (const auto& [at, force] : plate.corner_forces) {
    corners.push_back(
        fmt::format("{} at {}", number_text(force), point_in_words(rounded(at, domain_size))));
  }
  std::vector<std::string> notes;
  if (!corners.empty()) {
    notes.push_back(
        fmt::format("These include the corner forces {}.", in_words(corners, kMostPlacesListed)));
  }
  if (!joints.empty()) {
    notes.push_back(
        fmt::format("The supports that meet at {} share the force there equally: the theory gives "
                    "only its sum.",
                    in_words(joints, kMostPlacesListed)));
  }
  notes.push_back(fmt::format("Total load {}, total reaction {}", number_text(plate.total_load),
                              number_text(plate.total_reaction)));
  return {"Reactions", rows, notes};
}

Section cuts_section(const std::vector<CutForces>& cuts) {
  Section section{"Cuts", {{"cut", "length", "force", "total", "min", "max"}}};
  const auto text_of = [](const std::optional<Extreme>& extreme) {
    return extreme ? number_text(extreme->value) : kNotConverged;
  };
  for (const CutForces& cut : cuts) {
    for (const CutQuantity& each : cut.quantities) {
      const std::string mark = each.unbounded.empty() ? "" : " *";
      if (!mark.empty())
        section.notes = {
            "* Its extremes keep the design distance from singular points on the cut."};
      section.table.push_back({cut.name, number_text(cut.length), each.quantity + mark,
                               each.total ? number_text(*each.total) : "not known",
                               text_of(each.min), text_of(each.max)});
    }
  }
  return section;
}

ordered_json places_json(const std::vector<Singularity>& singularities) {
  ordered_json places = ordered_json::array();
  for (const Singularity& place : singularities)
    places.push_back({{"at", place.at}, {"reason", place.reason}});
  return places;
}

ordered_json cut_json(const CutForces& cut) {
  const auto& [start, end] = cut.line;
  ordered_json json{{"name", cut.name},
                    {"from", {start.x, start.y}},
                    {"to", {end.x, end.y}},
                    {"length", cut.length}};
  for (const CutQuantity& each : cut.quantities) {
    json[each.quantity] = {{"total", each.total.value_or(NAN)},
                           {"min", extreme_json(each.min)},
                           {"max", extreme_json(each.max)},
                           {"unbounded", places_json(each.unbounded)},
                           {"values", each.values}};
  }
  json["distances"] = cut.distances;
  return json;
}

}  // namespace

ordered_json extreme_json(const std::optional<Extreme>& extreme) {
  if (!extreme) return nullptr;
  ordered_json json{{"value", extreme->value}};
  if (!extreme->at.empty()) json["at"] = extreme->at;
  if (!extreme->load_case.empty()) json["case"] = extreme->load_case;
  return json;
}

ordered_json extremes_json(const std::vector<QuantityRange>& ranges) {
  ordered_json extremes;
  for (const QuantityRange& range : ranges) {
    ordered_json& entry = extremes[range.quantity] = {{"min", extreme_json(range.min)},
                                                      {"max", extreme_json(range.max)},
                                                      {"unbounded", places_json(range.unbounded)}};
    if (const auto& design = range.design) {
      entry["design"] = {{"distance", design->distance},
                         {"min", extreme_json(design->min)},
                         {"max", extreme_json(design->max)}};
    }
    for (const Extreme& rough : range.unconverged) {
      entry[kUnconvergedKey].push_back({{"at", rough.at}, {"roughly", rough.value}});
      if (!rough.load_case.empty()) entry[kUnconvergedKey].back()["case"] = rough.load_case;
    }
    for (const Singularity& place : range.left_out) {
      entry["left_out"].push_back(
          {{"at", place.at}, {"radius", place.swing_radius}, {"reason", place.reason}});
    }
  }
  return extremes;
}

ordered_json to_json(const PlateSummary& plate) {
  ordered_json reactions = ordered_json::array();
  for (const auto& [name, force, shared_at] : plate.reactions) {
    reactions.push_back({{"name", name}, {"force", force}});
    if (!shared_at.empty()) reactions.back()["shared_at"] = shared_at;
  }
  ordered_json corner_forces = ordered_json::array();
  for (const auto& [at, force] : plate.corner_forces)
    corner_forces.push_back({{"at", at}, {"force", force}});
  ordered_json json{{"extremes", extremes_json(plate.ranges)},
                    {"reactions", reactions},
                    {"corner_forces", corner_forces},
                    {"total_load", plate.total_load},
                    {"total_reaction", plate.total_reaction}};
  for (const CutForces& cut : plate.cuts) json["cuts"].push_back(cut_json(cut));
  return json;
}

Sections extremes_sections(const std::vector<QuantityRange>& ranges, double domain_size) {
  std::vector<TextRow> rows{{"extremes", "min", "at", "max", "at"}};
  std::vector<TextRow> design_rows{{"design values", "min", "at", "max", "at"}};
  const auto add = [&](TextRow& row, const std::optional<Extreme>& extreme, bool is_unbounded) {
    const char* missing = is_unbounded ? kUnbounded : kNotConverged;
    row.push_back(extreme ? number_text(extreme->value) : missing);
    row.push_back(extreme ? place_in_words(*extreme, domain_size) : "");
  };
  std::string design;
  for (const QuantityRange& range : ranges) {
    add(rows.emplace_back(TextRow{range.quantity}), range.min, range.is_unbounded[0]);
    add(rows.back(), range.max, range.is_unbounded[1]);
    if (!range.design) continue;
    add(design_rows.emplace_back(TextRow{range.quantity}), range.design->min, false);
    add(design_rows.back(), range.design->max, false);
    design = fmt::format("These are the extremes at {:g} or more from those places.",
                         range.design->distance);
  }
  Sections sections{{"Extremes", rows, notes_on_extremes(ranges, domain_size)}};
  if (!design.empty()) sections.push_back({"Design values", design_rows, {design}});
  return sections;
}

Sections plate_sections(const PlateSummary& plate, double domain_size) {
  Sections sections = extremes_sections(plate.ranges, domain_size);
  sections.push_back(reactions_section(plate, domain_size));
  if (!plate.cuts.empty()) sections.push_back(cuts_section(plate.cuts));
  return sections;
}

}  // namespace biritz::app
