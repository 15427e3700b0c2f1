#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/symbols.h"

// Vectors, derivatives and integrals in formulas. What cannot be done throws an InputError with
// the cause alone, to which the parser adds the place.
namespace biritz {

/// Of any field in a formula: that of the highest polyharmonic equation.
inline constexpr int kHighestDerivative = 12;
/// The symbol by which an integral differs from a mean.
inline constexpr const char* kVolumeSymbol = "domain volume";

/// A number or a vector. In 1-D the two are the same.
struct Quantity {
  Quantity(Expr number = {}) : parts{std::move(number)} {}  // NOLINT(google-explicit-constructor)
  explicit Quantity(ExprVector components) : parts(std::move(components)) {}

  [[nodiscard]] const Expr& scalar() const;

  ExprVector parts;
};

/// A sum or a difference of two of a kind, or a product or a quotient with a number.
Quantity combine(Op op, const Quantity& a, const Quantity& b);

/// The highest order of any derivative of a symbol.
int derivative_order(const ExprVector& expressions);

/// Whether any has a comparison or a step, whose derivative is taken as 0.
bool may_jump(const ExprVector& expressions);

/// diff, grad, div, lap, dot, norm, integral and mean.
class VectorCalculus {
 public:
  /// Space is the first `dimension` of so many inputs.
  VectorCalculus(int dimension, bool has_time, int inputs, ExprVector normal)
      : dimension_(dimension), has_time_(has_time), inputs_(inputs), normal_(std::move(normal)) {}

  static const std::vector<std::string>& names();
  Quantity call(std::string_view name, const std::vector<Quantity>& arguments);
  /// As in u', where there is one variable.
  Quantity prime(const Quantity& operand);

  /// What it has taken a first derivative of. That misses any jump, which a solver must look for.
  ExprVector differentiated;
  /// The symbols that stand for means over space, and their integrands.
  SymbolBindings integrands;

 private:
  Quantity diff(const std::vector<Quantity>& arguments);
  Quantity along(const Quantity& operand, int axis);
  void note_operands(const ExprVector& operands, int first_axis, int last_axis);
  Expr mean_of(const Expr& integrand);
  void require_no_normal(const ExprVector& operands) const;
  /// Holds a derivative to the limits.
  Quantity charged(ExprVector result);

  int dimension_;
  bool has_time_;
  int inputs_;
  ExprVector normal_;
  std::size_t nodes_ = 0;
};

}  // namespace biritz
