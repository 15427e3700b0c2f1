#include "solvers/problem/describe.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "solvers/formula/spelling.h"
#include "solvers/problem/reading/document.h"
#include "solvers/problem/reading/part_names.h"
#include "solvers/problem/reading/values.h"

namespace biritz {
namespace {

constexpr std::size_t kMostLines = 12;

std::string shape_in_words(const Shape& shape) {
  const int dimension = dimension_of(shape);
  if (const auto* box = std::get_if<Box>(&shape)) {
    if (dimension == 1) return fmt::format("the interval from {} to {}", box->min[0], box->max[0]);
    return fmt::format("a {} from {} to {}", dimension == 2 ? "rectangle" : "box",
                       point_in_words(box->min), point_in_words(box->max));
  }
  if (const auto* ball = std::get_if<Ball>(&shape)) {
    return fmt::format("a {} of radius {:.10g} about {}", dimension == 2 ? "disc" : "ball",
                       ball->radius, point_in_words(ball->center));
  }
  if (const auto* ellipse = std::get_if<Ellipse>(&shape)) {
    return fmt::format("an ellipse with radii {:.10g} and {:.10g} about {}", ellipse->radii.x,
                       ellipse->radii.y,
                       point_in_words(Point{ellipse->center.x, ellipse->center.y}));
  }
  const Box bounds = bounds_of(shape);
  return fmt::format("a polygon of {} vertices, between {} and {}",
                     std::get<Polygon>(shape).vertices.size(), point_in_words(bounds.min),
                     point_in_words(bounds.max));
}

/// Indented, and cut short where there are many.
std::string as_lines(const std::vector<std::string>& lines) {
  std::string text;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i == kMostLines) return text + fmt::format("  and {} more\n", lines.size() - i);
    text += "  " + lines[i] + '\n';
  }
  return text;
}

std::string describe_domain(const Domain& domain) {
  std::vector<std::string> holes;
  for (int index = 1; index <= std::ssize(domain.holes()); ++index) {
    holes.push_back(
        fmt::format("less {}, {}", domain.shape_name(index), shape_in_words(domain.shape(index))));
  }
  std::string text = fmt::format("Domain: in {}-D, {}\n{}", domain.dimension(),
                                 shape_in_words(domain.outer()), as_lines(holes));
  if (domain.dimension() == 1) return text;
  const bool is_flat = domain.dimension() == 2;
  return text + fmt::format("  {} {:.6g}, {} {:.6g}\n", is_flat ? "area" : "volume",
                            domain.volume(), is_flat ? "perimeter" : "surface",
                            domain.boundary_measure());
}

/// As the file gives it, or else where it comes from.
std::string datum_in_words(const JsonField& section, const std::string& key, bool is_derived) {
  const std::optional<JsonField> field = section.find(key);
  if (!field) return key + (is_derived ? " from the exact solution" : " = 0");
  return key + " = " + (field->is_text() ? in_quotes(field->text()) : field->formula());
}

std::string describe_plate(const Problem& problem, const JsonField& section) {
  const Plate& plate = problem.equation.plate;
  const bool is_beam = problem.dimension() == 1 && !plate.is_strip;
  std::string properties = is_beam ? fmt::format("rigidity D = EI = {:.6g}", plate.rigidity)
                                   : fmt::format("rigidity D = {:.6g}, Poisson's ratio {:g}",
                                                 plate.rigidity, plate.poisson_ratio);
  if (plate.thickness) properties += fmt::format(", thickness {:g}", *plate.thickness);
  if (is_beam) {
    properties += plate.section_modulus
                      ? fmt::format(", section modulus {:.6g}", *plate.section_modulus)
                      : ", no section and so no stress";
  }
  const char* kind = plate.is_strip ? "plate strip of unit width" : "plate";
  const std::string text =
      fmt::format("Equation: {}, D Δ²u + k u = load\n  {}, foundation k = {:g}\n  {}\n",
                  is_beam ? "beam (a plate in 1-D)" : kind, properties, plate.foundation,
                  datum_in_words(section, "load", problem.exact && plate.patch_loads.empty()));
  std::vector<std::string> loads;
  loads.reserve(plate.point_loads.size() + plate.patch_loads.size());
  for (const PointLoad& load : plate.point_loads) {
    loads.push_back(fmt::format("a force of {:g} at {}", load.force, point_in_words(load.at)));
  }
  const std::vector<JsonField> patches = section.items_at("patch_loads", plate.patch_loads.size());
  for (std::size_t i = 0; i < patches.size(); ++i) {
    loads.push_back(fmt::format("a patch {} on {}", datum_in_words(patches[i], "load", false),
                                shape_in_words(plate.patch_loads[i].region.outer())));
  }
  return text + as_lines(loads);
}

std::string describe_equation(const Problem& problem, const JsonField& section) {
  if (problem.is_plate()) return describe_plate(problem, section);
  constexpr std::array<const char*, kMaxOrder> kLeftSides = {"-Δu", "Δ²u",  "-Δ³u",
                                                             "Δ⁴u", "-Δ⁵u", "Δ⁶u"};
  return fmt::format("Equation: {}, {} = f\n  {}\n", problem.equation.name(),
                     kLeftSides.at(problem.equation.order - 1),
                     datum_in_words(section, "f", problem.exact.has_value()));
}

std::string describe_boundary(const Problem& problem, const JsonField& section) {
  const std::vector<JsonField> entries = section.items(problem.conditions.size() + 1);
  std::vector<std::string> lines;
  for (const BoundaryCondition& condition : problem.conditions) {
    std::vector<std::string> data;
    for (const std::string& key : condition.keys()) {
      data.push_back(datum_in_words(entries[condition.entry], key,
                                    problem.exact && !key.ends_with("stiffness")));
    }
    lines.push_back(fmt::format("{} on {}: {}", condition.type,
                                parts_in_words(problem.domain, condition.parts), in_words(data)));
  }
  return "Boundary:\n" + as_lines(lines);
}

}  // namespace

std::string describe(const Problem& problem) {
  // The formulas are shown as they were typed, which only the text keeps.
  const Document document(problem.text, {});
  const JsonField root = document.root();
  std::string text = describe_domain(problem.domain) +
                     describe_equation(problem, root.at("equation")) +
                     describe_boundary(problem, root.at("boundary"));
  if (problem.exact) text += "Exact solution: " + in_quotes(root.at("exact").formula()) + '\n';
  if (problem.reference) {
    const std::optional<JsonField> given = root.find("reference");
    text += fmt::format("Reference, only to compare with: {}\n",
                        given ? in_quotes((given->is_object() ? given->at("u") : *given).formula())
                              : "the table " + in_quotes(problem.reference->file));
  }
  std::vector<std::string> probes(problem.probes.size());
  std::ranges::transform(problem.probes, probes.begin(), point_in_words);
  if (!probes.empty()) text += "Probes: " + in_words(probes, 6) + '\n';
  return text;
}

}  // namespace biritz
