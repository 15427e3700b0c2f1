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
  if (!integrand.node().reads_network) return;
  const auto [factor, core] = peel(weight, integrand);
  const Node& node = core.node();
  if (node.op == Op::add) {
    for (const Expr& operand : node.operands) collect_residuals(factor, operand, residuals);
    return;
  }
  if (node.op == Op::multiply) {
    const Factored left = peel(factor, node.operands[0]);
    const Factored right = peel(left.factor, node.operands[1]);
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
  Mean mean;
  unsigned series = 0;
  std::set<int> trained;
  std::set<int> read;
};

std::vector<Residual> find_residuals(const Loss& loss, const std::vector<Network>& networks) {
  std::vector<Residual> found;
  for (unsigned index = 0; index < loss.means.size(); ++index) {
    const PointSet& points = loss.means[index].points;
    ExprVector expressions;
    collect_residuals(1 / static_cast<double>(points.count()), loss.means[index].integrand,
                      expressions);
    for (const Expr& expression : expressions) {
      Residual residual{.mean = {expression, points}, .series = points.series(index)};
      const Plan plan = make_plan({{residual.mean}}, networks);
      for (const Stage& stage : plan.terms.front().stages) {
        for (const NetworkUse& use : stage.uses) {
          residual.read.insert(use.network);
          if (use.trained) residual.trained.insert(use.network);
        }
      }
      if (!residual.trained.empty()) found.push_back(std::move(residual));
    }
  }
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
  std::vector<int> order(trained.begin(), trained.end());
  Loss loss;
  for (const Residual& residual : residuals) {
    loss.means.push_back(residual.mean);
    for (const int network : residual.read) {
      if (std::ranges::count(order, network) == 0) order.push_back(network);
    }
  }

  ResidualPlan group;
  const std::vector<PlannedNetwork> all = plan_networks(networks);
  std::vector<Network> used;
  for (const int network : order) {
    used.push_back(networks[network]);
    group.origins.push_back(all[network].first_parameter);
    if (trained.contains(network)) group.unknowns += all[network].shape.parameter_count();
  }
  group.plan = make_plan(loss, used);
  for (std::size_t i = 0; i < residuals.size(); ++i)
    group.plan.terms[i].series = residuals[i].series;
  return group;
}

}  // namespace

std::int64_t ResidualPlan::rows() const {
  std::int64_t sum = 0;
  for (const PlannedTerm& term : plan.terms) sum += term.count;
  return sum;
}

std::vector<ResidualPlan> plan_residuals(const Loss& loss, const std::vector<Network>& networks) {
  std::vector<Residual> residuals = find_residuals(loss, networks);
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

}  // namespace biritz::newton
