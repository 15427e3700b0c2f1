#include <fmt/format.h>

#include <algorithm>

#include "solvers/formula/spelling.h"
#include "solvers/problem/audit/finite.h"
#include "solvers/problem/reading/sections.h"

namespace biritz {
namespace {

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

void read_plate(const JsonField& equation, ValueReader& values, Problem& problem) {
  const Domain& domain = problem.domain;
  if (domain.dimension() > 2) {
    equation.at("type").fail(fmt::format(
        R"(a plate is 1-D or 2-D, but the domain is {}-D. Give the outline as the domain, and a "thickness")",
        domain.dimension()));
  }
  read_law(equation, values, problem);
  read_mass(equation, values, problem);
  Plate& plate = problem.equation.plate;
  read_loads(equation, values, problem);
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
    field.allow_keys({"type",
                      "load",
                      "point_loads",
                      "patch_loads",
                      "line_loads",
                      "cases",
                      "combinations",
                      "case",
                      "supports",
                      "cuts",
                      "design_distance",
                      "rigidity",
                      "youngs_modulus",
                      "thickness",
                      "poisson_ratio",
                      "width",
                      "section_modulus",
                      "foundation",
                      "mass",
                      "density",
                      "theory",
                      "shear_rigidity"});
    read_plate(field, values, problem);
  } else {
    if (const auto load = field.find("load"))
      load->fail(R"(unknown key "load"; this equation's source is "f")");
    equation.order = read_order(field, type, values);
    equation.plate.point_loads = read_point_loads(field, domain, values);
  }

  const std::optional<JsonField> source = field.find(is_plate ? "load" : "f");
  if (source && !is_plate) equation.source = read_function(*source, domain, values);
  if (exact == nullptr) return;
  const Plate& plate = equation.plate;
  if (plate.law || !plate.supports.empty() || !plate.line_loads.empty()) {
    exact->solution().field().fail(fmt::format(
        R"(no data can be derived beside {}. To compare with this formula, name it "reference")",
        plate.law ? plate.law->distinction : "supports or line loads"));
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
