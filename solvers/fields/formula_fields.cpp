#include "solvers/fields/formula_fields.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/error.h"
#include "engine/graph/calculus.h"
#include "engine/graph/node.h"
#include "engine/graph/symbols.h"
#include "solvers/formula/spelling.h"
#include "solvers/formula/vector_calculus.h"
#include "solvers/problem/reader.h"
#include "solvers/problem/residuals.h"
#include "solvers/problem/typed/checks.h"

namespace biritz {
namespace {

using FormulaColumns = std::vector<FormulaColumn>;

FormulaColumns residual_columns(const Pde& pde) {
  FormulaColumns columns;
  for (const Constraint& constraint : pde.constraints) {
    if (constraint.place != Place::inside) continue;
    columns.push_back({fmt::format("residual[{}]", columns.size()), constraint.residual});
  }
  if (columns.size() == 1) columns.front().name = "residual";
  return columns;
}

/// The gradient is along all the field's inputs, and the second derivatives are in space alone.
void add_columns_of(const Problem& problem, int index, const std::string& group,
                    FormulaColumns& columns) {
  const Pde& pde = problem.pde;
  const Unknown& field = pde.fields[index];
  const Expr u = symbol_of(field);
  const std::string suffix = pde.fields.size() > 1 ? "_" + field.name : "";
  if (group == "laplacian") {
    columns.push_back({group + suffix, laplacian(u, std::vector<double>(pde.space, 1))});
  }
  if (const std::optional<Expr> formula = problem.compared_formula(index);
      formula && group == "error") {
    columns.push_back({"reference" + suffix, *formula});
    columns.push_back({group + suffix, u - *formula});
  }
  for (const int i : field.inputs) {
    const std::string name = field.name + "_" + pde.inputs[i].name;
    if (group == "gradient") columns.push_back({name, derivative(u, i)});
    for (const int j : field.inputs) {
      if (group != "hessian" || j < i || j >= pde.space) continue;
      columns.push_back({name + pde.inputs[j].name, derivative(derivative(u, i), j)});
    }
  }
}

Expr read_column(const Problem& problem, const std::string& text) {
  Expr formula = read_expression(problem, text);
  if (derivative_order({formula}) > kMaxDerivativeOrder) {
    throw InputError(fmt::format("derivatives go up to order {}", kMaxDerivativeOrder));
  }
  return formula;
}

}  // namespace

Expr symbol_of(const Unknown& field) { return symbol(field.name, field.inputs); }

std::vector<FormulaColumn> formula_columns(const Problem& problem, const std::string& name) {
  const Pde& pde = problem.pde;
  const auto field = std::ranges::find(pde.fields, name, &Unknown::name);
  if (field != pde.fields.end()) return {{name, symbol_of(*field)}};
  const std::string group = folded(name);
  if (group == "residual") return residual_columns(pde);
  if (group != "gradient" && group != "laplacian" && group != "hessian" && group != "error") {
    return {{name, read_column(problem, name)}};
  }
  FormulaColumns columns;
  for (int i = 0; i < std::ssize(pde.fields); ++i) add_columns_of(problem, i, group, columns);
  return columns;
}

std::optional<std::pair<int, int>> velocity_fields(const Pde& pde) {
  if (pde.space != 2) return std::nullopt;
  const auto are_equal = [](const Dependence& a, const Dependence& b) {
    return &a.coefficient.node() == &b.coefficient.node() ||
           (a.coefficient - b.coefficient).is_zero();
  };
  for (const FormulaColumn& equation : residual_columns(pde)) {
    const std::vector<Dependence> read = dependences(pde, equation.formula);
    const auto is_only_along = [&](const Dependence& one, int axis) {
      return one.derivative == Derivative{.axes = {axis}} &&
             std::ranges::count_if(read, [&](const Dependence& other) {
               return other.field == one.field && other.derivative.order() > 0;
             }) == 1;
    };
    for (const Dependence& u : read) {
      for (const Dependence& v : read) {
        if (is_only_along(u, 0) && is_only_along(v, 1) && are_equal(u, v))
          return {{u.field, v.field}};
      }
    }
  }
  return std::nullopt;
}

}  // namespace biritz
