#include "engine/graph/calculus.h"

#include <algorithm>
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

/// Forward differentiation that builds each derivative only when it is asked for, and only once.
class Differentiator {
 public:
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
    Expr total = zero_;
    for (int k = 0; k < std::ssize(function.node().operands); ++k) {
      total = total + times_partial(function, k, derivative(function.node().operands[k], axis));
    }
    return known.derivatives.emplace(axis, total).first->second;
  }

  /// Δf(a, …) = Σₖ fₖ Δaₖ + ∇fₖ·∇aₖ, where fₖ is the derivative in operand k. The second term runs
  /// only over the axes that both of its factors depend on: none, for a separable product.
  Expr laplacian(const Expr& root) {
    std::unordered_map<const Node*, Expr> laplacians;
    for (const Expr& function : topological_order({root})) {
      ExprVector terms;
      for (int k = 0; k < std::ssize(function.node().operands); ++k) {
        const Expr& operand = function.node().operands[k];
        if (about(operand).axes.empty()) continue;
        terms.push_back(times_partial(function, k, laplacians.at(&operand.node())));
        const Expr slope = partial(function, k);
        std::vector<int> shared;
        std::ranges::set_intersection(about(slope).axes, about(operand).axes,
                                      std::back_inserter(shared));
        for (const int axis : shared) {
          terms.push_back(derivative(slope, axis) * derivative(operand, axis));
        }
      }
      laplacians.emplace(&function.node(), sum(terms));
    }
    return laplacians.at(&root.node());
  }

 private:
  struct Known {
    Expr function;          ///< Keeps the node, and so its address, alive.
    std::vector<int> axes;  ///< The coordinates that it depends on, ascending.
    std::vector<std::optional<Expr>> partials;
    std::unordered_map<int, Expr> derivatives;
  };

  Known& about(const Expr& function) {
    const Node& node = function.node();
    if (const auto found = known_.find(&node); found != known_.end()) return found->second;
    if (node.reads_network) {
      throw std::invalid_argument("differentiate a network itself, not an expression of it");
    }
    Known known{.function = function};
    known.partials.resize(node.operands.size());
    if (node.op == Op::input) known.axes = {node.index};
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
    const bool branches = op == Op::select || op == Op::min || op == Op::max;
    return branches ? chain(function, operand, factor) : partial(function, operand) * factor;
  }

  std::unordered_map<const Node*, Known> known_;
  std::size_t built_ = 0;
  Expr zero_;
};

}  // namespace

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

}  // namespace biritz
