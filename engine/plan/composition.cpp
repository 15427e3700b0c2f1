#include "engine/plan/composition.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

namespace biritz {
namespace {

/// σ⁽ᵏ⁾ times these k derivatives of z, in ascending order.
using Monomial = std::vector<Derivative>;
using Polynomial = std::map<Monomial, double>;

bool precedes(const Derivative& a, const Derivative& b) {
  if (a.order() != b.order()) return a.order() < b.order();
  return a.axes.size() != b.axes.size() ? a.axes.size() < b.axes.size() : a < b;
}

/// One term of the product rule. The place past the last factor is σ⁽ᵏ⁾, which yields a new one.
Monomial differentiated(Monomial monomial, std::size_t place, const Derivative& by) {
  if (place == monomial.size()) monomial.emplace_back();
  monomial[place] = monomial[place] * by;
  return monomial;
}

void add_term(Polynomial& sum, Monomial monomial, double coefficient) {
  std::ranges::sort(monomial, precedes);
  sum[std::move(monomial)] += coefficient;
}

/// The terms in which one factor takes all of `by`. For a first derivative there are no others.
Polynomial by_each_factor(const Polynomial& polynomial, const Derivative& by) {
  Polynomial result;
  for (const auto& [monomial, coefficient] : polynomial) {
    for (std::size_t place = 0; place <= monomial.size(); ++place) {
      add_term(result, differentiated(monomial, place, by), coefficient);
    }
  }
  return result;
}

/// Adds the terms of ∂ᵢ² in which two factors take one ∂ᵢ each.
void add_cross_terms(Polynomial& sum, const Monomial& monomial, int axis, double coefficient) {
  const Derivative by{.axes = {axis}};
  for (std::size_t first = 0; first <= monomial.size(); ++first) {
    const Monomial once = differentiated(monomial, first, by);
    for (std::size_t second = 0; second <= once.size(); ++second) {
      if (second != first) add_term(sum, differentiated(once, second, by), coefficient);
    }
  }
}

Polynomial expand(const Derivative& derivative) {
  Polynomial result{{Monomial(), 1.0}};
  for (const std::vector<double>& weights : derivative.laplacians) {
    Polynomial next = by_each_factor(result, {.laplacians = {weights}});
    for (const auto& [monomial, coefficient] : result) {
      for (int axis = 0; axis < std::ssize(weights); ++axis) {
        if (weights[axis] != 0) add_cross_terms(next, monomial, axis, coefficient * weights[axis]);
      }
    }
    result = std::move(next);
  }
  for (const int axis : derivative.axes) result = by_each_factor(result, {.axes = {axis}});
  return result;
}

}  // namespace

int Composition::stream_of(const Derivative& derivative) const {
  return static_cast<int>(std::ranges::lower_bound(streams, derivative, precedes) -
                          streams.begin());
}

Composition plan_composition(const std::set<Derivative>& wanted) {
  std::map<Derivative, Polynomial, decltype(&precedes)> formulas(precedes);
  formulas[Derivative()] = {};
  for (std::vector pending(wanted.begin(), wanted.end()); !pending.empty();) {
    const Derivative next = std::move(pending.back());
    pending.pop_back();
    if (next.order() > kMaxDerivativeOrder) {
      throw std::invalid_argument(fmt::format(
          "a derivative of a network has order {}, and {} is the highest. Let a second network "
          "stand for a derivative of the first",
          next.order(), kMaxDerivativeOrder));
    }
    if (formulas.contains(next)) continue;
    for (const auto& [monomial, coefficient] : formulas[next] = expand(next)) {
      pending.insert(pending.end(), monomial.begin(), monomial.end());
    }
  }

  Composition composition;
  for (const auto& [derivative, formula] : formulas) {
    const int stream = static_cast<int>(composition.streams.size());
    for (const auto& [monomial, coefficient] : formula) {
      if (monomial.size() < 2) continue;
      StreamProduct product{.stream = stream, .coefficient = coefficient};
      for (const Derivative& factor : monomial) {
        product.factors[product.factor_count++] = composition.stream_of(factor);
      }
      composition.products.push_back(product);
    }
    composition.streams.push_back(derivative);
  }
  std::ranges::stable_sort(composition.products, {}, [](const StreamProduct& product) {
    return std::pair(product.stream, product.factor_count);
  });
  return composition;
}

}  // namespace biritz
