#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "solvers/geometry/draws.h"
#include "solvers/geometry/sampler.h"
#include "solvers/geometry/triangulation.h"

namespace biritz {
namespace {

/// Below this share of accepted draws, a closer fit is worth its larger graph.
constexpr double kGoodYield = 0.5;
/// At this share, the chance that a point uses up its `kMaxAttempts` is 1e-28.
constexpr double kLeastYield = 1e-3;
/// The most pieces into which the curves of one domain are cut.
constexpr int kMostBranches = 1 << 15;

/// Points that cover the domain uniformly, and the share of them that falls inside it.
struct Proposal {
  Sampler sampler;
  double yield = 1;
};

/// Of a ball, the concentric core that lies within a hole, as a fraction of its radius.
double hollow_fraction(const Ball& ball, const std::vector<Hole>& holes) {
  double core = 0;
  for (const Hole& hole : holes) {
    if (std::holds_alternative<Ball>(hole.shape) || std::holds_alternative<Box>(hole.shape)) {
      core = std::max(core, -signed_distance(hole.shape, ball.center));
    }
  }
  return core / ball.radius;
}

/// Points in the outer shape, which is a box, a ball or an ellipse. The holes are not yet left out.
Proposal propose_in_outer(const Domain& domain) {
  const int dimension = domain.dimension();
  const auto& [low, high] = domain.bounds();
  Proposal proposal;
  for (const Hole& hole : domain.holes()) {
    proposal.yield -= static_cast<double>(volume_of(hole.shape) / volume_of(domain.outer()));
  }
  if (std::holds_alternative<Box>(domain.outer())) {
    for (int axis = 0; axis < dimension; ++axis) {
      proposal.sampler.position.push_back(low[axis] + (high[axis] - low[axis]) * uniform(axis));
    }
    return proposal;
  }
  const auto* ball = std::get_if<Ball>(&domain.outer());
  const double hollow =
      ball == nullptr ? 0 : std::pow(hollow_fraction(*ball, domain.holes()), dimension);
  proposal.yield /= 1 - hollow;
  const Expr enclosed = hollow + (1 - hollow) * uniform(0);
  const Expr radius = dimension == 2 ? sqrt(enclosed) : pow(enclosed, 1.0 / dimension);
  const ExprVector direction = random_direction(dimension);
  for (int axis = 0; axis < dimension; ++axis) {
    proposal.sampler.position.push_back((low[axis] + high[axis]) / 2 +
                                        (high[axis] - low[axis]) / 2 * radius * direction[axis]);
  }
  return proposal;
}

Sampler point_in(const std::vector<Triangle>& triangles, const std::vector<Branch>& branches) {
  const auto column = [&](const auto& number_of) {
    std::vector<double> values(triangles.size());
    std::ranges::transform(triangles, values.begin(), number_of);
    return values;
  };
  const Expr index = weighted_index(column(&Triangle::area));
  // The unit square, folded along its diagonal.
  const Expr s = min(uniform(1), uniform(2));
  const Expr t = abs(uniform(1) - uniform(2));
  ExprVector position;
  for (const auto axis : {&Vec2::x, &Vec2::y}) {
    const auto entry = [&](Vec2 Triangle::* vector) {
      return entry_of(column([&](const Triangle& each) { return each.*vector.*axis; }), index);
    };
    position.push_back(entry(&Triangle::corner) +
                       (s * entry(&Triangle::first) + t * entry(&Triangle::second)));
  }
  if (std::ranges::all_of(branches, [](const Branch& branch) { return branch.b == 0; })) {
    return {position};
  }
  const auto height_over = [&](int Triangle::* side) {
    const auto entry = [&](const auto& number_of) {
      return entry_of(column([&](const Triangle& each) {
                        return std::invoke(number_of, branches[each.*side]);
                      }),
                      index);
    };
    const Expr u = position[0] - entry([](const Branch& branch) { return branch.anchor.x; });
    const Expr v = position[1] - entry([](const Branch& branch) { return branch.anchor.y; });
    return v - rise_of_conic(u, entry(&Branch::slope), entry(&Branch::a), entry(&Branch::b));
  };
  return {position, (height_over(&Triangle::floor) > 0) * (height_over(&Triangle::ceiling) < 0)};
}

Proposal propose_in_triangles(const Domain& domain) {
  for (int per_quarter = 2;; per_quarter *= 2) {
    std::vector<Branch> branches;
    for (int part = 0; part < std::ssize(domain.parts()); ++part) {
      for (const Curve& piece : monotone_pieces(domain.curve(part), per_quarter)) {
        branches.emplace_back(piece);
      }
    }
    const std::vector<Triangle> triangles = triangulate(branches);
    double covered = 0;
    for (const Triangle& triangle : triangles) covered += triangle.area();
    const double yield = domain.volume() / covered;
    if (yield >= kGoodYield ||
        std::max<long>(std::ssize(branches), per_quarter) > kMostBranches / 2) {
      return {point_in(triangles, branches), yield};
    }
  }
}

/// Whether `level_of` and `propose_in_outer` know the shape. Any other is drawn in by its outline.
bool has_formula(const Shape& shape) {
  return std::holds_alternative<Box>(shape) || std::holds_alternative<Ball>(shape) ||
         std::holds_alternative<Ellipse>(shape);
}

/// Negative inside a box, a ball or an ellipse, and positive outside.
Expr level_of(const Shape& shape, const ExprVector& position) {
  const auto [low, high] = bounds_of(shape);
  const auto* ball = std::get_if<Ball>(&shape);
  ExprVector offset;
  for (std::size_t axis = 0; axis < position.size(); ++axis) {
    const double scale = ball != nullptr ? 1 : 2 / (high[axis] - low[axis]);
    offset.push_back(scale * (position[axis] - (low[axis] + high[axis]) / 2));
  }
  if (ball != nullptr) return squared_norm(offset) - ball->radius * ball->radius;
  if (std::holds_alternative<Ellipse>(shape)) return squared_norm(offset) - 1;
  Expr widest = abs(offset[0]);
  for (std::size_t axis = 1; axis < offset.size(); ++axis) widest = max(widest, abs(offset[axis]));
  return widest - 1;
}

}  // namespace

Sampler interior_sampler(const Domain& domain) {
  bool tiled = !has_formula(domain.outer()) ||
               !std::ranges::all_of(domain.holes(), has_formula, &Hole::shape);
  Proposal proposal;
  if (!tiled) proposal = propose_in_outer(domain);
  tiled = tiled || (domain.dimension() == 2 && proposal.yield < kGoodYield);
  if (tiled) proposal = propose_in_triangles(domain);
  if (!(proposal.yield >= kLeastYield)) {
    throw ShapeError(0,
                     fmt::format("the holes leave too little room to draw points in: {:.2g} of the "
                                 "draws would land in the domain, and the limit is {:g}",
                                 proposal.yield, kLeastYield));
  }
  if (tiled) return proposal.sampler;
  ExprVector tests;
  for (const Hole& hole : domain.holes()) {
    tests.push_back(level_of(hole.shape, proposal.sampler.position) > 0);
  }
  return {proposal.sampler.position, product(tests)};
}

}  // namespace biritz
