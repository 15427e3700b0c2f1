#include <fmt/format.h>

#include <algorithm>

#include "solvers/formula/spelling.h"
#include "solvers/geometry/checks.h"
#include "solvers/problem/audit/finite.h"
#include "solvers/problem/reading/part_names.h"
#include "solvers/problem/reading/sections.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxConditions = 1000;
constexpr int kNoCondition = -1;

bool suits(ConditionType type, EquationKind kind) {
  if (kind == EquationKind::poisson) return type >= ConditionType::dirichlet;
  if (kind == EquationKind::polyharmonic) return type == ConditionType::navier;
  return type <= (kind == EquationKind::plate ? ConditionType::elastic : ConditionType::clamped);
}

/// The key of the datum for Δ^power u.
std::string laplacian_key(int power) {
  if (power == 0) return "u";
  return power == 1 ? "laplacian" : fmt::format("laplacian{}", power);
}

/// Engineers' other words for a support. By spelling alone, "fixed" would be nearest to "free".
std::optional<std::string> meant_by(const std::string& word, EquationKind kind) {
  if (word == "fixed" || word == "builtin" || word == "encastre") {
    return kind == EquationKind::poisson ? "dirichlet" : "clamped";
  }
  if (kind != EquationKind::poisson && (word == "pinned" || word == "hinged")) {
    return kind == EquationKind::plate ? "simply_supported" : "navier";
  }
  return std::nullopt;
}

ConditionType read_condition_type(const JsonField& entry, EquationKind kind) {
  const JsonField field = entry.at("type");
  const std::vector<std::string> names = names_up_to(ConditionType::robin);
  std::vector<std::string> suited;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!suits(static_cast<ConditionType>(i), kind)) continue;
    if (folded(names[i]) == folded(field.text())) return static_cast<ConditionType>(i);
    suited.push_back(names[i]);
  }
  // At order 1, a Navier condition gives u alone.
  if (kind == EquationKind::poisson && folded(field.text()) == name_of(ConditionType::navier)) {
    return ConditionType::dirichlet;
  }
  if (kind == EquationKind::polyharmonic) {
    field.fail(fmt::format(
        "{} cannot be imposed from order 3 on, where u, Δu, Δ²u and so on are given. The only "
        "condition is: navier",
        in_quotes(field.text())));
  }
  if (const auto meant = meant_by(folded(field.text()), kind)) {
    field.fail(fmt::format("unknown condition {}; the nearest valid one is {}",
                           in_quotes(field.text()), in_quotes(*meant)));
  }
  const auto other = std::ranges::find(names, folded(field.text()), folded);
  if (other == names.end()) field.fail(unknown_name("condition", field.text(), suited));
  const bool for_plates =
      suits(static_cast<ConditionType>(other - names.begin()), EquationKind::plate);
  field.fail(fmt::format("{} is a condition for the {} equation. The {} equation takes {}", *other,
                         for_plates ? "plate" : "poisson", name_of(kind), in_words(suited)));
}

/// For each part, the index of the entry that covers it.
std::vector<int> assign_parts(const JsonField& list, const std::vector<JsonField>& entries,
                              const Domain& domain, const PartNames& names) {
  std::vector<int> owners(domain.parts().size(), kNoCondition);
  int rest = kNoCondition;
  for (int index = 0; index < std::ssize(entries); ++index) {
    const std::optional<JsonField> on = entries[index].find("on");
    if (!on) {
      if (rest != kNoCondition) {
        entries[index].fail(fmt::format(
            R"(only one entry may leave out "on", and boundary[{}] already covers the rest)",
            rest));
      }
      rest = index;
      continue;
    }
    const std::vector<JsonField> picks = on->is_list() ? on->items(kMaxVertices) : std::vector{*on};
    if (picks.empty()) on->fail("this list names no part");
    for (const JsonField& pick : picks) {
      for (const int part : names.find(pick)) {
        if (owners[part] != kNoCondition && owners[part] != index) {
          pick.fail(fmt::format("the part {} has two conditions: boundary[{}] already names it",
                                domain.parts()[part].name, owners[part]));
        }
        owners[part] = index;
      }
    }
  }
  std::vector<int> unnamed;
  for (int part = 0; part < std::ssize(owners); ++part) {
    if (owners[part] != kNoCondition) continue;
    owners[part] = rest;
    unnamed.push_back(part);
  }
  if (rest == kNoCondition && !unnamed.empty()) {
    list.fail(fmt::format(R"(there is no condition on {}. An entry without "on" covers the rest)",
                          parts_in_words(domain, unnamed)));
  }
  return owners;
}

/// Reads the data of one entry, or derives them, and tests them on the entry's parts.
class ConditionReader {
 public:
  ConditionReader(const JsonField& entry, const Problem& problem, ExactSolution* exact,
                  ValueReader& values, BoundaryCondition& condition)
      : entry_(entry),
        plate_(problem.equation.plate),
        order_(problem.equation.order),
        exact_(exact),
        values_(values),
        condition_(condition),
        sampler_(boundary_sampler(problem.domain, condition.parts)),
        place_(parts_in_words(problem.domain, condition.parts)) {}

  /// Returns whether the condition, in a Poisson problem, fixes the constant in u.
  bool read() {
    BoundaryCondition& c = condition_;
    if (c.type == ConditionType::robin) c.coefficient = coefficient(entry_.at("coefficient"));
    if (c.type == ConditionType::elastic) read_springs();
    c.u = laplacian_power(0);
    c.laplacian = laplacian_power(1);
    for (int power = 2; power < order_; ++power)
      c.higher_laplacians.push_back(laplacian_power(power));
    // The audit calls these after the reader and its condition are gone.
    c.slope = datum("slope", 1, 1, [exact = exact_] { return exact->slope(); });
    c.value = datum("value", 1, 1, [exact = exact_, coefficient = c.coefficient] {
      return exact->robin_value(coefficient);
    });
    c.moment = datum("moment", 2, plate_.rigidity,
                     [exact = exact_, &plate = plate_, spring = c.rotational_stiffness] {
                       return exact->moment(plate, spring);
                     });
    c.shear =
        datum("shear", 3, plate_.rigidity, [exact = exact_, &plate = plate_, spring = c.stiffness] {
          return exact->shear(plate, spring);
        });
    return takes("u") || has_positive_coefficient_;
  }

 private:
  [[nodiscard]] bool takes(std::string_view key) const {
    return std::ranges::count(data_keys(condition_.type, order_), key) > 0;
  }

  Expr laplacian_power(int power) {
    const auto derive = [exact = exact_, power] {
      return BoundaryDatum(exact->laplacian_power(power));
    };
    return datum(laplacian_key(power), 2 * power, 1, derive)({});
  }

  void read_springs() {
    const std::optional<JsonField> linear = entry_.find("stiffness");
    const std::optional<JsonField> rotational = entry_.find("rotational_stiffness");
    if (!linear && !rotational) {
      entry_.fail(R"(an elastic edge needs "stiffness", "rotational_stiffness" or both)");
    }
    if (linear) condition_.stiffness = coefficient(*linear);
    if (rotational) condition_.rotational_stiffness = coefficient(*rotational);
  }

  Expr coefficient(const JsonField& field) {
    Expr result = values_.expression(field);
    const std::string what = in_quotes(field.formula());
    const auto [least, most] =
        std::ranges::minmax(require_finite_on(sampler_, result, field, what));
    // Allows for rounding where a formula touches 0.
    if (least < -1e-12 * most) {
      field.fail(what + " is negative on the boundary, so the problem may have no unique solution");
    }
    has_positive_coefficient_ = has_positive_coefficient_ || most > 0;
    return result;
  }

  /// `order` and `factor` are those of `ExactAudit::Datum`.
  BoundaryDatum datum(std::string_view key, int order, double factor,
                      const std::function<BoundaryDatum()>& derive) {
    if (!takes(key)) return {};
    const ExactAudit::Datum audited{fmt::format("{} on {}", in_quotes(key), place_),
                                    {sampler_.position, sampler_.accept},
                                    order,
                                    factor};
    if (const std::optional<JsonField> field = entry_.find(key)) {
      const Expr given = values_.expression(*field);
      require_finite_on(sampler_, given, *field, in_quotes(field->formula()));
      // In the plane the shear depends on the edge's curvature, which the sampler does not give.
      if (exact_ != nullptr && (key != "shear" || sampler_.normal.size() == 1)) {
        exact_->audit().note_given(audited, given, {},
                                   [derive, normal = sampler_.normal] { return derive()(normal); });
      }
      return BoundaryDatum(given);
    }
    if (exact_ == nullptr) return {};
    BoundaryDatum derived = derive();
    require_finite_on(sampler_, derived(sampler_.normal), exact_->field(),
                      exact_->derived("boundary's " + std::string(key)));
    exact_->audit().note_derived(audited, derived(sampler_.normal));
    return derived;
  }

  const JsonField& entry_;
  const Plate& plate_;
  int order_;
  ExactSolution* exact_;
  ValueReader& values_;
  BoundaryCondition& condition_;
  BoundarySampler sampler_;
  std::string place_;
  bool has_positive_coefficient_ = false;
};

/// Where the shear on both sides of a corner is derived from `exact`, so is the force on the
/// corner.
void add_corner_forces(const std::vector<bool>& has_derived_shear, ExactSolution& exact,
                       Problem& problem) {
  Plate& plate = problem.equation.plate;
  const auto is_derived = [&](const Curve& curve) {
    return has_derived_shear[problem.condition_of_part[curve.part]];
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
      const double force = exact.corner_force(plate, loop[i], after, problem.domain.size());
      if (force == 0) continue;
      plate.point_loads.push_back({corner, force});
      exact.audit().note_supplied("the force at the corner " + point_in_words(corner));
    }
  }
}

}  // namespace

std::vector<std::string> data_keys(ConditionType type, int order) {
  // In the order of `ConditionType`.
  static const std::vector<std::vector<std::string>> kKeys = {
      {"u", "laplacian"},
      {"u", "slope"},
      {"u", "moment"},
      {"shear", "moment"},
      {"shear", "slope"},
      {"stiffness", "rotational_stiffness", "shear", "moment"},
      {"u"},
      {"slope"},
      {"coefficient", "value"}};
  std::vector<std::string> keys = kKeys[static_cast<std::size_t>(type)];
  for (int power = 2; power < order; ++power) keys.push_back(laplacian_key(power));
  return keys;
}

void read_boundary(const JsonField& field, const PartNames& names, ExactSolution* exact,
                   ValueReader& values, Problem& problem) {
  const std::vector<JsonField> entries = field.items(kMaxConditions);
  const int order = problem.equation.order;
  std::vector<BoundaryCondition> conditions;
  for (const JsonField& entry : entries) {
    conditions.push_back({read_condition_type(entry, problem.equation.kind)});
    std::vector<std::string> keys = data_keys(conditions.back().type, order);
    keys.insert(keys.end(), {"on", "type"});
    entry.allow_keys(keys);
  }
  const std::vector<int> owners = assign_parts(field, entries, problem.domain, names);
  for (int part = 0; part < std::ssize(owners); ++part)
    conditions[owners[part]].parts.push_back(part);

  bool is_anchored = false;
  std::vector<bool> has_derived_shear;
  problem.condition_of_part.resize(owners.size());
  for (std::size_t index = 0; index < entries.size(); ++index) {
    BoundaryCondition& condition = conditions[index];
    if (condition.parts.empty()) continue;  // It covers the rest, and nothing is left.
    is_anchored |= ConditionReader(entries[index], problem, exact, values, condition).read();
    has_derived_shear.push_back(std::ranges::count(data_keys(condition.type, order), "shear") > 0 &&
                                !entries[index].find("shear"));
    for (const int part : condition.parts) {
      problem.condition_of_part[part] = static_cast<int>(problem.conditions.size());
    }
    problem.conditions.push_back(std::move(condition));
  }
  if (exact != nullptr) add_corner_forces(has_derived_shear, *exact, problem);
  if (problem.equation.kind == EquationKind::poisson && !is_anchored) {
    field.fail(
        "the problem has no unique solution: with only the slope given, any constant can be "
        "added to u. Make some part dirichlet, or robin with a positive coefficient");
  }
}

}  // namespace biritz
