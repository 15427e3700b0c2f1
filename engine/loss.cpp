#include "engine/loss.h"

#include <algorithm>
#include <stdexcept>

#include "engine/graph/node.h"

namespace biritz {

Loss mean(const Expr& integrand, const PointSet& points) { return {{Mean{integrand, points}}}; }

Loss squared_mean(const Expr& integrand, const PointSet& points) {
  return {{Mean{integrand, points, true}}};
}

std::vector<PointSet> Loss::point_sets() const {
  std::vector<PointSet> sets;
  for (const Mean& term : terms) {
    if (std::ranges::count(sets, term.points) == 0) sets.push_back(term.points);
  }
  return sets;
}

Loss operator+(Loss a, const Loss& b) {
  a.terms.insert(a.terms.end(), b.terms.begin(), b.terms.end());
  return a;
}

Loss operator-(const Loss& a, const Loss& b) { return a + -1.0 * b; }

Loss operator*(const Expr& factor, Loss loss) {
  if (!is_schedule(factor)) {
    throw std::invalid_argument("a factor that varies from point to point belongs inside mean()");
  }
  for (Mean& term : loss.terms) {
    if (term.is_squared && factor.constant().value_or(0) < 0)
      throw std::invalid_argument("the weight of a squared mean cannot be negative");
    term.integrand = (term.is_squared ? sqrt(factor) : factor) * term.integrand;
  }
  return loss;
}

}  // namespace biritz
