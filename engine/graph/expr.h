#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kernels/math/ops.h"

namespace biritz {

struct Node;

/// A real function of one point: an immutable node of the expression graph. Formulas, samplers,
/// schedules and the integrands of losses are all made of these. Constants fold as it is built.
class Expr {
 public:
  Expr(double constant = 0);  // NOLINT(google-explicit-constructor): numbers are expressions.
  explicit Expr(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  [[nodiscard]] const Node& node() const { return *node_; }
  /// The value, if the expression is a plain number.
  [[nodiscard]] std::optional<double> constant() const;
  [[nodiscard]] bool is_zero() const { return constant() == 0.0; }

 private:
  std::shared_ptr<const Node> node_;
};

using ExprVector = std::vector<Expr>;

/// The point's coordinate on this axis, counted from 0.
Expr coordinate(int axis);
ExprVector coordinates(int dimension);
/// The point's random number with this index, uniform in (0, 1) and fresh at each step.
Expr uniform(int index);
/// The index of the training step, counted from 0.
Expr step_index();

/// Any arithmetic operation of `Op`, for callers that choose it at run time.
Expr operation(Op op, const ExprVector& operands);

Expr operator-(const Expr& a);
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);

/// Comparisons give 1 or 0.
Expr operator<(const Expr& a, const Expr& b);
Expr operator<=(const Expr& a, const Expr& b);
Expr operator>(const Expr& a, const Expr& b);
Expr operator>=(const Expr& a, const Expr& b);
Expr equal(const Expr& a, const Expr& b);
/// The branch that is not taken may be NaN.
Expr select(const Expr& condition, const Expr& if_not_zero, const Expr& if_zero);

Expr square(const Expr& a);
Expr pow(const Expr& base, const Expr& exponent);
Expr sqrt(const Expr& a);
Expr abs(const Expr& a);
Expr sign(const Expr& a);
Expr floor(const Expr& a);
Expr exp(const Expr& a);
Expr log(const Expr& a);
Expr sin(const Expr& a);
Expr cos(const Expr& a);
Expr tanh(const Expr& a);
Expr min(const Expr& a, const Expr& b);
Expr max(const Expr& a, const Expr& b);

/// Balanced trees, which keep the graph shallow and its derivatives small.
Expr sum(std::span<const Expr> terms);
Expr product(std::span<const Expr> factors);
Expr dot(const ExprVector& a, const ExprVector& b);
Expr squared_norm(const ExprVector& a);

/// table[floor(position)]. The position must not depend on a network.
Expr lookup(std::vector<double> table, const Expr& position);
/// The index of the first entry of an ascending table that exceeds `key`, or else of the last one.
/// On cumulative probabilities and a `uniform` key, it picks an index by its probability.
Expr search(std::vector<double> table, const Expr& key);

/// The same value, through which no gradient reaches the networks.
Expr stop_gradient(const Expr& a);

/// `expression` with `coordinate(i)` replaced by `replacements[i]`. Its networks move too, and a
/// derivative of one becomes that same derivative at the new point.
Expr substitute(const Expr& expression, const ExprVector& replacements);
ExprVector substitute(const ExprVector& expressions, const ExprVector& replacements);

}  // namespace biritz
