#include "engine/graph/calculus.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <stdexcept>
#include <unordered_map>

#include "engine/error.h"
#include "engine/graph/autograd.h"
#include "engine/graph/node.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxDerivatives = 1'000'000;
/// Up to this many axes, or past this many chain terms, ∇a·∇b is smaller when summed axis by axis.
constexpr std::size_t kFewAxes = 4;
constexpr std::size_t kMaxChainTerms = 6;

/// Whether its derivatives are leaves like itself, and not sums over its operands.
bool is_unknown_function(const Node& node) {
  return node.symbol || (node.network && node.operands.empty());
}

/// Forward differentiation that builds each derivative only when it is asked for, and only once.
class Differentiator {
 public:
  /// Its Laplacians have these weights, or else 1 on every axis.
  explicit Differentiator(std::optional<std::vector<double>> weights = {})
      : weights_(std::move(weights)) {}

  Expr derivative(const Expr& function, int axis) {
    Known& known = about(function);
    if (!std::ranges::binary_search(known.axes, axis)) return zero_;
    if (function.node().op == Op::input) return 1.0;
    if (const auto found = known.derivatives.find(axis); found != known.derivatives.end()) {
      return found->second;
    }
    if (++built_ > kMaxDerivatives) {
      throw InputError("the derivatives of this formula need more than a million terms");
    }
    return known.derivatives.emplace(axis, build_derivative(function, axis)).first->second;
  }

  /// Δf(a, …) = Σₖ fₖ Δaₖ + ∇fₖ·∇aₖ, where fₖ is the derivative in operand k. The second term runs
  /// only over the axes that both of its factors depend on: none, for a separable product.
  Expr laplacian(const Expr& root) {
    std::unordered_map<const Node*, Expr> laplacians;
    for (const Expr& function : topological_order({root})) {
      ExprVector terms;
      if (is_unknown_function(function.node())) terms = {leaf_laplacian(function)};
      for (int k = 0; k < std::ssize(function.node().operands); ++k) {
        const Expr& operand = function.node().operands[k];
        if (about(operand).axes.empty()) continue;
        terms.push_back(times_partial(function, k, laplacians.at(&operand.node())));
        terms.push_back(gradient_product(partial(function, k), operand));
      }
      laplacians.emplace(&function.node(), sum(terms));
    }
    return laplacians.at(&root.node());
  }

 private:
  /// The term factor·∇block of a gradient.
  struct ChainTerm {
    Expr block;
    Expr factor;
  };

  struct Known {
    Expr function;          ///< Keeps the node, and so its address, alive.
    std::vector<int> axes;  ///< The coordinates that it depends on, ascending.
    std::vector<std::optional<Expr>> partials;
    std::unordered_map<int, Expr> derivatives;
    std::optional<std::vector<ChainTerm>> chain_terms;
    std::unordered_map<const Node*, Expr> axis_sums;
  };

  [[nodiscard]] double weight(int axis) const {
    if (!weights_) return 1;
    return axis < std::ssize(*weights_) ? (*weights_)[axis] : 0;
  }

  Expr leaf_laplacian(const Expr& function) {
    std::vector<double> weights;
    for (const int axis : about(function).axes) {
      if (weight(axis) == 0) continue;
      weights.resize(axis);
      weights.push_back(weight(axis));
    }
    if (weights.empty()) return zero_;
    return differentiated_leaf(function, {.laplacians = {std::move(weights)}});
  }

  Expr build_derivative(const Expr& function, int axis) {
    const Node& node = function.node();
    if (is_unknown_function(node)) return differentiated_leaf(function, {.axes = {axis}});
    Expr total = zero_;
    for (int k = 0; k < std::ssize(node.operands); ++k) {
      total = total + times_partial(function, k, derivative(node.operands[k], axis));
    }
    return total;
  }

  std::vector<int> shared_axes(const Expr& a, const Expr& b) {
    std::vector<int> shared;
    std::ranges::set_intersection(about(a).axes, about(b).axes, std::back_inserter(shared));
    return shared;
  }

  /// ∇a·∇b. For f(s) and g(t), with sums s and t over many axes, it is f′g′ ∇s·∇t: each term of
  /// that depends on one axis, so a second Laplacian stays linear in the dimension.
  Expr gradient_product(const Expr& a, const Expr& b) {
    if (shared_axes(a, b).size() <= kFewAxes) return axis_sum(a, b);
    ExprVector terms;
    for (const ChainTerm& first : chain_terms(a)) {
      for (const ChainTerm& second : chain_terms(b)) {
        terms.push_back(first.factor * second.factor * axis_sum(first.block, second.block));
      }
    }
    return sum(terms);
  }

  /// ∇a·∇b, axis by axis.
  Expr axis_sum(const Expr& a, const Expr& b) {
    const auto [entry, is_new] = about(a).axis_sums.try_emplace(&b.node());
    if (is_new) {
      ExprVector terms;
      for (const int axis : shared_axes(a, b)) {
        if (weight(axis) == 0) continue;
        terms.push_back(weight(axis) * (derivative(a, axis) * derivative(b, axis)));
      }
      entry->second = sum(terms);
    }
    return entry->second;
  }

  /// The gradient by the chain rule, down to blocks whose operands share no axis.
  const std::vector<ChainTerm>& chain_terms(const Expr& function) {
    Known& known = about(function);
    if (known.chain_terms) return *known.chain_terms;
    const ExprVector& operands = function.node().operands;
    std::size_t total = 0;
    std::size_t widest = 0;
    for (const Expr& operand : operands) {
      total += about(operand).axes.size();
      widest = std::max(widest, about(operand).axes.size());
    }
    if (known.axes.empty()) return known.chain_terms.emplace();
    std::vector<ChainTerm> found;
    const Op op = function.node().op;
    const bool is_block = operands.empty() || op == Op::stop_gradient || known.axes.size() == 1 ||
                          (total == known.axes.size() && widest < total);
    for (int k = 0; !is_block && k < std::ssize(operands); ++k) {
      for (const ChainTerm& inner : chain_terms(operands[k])) {
        auto same = std::ranges::find(found, &inner.block.node(),
                                      [](const ChainTerm& term) { return &term.block.node(); });
        if (same == found.end()) same = found.insert(same, {inner.block, zero_});
        same->factor = same->factor + times_partial(function, k, inner.factor);
      }
    }
    if (is_block || found.size() > kMaxChainTerms) found = {{function, 1.0}};
    return known.chain_terms.emplace(std::move(found));
  }

  Known& about(const Expr& function) {
    const Node& node = function.node();
    if (const auto found = known_.find(&node); found != known_.end()) return found->second;
    Known known{.function = function};
    known.partials.resize(node.operands.size());
    if (node.op == Op::input) known.axes = {node.index};
    if (node.symbol) known.axes = node.symbol->axes;
    if (node.network && node.operands.empty()) known.axes = node.inputs->axes;
    for (const Expr& operand : node.operands) {
      std::vector<int> merged;
      std::ranges::set_union(known.axes, about(operand).axes, std::back_inserter(merged));
      known.axes = std::move(merged);
    }
    return known_.emplace(&node, std::move(known)).first->second;
  }

  Expr partial(const Expr& function, int operand) {
    std::optional<Expr>& slot = about(function).partials[operand];
    if (!slot) slot = chain(function, operand, 1.0);
    return *slot;
  }

  /// `chain`, with one partial derivative shared by all axes where it is a plain factor.
  Expr times_partial(const Expr& function, int operand, const Expr& factor) {
    if (factor.is_zero()) return factor;
    const Op op = function.node().op;
    // It hides the weights, and leaves the dependence on the coordinates as it is.
    if (op == Op::stop_gradient) return stop_gradient(factor);
    const bool branches = op == Op::select || op == Op::min || op == Op::max;
    return branches ? chain(function, operand, factor) : partial(function, operand) * factor;
  }

  std::optional<std::vector<double>> weights_;
  std::unordered_map<const Node*, Known> known_;
  std::size_t built_ = 0;
  Expr zero_;
};

}  // namespace

Expr derivative(const Expr& function, int axis) {
  return Differentiator().derivative(function, axis);
}

Expr derivative(const Expr& function, const Derivative& which) {
  Expr result = function;
  for (const std::vector<double>& weights : which.laplacians) result = laplacian(result, weights);
  for (const int axis : which.axes) result = derivative(result, axis);
  return result;
}

ExprVector gradient(const Expr& function, int dimension) {
  Differentiator differentiator;
  ExprVector result;
  result.reserve(dimension);
  for (int axis = 0; axis < dimension; ++axis) {
    result.push_back(differentiator.derivative(function, axis));
  }
  return result;
}

Expr laplacian(const Expr& function) { return Differentiator().laplacian(function); }

Expr laplacian(const Expr& function, const std::vector<double>& weights) {
  if (!std::ranges::all_of(weights, [](double weight) { return std::isfinite(weight); })) {
    throw std::invalid_argument("the weights of a Laplacian must be finite");
  }
  return Differentiator(weights).laplacian(function);
}

}  // namespace biritz
