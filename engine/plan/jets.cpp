#include "engine/plan/jets.h"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "engine/graph/calculus.h"
#include "engine/graph/lower.h"
#include "engine/graph/node.h"
#include "engine/plan/composition.h"

namespace biritz {
namespace {

int index_of(const Network& network, const std::vector<Network>& networks) {
  const auto found = std::ranges::find(networks, network);
  if (found == networks.end()) {
    throw std::invalid_argument("an expression uses a network that has no weights");
  }
  return static_cast<int>(found - networks.begin());
}

bool are_equal(ExprVector a, const ExprVector& b) {
  if (a.size() != b.size()) return false;
  a.insert(a.end(), b.begin(), b.end());
  const std::vector<int> instructions = lower(a).outputs;
  return std::equal(instructions.begin() + std::ssize(b), instructions.end(), instructions.begin());
}

/// A derivative as a multiple of the one that has a stream, so that all multiples share it.
struct ScaledDerivative {
  double factor = 1;
  Derivative unit;

  explicit ScaledDerivative(const Derivative& derivative) : unit{.axes = derivative.axes} {
    for (std::vector<double> weights : derivative.laplacians) {
      const double last = weights.back();
      const int axis = static_cast<int>(weights.size()) - 1;
      factor *= last;
      for (double& weight : weights) weight /= last;
      const bool has_one_axis = std::ranges::count(weights, 0.0) == axis;
      unit = unit * (has_one_axis ? Derivative{.axes = {axis, axis}}
                                  : Derivative{.laplacians = {weights}});
    }
  }
};

/// One network at one set of inputs, which one pass serves.
class Reading {
 public:
  explicit Reading(const Node& leaf) : inputs_(leaf.inputs->values), place_(leaf.operands) {
    for (int input = 0; input < std::ssize(inputs_); ++input) {
      for (const int axis : axes_read({inputs_[input]})) readers_[axis].push_back(input);
    }
  }

  /// Equal inputs are enough for a value. Derivatives must also be taken in the same coordinates.
  [[nodiscard]] bool serves(const Node& leaf) const {
    if (leaf.derivative.order() == 0) return are_equal(inputs({}).values, leaf.inputs->values);
    return are_equal(inputs_, leaf.inputs->values) && are_equal(place_, leaf.operands);
  }

  void add(const Expr& leaf) { leaves_.push_back(leaf); }

  /// Appends its use to `jets`, and notes what stands for each of its leaves.
  void plan(int network, Jets& jets, std::unordered_map<const Node*, Expr>& replacements) const {
    std::set<Derivative> wanted;
    int order = 0;
    for (const Expr& leaf : leaves_) {
      wanted.insert(ScaledDerivative(leaf.node().derivative).unit);
      order = std::max(order, leaf.node().derivative.order());
    }
    const Composition composition = plan_composition(order > 1 ? wanted : std::set<Derivative>());
    const int first_row =
        jets.uses.empty() ? 0 : jets.uses.back().first_row + jets.uses.back().jet.rows();
    NetworkUse use{.network = network,
                   .jet = {.scheme = order > 1    ? JetScheme::streams
                                     : order == 1 ? JetScheme::gradient
                                                  : JetScheme::value,
                           .dimension = static_cast<int>(inputs_.size()),
                           .products = composition.products},
                   .first_row = first_row};
    std::vector<ExprVector>& streams = jets.inputs.emplace_back();
    for (const Derivative& stream : composition.streams) {
      auto [first, values] = inputs(stream);
      use.jet.inputs.push_back({.first = first});
      streams.push_back(std::move(values));
    }
    jets.uses.push_back(std::move(use));

    for (const Expr& leaf : leaves_) {
      const ScaledDerivative read(leaf.node().derivative);
      replacements[&leaf.node()] =
          order == 1 && read.unit.order() == 1
              ? through_gradient(read.unit, first_row + 1)
              : read.factor * jet_row(first_row + composition.stream_of(read.unit));
    }
  }

 private:
  /// Something of each input from the first on, which is zero for all other inputs.
  struct InputRange {
    int first = 0;
    ExprVector values;
  };

  static Expr jet_row(int row) { return make_expr({.op = Op::network, .index = row}); }

  [[nodiscard]] InputRange differentiated_inputs(const Derivative& which) const {
    std::map<int, Expr> found;
    const auto consider = [&](int input) {
      const Expr value = derivative(inputs_[input], which);
      if (!value.is_zero()) found.emplace(input, value);
    };
    if (which.axes.empty()) {
      for (int input = 0; input < std::ssize(inputs_); ++input) consider(input);
    } else if (readers_.contains(which.axes.front())) {
      std::ranges::for_each(readers_.at(which.axes.front()), consider);
    }
    InputRange range{.first = found.empty() ? 0 : found.begin()->first};
    for (const auto& [input, value] : found) {
      range.values.resize(input - range.first);
      range.values.push_back(value);
    }
    return range;
  }

  /// This derivative of the inputs, at the place where the network is read.
  [[nodiscard]] InputRange inputs(const Derivative& which) const {
    InputRange range =
        which.order() == 0 ? InputRange{.values = inputs_} : differentiated_inputs(which);
    if (!place_.empty()) range.values = substitute(range.values, place_);
    return range;
  }

  /// A first derivative, by the chain rule from the network's gradient in its inputs.
  [[nodiscard]] Expr through_gradient(const Derivative& which, int first_row) const {
    auto [input, terms] = inputs(which);
    for (Expr& term : terms) term = term * jet_row(first_row + input++);
    return sum(terms);
  }

  ExprVector inputs_;
  ExprVector place_;
  std::map<int, std::vector<int>> readers_;  ///< The inputs that depend on each axis.
  ExprVector leaves_;
};

/// The readings of one network's leaves.
std::vector<Reading> group_into_readings(ExprVector leaves) {
  // A value can join any reading at its inputs, so the derivatives found those first.
  std::ranges::stable_partition(
      leaves, [](const Expr& leaf) { return leaf.node().derivative.order() > 0; });
  std::vector<Reading> readings;
  // The many derivatives of one expression share their nodes, and need be compared only once.
  std::map<std::pair<const NetworkInputs*, std::vector<const Node*>>, std::size_t> known;
  for (const Expr& leaf : leaves) {
    const Node& node = leaf.node();
    std::vector<const Node*> place;
    for (const Expr& operand : node.operands) place.push_back(&operand.node());
    const auto [entry, is_new] = known.try_emplace({node.inputs.get(), std::move(place)}, 0);
    std::size_t& index = entry->second;
    while (is_new && index < readings.size() && !readings[index].serves(node)) ++index;
    if (index == readings.size()) readings.emplace_back(node);
    readings[index].add(leaf);
  }
  return readings;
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

Jets find_jets(const ExprVector& expressions, const std::vector<Network>& networks, int dimension) {
  std::map<int, ExprVector> leaves;
  for (const Expr& expression : topological_order(expressions)) {
    const Node& node = expression.node();
    if (!node.network) continue;
    if (node.inputs->are_whole_point && node.operands.empty() &&
        node.network->dimension() != dimension) {
      throw std::invalid_argument("a network and its points differ in dimension");
    }
    leaves[index_of(*node.network, networks)].push_back(expression);
  }
  if (leaves.empty()) return {.outputs = expressions};

  Jets jets;
  std::unordered_map<const Node*, Expr> replacements;
  for (const auto& [network, its_leaves] : leaves) {
    for (const Reading& reading : group_into_readings(its_leaves)) {
      reading.plan(network, jets, replacements);
    }
  }
  jets.outputs = rewrite(expressions, [&](const Expr& part) -> std::optional<Expr> {
    if (!part.node().network) return std::nullopt;
    return replacements.at(&part.node());
  });
  return jets;
}

}  // namespace biritz
