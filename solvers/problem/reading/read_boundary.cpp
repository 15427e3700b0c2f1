#include <fmt/format.h>

#include <algorithm>

#include "solvers/formula/spelling.h"
#include "solvers/problem/anchorage.h"
#include "solvers/problem/audit/finite.h"
#include "solvers/problem/places.h"
#include "solvers/problem/reading/boundary_cover.h"
#include "solvers/problem/reading/sections.h"
#include "solvers/problem/reading/split_edges.h"

namespace biritz {
namespace {

/// Engineers' other words for a support. By spelling alone, "fixed" would be nearest to "free".
std::optional<std::string> meant_by(const std::string& word, const Equation& equation) {
  if (word == "fixed" || word == "builtin" || word == "encastre") {
    return equation.order == 1 ? "dirichlet" : "clamped";
  }
  if (equation.order > 1 && (word == "pinned" || word == "hinged")) {
    return equation.is_plate ? "simply_supported" : "navier";
  }
  return std::nullopt;
}

BoundaryCondition read_condition_type(const JsonField& field, const Equation& equation) {
  const std::string word = folded(field.text());
  std::vector<std::string> suited;
  for (const BoundaryCondition& condition : conditions_for(equation)) {
    // At order 1, a Navier condition gives u alone.
    const bool is_navier = equation.order == 1 && condition.gives(Trace::value);
    if (folded(condition.type) == word || (is_navier && word == "navier")) return condition;
    suited.push_back(condition.type);
  }
  if (equation.order > 2) {
    field.fail(fmt::format(
        "{} cannot be imposed from order 3 on, where u, Δu, Δ²u and so on are given. The only "
        "condition is: navier",
        in_quotes(field.text())));
  }
  if (const auto meant = meant_by(word, equation)) {
    field.fail(fmt::format("unknown condition {}; the nearest valid one is {}",
                           in_quotes(field.text()), in_quotes(*meant)));
  }
  for (const Equation& other : {Equation{.is_plate = true}, Equation{.order = 1}}) {
    for (const BoundaryCondition& condition : conditions_for(other)) {
      if (folded(condition.type) != word) continue;
      field.fail(fmt::format("{} is a condition for the {} equation. The {} equation takes {}",
                             condition.type, other.name(), equation.name(), in_words(suited)));
    }
  }
  field.fail(unknown_name("condition", field.text(), suited));
}

InPlane read_in_plane(const JsonField& field, const Plate& plate) {
  if (!plate.stretches()) {
    field.fail(R"(this goes with "theory": "von_karman", the only one in which a plate stretches)");
  }
  return static_cast<InPlane>(
      field.choice("hold in the plane", {kInPlaneNames.begin(), kInPlaneNames.end()}));
}

/// Reads the data of one entry, or derives them, and tests them on the entry's parts.
class ConditionReader {
 public:
  ConditionReader(const JsonField& entry, const Problem& problem, ExactAudit* exact,
                  ValueReader& values, const Cover& cover)
      : entry_(entry),
        problem_(problem),
        exact_(exact),
        values_(values),
        sampler_(sampler_of(
            problem, {.place = Place::boundary, .parts = cover.parts, .where = cover.where})),
        place_(parts_in_words(problem.domain, cover.parts)) {}

  /// Returns whether the condition, in a Poisson problem, fixes the constant in u.
  bool read(BoundaryCondition& condition) {
    std::vector<std::string> springs;
    for (const BoundaryEquation& equation : condition.equations) {
      if (!equation.spring_key.empty()) springs.push_back(equation.spring_key);
    }
    if (springs.size() == 2 && !entry_.find(springs[0]) && !entry_.find(springs[1])) {
      entry_.fail(fmt::format(R"(an {} edge needs "{}", "{}" or both)", condition.type, springs[0],
                              springs[1]));
    }
    for (BoundaryEquation& equation : condition.equations) {
      const std::string& key = equation.spring_key;
      if (!key.empty() && (springs.size() == 1 || entry_.find(key))) {
        equation.spring = coefficient(entry_.at(key));
      }
      equation.datum = datum(equation);
    }
    return condition.gives(Trace::value) || has_coefficient_;
  }

 private:
  Expr coefficient(const JsonField& field) {
    Expr result = values_.expression(field);
    const std::string what = in_quotes(field.formula());
    const std::vector<double> values = require_finite_on(sampler_, result, field, what);
    if (problem_.is_plate() && has_negative(values))
      field.fail(what + " is negative on the boundary, so the problem may have no unique solution");
    has_coefficient_ = has_coefficient_ || std::ranges::count(values, 0.0) < std::ssize(values);
    return result;
  }

  Expr datum(const BoundaryEquation& equation) {
    const std::optional<JsonField> field = entry_.find(equation.key);
    Expr given = field ? values_.expression(*field) : 0.0;
    if (field) require_finite_on(sampler_, given, *field, in_quotes(field->formula()));
    if (exact_ == nullptr) return given;
    const int dimension = problem_.dimension();
    const Plate& plate = problem_.equation.plate;
    const ExactAudit::Datum audited{fmt::format("{} on {}", in_quotes(equation.key), place_),
                                    sampler_,
                                    equation.left_side(symbol_of_u(dimension), plate, dimension),
                                    equation.trace > Trace::slope ? plate.rigidity : 1};
    if (field) {
      // In the plane the shear depends on the edge's curvature, which the sampler does not give.
      if (equation.trace != Trace::shear || dimension == 1) exact_->note_given(audited, given);
      return given;
    }
    Expr derived = exact_->supply(audited);
    require_finite_on(sampler_, with_normal(derived, sampler_.normal), exact_->solution().field(),
                      exact_->solution().derived("boundary's " + equation.key));
    return derived;
  }

  const JsonField& entry_;
  const Problem& problem_;
  ExactAudit* exact_;
  ValueReader& values_;
  BoundarySampler sampler_;
  std::string place_;
  bool has_coefficient_ = false;
};

/// Where the shear on both sides of a corner is derived from `exact`, so is the force on the
/// corner.
void add_corner_forces(const std::vector<JsonField>& entries, ExactAudit& exact, Problem& problem) {
  Plate& plate = problem.equation.plate;
  const auto is_derived = [&](const Curve& curve) {
    const BoundaryCondition& condition = problem.condition_on(curve.part);
    return condition.gives(Trace::shear) && !entries[condition.entry].find("shear");
  };
  for (const Loop& loop : problem.domain.outline()) {
    for (std::size_t i = 0; loop.size() > 1 && i < loop.size(); ++i) {
      const Curve& after = loop[(i + 1) % loop.size()];
      if (!is_derived(loop[i]) || !is_derived(after)) continue;
      const Point corner = {after.point(0).x, after.point(0).y};
      const bool is_given = std::ranges::any_of(plate.point_loads, [&](const PointLoad& load) {
        return signed_distance(Ball{corner, problem.domain.boundary_tolerance()}, load.at) <= 0;
      });
      if (is_given) continue;
      const double force =
          exact.solution().corner_force(plate, loop[i], after, problem.domain.size());
      if (force == 0) continue;
      plate.point_loads.push_back({corner, force});
      exact.note_corner_force(corner);
    }
  }
}

}  // namespace

void read_boundary(const JsonField& field, const PartNames& names, ExactAudit* exact,
                   ValueReader& values, Problem& problem) {
  const std::vector<JsonField> entries = field.items(kMaxBoundaryEntries);
  std::vector<BoundaryCondition> conditions;
  for (const JsonField& entry : entries) {
    if (const std::optional<JsonField> typed = entry.find("condition")) {
      typed->fail(
          R"(a built-in equation takes conditions by "type". Or give the equation as a text too)");
    }
    conditions.push_back(read_condition_type(entry.at("type"), problem.equation));
    std::vector<std::string> keys = conditions.back().keys();
    keys.insert(keys.end(), {"on", "where", "type"});
    if (problem.is_plate() && !conditions.back().gives(Trace::laplacian))
      keys.emplace_back("in_plane");
    entry.allow_keys(keys);
    if (const auto hold = entry.find("in_plane"))
      conditions.back().in_plane = read_in_plane(*hold, problem.equation.plate);
  }

  bool is_anchored = false;
  std::vector<Cover> covers = cover_boundary(field, names, values, problem, /*is_partition=*/true);
  split_edges(problem.domain, covers);
  problem.condition_of_part.resize(problem.domain.parts().size());
  for (const Cover& cover : covers) {
    const JsonField& entry = entries[cover.entry];
    if (!cover.where.constant() && (problem.is_plate() || problem.equation.order > 2)) {
      entry.find("where").value_or(entry).fail(
          fmt::format("in a {} problem, a condition can change only along a straight edge or "
                      "a circle, but this takes some of {}",
                      problem.equation.name(), parts_in_words(problem.domain, cover.parts)));
    }
    BoundaryCondition condition = conditions[cover.entry];
    condition.parts = cover.parts;
    condition.where = cover.where;
    condition.entry = cover.entry;
    is_anchored |= ConditionReader(entry, problem, exact, values, cover).read(condition);
    for (const int part : condition.parts) {
      problem.condition_of_part[part] = static_cast<int>(problem.conditions.size());
    }
    problem.conditions.push_back(std::move(condition));
  }
  if (exact != nullptr) add_corner_forces(entries, *exact, problem);
  if (problem.equation.order == 1 && !is_anchored && anchorage_of(problem) != Anchorage::floating) {
    field.fail(
        "the Robin coefficient is 0 wherever it was tried, so u may lack a constant. If that is "
        "meant, make the part neumann");
  }
}

}  // namespace biritz
