#include "solvers/formula/vector_calculus.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "engine/error.h"
#include "engine/graph/calculus.h"
#include "engine/graph/node.h"

namespace biritz {
namespace {

/// In all the derivatives of one problem.
constexpr std::size_t kMostDerivedNodes = 3'000'000;

void require_same_length(const Quantity& a, const Quantity& b) {
  if (a.parts.size() == b.parts.size()) return;
  throw InputError(fmt::format(
      "one side has {} component(s), and the other {}; grad(u) and the normal n are vectors",
      a.parts.size(), b.parts.size()));
}

bool is_jump(const Expr& part) {
  const Op op = part.node().op;
  return op == Op::sign || op == Op::floor || op == Op::less || op == Op::less_equal ||
         op == Op::equal;
}

/// Whether it jumps, but not across any of the axes from `first` to `last`, as a step in t under a
/// derivative in x does not.
bool jumps_only_elsewhere(const Expr& operand, int first, int last) {
  ExprVector jumps = topological_order({operand});
  std::erase_if(jumps, std::not_fn(is_jump));
  return !jumps.empty() && std::ranges::none_of(topological_order(jumps), [&](const Expr& part) {
    const Node& node = part.node();
    return node.symbol || (node.op == Op::input && node.index >= first && node.index <= last);
  });
}

}  // namespace

const Expr& Quantity::scalar() const {
  if (parts.size() == 1) return parts.front();
  throw InputError(
      "a vector, such as grad(u) or the normal n, stands where a number is needed; use dot(a, b), "
      "norm(a) or div(a)");
}

Quantity combine(Op op, const Quantity& a, const Quantity& b) {
  const bool is_sum = op == Op::add || op == Op::subtract;
  if (is_sum) require_same_length(a, b);
  if (op == Op::multiply && a.parts.size() == 1 && b.parts.size() > 1) return combine(op, b, a);
  Quantity result = a;
  for (std::size_t i = 0; i < a.parts.size(); ++i) {
    result.parts[i] = operation(op, {a.parts[i], is_sum ? b.parts[i] : b.scalar()});
  }
  return result;
}

int derivative_order(const ExprVector& expressions) {
  int order = 0;
  for (const Expr& part : topological_order(expressions)) {
    order = std::max(order, part.node().derivative.order());
  }
  return order;
}

bool may_jump(const ExprVector& expressions) {
  return std::ranges::any_of(topological_order(expressions), is_jump);
}

const std::vector<std::string>& VectorCalculus::names() {
  static const std::vector<std::string> kNames = {"diff", "grad", "div",      "lap",
                                                  "dot",  "norm", "integral", "mean"};
  return kNames;
}

Quantity VectorCalculus::call(std::string_view name, const std::vector<Quantity>& arguments) {
  if (name == "diff") return diff(arguments);
  const std::size_t count = name == "dot" ? 2 : 1;
  if (arguments.size() != count) {
    throw InputError(fmt::format("{} takes {} argument{}, not {}", name, count,
                                 count > 1 ? "s" : "", arguments.size()));
  }
  const Quantity& a = arguments.front();
  if (name == "norm") return sqrt(squared_norm(a.parts));
  if (name == "dot") {
    require_same_length(a, arguments[1]);
    return dot(a.parts, arguments[1].parts);
  }
  if (dimension_ == 0) {
    throw InputError(fmt::format(R"({} acts in space, and this problem has no "domain")", name));
  }
  if (name == "mean") return mean_of(a.scalar());
  if (name == "integral") return mean_of(symbol(kVolumeSymbol) * a.scalar());
  if (name == "div") {
    if (std::ssize(a.parts) != dimension_) {
      throw InputError(fmt::format(
          "div takes a vector of {} components, such as a*grad(u) or [u, v]", dimension_));
    }
    ExprVector terms(dimension_);
    for (int axis = 0; axis < dimension_; ++axis) terms[axis] = along(a.parts[axis], axis).scalar();
    return sum(terms);
  }
  require_no_normal(a.parts);
  note_operands(a.parts, 0, dimension_ - 1);
  if (name == "grad") return charged(gradient(a.scalar(), dimension_));
  ExprVector laplacians;
  for (const Expr& part : a.parts) {
    note_operands(charged(gradient(part, dimension_)).parts, 0, dimension_ - 1);
    laplacians.push_back(laplacian(part, std::vector<double>(dimension_, 1)));
  }
  return charged(laplacians);
}

Quantity VectorCalculus::prime(const Quantity& operand) {
  if (dimension_ + static_cast<int>(has_time_) == 1) return along(operand, 0);
  throw InputError("with several variables, a derivative names its own, as in u_x or diff(e, t)");
}

/// diff(e, x), diff(e, x, y) or diff(e, x, 2).
Quantity VectorCalculus::diff(const std::vector<Quantity>& arguments) {
  std::vector<int> axes;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const Node& node = arguments[i].scalar().node();
    const bool is_count = node.op == Op::constant && i > 1 && node.constant >= 1 &&
                          node.constant == std::floor(node.constant) &&
                          arguments[i - 1].scalar().node().op == Op::input;
    if (is_count) {
      const auto repeats =
          static_cast<std::size_t>(std::fmin(node.constant - 1, kHighestDerivative));
      axes.resize(axes.size() + repeats, int{axes.back()});
    } else if (node.op == Op::input && node.index < inputs_) {
      axes.push_back(node.index);
    } else {
      axes.clear();
      break;
    }
  }
  if (axes.empty()) {
    throw InputError(
        "diff takes an expression and coordinates or t, as in diff(u^2, x) or diff(u^2, x, 2)");
  }
  if (std::ssize(axes) > kHighestDerivative)
    throw InputError("the order of this derivative is past the limit");
  Quantity result = arguments.front();
  for (const int axis : axes) result = along(result, axis);
  return result;
}

Quantity VectorCalculus::along(const Quantity& operand, int axis) {
  if (axis < dimension_) require_no_normal(operand.parts);
  note_operands(operand.parts, axis, axis);
  ExprVector parts = operand.parts;
  for (Expr& part : parts) part = derivative(part, axis);
  return charged(parts);
}

void VectorCalculus::note_operands(const ExprVector& operands, int first_axis, int last_axis) {
  for (const Expr& operand : operands) {
    if (!jumps_only_elsewhere(operand, first_axis, last_axis)) differentiated.push_back(operand);
  }
}

Expr VectorCalculus::mean_of(const Expr& integrand) {
  for (const Expr& part : topological_order({integrand})) {
    if (part.node().symbol && integrands.contains(part.node().symbol->name)) {
      throw InputError("one integral cannot stand inside another");
    }
  }
  std::vector<int> axes(inputs_ - dimension_);
  std::iota(axes.begin(), axes.end(), dimension_);
  const std::string name = fmt::format("mean {}", integrands.size());
  integrands.emplace(name, integrand);
  return symbol(name, axes);
}

void VectorCalculus::require_no_normal(const ExprVector& operands) const {
  for (const Expr& part : topological_order(operands)) {
    if (std::ranges::count(normal_, &part.node(), [](const Expr& n) { return &n.node(); }) > 0) {
      throw InputError("the normal is known only on the boundary, and has no derivative in space");
    }
  }
}

Quantity VectorCalculus::charged(ExprVector result) {
  nodes_ += topological_order(result).size();
  if (nodes_ > kMostDerivedNodes) {
    throw InputError(
        fmt::format("the derivatives pass the limit of {} operations", kMostDerivedNodes));
  }
  if (derivative_order(result) > kHighestDerivative) {
    throw InputError("the order of this derivative is past the limit");
  }
  return Quantity(std::move(result));
}

}  // namespace biritz
