#include "solvers/neural/pinn/ansatz/lifting.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "engine/evaluator.h"
#include "engine/graph/node.h"
#include "solvers/problem/places.h"
#include "solvers/problem/residuals.h"

namespace biritz::pinn {
namespace {

/// Blending triples the formula on each axis, unless the values are all the same.
constexpr std::size_t kMostBlendedAxes = 4;

/// field = value
struct GivenValue {
  int field = 0;
  Expr value;
};

std::optional<GivenValue> given_value(const Pde& pde, const Constraint& constraint) {
  const std::vector<Dependence> read = dependences(pde, constraint.residual);
  if (read.size() != 1 || read[0].derivative.order() > 0 || !read[0].coefficient.constant()) {
    return std::nullopt;
  }
  return GivenValue{read[0].field, -without_fields(pde, constraint.residual) / read[0].coefficient};
}

/// A lift keeps the kinks of its data at all times, and the residual at a point cannot see them.
bool is_smooth(const Expr& value) {
  return !contains({value},
                   {Op::symbol, Op::lookup, Op::search, Op::abs, Op::sign, Op::floor, Op::sqrt,
                    Op::atan2, Op::min, Op::max, Op::less, Op::less_equal, Op::equal, Op::select});
}

bool is_round(const Problem& problem) {
  return problem.pde.space > 1 && !std::holds_alternative<Box>(problem.domain.outer());
}

bool is_buildable(const Problem& problem, const Constraint& constraint, const GivenValue& given) {
  const Pde& pde = problem.pde;
  const bool is_constant = given.value.constant().has_value();
  // A formula need not wrap round smoothly.
  const bool may_vary = pde.inputs.size() <= kMostBlendedAxes &&
                        std::ranges::none_of(pde.inputs, &Input::is_periodic);
  if (pde.fields[given.field].inputs.size() < pde.inputs.size() || !is_smooth(given.value) ||
      !(is_constant || may_vary)) {
    return false;
  }
  if (constraint.place == Place::start) return true;
  const auto is_on_hole = [&](int part) { return problem.domain.parts()[part].shape > 0; };
  return constraint.place == Place::boundary && constraint.where.constant() &&
         std::ranges::none_of(constraint.parts, is_on_hole) &&
         !std::holds_alternative<Polygon>(problem.domain.outer()) &&
         (is_constant || !is_round(problem));
}

/// The values at the lower and the upper end of an axis.
using EndValues = std::array<std::optional<Expr>, 2>;

/// One step of transfinite interpolation: it corrects the lift at the ends of an axis, and keeps
/// what earlier axes gave wherever the values agree.
void blend(const std::vector<Input>& inputs, int axis, const EndValues& values, Lifting& lifting) {
  const auto correction = [&](int side) {
    ExprVector on_face = coordinates(static_cast<int>(inputs.size()));
    on_face[axis] = side == 0 ? inputs[axis].min : inputs[axis].max;
    return substitute(*values[side] - lifting.lift, on_face);
  };
  const Expr across = centred(inputs, axis);
  if (values[0] && values[1]) {
    const Expr lower = correction(0);
    lifting.lift = lifting.lift + lower + (correction(1) - lower) * ((1 + across) / 2);
    lifting.factor = lifting.factor * (std::sqrt(15.0 / 8) * (1 - square(across)));
    return;
  }
  lifting.lift = lifting.lift + correction(values[0] ? 0 : 1);
  lifting.factor = lifting.factor * (std::sqrt(0.75) * (values[0] ? 1 + across : 1 - across));
}

Expr bubble_of_round(const std::vector<Input>& inputs, int space) {
  ExprVector offset;
  for (int axis = 0; axis < space; ++axis) offset.push_back(centred(inputs, axis));
  return std::sqrt((space + 2) * (space + 4) / 8.0) * (1 - squared_norm(offset));
}

/// Whether the lift meets the field's conditions, which it does only if they agree where they meet.
bool can_lift(const Problem& problem, int field, const std::vector<int>& conditions) {
  const Pde& pde = problem.pde;
  const auto value_of = [&](int index) { return given_value(pde, pde.constraints[index])->value; };
  if (pde.inputs.size() > kMostBlendedAxes) {
    return std::ranges::all_of(conditions, [&](int index) {
      return value_of(index).constant() == value_of(conditions.front()).constant();
    });
  }
  const Expr lift = lifting_of(problem, field, conditions, 0, whole_span(pde)).lift;
  double largest_value = 0;
  double misfit = 0;
  for (const int index : conditions) {
    const std::vector<double> rows =
        sample(sampler_of(problem, pde.constraints[index]).points(256), {value_of(index), lift}, 0);
    for (std::size_t i = 0; i < rows.size(); i += 2) {
      largest_value = std::max(largest_value, std::abs(rows[i]));
      misfit = std::hypot(misfit, rows[i] - rows[i + 1]);
    }
  }
  return misfit <= 1e-12 * largest_value;
}

}  // namespace

std::vector<int> buildable_conditions(const Problem& problem) {
  const Pde& pde = problem.pde;
  std::map<int, std::vector<int>> by_field;
  for (int index = 0; index < std::ssize(pde.constraints); ++index) {
    const std::optional<GivenValue> given = given_value(pde, pde.constraints[index]);
    if (given && is_buildable(problem, pde.constraints[index], *given)) {
      by_field[given->field].push_back(index);
    }
  }
  std::vector<int> buildable;
  for (const auto& [field, conditions] : by_field) {
    if (!can_lift(problem, field, conditions)) continue;
    buildable.insert(buildable.end(), conditions.begin(), conditions.end());
  }
  return buildable;
}

Lifting lifting_of(const Problem& problem, int field, std::span<const int> built_in, double offset,
                   Span span) {
  const Pde& pde = problem.pde;
  const std::vector<Input> inputs = inputs_within(pde, span);
  Lifting lifting{offset};
  std::map<int, EndValues> by_axis;
  for (const int index : built_in) {
    const Constraint& constraint = pde.constraints[index];
    const std::optional<GivenValue> given = given_value(pde, constraint);
    if (!given || given->field != field) continue;
    if (constraint.place == Place::start) {
      by_axis[pde.space][0] = given->value;
    } else if (is_round(problem)) {
      lifting = {given->value, bubble_of_round(inputs, pde.space)};
    } else {
      for (const int part : constraint.parts) {
        const int face = problem.domain.parts()[part].face;
        by_axis[face / 2][face % 2] = given->value;
      }
    }
  }
  for (const auto& [axis, values] : by_axis) blend(inputs, axis, values, lifting);
  return lifting;
}

}  // namespace biritz::pinn
