#include "engine/plan/jets.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "engine/graph/node.h"

namespace biritz {
namespace {

int index_of(const Network& network, const std::vector<Network>& networks) {
  const auto found = std::ranges::find(networks, network);
  if (found == networks.end()) {
    throw std::invalid_argument("an expression uses a network that has no weights");
  }
  return static_cast<int>(found - networks.begin());
}

std::pair<int, int> sort_key(HessianEntry entry) { return {entry.row, entry.column}; }

/// Where the entry is, or belongs, in the jet's sorted list.
int hessian_position(const JetShape& jet, HessianEntry entry) {
  return static_cast<int>(std::ranges::lower_bound(jet.hessian, sort_key(entry), {}, sort_key) -
                          jet.hessian.begin());
}

void include(JetShape& jet, const Derivative& derivative) {
  if (derivative.order() == 0) return;
  jet.scheme =
      std::max(jet.scheme, derivative.order() == 1 ? JetScheme::gradient : JetScheme::streams);
  if (!derivative.laplacians.empty()) jet.laplacian = true;
  if (derivative.axes.size() == 2) {
    const HessianEntry entry{derivative.axes[0], derivative.axes[1]};
    const auto place = jet.hessian.begin() + hessian_position(jet, entry);
    if (place == jet.hessian.end() || *place != entry) jet.hessian.insert(place, entry);
  }
}

int row_in(const JetShape& jet, const Derivative& derivative) {
  const std::vector<int>& axes = derivative.axes;
  if (derivative.order() < 2) return axes.empty() ? 0 : 1 + axes[0];
  if (axes.empty()) return jet.laplacian_row();
  return jet.first_hessian_row() + hessian_position(jet, {axes[0], axes[1]});
}

}  // namespace

std::vector<PlannedNetwork> plan_networks(const std::vector<Network>& networks) {
  std::vector<PlannedNetwork> planned;
  std::size_t first_parameter = 0;
  for (const Network& network : networks) {
    planned.push_back({.shape = network.shape(), .first_parameter = first_parameter});
    first_parameter += network.shape().parameter_count();
  }
  return planned;
}

std::vector<NetworkUse> find_uses(const ExprVector& expressions,
                                  const std::vector<Network>& networks, int dimension) {
  std::vector<NetworkUse> uses;
  for (const Expr& expression : topological_order(expressions)) {
    const Node& node = expression.node();
    if (!node.network) continue;
    if (node.network->dimension() != dimension) {
      throw std::invalid_argument("a network and its points differ in dimension");
    }
    const int network = index_of(*node.network, networks);
    auto use = std::ranges::find(uses, network, &NetworkUse::network);
    if (use == uses.end()) {
      use = uses.insert(use, {.network = network, .jet = {.dimension = dimension}});
    }
    include(use->jet, node.derivative);
  }
  std::ranges::sort(uses, {}, &NetworkUse::network);
  return uses;
}

int assign_rows(std::vector<NetworkUse>& uses, int first_row) {
  for (NetworkUse& use : uses) {
    use.first_row = first_row;
    first_row += use.jet.rows();
  }
  return first_row;
}

ExprVector read_jets_from_rows(const ExprVector& expressions, const std::vector<Network>& networks,
                               const std::vector<NetworkUse>& uses) {
  return rewrite(expressions, [&](const Expr& expression) -> std::optional<Expr> {
    const Node& node = expression.node();
    if (!node.network) return std::nullopt;
    const NetworkUse& use =
        *std::ranges::find(uses, index_of(*node.network, networks), &NetworkUse::network);
    return coordinate(use.first_row + row_in(use.jet, node.derivative));
  });
}

}  // namespace biritz
