#include "solvers/fundamental/loads/line_loads.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <utility>

#include "engine/error.h"
#include "engine/evaluator.h"
#include "engine/graph/lower.h"
#include "engine/graph/node.h"
#include "solvers/fundamental/loads/regions.h"
#include "solvers/geometry/sampler.h"
#include "solvers/intervals/enclosure.h"

namespace biritz::fundamental {
namespace {

/// Where a formula acts: uniform points on each of its pieces.
using Samplers = std::vector<Sampler>;

constexpr int kTrials = 1000;

bool makes_steps(const Expr& part) {
  const Op op = part.node().op;
  return op == Op::floor || op == Op::sign || op == Op::less || op == Op::less_equal ||
         op == Op::equal;
}

/// A kink can be 0 on an area, as abs(x) - x is, and any formula on a whole edge.
bool has_zeros_with_area(const Expr& test, const Samplers& support) {
  return std::ranges::any_of(support, [&](const Sampler& piece) {
    return std::ranges::count(sample(piece.points(kTrials), {test}, 0), 0.0) > 0;
  });
}

bool is_never_negative(const Expr& formula, int dimension) {
  intervals::Enclosure enclosure({formula});
  enclosure.bound(Point(dimension, -intervals::kInfinity), Point(dimension, intervals::kInfinity));
  return enclosure.ranges()[enclosure.outputs().front()].low >= 0;
}

bool are_same(const Expr& a, const Expr& b) {
  if (a.constant() || b.constant()) return a.constant() == b.constant();
  const std::vector<int> outputs = lower({a, b}).outputs;
  return outputs[0] == outputs[1];
}

bool has_factor_at_most(const Expr& product, const Expr& a, const Expr& b) {
  for (ExprVector waiting{product}; !waiting.empty();) {
    const Expr factor = waiting.back();
    waiting.pop_back();
    const auto& operands = factor.node().operands;
    if (factor.node().op == Op::multiply)
      waiting.insert(waiting.end(), operands.begin(), operands.end());
    if (factor.node().op == Op::less_equal && are_same(operands[0], a) && are_same(operands[1], b))
      return true;
  }
  return false;
}

/// The formulas whose zeros it singles out: by ==, by if(a, …), by abs(a) <= 0 or by a <= b <= a.
ExprVector tests_for_zero(const Expr& summand, int dimension) {
  const ExprVector parts = topological_order({summand});
  ExprVector tests;
  for (const Expr& part : parts) {
    const Op op = part.node().op;
    const auto& operands = part.node().operands;
    if (op == Op::select) tests.push_back(operands[0]);
    if (op != Op::equal && op != Op::less_equal) continue;
    const Expr difference = operands[0] - operands[1];
    const auto closes_it = [&](const Expr& product) {
      return product.node().op == Op::multiply &&
             has_factor_at_most(product, operands[1], operands[0]) &&
             has_factor_at_most(product, operands[0], operands[1]);
    };
    if (op == Op::equal || is_never_negative(difference, dimension) ||
        std::ranges::any_of(parts, closes_it))
      tests.push_back(difference);
  }
  return tests;
}

/// The domain's bounds, flattened along each axis on which the piece lies flat.
Box bounds_of_piece(const Sampler& piece, const Domain& domain) {
  Box box = domain.bounds();
  const std::size_t dimension = box.min.size();
  const std::vector<double> points = sample(piece.points(16), coordinates(domain.dimension()), 0);
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    bool is_flat = true;
    for (std::size_t i = axis; i < points.size(); i += dimension)
      is_flat = is_flat && points[i] == points[axis];
    if (is_flat) box.min[axis] = box.max[axis] = points[axis];
  }
  return box;
}

bool holds_zero(intervals::Interval range) { return range.magnitude().low == 0; }

/// A tiny box round some random zero of the formula, or nothing if it has none. If the search is
/// cut short, the box is larger.
std::optional<Box> box_round_a_zero(const Expr& formula, const Box& bounds) {
  constexpr std::size_t kHalvings = 40;
  constexpr double kMargin = 1e-9;
  intervals::Enclosure enclosure({formula});
  const std::size_t dimension = bounds.min.size();
  std::minstd_rand random(dimension);
  std::vector<std::pair<Box, std::size_t>> waiting{{bounds, 0}};
  for (std::size_t left = 100 * kHalvings * dimension; !waiting.empty();) {
    auto [box, cuts] = std::move(waiting.back());
    waiting.pop_back();
    enclosure.bound(box.min, box.max);
    if (!holds_zero(enclosure.ranges()[enclosure.outputs().front()])) continue;
    if (cuts == kHalvings * dimension || --left == 0) {
      for (double& low : box.min) low -= kMargin * longest_side(bounds);
      for (double& high : box.max) high += kMargin * longest_side(bounds);
      return box;
    }
    const std::size_t axis = cuts % dimension;
    Box other = box;
    box.max[axis] = other.min[axis] = std::midpoint(box.min[axis], box.max[axis]);
    if (random() % 2 == 0) std::swap(box, other);
    waiting.emplace_back(std::move(box), cuts + 1);
    waiting.emplace_back(std::move(other), cuts + 1);
  }
  return std::nullopt;
}

bool may_be_undefined(const Expr& formula, const Box& box) {
  intervals::Enclosure enclosure({formula});
  enclosure.bound(box.min, box.max);
  for (int i = 0; i < enclosure.size(); ++i) {
    const Op op = enclosure.step(i).op;
    const bool first = holds_zero(enclosure.ranges()[enclosure.step(i).operands[0]]);
    const bool second = holds_zero(enclosure.ranges()[enclosure.step(i).operands[1]]);
    if (((op == Op::log || op == Op::pow) && first) || (op == Op::divide && second) ||
        (op == Op::atan2 && first && second)) {
      return true;
    }
  }
  return false;
}

bool has_part_without_area(const Expr& formula, const Domain& domain,
                           const std::function<Samplers()>& support) {
  for (const Expr& summand : summands(formula)) {
    for (const Expr& test : tests_for_zero(summand, domain.dimension())) {
      // Steps can be 0 on an area of any size.
      if (std::ranges::any_of(topological_order({test}), makes_steps)) continue;
      const Samplers pieces = support();
      if (has_zeros_with_area(test, pieces)) continue;
      for (const Sampler& piece : pieces) {
        const std::optional<Box> place = box_round_a_zero(test, bounds_of_piece(piece, domain));
        if (place && !may_be_undefined(summand, *place)) return true;
      }
    }
  }
  return false;
}

void check_boundary_data(const Problem& problem, const BoundaryCondition& condition) {
  const Domain& domain = problem.domain;
  const auto check = [&](std::string_view key, const Expr& datum, std::span<const int> parts) {
    const auto support = [&] {
      Samplers pieces;
      for (const int part : parts) pieces.push_back({boundary_sampler(domain, {&part, 1})});
      return pieces;
    };
    if (!has_part_without_area(datum, domain, support)) return;
    throw InputError(fmt::format(
        "{}: boundary: \"{}\" on {}: a test for equality singles out a place that has no length "
        "or no area on the boundary, and so has no effect. Give it a small width and divide by "
        "that, such as 1000/0.001*(abs(y - 0.5) < 0.001/2), and give a force on a plate in "
        "point_loads",
        problem.file_name, key, domain.parts()[condition.parts.front()].name));
  };
  // A derived datum has the same tests along any normal.
  const ExprVector normal(domain.dimension(), 1.0);
  // One formula for u may serve all edges, and single out the end that one shares with the next.
  std::vector<int> all_parts(domain.parts().size());
  std::iota(all_parts.begin(), all_parts.end(), 0);
  for (const BoundaryEquation& equation : condition.equations) {
    check(equation.key, with_normal(equation.datum, normal),
          equation.trace < Trace::slope ? all_parts : condition.parts);
    check(equation.spring_key, equation.spring, condition.parts);
  }
}

void check_area(const Problem& problem, const Expr& load, std::string_view key) {
  const auto inside = [&] { return Samplers{interior_sampler(problem.domain)}; };
  if (has_part_without_area(load, problem.domain, inside)) {
    throw InputError(fmt::format(
        "{}: {}: a test for equality singles out a line or a point, which has no area and so "
        "carries no load. Give a line load as a thin patch, with the load per length divided by "
        "its width, such as 1000/0.001*(abs(x - 0.5) < 0.001/2), and a force on a plate or a beam "
        "in point_loads",
        problem.file_name, key));
  }
}

}  // namespace

void check_loads_have_area(const Problem& problem) {
  const Equation& equation = problem.equation;
  check_area(problem, equation.source, equation.is_plate ? "equation.load" : "equation.f");
  for (std::size_t i = 0; i < equation.plate.patch_loads.size(); ++i) {
    check_area(problem, equation.plate.patch_loads[i].load,
               fmt::format("equation.patch_loads[{}].load", i));
  }
  // The ends of an interval are points themselves.
  if (problem.dimension() == 1) return;
  for (const BoundaryCondition& condition : problem.conditions)
    check_boundary_data(problem, condition);
}

}  // namespace biritz::fundamental
