#include "engine/newton/residual_plan.h"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include "engine/graph/node.h"
#include "engine/plan/jets.h"

namespace biritz::newton {
namespace {

/// factor · core, where the factor reads no network.
struct Factored {
  Expr factor;
  Expr core;
};

Factored peel(Expr factor, const Expr& expression) {
  const Node& node = expression.node();
  const auto is_data = [&](int operand) { return !node.operands[operand].node().reads_network; };
  if (node.op == Op::negate) return peel(-factor, node.operands[0]);
  if (node.op == Op::multiply && is_data(0))
    return peel(factor * node.operands[0], node.operands[1]);
  if (node.op == Op::multiply && is_data(1))
    return peel(factor * node.operands[1], node.operands[0]);
  if (node.op == Op::divide && is_data(1)) return peel(factor / node.operands[1], node.operands[0]);
  return {std::move(factor), expression};
}

/// Appends the residuals whose squares sum to weight · integrand.
void collect_residuals(const Expr& weight, const Expr& integrand, ExprVector& residuals) {
  if (!integrand.node().reads_network) {
    residuals.push_back(sqrt(weight * integrand));
    return;
  }
  const auto [factor, core] = peel(weight, integrand);
  const Node& node = core.node();
  if (node.op == Op::add) {
    for (const Expr& operand : node.operands) collect_residuals(factor, operand, residuals);
    return;
  }
  if (node.op == Op::multiply) {
    // A plain square keeps the factors, and so the sign, of its residual.
    const bool is_square = &node.operands[0].node() == &node.operands[1].node();
    const Factored left =
        is_square ? Factored{factor, node.operands[0]} : peel(factor, node.operands[0]);
    const Factored right = is_square ? left : peel(left.factor, node.operands[1]);
    if (&left.core.node() == &right.core.node() && right.factor.constant().value_or(0) >= 0) {
      residuals.push_back(sqrt(right.factor) * right.core);
      return;
    }
  }
  throw std::invalid_argument(
      "Gauss-Newton needs a sum of terms weight * square(residual), whose weights are not negative "
      "and read no network");
}

struct Residual {
  Mean mean;  ///< The residual itself, and not its square. It is summed if `is_squared`.
  int loss_term = 0;
  unsigned set = 0;  ///< Index into `Loss::point_sets`.
  std::set<int> trained;
};

/// `split` gives those of one term, from the share of a point in its mean.
template <class Split>
std::vector<Residual> list_residuals(const Loss& loss, const Split& split) {
  const std::vector<PointSet> sets = loss.point_sets();
  std::vector<Residual> found;
  for (int index = 0; index < std::ssize(loss.terms); ++index) {
    const Mean& term = loss.terms[index];
    const auto set = static_cast<unsigned>(std::ranges::find(sets, term.points) - sets.begin());
    for (const Expr& expression : split(term, 1 / static_cast<double>(term.points.count()))) {
      found.push_back({{expression, term.points, term.is_squared}, index, set});
    }
  }
  return found;
}

ExprVector residuals_of(const Mean& term, double share) {
  if (term.is_squared) return {share * term.integrand};
  ExprVector residuals;
  collect_residuals(share, term.integrand, residuals);
  return residuals;
}

/// Neighbours with the same key share a term of the plan.
std::pair<unsigned, bool> key_of(const Residual& residual) {
  return {residual.set, residual.mean.is_squared};
}

ResidualPlan plan_in_order(const std::vector<Residual>& residuals,
                           const std::vector<Network>& networks) {
  ResidualPlan result{.plan = make_plan({}, networks)};
  for (auto next = residuals.begin(); next != residuals.end();) {
    const Residual& first = *next;
    ResidualSet set{.is_summed = first.mean.is_squared};
    ExprVector outputs;
    for (; next != residuals.end() && key_of(*next) == key_of(first); ++next) {
      outputs.push_back(next->mean.integrand);
      set.loss_terms.push_back(next->loss_term);
    }
    const PointSet& points = first.mean.points;
    result.plan.terms.push_back(make_term(outputs, points, points.series(first.set), networks));
    result.sets.push_back(std::move(set));
  }
  return result;
}

/// Those on one point set are neighbours.
std::vector<Residual> find_trained_residuals(const Loss& loss,
                                             const std::vector<Network>& networks) {
  std::vector<Residual> found = list_residuals(loss, residuals_of);
  std::ranges::stable_sort(found, {}, key_of);
  const Plan plan = plan_in_order(found, networks).plan;
  auto first = found.begin();
  for (const PlannedTerm& term : plan.terms) {
    for (const Stage& stage : term.stages) {
      for (const Adjoint& adjoint : stage.adjoints)
        first[adjoint.output].trained.insert(stage.uses[adjoint.use].network);
    }
    first += term.outputs();
  }
  std::erase_if(found, [](const Residual& residual) { return residual.trained.empty(); });
  if (found.empty()) throw std::invalid_argument("no residual of this loss trains a network");
  return found;
}

bool overlap(const std::set<int>& a, const std::set<int>& b) {
  return std::ranges::any_of(a, [&](int network) { return b.contains(network); });
}

/// The networks that are trained together with `group`, directly or through others.
std::set<int> connected_to(std::set<int> group, const std::vector<Residual>& residuals) {
  for (std::size_t before = 0; before != group.size();) {
    before = group.size();
    for (const Residual& residual : residuals) {
      if (overlap(residual.trained, group)) {
        group.insert(residual.trained.begin(), residual.trained.end());
      }
    }
  }
  return group;
}

ResidualPlan plan_group(const std::set<int>& trained, const std::vector<Residual>& residuals,
                        const std::vector<Network>& networks) {
  std::vector<int> listed(trained.begin(), trained.end());
  ExprVector expressions(residuals.size());
  std::ranges::transform(residuals, expressions.begin(),
                         [](const Residual& residual) { return residual.mean.integrand; });
  for (const Expr& part : topological_order(expressions)) {
    if (!part.node().network) continue;
    const auto index =
        static_cast<int>(std::ranges::find(networks, *part.node().network) - networks.begin());
    if (std::ranges::count(listed, index) == 0) listed.push_back(index);
  }

  std::vector<Network> used;
  used.reserve(listed.size());
  for (const int network : listed) used.push_back(networks[network]);
  ResidualPlan group = plan_in_order(residuals, used);
  const std::vector<PlannedNetwork> all = plan_networks(networks);
  for (const int network : listed) {
    group.origins.push_back(all[network].first_parameter);
    if (trained.contains(network)) group.unknowns += all[network].shape.parameter_count();
  }
  return group;
}

}  // namespace

std::int64_t ResidualPlan::rows() const {
  std::int64_t sum = 0;
  for (int term = 0; term < std::ssize(plan.terms); ++term) sum += rows(all_points(term));
  return sum;
}

std::vector<ResidualPlan> plan_residuals(const Loss& loss, const std::vector<Network>& networks) {
  std::vector<Residual> residuals = find_trained_residuals(loss, networks);
  std::vector<ResidualPlan> groups;
  while (!residuals.empty()) {
    const std::set<int> trained = connected_to(residuals.front().trained, residuals);
    const auto others = std::ranges::stable_partition(
        residuals, [&](const Residual& residual) { return overlap(residual.trained, trained); });
    groups.push_back(plan_group(trained, {residuals.begin(), others.begin()}, networks));
    residuals.erase(residuals.begin(), others.begin());
  }
  return groups;
}

ResidualPlan plan_whole_loss(const Loss& loss, const std::vector<Network>& networks) {
  ResidualPlan whole = plan_in_order(list_residuals(loss, residuals_of), networks);
  whole.unknowns = whole.plan.parameter_count;
  return whole;
}

ResidualPlan plan_values(const ExprVector& outputs, const PointSet& points, unsigned series,
                         const std::vector<Network>& networks) {
  ExprVector frozen(outputs.size());
  std::ranges::transform(outputs, frozen.begin(), stop_gradient);
  ResidualPlan values{.plan = make_plan({}, networks), .sets = {ResidualSet{}}};
  values.plan.terms.push_back(make_term(frozen, points, series, networks));
  return values;
}

ResidualPlan plan_means(const Loss& loss, const std::vector<Network>& networks) {
  const auto frozen_share = [](const Mean& term, double share) {
    return ExprVector{stop_gradient(share * term.integrand)};
  };
  return plan_in_order(list_residuals(loss, frozen_share), networks);
}

}  // namespace biritz::newton
