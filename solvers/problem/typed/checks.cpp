#include "solvers/problem/typed/checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>
#include <unordered_map>

#include "engine/evaluator.h"
#include "engine/graph/node.h"
#include "kernels/math/stream_table.h"
#include "solvers/formula/spelling.h"
#include "solvers/formula/vector_calculus.h"
#include "solvers/intervals/spikes.h"
#include "solvers/problem/audit/finite.h"
#include "solvers/problem/places.h"
#include "solvers/problem/residuals.h"

namespace biritz {
namespace {

/// The nodes that are computed whichever way a `select` goes, each before its operands.
ExprVector unconditional_parts(const Expr& root) {
  std::set<const Node*> reached{&root.node()};
  ExprVector parts = topological_order({root});
  std::ranges::reverse(parts);
  for (const Expr& part : parts) {
    if (!reached.contains(&part.node())) continue;
    for (const Expr& operand : part.node().operands) {
      reached.insert(&operand.node());
      if (part.node().op == Op::select) break;
    }
  }
  std::erase_if(parts, [&](const Expr& part) { return !reached.contains(&part.node()); });
  return parts;
}

/// The largest of those that read no symbol, other than the tests of a `select`.
ExprVector data_in(const Expr& residual) {
  std::unordered_map<const Node*, bool> is_unknown;
  const auto reads_symbol = [&](const Expr& part) { return is_unknown[&part.node()]; };
  for (const Expr& part : topological_order({residual})) {
    is_unknown[&part.node()] =
        part.node().symbol || std::ranges::any_of(part.node().operands, reads_symbol);
  }
  if (!reads_symbol(residual)) return {residual};
  ExprVector data;
  for (const Expr& part : unconditional_parts(residual)) {
    if (!reads_symbol(part) || part.node().op == Op::select) continue;
    std::ranges::copy_if(part.node().operands, std::back_inserter(data), std::not_fn(reads_symbol));
  }
  return data;
}

/// For a boundary, all its parts, as one formula may serve them all and single out a shared end.
std::vector<intervals::Region> regions_of(const Problem& problem, const Constraint& constraint) {
  if (constraint.place != Place::boundary) return {region_of(problem, constraint)};
  std::vector<intervals::Region> regions;
  regions.reserve(problem.domain.parts().size());
  for (int part = 0; part < std::ssize(problem.domain.parts()); ++part) {
    regions.push_back(region_of(problem, {.place = Place::boundary, .parts = {part}}));
  }
  return regions;
}

/// Values at cell centres leave half a cell at each end.
void require_within(const Node& search, const BoundarySampler& sampler, const JsonField& field) {
  const std::vector<double>& knots = *search.table;
  const double low = knots.front() - 0.51 * (knots[1] - knots.front());
  const double high = knots.back() + 0.51 * (knots.back() - knots[knots.size() - 2]);
  const auto [least, most] =
      std::ranges::minmax(sample(sampler.points(1024).spread_evenly(), search.operands, 0));
  // Half of a wide cell would be a guess.
  const double margin = 0.05 * (knots.back() - knots.front());
  const bool is_below = least < std::max(low, knots.front() - margin);
  if (!is_below && most <= std::min(high, knots.back() + margin)) return;
  field.fail(fmt::format("a table is read at {:.4g}, but its rows run only from {:g} to {:g}",
                         is_below ? least : most, knots.front(), knots.back()));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

int order_in_time(const Pde& pde, const Dependence& read) {
  return static_cast<int>(std::ranges::count(read.derivative.axes, pde.space));
}

void check_equation_count(const Pde& pde, const JsonField& root) {
  const std::size_t equations =
      std::ranges::count(pde.constraints, Place::inside, &Constraint::place);
  // Data or further conditions may settle a field of fewer inputs, and data any field.
  const std::size_t full_fields = std::ranges::count(
      pde.fields, pde.inputs.size(), [](const Unknown& field) { return field.inputs.size(); });
  if (equations <= pde.fields.size() && (equations >= full_fields || !pde.data.empty())) return;
  std::vector<std::string> names = field_names(pde);
  root.at("equation")
      .fail(fmt::format(R"(there {} {} for {}, {}. Give one for each of the "fields"{})",
                        equations == 1 ? "is" : "are", counted(equations, "equation"),
                        counted(names.size(), "field"), in_words(names),
                        equations < names.size() ? R"(, or "data" to find the others from)" : ""));
}

void check_initial_count(const Pde& pde, const JsonField& root) {
  std::vector<int> orders(pde.fields.size());
  std::size_t by_equations = 0;
  for (const Constraint& equation : pde.constraints) {
    if (equation.place != Place::inside) continue;
    int highest = 0;
    for (const Dependence& read : dependences(pde, equation.residual)) {
      orders[read.field] = std::max(orders[read.field], order_in_time(pde, read));
      highest = std::max(highest, order_in_time(pde, read));
    }
    by_equations += highest;
  }
  std::size_t given = 0;
  std::set<std::pair<int, int>> started;
  bool is_plain = true;  // Whether each reads only what the equations advance.
  for (const Constraint& condition : pde.constraints) {
    if (condition.place != Place::start) continue;
    ++given;
    for (const Dependence& read : dependences(pde, condition.residual)) {
      started.emplace(read.field, order_in_time(pde, read));
      is_plain &= orders[read.field] > 0;
    }
  }
  std::vector<std::string> wanted;
  std::vector<std::string> missing;
  for (int field = 0; field < std::ssize(orders); ++field) {
    for (int order = 0; order < orders[field]; ++order) {
      wanted.push_back(pde.fields[field].name + (order > 0 ? "_" + std::string(order, 't') : ""));
      if (!started.contains({field, order})) missing.push_back(wanted.back());
    }
  }
  const std::size_t needed = std::min(wanted.size(), by_equations);
  const JsonField blamed = root.find("initial").value_or(root);
  if (given > needed + pde.parameters.size() || (given < needed && pde.data.empty())) {
    blamed.fail(fmt::format(R"(the equations need {}{}, but "initial" has {})",
                            counted(needed, "initial condition"),
                            wanted.empty() ? "" : ", for " + in_words(wanted), given));
  }
  if (is_plain && needed == wanted.size() && pde.data.empty() && !missing.empty()) {
    blamed.fail("there is no initial condition for " + in_words(missing));
  }
}

}  // namespace

void check_data(const Problem& problem, const Constraint& constraint, const JsonField& field) {
  const BoundarySampler sampler = sampler_of(problem, constraint);
  const std::string quoted = in_quotes(field.formula());
  ExprVector sizes = data_in(with_normal(constraint.residual, sampler.normal));
  for (Expr& datum : sizes) datum = abs(datum);
  require_finite_on(sampler, sum(sizes), field, quoted);
  for (const Expr& datum : data_in(constraint.residual)) {
    if (constraint.place == Place::point || !may_jump({datum}) || contains({datum}, {Op::lookup}) ||
        !intervals::has_spike(datum, regions_of(problem, constraint))) {
      continue;
    }
    field.fail(
        quoted +
        " singles out a point, a line or an instant, which has no extent and so no effect. Give it "
        "a small width and divide by that, as in exp(-((x - 0.5)/0.01)^2)/(0.01*sqrt(pi))");
  }
  for (const Expr& part : unconditional_parts(constraint.residual)) {
    if (part.node().op == Op::search) require_within(part.node(), sampler, field);
  }
}

void check_counts(const Pde& pde, const JsonField& root) {
  std::set<std::string> in_equations;
  std::set<std::string> anywhere;
  for (const Constraint& constraint : pde.constraints) {
    for (const Expr& part : topological_order({constraint.residual})) {
      if (!part.node().symbol) continue;
      anywhere.insert(part.node().symbol->name);
      if (constraint.place == Place::inside) in_equations.insert(part.node().symbol->name);
    }
  }
  for (const Unknown& field : pde.fields) {
    const bool is_full = field.inputs.size() == pde.inputs.size();
    if ((is_full ? in_equations : anywhere).contains(field.name)) continue;
    root.find("fields")
        .value_or(root.at("equation"))
        .fail("no equation has the field " + field.name);
  }
  for (const Parameter& parameter : pde.parameters) {
    if (anywhere.contains(parameter.name)) continue;
    root.at("parameters").fail("no equation or condition has the parameter " + parameter.name);
  }
  check_equation_count(pde, root);
  if (pde.has_time) check_initial_count(pde, root);
}

void check_orders(const Pde& pde) {
  for (const Constraint& constraint : pde.constraints) {
    for (const Dependence& read : dependences(pde, constraint.residual)) {
      const std::vector<int>& axes = read.derivative.axes;
      if (axes.empty() || axes.back() < pde.space + static_cast<int>(pde.has_time)) continue;
      throw InputError(
          fmt::format("{}: each value of the range {} is a problem of its own, so no field can be "
                      "differentiated in it here",
                      constraint.name, pde.inputs[axes.back()].name));
    }
    const int order = derivative_order({constraint.residual});
    if (order <= kMaxDerivativeOrder) continue;
    throw InputError(
        fmt::format("{}: {} a derivative of order {}, and the limit is {}. Add a field for a lower "
                    "derivative, as in w = lap(u)",
                    constraint.name, constraint.text.empty() ? "this leads to" : "this has", order,
                    kMaxDerivativeOrder));
  }
}

}  // namespace biritz
