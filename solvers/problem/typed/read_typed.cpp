#include "solvers/problem/typed/read_typed.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/graph/node.h"
#include "solvers/formula/spelling.h"
#include "solvers/problem/audit/finite.h"
#include "solvers/problem/reading/boundary_cover.h"
#include "solvers/problem/reading/sections.h"
#include "solvers/problem/residuals.h"
#include "solvers/problem/typed/checks.h"
#include "solvers/problem/typed/recognition.h"
#include "solvers/problem/typed/variation.h"

namespace biritz {
namespace {

/// In one list.
constexpr std::size_t kMaxEquations = 256;
constexpr std::size_t kMaxDataRows = 1'000'000;

class ConstraintReader {
 public:
  ConstraintReader(ValueReader& values, Problem& problem) : values_(values), problem_(problem) {}

  /// One equation or a list, on the place of `blank`.
  void read(const JsonField& list, const Constraint& blank) {
    for (const JsonField& field : list.one_or_items(kMaxEquations)) {
      if (!field.is_text()) field.expected(R"(an equation in quotes, such as "u = 0")");
      Constraint constraint = checked(field, values_.statement(field, /*is_equation=*/true), blank);
      constraint.name = field.path() + blank.name;
      constraint.text = field.text();
      problem_.pde.constraints.push_back(std::move(constraint));
    }
  }

  [[nodiscard]] Constraint checked(const JsonField& field, const Statement& statement,
                                   Constraint constraint) const {
    constraint.residual = without_integrals(field, statement.expression, constraint.place);
    constraint.differentiated = statement.differentiated;
    for (Expr& operand : constraint.differentiated) operand = with_integrands(operand);
    if (dependences(problem_.pde, constraint.residual).empty()) {
      field.fail(in_quotes(field.formula()) + " depends on no field");
    }
    for (const Expr& part : topological_order({constraint.residual})) {
      if (constraint.place == Place::boundary || !normal_axis(part)) continue;
      field.fail(R"(the normal, as in u_n or nx, is known only in a condition of "boundary")");
    }
    if (values_.audits) check_data(problem_, constraint, field);
    return constraint;
  }

 private:
  [[nodiscard]] Expr with_integrands(const Expr& expression) const {
    return bind_symbols(bind_symbols(expression, values_.integrands()),
                        {{kVolumeSymbol, problem_.domain.volume()}});
  }

  /// An equation that is linear in its integrals says that one integrand has a mean of 0.
  [[nodiscard]] Expr without_integrals(const JsonField& field, const Expr& residual,
                                       Place place) const {
    const auto is_integral = [&](const std::string& name) {
      return values_.integrands().contains(name);
    };
    bool has_integral = false;
    bool varies_in_space = false;
    for (const Expr& part : topological_order({residual})) {
      const Node& node = part.node();
      has_integral |= node.symbol && is_integral(node.symbol->name);
      const int first_axis = Vocabulary::is_field(part) ? node.symbol->axes.front() : node.index;
      varies_in_space |=
          (node.op == Op::input || Vocabulary::is_field(part)) && first_axis < problem_.pde.space;
    }
    if (place != Place::mean) {
      if (!has_integral) return residual;
      field.fail(
          R"(an integral can stand only in one of the "constraints", with no "at". To use it here, set a parameter equal to it there)");
    }
    if (!has_integral || varies_in_space) {
      field.fail(
          R"(a constraint needs a point, "at", or else has all that varies in space inside integral(...) or mean(...))");
    }
    if (!is_linear_in(residual, is_integral)) {
      field.fail(
          "a constraint must be linear in its integrals, as integral(u^2) = 4 is; multiply it out");
    }
    return with_integrands(residual);
  }

  ValueReader& values_;
  Problem& problem_;
};

void read_conditions(const JsonField& root, ValueReader& values, Problem& problem) {
  const std::optional<JsonField> list = root.find("boundary");
  if (list && !list->is_list()) list->expected(R"(a list such as [{"condition": "u = 0"}])");
  const std::vector<JsonField> entries = root.items_at("boundary", kMaxBoundaryEntries);
  if (entries.empty()) return;
  if (problem.pde.space == 0) {
    list->fail(
        R"(a problem with no "domain" has only "initial" conditions. For conditions at two ends, make the interval a domain in x)");
  }
  for (const JsonField& entry : entries) {
    if (!entry.is_object())
      entry.expected(R"(an entry such as {"on": "xmin", "condition": "u = 0"})");
    if (const std::optional<JsonField> type = entry.find("type")) {
      type->fail(
          R"(a typed equation takes typed conditions, such as "condition": "u = 0" or "u_n = 0")");
    }
    entry.allow_keys({"on", "where", "condition"});
  }
  const PartNames names(problem.domain, root.at("domain"));
  std::vector<bool> is_read(entries.size());
  for (const Cover& cover : cover_boundary(*list, names, values, problem, /*is_partition=*/false)) {
    const std::string suffix =
        is_read[cover.entry] ? " on " + parts_in_words(problem.domain, cover.parts) : "";
    is_read[cover.entry] = true;
    ConstraintReader(values, problem)
        .read(
            entries[cover.entry].at("condition"),
            {.name = suffix, .place = Place::boundary, .parts = cover.parts, .where = cover.where});
  }
}

void read_constraints(const JsonField& root, ValueReader& values, Problem& problem) {
  for (const JsonField& entry : root.items_at("constraints", kMaxEquations)) {
    entry.allow_keys({"at", "condition"});
    if (problem.pde.space == 0)
      entry.fail(R"(a constraint holds in space, and this problem has no "domain")");
    const std::optional<JsonField> at = entry.find("at");
    ConstraintReader(values, problem)
        .read(entry.at("condition"), {.place = at ? Place::point : Place::mean,
                                      .at = at ? values.point_in(problem.domain, *at) : Point()});
  }
}

void read_data(const JsonField& list, ValueReader& values, ColumnReader& tables, Problem& problem) {
  for (const JsonField& entry : list.is_list() ? list.items(kMaxEquations) : std::vector{list}) {
    std::vector<double> noise(problem.pde.fields.size());
    const std::optional<JsonField> given = entry.is_text() ? std::nullopt : entry.find("noise");
    if (given && given->is_object()) {
      for (const auto& [name, size] : given->members(noise.size())) {
        noise[field_keyed(problem.pde, name, size)] = values.number(size, kNotNegative);
      }
    } else if (given) {
      std::ranges::fill(noise, values.number(*given, kNotNegative));
    }
    for (Measurements& samples : tables.samples(entry, problem, kMaxDataRows, {"noise"})) {
      if (noise[samples.field] > 0) samples.noise = noise[samples.field];
      problem.pde.data.push_back(std::move(samples));
    }
  }
}

}  // namespace

bool is_typed(const JsonField& root) {
  const std::optional<JsonField> equation = root.find("equation");
  return equation &&
         (!equation->is_object() || equation->find("minimize") || equation->find("minimise"));
}

void read_typed(const JsonField& root, ValueReader& values, ColumnReader& tables,
                Problem& problem) {
  const JsonField equation = root.at("equation");
  ConstraintReader reader(values, problem);
  if (!equation.is_object()) reader.read(equation, {});
  if (const std::optional<JsonField> initial = root.find("initial")) {
    if (!problem.pde.has_time) initial->fail(R"(initial conditions need "time": [START, END])");
    reader.read(*initial, {.place = Place::start});
  }
  read_conditions(root, values, problem);
  read_constraints(root, values, problem);
  if (const std::optional<JsonField> data = root.find("data"))
    read_data(*data, values, tables, problem);
  if (equation.is_object()) {
    equation.allow_keys({"minimize"});
    const JsonField field = equation.at("minimize");
    const Constraint density =
        reader.checked(field, values.statement(field, /*is_equation=*/false), {});
    problem.pde.energy = density.residual;
    add_stationary_conditions(problem, field, density.differentiated);
  }
  check_counts(problem.pde, root);
  problem.equation.order = 0;
  recognize_built_in(problem);
  if (!problem.is_built_in()) {
    check_orders(problem.pde);
  } else if (values.audits) {
    require_bounded(problem.equation.source, problem.domain, equation, "the source");
  }
  if (problem.is_built_in() && !problem.solver.tolerance)
    problem.solver.tolerance = kTypedTolerance;
}

}  // namespace biritz
