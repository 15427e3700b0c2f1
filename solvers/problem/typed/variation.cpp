#include "solvers/problem/typed/variation.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/graph/calculus.h"
#include "engine/graph/symbols.h"
#include "solvers/formula/vector_calculus.h"
#include "solvers/problem/places.h"
#include "solvers/problem/reading/boundary_cover.h"
#include "solvers/problem/residuals.h"

namespace biritz {
namespace {

/// The density, plus a multiplier times the integrand of each integral that is held.
Expr lagrangian_of(Pde& pde) {
  Expr lagrangian = *pde.energy;
  for (const Constraint& held : pde.constraints) {
    if (held.place != Place::mean) continue;
    if (!is_linear(pde, held.residual) || std::ssize(pde.inputs) > pde.space) {
      throw InputError(
          held.name +
          R"(: beside "minimize", an integral must be linear in the fields, and there can be no "ranges". Type the equation itself, with a parameter as its multiplier)");
    }
    pde.parameters.push_back({"multiplier of " + held.name});
    lagrangian = lagrangian + symbol(pde.parameters.back().name) * held.residual;
  }
  return lagrangian;
}

/// Σ (−1)^|α| ∂^α (∂L/∂(∂^α u)).
Constraint euler_lagrange(const std::vector<Dependence>& reads, int space) {
  Constraint equation;
  ExprVector terms;
  for (const Dependence& read : reads) {
    const int order = read.derivative.order();
    if (order > 0) equation.differentiated.push_back(read.coefficient);
    if (order > 1)
      std::ranges::copy(gradient(read.coefficient, space),
                        std::back_inserter(equation.differentiated));
    const Expr term = derivative(read.coefficient, read.derivative);
    terms.push_back(order % 2 == 0 ? term : -term);
  }
  equation.residual = sum(terms);
  return equation;
}

/// What multiplies the highest normal derivative of a variation on the boundary: the flux of a
/// density of the first order, and the moment of one of the second.
Expr natural_residual(const std::vector<Dependence>& reads, int order, int space) {
  const ExprVector normal = normal_symbols(space);
  ExprVector terms;
  for (const Dependence& read : reads) {
    if (read.derivative.order() != order) continue;
    terms.push_back(read.coefficient);
    for (const int axis : read.derivative.axes) terms.back() = terms.back() * normal[axis];
  }
  return sum(terms);
}

/// The parts, by the constraints on them that read the field.
std::map<std::vector<const Constraint*>, std::vector<int>> parts_by_holders(const Problem& problem,
                                                                            int field) {
  std::vector<std::vector<const Constraint*>> holders(problem.domain.parts().size());
  for (const Constraint& condition : problem.pde.constraints) {
    if (std::ranges::count(dependences(problem.pde, condition.residual), field,
                           &Dependence::field) == 0)
      continue;
    for (const int part : condition.parts) holders[part].push_back(&condition);
  }
  std::map<std::vector<const Constraint*>, std::vector<int>> parts;
  for (const int part : bounding_parts(problem)) parts[holders[part]].push_back(part);
  return parts;
}

std::vector<Constraint> natural_conditions(const Problem& problem, int field,
                                           const std::vector<Dependence>& reads,
                                           const JsonField& density) {
  int order = 0;
  for (const Dependence& read : reads) order = std::max(order, read.derivative.order());
  std::vector<Constraint> conditions;
  if (order == 0) return conditions;
  const std::string& name = problem.pde.fields[field].name;
  for (auto [holders, parts] : parts_by_holders(problem, field)) {
    Expr free = 1.0;
    for (const Constraint* holder : holders) free = free * (1 - holder->where);
    if (order == 1) {
      std::erase_if(parts, [&](int part) { return share_of_part(problem, part, free) == 0; });
    } else {
      const bool are_whole = std::ranges::all_of(
          holders, [](const Constraint* c) { return c->where.constant().has_value(); });
      if (are_whole && holders.size() >= 2) continue;
      if (!are_whole || holders.empty() || derivative_order({holders[0]->residual}) > 0) {
        density.fail(
            fmt::format("a density with second derivatives needs the value of {} on the whole of "
                        "{}, or two conditions there",
                        name, parts_in_words(problem.domain, parts)));
      }
      free = 1.0;
    }
    if (parts.empty()) continue;
    conditions.push_back({.name = fmt::format("natural condition of {} on {}", name,
                                              parts_in_words(problem.domain, parts)),
                          .place = Place::boundary,
                          .residual = natural_residual(reads, order, problem.pde.space),
                          .parts = parts,
                          .where = free});
  }
  return conditions;
}

}  // namespace

void add_stationary_conditions(Problem& problem, const JsonField& field,
                               const ExprVector& differentiated) {
  Pde& pde = problem.pde;
  if (pde.has_time) field.fail(R"(an energy has no "time"; type the equation of its flow instead)");
  if (derivative_order({*pde.energy}) > 2)
    field.fail("a density has derivatives up to the limit of the second order");
  const std::vector<Dependence> all = dependences(pde, lagrangian_of(pde));
  std::vector<Constraint> equations;
  std::vector<Constraint> conditions;
  for (int index = 0; index < std::ssize(pde.fields); ++index) {
    const Unknown& unknown = pde.fields[index];
    std::vector<Dependence> reads = all;
    std::erase_if(reads, [&](const Dependence& read) { return read.field != index; });
    if (reads.empty()) field.fail("this density lacks the field " + unknown.name);
    if (unknown.inputs.size() < pde.inputs.size()) {
      field.fail(fmt::format("every field of an energy depends on all the inputs, but {} does not",
                             unknown.name));
    }
    Constraint& equation =
        equations.emplace_back(field.blame([&] { return euler_lagrange(reads, pde.space); }));
    if (dependences(pde, equation.residual).empty()) {
      field.fail(
          fmt::format("this density is linear in {}, and so has no least value", unknown.name));
    }
    equation.name = pde.fields.size() == 1 ? "equation" : fmt::format("equation[{}]", index);
    std::ranges::copy(differentiated, std::back_inserter(equation.differentiated));
    std::ranges::copy(natural_conditions(problem, index, reads, field),
                      std::back_inserter(conditions));
  }
  pde.constraints.insert(pde.constraints.begin(), equations.begin(), equations.end());
  pde.constraints.insert(pde.constraints.end(), conditions.begin(), conditions.end());
}

}  // namespace biritz
