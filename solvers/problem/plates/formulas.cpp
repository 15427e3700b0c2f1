#include "solvers/problem/plates/formulas.h"

#include <numeric>

#include "engine/evaluator.h"
#include "engine/graph/node.h"
#include "solvers/geometry/sampler.h"
#include "solvers/intervals/enclosure.h"

namespace biritz {

bool may_kink(const Expr& formula, const Domain& domain) {
  intervals::Enclosure bounds({formula});
  bounds.bound(domain.bounds());
  for (int i = 0; i < bounds.size(); ++i) {
    if (intervals::is_switch(bounds.step(i).op) && bounds.switches(i)) return true;
    if (bounds.step(i).op != Op::sqrt) continue;
    // The root of a square is abs by another name.
    const Instruction& below = bounds.step(bounds.step(i).operands[0]);
    if (below.op == Op::multiply && below.operands[0] == below.operands[1] &&
        bounds.ranges()[below.operands[0]].straddles_zero()) {
      return true;
    }
  }
  return false;
}

Cubature rule_for(const Expr& formula, const Domain& domain) {
  constexpr int kCount = 1 << 16;
  if (!may_kink(formula, domain)) return cubature(domain, kCount);
  // Gauss's points lie in a few rows, between which a step could be anywhere.
  const Sampler sampler = interior_sampler(domain);
  return {sample(sampler.points(kCount).spread_evenly(), coordinates(domain.dimension()), 0),
          std::vector(kCount, 1.0 / kCount)};
}

double integral_over(const Domain& domain, const Expr& formula) {
  if (formula.constant()) return *formula.constant() * domain.volume();
  const Cubature rule = rule_for(formula, domain);
  const std::vector<double> values = Evaluator({formula}, domain.dimension())(rule.points, 1);
  return domain.volume() *
         std::inner_product(values.begin(), values.end(), rule.weights.begin(), 0.0);
}

}  // namespace biritz
