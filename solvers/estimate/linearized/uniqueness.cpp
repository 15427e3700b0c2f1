#include "solvers/estimate/linearized/uniqueness.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/evaluator.h"
#include "solvers/formula/spelling.h"
#include "solvers/problem/places.h"

namespace biritz::linearized {
namespace {

/// The gain of a problem with one solution levels off as the damping falls by this factor. That of
/// a free mode grows, by up to its root.
constexpr double kDampingStep = 1e3;

/// What shows a free mode. A small gain may grow a little as finer modes come within reach.
struct Threshold {
  double gain = 0;
  double growth = 0;
};
/// At a re-entrant corner, networks come ever closer to a free mode of infinite energy.
constexpr Threshold kUsual{2000, 4};
constexpr Threshold kWithOpenParts{30, 2.5};
/// Data at points always leave room between them, which shows in the error itself.
constexpr Threshold kWithData{1e5, 10};

/// Below this share of its size inside, an equation's diffusion counts as 0 on the boundary.
/// Likewise for how far a flow comes in, beside the domain's size.
constexpr double kNegligible = 1e-3;

bool holds_on(const Constraint& constraint, int part) {
  return std::ranges::count(constraint.parts, part) > 0;
}

/// The parts of the boundary that do not wrap round, and on which no constraint counts.
std::vector<int> parts_without(const Problem& problem, bool (*counts)(const Constraint&)) {
  std::vector<int> parts = bounding_parts(problem);
  std::erase_if(parts, [&](int part) {
    return std::ranges::any_of(problem.pde.constraints, [&](const Constraint& each) {
      return holds_on(each, part) && counts(each);
    });
  });
  return parts;
}

std::vector<std::string> open_parts(const Problem& problem) {
  std::vector<std::string> names;
  for (const int part : parts_without(problem, [](const Constraint&) { return true; })) {
    names.push_back(problem.domain.parts()[part].name);
  }
  return names;
}

/// Whether data, a constraint or a second condition elsewhere may stand in for a condition.
bool has_substitute(const Problem& problem) {
  const Pde& pde = problem.pde;
  return !pde.data.empty() || std::ranges::any_of(pde.constraints, [&](const Constraint& each) {
    if (each.place == Place::point || each.place == Place::mean) return pde.space == 1;
    const auto is_beside = [&](const Constraint& other) {
      return other.where.constant() && holds_on(other, each.parts.front());
    };
    return !each.parts.empty() &&
           std::ranges::count_if(pde.constraints, is_beside) > std::ssize(pde.fields);
  });
}

/// Whether the equations can be solved one after another, each for the highest rate of one more
/// field. Otherwise they may repeat each other.
bool gives_each_rate(const Pde& pde) {
  const auto order_in_time = [&](const Dependence& read) {
    return std::ranges::count(read.derivative.axes, pde.space);
  };
  std::vector<std::vector<Dependence>> equations;
  std::vector<std::ptrdiff_t> highest(pde.fields.size(), 1);
  for (const Constraint& constraint : pde.constraints) {
    if (constraint.place != Place::inside) continue;
    for (const Dependence& read : equations.emplace_back(dependences(pde, constraint.residual)))
      highest[read.field] = std::max(highest[read.field], order_in_time(read));
  }
  std::set<int> given;
  for (std::size_t pass = 0; pass < equations.size(); ++pass) {
    for (const std::vector<Dependence>& reads : equations) {
      std::set<int> open;
      for (const Dependence& read : reads) {
        if (order_in_time(read) == highest[read.field] && !given.contains(read.field))
          open.insert(read.field);
      }
      if (open.size() == 1) given.merge(open);
    }
  }
  return given.size() == pde.fields.size();
}

/// Whether the problem's form shows that nothing is left open: every field has an initial value and
/// a rate, the equations are of the second order at most, and each part has a condition for each
/// field, if anything is differentiated in space. What looks free in such a problem is fast growth,
/// or a thin layer between the points, as at a sudden start.
bool is_closed_evolution(const Problem& problem) {
  const Pde& pde = problem.pde;
  std::vector<bool> has_start(pde.fields.size());
  std::vector<std::size_t> conditions(problem.domain.parts().size());
  std::vector<std::set<int>> held(conditions.size());
  bool spreads = false;
  for (const Constraint& constraint : pde.constraints) {
    const std::vector<int> parts =
        constraint.where.constant() ? constraint.parts : std::vector<int>();
    for (const Dependence& read : dependences(pde, constraint.residual)) {
      if (read.derivative.order() > 2) return false;
      spreads =
          spreads || std::ranges::count(read.derivative.axes, pde.space) < read.derivative.order();
      if (constraint.place == Place::start) has_start[read.field] = true;
      for (const int part : parts) held[part].insert(read.field);
    }
    for (const int part : parts) ++conditions[part];
  }
  const auto is_short = [&](int part) {
    return std::min(conditions[part], held[part].size()) < pde.fields.size();
  };
  // Beside data, the reader lets initial conditions be left out.
  return pde.parameters.empty() && pde.data.empty() && std::ranges::count(has_start, false) == 0 &&
         (!spreads || std::ranges::none_of(bounding_parts(problem), is_short)) &&
         gives_each_rate(pde);
}

/// The factors of a field's derivatives in its own equation.
struct Factors {
  Expr of_rate;
  Expr of_slope;      ///< Along the normal.
  Expr of_curvature;  ///< Likewise.
  Expr diffusion;     ///< The size of all second derivatives' factors.
};

Factors factors_of(const Pde& pde, int field, const Constraint& equation,
                   const ExprVector& normal) {
  Factors found;
  for (const Dependence& read : dependences(pde, equation.residual)) {
    if (read.field != field) continue;
    const int order = read.derivative.order();
    const std::vector<int>& axes = read.derivative.axes;
    if (order == 1 && axes.front() == pde.space) found.of_rate = read.coefficient;
    if (!axes.empty() && axes.back() >= pde.space) continue;
    Expr along = read.coefficient;
    for (const int axis : axes) along = along * normal[axis];
    if (order == 1) found.of_slope = found.of_slope + along;
    if (order == 2) found.of_curvature = found.of_curvature + along;
    if (order == 2) found.diffusion = found.diffusion + abs(read.coefficient);
  }
  return found;
}

}  // namespace

std::optional<std::string> find_freedom(const Problem& problem, Corrector& corrector,
                                        std::mt19937_64& random) {
  if (is_closed_evolution(problem)) return std::nullopt;
  const Pde& pde = problem.pde;
  const std::vector<std::string> open = open_parts(problem);
  Threshold least = open.empty() ? kUsual : kWithOpenParts;
  if (!pde.data.empty()) least = kWithData;
  const auto [gain, unknown] = corrector.weakest_mode(random);
  if (!(gain > least.gain)) return std::nullopt;
  corrector.set_damping(kDampingStep * kLeastDamping);
  const double damped_gain = corrector.weakest_mode(random).gain;
  corrector.set_damping(kLeastDamping);
  if (gain < least.growth * damped_gain && gain < 1 / std::sqrt(kLeastDamping)) return std::nullopt;

  const int fields = static_cast<int>(pde.fields.size());
  std::string cure =
      "A condition or a constraint may be missing, or a constant may be at a resonance";
  if (fields > 1) cure += ", or one equation may follow from the others";
  if (!open.empty()) cure = "There is no condition on " + in_words(open, 4);
  if (!pde.data.empty()) cure = "More data or conditions are needed";
  return fmt::format(
      "The problem does not seem to determine {}, which can change while the residuals hardly do. "
      "{}",
      unknown < fields ? pde.fields[unknown].name : pde.parameters[unknown - fields].name, cure);
}

std::optional<std::string> find_missing_condition(const Problem& problem, pinn::Span span,
                                                  const TimeWindow& window) {
  constexpr int kPoints = 512;
  const std::vector<int> parts = parts_without(
      problem, [](const Constraint& each) { return each.where.constant().has_value(); });
  if (parts.empty() || has_substitute(problem)) return std::nullopt;
  Problem confined = problem;
  const Pde& pde = confined.pde;
  confined.pde.inputs = inputs_within(pde, span);
  const pinn::PointGroup inside{.sampler = sampler_of(confined, {.place = Place::inside})};
  const BoundarySampler rim = sampler_of(confined, {.place = Place::boundary, .parts = parts});
  Expr is_bare = 1.0;
  for (const Constraint& constraint : pde.constraints) {
    std::vector<double> holds(problem.domain.parts().size());
    for (const int part : constraint.parts) holds[part] = 1;
    is_bare = is_bare * (1 - constraint.where * lookup(holds, rim.part));
  }
  auto equation = pde.constraints.begin();
  for (int field = 0; field < std::ssize(pde.fields); ++field) {
    // A function of fewer inputs has no equation.
    if (pde.fields[field].inputs.size() < pde.inputs.size()) continue;
    const Factors factors = factors_of(pde, field, *equation++, rim.normal);
    const double diffusion =
        rms_at(inside, window.ansatz.put_into(pde, factors.diffusion), window.weights);
    Expr needs_one = abs(factors.of_curvature) > kNegligible * diffusion;
    // In a system, or beside a higher derivative, the flow alone does not tell.
    if (pde.fields.size() == 1 && pde.has_time && factors.diffusion.is_zero() &&
        !factors.of_rate.is_zero()) {
      needs_one = -factors.of_slope / factors.of_rate * pinn::whole_span(problem.pde).length() >
                  kNegligible * problem.domain.size();
    }
    const std::vector<double> rows =
        sample(rim.points(kPoints), {is_bare * window.ansatz.put_into(pde, needs_one), rim.part},
               window.weights, 0);
    for (std::size_t i = 0; i < rows.size(); i += 2) {
      if (rows[i] != 1) continue;
      return fmt::format(
          "The problem does not seem to determine {}, which diffuses or flows in where there is no "
          "condition on {}",
          pde.fields[field].name,
          problem.domain.parts()[static_cast<std::size_t>(rows[i + 1])].name);
    }
  }
  return std::nullopt;
}

}  // namespace biritz::linearized
