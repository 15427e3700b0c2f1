#include "solvers/problem/typed/recognition.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/evaluator.h"
#include "engine/graph/node.h"
#include "solvers/formula/vector_calculus.h"
#include "solvers/problem/places.h"
#include "solvers/problem/reading/split_edges.h"
#include "solvers/problem/residuals.h"

// Two linear operators are the same if they give the same factor on exp(ξ·x) for every ξ. That is a
// polynomial in ξ, so a few random ξ settle it, however the operator is written.
namespace biritz {
namespace {

constexpr int kTrials = 16;

/// A linear residual: highest + lowest·u − right.
struct LinearForm {
  int order = 0;
  Expr highest;  ///< The factor of the terms of that order, for ξ = `trial_wave`.
  Expr lowest;   ///< 0 if the order is 0.
  Expr right;
};

/// Positive, and another at each point.
ExprVector trial_wave(int dimension) {
  ExprVector wave(dimension);
  for (int axis = 0; axis < dimension; ++axis) wave[axis] = 1 + uniform(dimension + 3 + axis);
  return wave;
}

/// Nothing if it has terms of other orders, parameters, tables or derivatives of jumps.
std::optional<LinearForm> linear_form(const Pde& pde, const Constraint& constraint) {
  if (!is_linear(pde, constraint.residual) || contains({constraint.residual}, {Op::lookup}) ||
      may_jump(constraint.differentiated)) {
    return std::nullopt;
  }
  LinearForm form{.order = derivative_order({constraint.residual}),
                  .right = -without_fields(pde, constraint.residual)};
  const ExprVector wave = trial_wave(pde.space);
  ExprVector terms;
  for (const Dependence& read : dependences(pde, constraint.residual)) {
    // A coefficient that is constant at the trial points may still change between them.
    if (read.derivative.order() == form.order && !contains({read.coefficient}, {Op::input})) {
      terms.push_back(
          read.coefficient *
          pow(squared_norm(wave), static_cast<double>(read.derivative.laplacians.size())));
      for (const int axis : read.derivative.axes) terms.back() = terms.back() * wave[axis];
    } else if (read.derivative.order() == 0 && form.order > 0) {
      form.lowest = read.coefficient;
    } else {
      return std::nullopt;
    }
  }
  form.highest = sum(terms);
  return form;
}

/// The number by which the highest terms are a multiple of Δ^k, or for order 1 of ∂/∂n.
std::optional<double> multiple_in(const LinearForm& form, const BoundarySampler& sampler) {
  if (form.order % 2 == 1 && (form.order > 1 || sampler.normal.empty())) return std::nullopt;
  const ExprVector wave = trial_wave(static_cast<int>(sampler.position.size()));
  const Expr plain =
      form.order == 1 ? dot(wave, sampler.normal) : pow(squared_norm(wave), 0.5 * form.order);
  const Expr ratio = with_normal(form.highest, sampler.normal) / plain;
  const std::vector<double> ratios = sample(sampler.points(kTrials), {ratio}, 0);
  const auto agrees = [&](double other) { return std::abs(other / ratios[0] - 1) < 1e-11; };
  if (!std::ranges::all_of(ratios, agrees)) return std::nullopt;
  // In single precision a plain 1 or 2 shows through the rounding.
  const double rounded = static_cast<float>(ratios[0]);
  return agrees(rounded) ? rounded : ratios[0];
}

/// A constraint on one part, as an equation of a built-in condition.
std::optional<BoundaryEquation> as_equation(const LinearForm& form, double multiple,
                                            const BoundarySampler& sampler) {
  if (form.order >= 2 * kMaxOrder) return std::nullopt;
  BoundaryEquation equation{
      .trace = form.order == 1 ? Trace::slope : laplacian_trace(form.order / 2),
      .datum = form.right / multiple,
      .spring = form.lowest / multiple};
  if (contains({equation.spring, form.order == 1 ? 0.0 : equation.datum}, {Op::symbol}))
    return std::nullopt;
  if (equation.spring.is_zero()) return equation;
  const bool acts = std::ranges::any_of(sample(sampler.points(256), {equation.spring}, 0),
                                        [](double value) { return std::abs(value) > 0; });
  return acts ? std::optional(equation) : std::nullopt;
}

std::optional<BoundaryCondition> condition_of(const Equation& equation,
                                              const std::vector<BoundaryEquation>& given) {
  for (BoundaryCondition condition : conditions_for(equation)) {
    bool fits = condition.equations.size() == given.size();
    for (BoundaryEquation& own : condition.equations) {
      const auto same = std::ranges::find(given, own.trace, &BoundaryEquation::trace);
      fits = fits && same != given.end() && same->spring.is_zero() == own.spring_key.empty();
      if (!fits) break;
      own.datum = same->datum;
      own.spring = same->spring;
    }
    if (fits) return condition;
  }
  return std::nullopt;
}

std::optional<Equation> equation_of(const Problem& problem) {
  const Pde& pde = problem.pde;
  const bool is_plain = std::ssize(pde.inputs) == pde.space && pde.fields.size() == 1 &&
                        pde.fields[0].inputs.size() == pde.inputs.size() &&
                        pde.parameters.empty() && pde.data.empty() &&
                        std::ranges::none_of(pde.inputs, &Input::is_periodic);
  const std::optional<LinearForm> form =
      is_plain ? linear_form(pde, pde.constraints.front()) : std::nullopt;
  if (!form || form->order == 0 || !form->lowest.is_zero()) return std::nullopt;
  const std::optional<double> multiple = multiple_in(*form, sampler_of(problem, {}));
  if (!multiple) return std::nullopt;
  const int order = form->order / 2;
  return Equation{.order = order,
                  .source = form->right / (order % 2 == 0 ? *multiple : -*multiple)};
}

/// Leaves the problem as it is unless every part has a condition that the equation takes.
void adopt(const Equation& equation, Problem& problem) {
  const std::vector<Constraint>& constraints = problem.pde.constraints;
  std::vector<std::vector<BoundaryEquation>> given(problem.domain.parts().size());
  // Parts share a condition if they have the same constraints, as the same multiples.
  std::vector<std::vector<std::pair<std::size_t, double>>> keys(given.size());
  for (std::size_t index = 1; index < constraints.size(); ++index) {
    const Constraint& constraint = constraints[index];
    const std::optional<LinearForm> form = linear_form(problem.pde, constraint);
    if (constraint.place != Place::boundary || !constraint.where.constant() || !form) return;
    for (const int part : constraint.parts) {
      const BoundarySampler sampler =
          sampler_of(problem, {.place = Place::boundary, .parts = {part}});
      const std::optional<double> multiple = multiple_in(*form, sampler);
      const std::optional<BoundaryEquation> own =
          multiple ? as_equation(*form, *multiple, sampler) : std::nullopt;
      if (!own) return;
      given[part].push_back(*own);
      keys[part].emplace_back(index, *multiple);
    }
  }
  std::vector<BoundaryCondition> conditions;
  std::vector<int> condition_of_part;
  std::map<std::vector<std::pair<std::size_t, double>>, int> known;
  bool is_anchored = false;
  for (int part = 0; part < std::ssize(given); ++part) {
    const auto [entry, is_new] = known.try_emplace(keys[part], conditions.size());
    if (is_new) {
      const std::optional<BoundaryCondition> condition = condition_of(equation, given[part]);
      if (!condition) return;
      is_anchored |= condition->gives(Trace::value) || !condition->spring(Trace::slope).is_zero();
      conditions.push_back(*condition);
    }
    conditions[entry->second].parts.push_back(part);
    condition_of_part.push_back(entry->second);
  }
  if (!is_anchored) return;
  problem.equation = equation;
  problem.conditions = std::move(conditions);
  problem.condition_of_part = std::move(condition_of_part);
}

}  // namespace

void recognize_built_in(Problem& problem) {
  const std::optional<Equation> equation = equation_of(problem);
  if (!equation) return;
  Problem split = problem;
  std::vector<Constraint>& constraints = split.pde.constraints;
  std::vector<Cover> covers(constraints.size());
  std::ranges::transform(constraints, covers.begin(),
                         [](const Constraint& c) { return Cover{0, c.parts, c.where}; });
  split_edges(split.domain, covers);
  for (std::size_t i = 0; i < covers.size(); ++i) {
    constraints[i].parts = covers[i].parts;
    constraints[i].where = covers[i].where;
  }
  adopt(*equation, split);
  if (split.is_built_in()) problem = std::move(split);
}

}  // namespace biritz
