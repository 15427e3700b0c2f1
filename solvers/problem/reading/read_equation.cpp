#include <fmt/format.h>

#include <algorithm>

#include "solvers/formula/spelling.h"
#include "solvers/problem/audit/finite.h"
#include "solvers/problem/reading/sections.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxPointLoads = 1000;
constexpr std::size_t kMaxPatchLoads = 100;

std::string read_type(const JsonField& equation) {
  const JsonField type = equation.at("type");
  const std::vector<std::string> names = {"biharmonic", "poisson", "plate", "polyharmonic"};
  if (std::ranges::none_of(names, [&](const std::string& name) {
        return is_slip_for(type.text(), name) || folded(type.text()) == name;
      })) {
    type.fail(R"(give any other equation as a text, such as "equation": "u_t = u_xx"; )" +
              unknown_name("equation", type.text(), names));
  }
  return names[type.choice("equation", names)];
}

/// Whether some of the first lies in the second.
bool reaches_into(const Domain& first, const Domain& second) {
  const auto width = static_cast<std::size_t>(first.dimension());
  const std::vector<double> points = test_points(interior_sampler(first), 4096);
  for (std::size_t i = 0; i < points.size(); i += width) {
    if (second.contains(std::span(points).subspan(i, width))) return true;
  }
  return false;
}

PatchLoad read_patch_load(const JsonField& field, const Domain& plate, ValueReader& values) {
  field.allow_keys({"region", "load"});
  const JsonField region = field.at("region");
  const JsonField load = field.at("load");
  PatchLoad patch{read_domain(region, values), values.expression(load)};
  if (!reaches_into(patch.region, plate) && !reaches_into(plate, patch.region)) {
    region.fail("this region lies outside the plate, so its load would act on nothing");
  }
  require_finite_inside(patch.load, patch.region, load, in_quotes(load.formula()), &plate);
  return patch;
}

void read_point_loads(const JsonField& equation, ValueReader& values, Problem& problem) {
  for (const JsonField& load : equation.items_at("point_loads", kMaxPointLoads)) {
    if (problem.dimension() > 3) load.fail("a point source is possible only in up to 3 dimensions");
    load.allow_keys({"at", "force"});
    problem.equation.plate.point_loads.push_back(
        {values.point_in(problem.domain, load.at("at")), values.number(load.at("force"))});
  }
}

void read_plate(const JsonField& equation, ValueReader& values, Problem& problem) {
  const Domain& domain = problem.domain;
  if (domain.dimension() > 2) {
    equation.at("type").fail(fmt::format(
        R"(a plate is 1-D or 2-D, but the domain is {}-D. Give the outline as the domain, and a "thickness")",
        domain.dimension()));
  }
  read_cross_section(equation, values, problem);
  read_mass(equation, values, problem);
  Plate& plate = problem.equation.plate;
  plate.foundation = values.number_at(equation, "foundation", kNotNegative).value_or(0);
  read_point_loads(equation, values, problem);
  for (const JsonField& load : equation.items_at("patch_loads", kMaxPatchLoads)) {
    plate.patch_loads.push_back(read_patch_load(load, domain, values));
  }
  read_supports(equation, values, problem);
  plate.design_distance = values.number_at(equation, "design_distance", kPositive);
}

int read_order(const JsonField& field, const std::string& type, ValueReader& values) {
  if (type == "poisson") {
    field.allow_keys({"type", "f", "point_loads"});
    return 1;
  }
  if (type == "biharmonic") {
    field.allow_keys({"type", "f"});
    return 2;
  }
  field.allow_keys({"type", "order", "f"});
  return static_cast<int>(values.whole_number(field.at("order"), 1, kMaxOrder));
}

}  // namespace

void read_equation(const JsonField& field, ExactAudit* exact, ValueReader& values,
                   Problem& problem) {
  const Domain& domain = problem.domain;
  Equation& equation = problem.equation;
  const std::string type = read_type(field);
  const bool is_plate = type == "plate";
  equation.is_plate = is_plate;
  if (is_plate) {
    field.allow_keys({"type", "load", "point_loads", "patch_loads", "line_loads", "supports",
                      "design_distance", "rigidity", "youngs_modulus", "thickness", "poisson_ratio",
                      "width", "section_modulus", "foundation", "mass", "density"});
    read_plate(field, values, problem);
  } else {
    if (const auto load = field.find("load"))
      load->fail(R"(unknown key "load"; this equation's source is "f")");
    equation.order = read_order(field, type, values);
    read_point_loads(field, values, problem);
  }

  const std::optional<JsonField> source = field.find(is_plate ? "load" : "f");
  if (source) equation.source = read_function(*source, domain, values);
  if (exact == nullptr) return;
  if (!equation.plate.supports.empty() || !equation.plate.line_loads.empty()) {
    exact->solution().field().fail(
        R"(no data can be derived beside supports or line loads. To compare with this formula, name it "reference")");
  }
  const ExactAudit::Datum datum{.name = is_plate ? "the load" : "the source f",
                                .sampler = {interior_sampler(domain)},
                                .left_side = equation.left_side(symbol_of_u(domain.dimension())),
                                .factor = equation.plate.rigidity};
  if (source || !equation.plate.patch_loads.empty()) {
    return exact->note_given(datum, equation.source, equation.plate.patch_loads);
  }
  equation.source = exact->supply(datum);
  const ExactSolution& solution = exact->solution();
  require_finite_inside(equation.source, domain, solution.field(), solution.derived("source"));
}

}  // namespace biritz
