#include "solvers/formula/spline.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/graph/node.h"

namespace biritz {
namespace {

/// The spline's second derivatives at the knots, where the third is continuous at the second knot
/// from each end ("not a knot").
std::vector<double> second_derivatives(const std::vector<double>& x, const std::vector<double>& y) {
  const std::size_t n = x.size();
  const auto h = [&](std::size_t i) { return x[i + 1] - x[i]; };
  std::vector<double> m(n);
  std::vector<double> below(n);
  std::vector<double> diagonal(n);
  std::vector<double> above(n);
  for (std::size_t i = 1; i + 1 < n; ++i) {
    below[i] = h(i - 1);
    diagonal[i] = 2 * (h(i - 1) + h(i));
    above[i] = h(i);
    m[i] = 6 * ((y[i + 1] - y[i]) / h(i) - (y[i] - y[i - 1]) / h(i - 1));
  }
  if (n < 4) {
    m.assign(n, n == 3 ? m[1] / (3 * (x[2] - x[0])) : 0);
    return m;
  }
  // m[0] = m[1] + first·(m[1] − m[2]), and the same at the other end.
  const double first = h(0) / h(1);
  const double last = h(n - 2) / h(n - 3);
  diagonal[1] += h(0) * (1 + first);
  above[1] -= h(0) * first;
  diagonal[n - 2] += h(n - 2) * (1 + last);
  below[n - 2] -= h(n - 2) * last;
  for (std::size_t i = 2; i + 1 < n; ++i) {
    diagonal[i] -= below[i] / diagonal[i - 1] * above[i - 1];
    m[i] -= below[i] / diagonal[i - 1] * m[i - 1];
  }
  for (std::size_t i = n - 2; i >= 1; --i) m[i] = (m[i] - above[i] * m[i + 1]) / diagonal[i];
  m[0] = m[1] + first * (m[1] - m[2]);
  m[n - 1] = m[n - 2] + last * (m[n - 2] - m[n - 3]);
  return m;
}

}  // namespace

GridSpline::GridSpline(std::vector<std::vector<double>> knots, const std::vector<double>& values)
    : knots_(std::move(knots)) {
  const std::size_t kinds = std::size_t{1} << knots_.size();
  std::vector<double> table(values.size() * kinds);
  for (std::size_t node = 0; node < values.size(); ++node) table[node * kinds] = values[node];
  const auto [least, most] = std::ranges::minmax(values);
  std::size_t stride = values.size();
  for (std::size_t axis = 0; axis < knots_.size(); ++axis) {
    const std::vector<double>& x = knots_[axis];
    stride /= x.size();
    const std::size_t bit = std::size_t{1} << axis;
    std::vector<double> line(x.size());
    for (std::size_t entry = 0; entry < table.size(); ++entry) {
      if (entry % kinds >= bit || entry / kinds / stride % x.size() != 0) continue;
      for (std::size_t i = 0; i < x.size(); ++i) line[i] = table[entry + i * stride * kinds];
      const std::vector<double> m = second_derivatives(x, line);
      for (std::size_t i = 0; i < x.size(); ++i) table[entry + bit + i * stride * kinds] = m[i];
      for (std::size_t i = 1; entry % kinds == 0 && most > least && i < x.size(); ++i) {
        const double h = x[i] - x[i - 1];
        const double middle = (line[i - 1] + line[i]) / 2 - h * h / 16 * (m[i - 1] + m[i]);
        overshoot_ = std::max(overshoot_, std::max(middle - most, least - middle) / (most - least));
      }
    }
  }
  table_ = std::make_shared<const std::vector<double>>(std::move(table));
}

Expr GridSpline::operator()(const ExprVector& arguments) const {
  struct Term {
    Expr weight;
    std::size_t offset;  ///< In the table, from the cell's first node.
  };
  std::vector<Term> terms{{1.0, 0}};
  Expr start;
  std::size_t stride = table_->size();
  for (std::size_t axis = 0; axis < knots_.size(); ++axis) {
    const std::vector<double>& x = knots_[axis];
    stride /= x.size();
    std::vector<double> cell_before(x.size());
    std::iota(cell_before.begin() + 1, cell_before.end(), 0.0);
    const Expr cell = lookup(cell_before, search(x, arguments[axis]));
    const Expr left = lookup(x, cell);
    const Expr h = lookup(x, cell + 1) - left;
    const Expr b = (arguments[axis] - left) / h;
    const Expr a = 1 - b;
    const Expr bend = -square(h) / 6 * a * b;
    const std::size_t bit = std::size_t{1} << axis;
    const std::array<Term, 4> own{
        {{a, 0}, {b, stride}, {bend * (1 + a), bit}, {bend * (1 + b), stride + bit}}};
    std::vector<Term> products;
    for (const Term& term : terms) {
      for (const Term& factor : own)
        products.push_back({term.weight * factor.weight, term.offset + factor.offset});
    }
    terms = std::move(products);
    start = start + static_cast<double>(stride) * cell;
  }
  ExprVector parts;
  for (const Term& term : terms) {
    const Expr position = start + static_cast<double>(term.offset);
    parts.push_back(term.weight *
                    make_expr({.op = Op::lookup, .operands = {position}, .table = table_}));
  }
  return sum(parts);
}

}  // namespace biritz
