#include "solvers/problem/describe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <sstream>

#include "engine/graph/node.h"
#include "solvers/formula/spelling.h"
#include "solvers/formula/vector_calculus.h"
#include "solvers/problem/anchorage.h"
#include "solvers/problem/places.h"
#include "solvers/problem/printing.h"
#include "solvers/problem/reading/document.h"
#include "solvers/problem/reading/part_names.h"
#include "solvers/problem/reading/values.h"
#include "solvers/problem/residuals.h"
#include "solvers/problem/typed/read_typed.h"

namespace biritz {
namespace {

constexpr std::size_t kMostLines = 16;
constexpr std::size_t kLongestDatum = 2000;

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
  const auto& polygon = std::get<Polygon>(shape);
  const auto arcs = std::ranges::count_if(polygon.turns, [](double turn) { return turn != 0; });
  const auto sides = std::ssize(polygon.vertices);
  return fmt::format(
      "{}, between {} and {}",
      arcs == 0 ? fmt::format("a polygon of {} vertices", sides)
                : fmt::format("an outline of {} straight and {} curved pieces", sides - arcs, arcs),
      point_in_words(bounds.min), point_in_words(bounds.max));
}

std::string as_lines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += "  " + line + '\n';
  return text;
}

/// With each long run of indented lines cut short.
std::string abridged(const std::string& text) {
  std::istringstream lines(text + '\n');
  std::string kept;
  std::size_t run = 0;
  for (std::string line; std::getline(lines, line);) {
    const bool is_item = line.starts_with("  ");
    if (!is_item && run > kMostLines) kept += fmt::format("  and {} more\n", run - kMostLines);
    run = is_item ? run + 1 : 0;
    if (run <= kMostLines && !line.empty()) kept += line + '\n';
  }
  return kept;
}

std::string describe_domain(const Domain& domain) {
  std::vector<std::string> holes;
  for (int index = 1; index <= std::ssize(domain.holes()); ++index) {
    holes.push_back(
        fmt::format("less {}, {}", domain.shape_name(index), shape_in_words(domain.shape(index))));
  }
  std::string text =
      fmt::format("Domain: in {}-D, {}\n", domain.dimension(), shape_in_words(domain.outer()));
  if (domain.dimension() == 1) return text;
  const bool is_flat = domain.dimension() == 2;
  return text + fmt::format("  {} {:.6g}, {} {:.6g}\n{}", is_flat ? "area" : "volume",
                            domain.volume(), is_flat ? "perimeter" : "surface",
                            domain.boundary_measure(), as_lines(holes));
}

/// Those of polygons. The other shapes are described in full by their keys.
std::string describe_edges(const Domain& domain) {
  constexpr std::size_t kMostEdgesListed = 100;
  std::vector<std::string> lines;
  for (int index = 0; index < std::ssize(domain.parts()); ++index) {
    const Part& part = domain.parts()[index];
    if (!std::holds_alternative<Polygon>(domain.shape(part.shape))) continue;
    const Curve& edge = domain.curve(index);
    const auto place = [&](Vec2 at) {
      const double unit = std::pow(10.0, std::floor(std::log10(domain.size())) - 6);
      return point_in_words(
          Point{std::round(at.x / unit) * unit + 0.0, std::round(at.y / unit) * unit + 0.0});
    };
    lines.push_back(fmt::format(
        "{} from {} to {}{}", part.name, place(edge.start()), place(edge.end()),
        edge.is_straight() ? "" : fmt::format(", with a radius of {:g}", edge.tightest_radius())));
  }
  return lines.empty() || lines.size() > kMostEdgesListed ? "" : "Edges:\n" + as_lines(lines);
}

std::string as_typed(const JsonField& field) {
  return field.is_text() ? in_quotes(field.text(), kLongestDatum) : fmt::to_string(field.number());
}

std::string describe_constants(const JsonField& root) {
  const std::optional<JsonField> constants = root.find("constants");
  if (!constants) return "";
  std::string text;
  for (const auto& [name, value] : constants->members(SIZE_MAX))
    text += fmt::format("  {} = {}\n", name, as_typed(value));
  return text.empty() ? "" : "Constants:\n" + text;
}

/// As the file gives it, or else where it comes from.
std::string datum_in_words(const JsonField& section, const std::string& key, bool is_derived) {
  const std::optional<JsonField> field = section.find(key);
  if (!field) return key + (is_derived ? " from the exact solution" : " = 0");
  return key + " = " + as_typed(*field);
}

std::string line_in_words(const Segment& line) {
  return fmt::format("from {} to {}", point_in_words(Point{line.start.x, line.start.y}),
                     point_in_words(Point{line.end.x, line.end.y}));
}

std::string support_in_words(const PlateSupport& support) {
  std::string text = support.name + ": ";
  if (const auto* at = std::get_if<Point>(&support.place))
    text += "a pin at " + point_in_words(*at);
  if (const auto* line = std::get_if<Segment>(&support.place))
    text += "a wall " + line_in_words(*line);
  if (const auto* region = std::get_if<Domain>(&support.place))
    text += "a column under " + shape_in_words(region->outer());
  text += support.stiffness ? fmt::format(", of stiffness {:g}", *support.stiffness) : ", rigid";
  return support.settlement == 0 ? text
                                 : fmt::format("{}, settled by {:g}", text, support.settlement);
}

std::vector<std::string> point_loads_in_words(const std::vector<PointLoad>& loads,
                                              const char* noun) {
  std::vector<std::string> lines(loads.size());
  std::ranges::transform(loads, lines.begin(), [&](const PointLoad& load) {
    return fmt::format("a {} of {:g} at {}", noun, load.force, point_in_words(load.at));
  });
  return lines;
}

/// Those of a `Plate` or a `LoadCase`, which the file has in `section`.
std::string describe_loads(const auto& given, const JsonField& section, bool is_derived) {
  std::vector<std::string> loads = point_loads_in_words(given.point_loads, "force");
  const std::vector<JsonField> patches = section.items_at("patch_loads", given.patch_loads.size());
  for (std::size_t i = 0; i < patches.size(); ++i) {
    loads.push_back(fmt::format("a patch {} on {}", datum_in_words(patches[i], "load", false),
                                shape_in_words(given.patch_loads[i].region.outer())));
  }
  const std::vector<JsonField> lines = section.items_at("line_loads", given.line_loads.size());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    loads.push_back(fmt::format("a line {} {}", datum_in_words(lines[i], "load", false),
                                line_in_words(given.line_loads[i].line)));
  }
  return "  " + datum_in_words(section, "load", is_derived) + '\n' + as_lines(loads);
}

std::string describe_cases(const std::vector<LoadCase>& cases, const JsonField& section) {
  const auto fields = section.at("cases").members(cases.size());
  std::string text;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const LoadCase& loads = cases[i];
    text += loads.is_combination()
                ? fmt::format("Combination {}: {}\n", loads.name, factors_in_words(loads, cases))
                : fmt::format("Case {}:\n{}", loads.name,
                              describe_loads(loads, fields[i].second, false));
  }
  return text;
}

/// As the file gives it.
std::string describe_law(const Problem& problem, const JsonField& section) {
  std::vector<std::string> data;
  for (const std::string key :
       {"rigidity", "youngs_modulus", "thickness", "width", "section_modulus", "poisson_ratio",
        "shear_rigidity", "foundation"}) {
    const std::optional<JsonField> field = section.find(key);
    if (field && !field->is_object()) data.push_back(datum_in_words(section, key, false));
    if (!field || !field->is_object()) continue;
    for (const auto& [name, part] : field->members(SIZE_MAX)) {
      data.push_back(key + ' ' + datum_in_words(*field, name, false));
    }
  }
  const Plate& plate = problem.equation.plate;
  return fmt::format("Equation: {}, by the theory {}\n{}",
                     problem.dimension() == 1 && !plate.is_strip ? "beam" : "plate",
                     kTheoryNames.at(static_cast<std::size_t>(plate.law->theory)), as_lines(data));
}

std::string describe_uniform(const Problem& problem, const JsonField& section) {
  const Plate& plate = problem.equation.plate;
  const bool is_beam = problem.dimension() == 1 && !plate.is_strip;
  std::string properties = is_beam ? fmt::format("rigidity D = EI = {:.6g}", plate.rigidity)
                                   : fmt::format("rigidity D = {:.6g}, Poisson's ratio {:g}",
                                                 plate.rigidity, plate.poisson_ratio);
  if (const auto modulus = section.find("youngs_modulus"))
    properties +=
        ", Young's modulus " +
        (modulus->is_text() ? as_typed(*modulus) : fmt::format("{:g}", modulus->number()));
  if (plate.thickness) properties += fmt::format(", thickness {:g}", *plate.thickness);
  if (is_beam) {
    properties += plate.section_modulus
                      ? fmt::format(", section modulus {:.6g}", *plate.section_modulus)
                      : ", no section and so no stress";
  }
  const char* kind = plate.is_strip ? "plate strip of unit width" : "plate";
  const char* right_side = !problem.analysis                  ? "load"
                           : !problem.analysis->is_buckling() ? "mass (2π frequency)² u"
                           : problem.dimension() == 1 ? "factor nx u_xx"
                                                      : "factor (nx u_xx + 2 nxy u_xy + ny u_yy)";
  return fmt::format("Equation: {}, D Δ²u + k u = {}\n  {}, foundation k = {:g}\n",
                     is_beam ? "beam (a plate in 1-D)" : kind, right_side, properties,
                     plate.foundation);
}

std::string describe_plate(const Problem& problem, const JsonField& section) {
  const Plate& plate = problem.equation.plate;
  std::string text =
      plate.law ? describe_law(problem, section) : describe_uniform(problem, section);
  if (!plate.case_name.empty()) {
    text += fmt::format("  the loads of {}\n", in_quotes(plate.case_name));
    if (!plate.case_choices.empty()) text += describe_cases(plate.case_choices, section);
  } else if (problem.has_cases()) {
    text += describe_cases(plate.cases, section);
  } else if (!problem.analysis) {
    text += describe_loads(plate, section, problem.exact && plate.patch_loads.empty());
  }
  std::vector<std::string> supports(plate.supports.size());
  std::ranges::transform(plate.supports, supports.begin(), support_in_words);
  if (!supports.empty()) text += "Supports:\n" + as_lines(supports);
  std::vector<std::string> cuts;
  cuts.reserve(plate.cuts.size());
  for (const auto& [name, line] : plate.cuts) cuts.push_back(name + ": " + line_in_words(line));
  return cuts.empty() ? text : text + "Cuts:\n" + as_lines(cuts);
}

std::string describe_equation(const Problem& problem, const JsonField& section) {
  if (problem.is_plate()) return describe_plate(problem, section);
  constexpr std::array<const char*, kMaxOrder> kLeftSides = {"-Δu", "Δ²u",  "-Δ³u",
                                                             "Δ⁴u", "-Δ⁵u", "Δ⁶u"};
  return fmt::format("Equation: {}, {} = f\n  {}\n{}", problem.equation.name(),
                     kLeftSides.at(problem.equation.order - 1),
                     datum_in_words(section, "f", problem.exact.has_value()),
                     as_lines(point_loads_in_words(problem.equation.plate.point_loads, "source")));
}

std::string describe_boundary(const Problem& problem, const JsonField& section) {
  const std::vector<JsonField> entries = section.items(SIZE_MAX);
  std::vector<std::string> lines;
  for (const BoundaryCondition& condition : problem.conditions) {
    std::vector<std::string> data;
    for (const std::string& key : condition.keys()) {
      data.push_back(datum_in_words(entries[condition.entry], key,
                                    problem.exact && !key.ends_with("stiffness")));
    }
    if (problem.equation.plate.stretches()) {
      data.push_back(fmt::format("{} in the plane",
                                 kInPlaneNames.at(static_cast<std::size_t>(condition.in_plane))));
    }
    lines.push_back(fmt::format("{} on {}: {}", condition.type,
                                parts_in_words(problem.domain, condition.parts), in_words(data)));
  }
  if (anchorage_of(problem) == Anchorage::floating) {
    lines.push_back(fmt::format("These leave a constant free, so u is given {}",
                                problem.exact ? "the mean of the exact solution" : "a mean of 0"));
  }
  return "Boundary:\n" + as_lines(lines);
}

std::string describe_unknowns(const Pde& pde) {
  std::string text;
  std::vector<std::string> periodic;
  for (int axis = 0; axis < std::ssize(pde.inputs); ++axis) {
    const Input& input = pde.inputs[axis];
    if (input.is_periodic) periodic.push_back(input.name);
    if (axis < pde.space) continue;
    text += fmt::format("{}: {} from {:g} to {:g}\n",
                        pde.has_time && axis == pde.space ? "Time" : "Range", input.name, input.min,
                        input.max);
  }
  if (!periodic.empty()) text = "  periodic in " + in_words(periodic) + '\n' + text;
  std::vector<std::string> fields;
  for (const Unknown& field : pde.fields) {
    std::vector<std::string> inputs;
    inputs.reserve(field.inputs.size());
    for (const int axis : field.inputs) inputs.push_back(pde.inputs[axis].name);
    if (inputs.size() > kMostLines) inputs = {inputs[0], inputs[1], "...", inputs.back()};
    fields.push_back(fmt::format("{}({})", field.name, fmt::join(inputs, ", ")));
  }
  text += "Fields: " + in_words(fields) + '\n';
  std::vector<std::string> parameters;
  parameters.reserve(pde.parameters.size());
  for (const Parameter& parameter : pde.parameters) {
    parameters.push_back(fmt::format("{} (starts at {:g}{})", parameter.name, parameter.start,
                                     parameter.is_positive ? ", positive" : ""));
  }
  return parameters.empty() ? text : text + "Parameters to find: " + in_words(parameters) + '\n';
}

/// As it was typed, and as it was read.
std::string constraint_in_words(const Problem& problem, const Constraint& constraint) {
  const Pde& pde = problem.pde;
  std::string text = constraint.text.empty() ? constraint.name : in_quotes(constraint.text);
  if (constraint.place == Place::inside) {
    text += fmt::format(", {}linear, of order {}", is_linear(pde, constraint.residual) ? "" : "non",
                        derivative_order({constraint.residual}));
  } else if (constraint.place == Place::point) {
    text += " at " + point_in_words(constraint.at);
  } else if (constraint.place == Place::boundary) {
    const std::string parts = " on " + parts_in_words(problem.domain, constraint.parts);
    if (!text.ends_with(parts)) text += parts;
    const std::string where = as_formula(pde, constraint.where);
    if (!constraint.where.constant()) text += where.empty() ? ", in part" : ", where " + where;
  }
  const Node& node = constraint.residual.node();
  const bool has_sides = node.op == Op::subtract && constraint.place != Place::mean;
  const std::string left = as_formula(pde, has_sides ? node.operands[0] : constraint.residual);
  const std::string right = has_sides ? as_formula(pde, node.operands[1]) : "0";
  const std::string read =
      (constraint.place == Place::mean ? "mean(" + left + ")" : left) + " = " + right;
  return left.empty() || right.empty() || read == constraint.text ? text
                                                                  : text + "\n    read as " + read;
}

std::string describe_constraints(const Problem& problem, const JsonField& root) {
  const Pde& pde = problem.pde;
  std::string text;
  if (pde.energy)
    text += "Energy to minimize: the integral of " +
            in_quotes(root.at("equation").at("minimize").formula()) + '\n';
  for (const std::string_view title : {"Equations", "Initial", "Boundary", "Constraints"}) {
    constexpr std::array kTitles = {"Equations", "Boundary", "Initial", "Constraints",
                                    "Constraints"};  // By `Place`.
    std::vector<std::string> lines;
    for (const Constraint& constraint : pde.constraints) {
      if (kTitles.at(static_cast<std::size_t>(constraint.place)) == title)
        lines.push_back(constraint_in_words(problem, constraint));
    }
    if (!lines.empty()) text += fmt::format("{}:\n{}", title, as_lines(lines));
  }
  std::vector<int> bare = bounding_parts(problem);
  for (const Constraint& constraint : pde.constraints) {
    std::erase_if(bare,
                  [&](int part) { return std::ranges::binary_search(constraint.parts, part); });
  }
  if (!bare.empty()) text += "No condition on " + parts_in_words(problem.domain, bare) + '\n';
  for (const Measurements& samples : pde.data) {
    text += fmt::format(
        "Data: {} values of {}, {}\n", samples.values.size(), pde.fields[samples.field].name,
        samples.noise ? fmt::format("with a noise of {:g}", *samples.noise) : "taken as exact");
  }
  if (!problem.is_built_in()) return text;
  std::vector<std::string> conditions;
  conditions.reserve(problem.conditions.size());
  for (const BoundaryCondition& condition : problem.conditions) {
    conditions.push_back(condition.type + " on " + parts_in_words(problem.domain, condition.parts));
  }
  return text + fmt::format("This is the built-in {} equation, with\n{}", problem.equation.name(),
                            as_lines(conditions));
}

std::string describe_analysis(const Problem& problem) {
  const Analysis& analysis = *problem.analysis;
  const bool is_line = problem.dimension() == 1;
  std::vector<std::string> lines;
  lines.reserve(2);
  for (const PrincipalForce& force : analysis.forces)
    lines.push_back(force_in_words(force, problem.dimension()));
  if (!analysis.is_buckling()) {
    lines.push_back(fmt::format("a mass of {:g} per {}", *problem.equation.plate.mass,
                                is_line ? "length" : "area"));
  }
  return fmt::format("Analysis: {}, up to mode {}, with\n{}",
                     analysis.is_buckling() ? "buckling" : "vibration", analysis.modes,
                     as_lines(lines));
}

std::string describe_comparison(const Problem& problem, const JsonField& root) {
  if (problem.exact) return "Exact solution: " + in_quotes(root.at("exact").formula()) + '\n';
  std::string text;
  for (std::size_t i = 0; i < problem.references.size(); ++i) {
    const Reference& reference = problem.references[i];
    std::string words = fmt::format("a table of {} row(s)", reference.values.size());
    if (reference.formula) {
      const JsonField given = root.at(root.find("exact") ? "exact" : "reference");
      words = in_quotes((given.is_object() ? given.members(SIZE_MAX)[i].second : given).formula());
    }
    text += fmt::format("Reference for {}, only to compare with: {}\n",
                        problem.pde.fields[reference.field].name, words);
  }
  return text;
}

}  // namespace

std::string force_in_words(const PrincipalForce& principal, int dimension) {
  const auto& [direction, force] = principal;
  std::string words =
      fmt::format("a {} of {:g}", force < 0 ? "compression" : "tension", std::abs(force));
  if (dimension == 1) return words;
  return fmt::format("{} per length, at {:.4g}° to the x axis", words,
                     std::atan2(direction.y, direction.x) * 180 / std::numbers::pi + 0.0);
}

std::string factors_in_words(const LoadCase& combination, const std::vector<LoadCase>& cases) {
  std::string text;
  for (const auto& [index, factor] : combination.factors) {
    const char* sign = factor < 0 ? " - " : " + ";
    text += fmt::format("{}{:g} × {}", text.empty() ? "" : sign,
                        text.empty() ? factor : std::abs(factor), cases[index].name);
  }
  return text;
}

std::string describe(const Problem& problem, Detail detail) {
  // The formulas are shown as they were typed, which only the text keeps.
  const Document document(problem.text, {});
  const JsonField root = document.root();
  const auto listed = [&](const std::string& text) {
    return detail == Detail::all ? text : abridged(text);
  };
  std::string text = problem.pde.space > 0 ? listed(describe_domain(problem.domain)) : "";
  if (detail == Detail::all) text += describe_edges(problem.domain);
  text += listed(describe_constants(root));
  if (problem.is_built_in() && !is_typed(root)) {
    text += listed(describe_equation(problem, root.at("equation")) +
                   describe_boundary(problem, root.at("boundary")));
  } else {
    text += describe_unknowns(problem.pde) + describe_constraints(problem, root);
  }
  if (problem.analysis) text += describe_analysis(problem);
  text += describe_comparison(problem, root);
  std::vector<std::string> probes(problem.probes.size());
  std::ranges::transform(problem.probes, probes.begin(), point_in_words);
  if (!probes.empty()) text += "Probes: " + in_words(probes, 6) + '\n';
  return text;
}

ProblemNotes notes_of(const Problem& problem) {
  const Document document(problem.text, {});
  const auto text_at = [&](const char* key) {
    const std::optional<JsonField> field = document.root().find(key);
    return field && field->is_text() ? field->text() : "";
  };
  ProblemNotes notes{text_at("title"), {text_at("description"), text_at("comment")}};
  std::erase(notes.remarks, "");
  return notes;
}

}  // namespace biritz
