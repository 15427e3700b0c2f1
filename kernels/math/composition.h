// Runs a table of stream products through one activation, and its transpose back, on any device.
//
// A site is the place where that happens: one unit at one point, or at a row of points. Its
// `linear(s)` is stream s before the activation, and its `constant(c)` is c in the same type.
//
// Highway compiles this header once for each instruction set, which needs its toggling guard.
#if defined(BIRITZ_COMPOSITION_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BIRITZ_COMPOSITION_H
#undef BIRITZ_COMPOSITION_H
#else
#define BIRITZ_COMPOSITION_H
#endif

#include "kernels/math/portable.h"
#include "kernels/math/stream_table.h"

#ifdef HWY_NAMESPACE
HWY_BEFORE_NAMESPACE();
namespace biritz::cpu::HWY_NAMESPACE::rules {
#else
namespace biritz::rules {
#endif

/// What is left of a table.
struct ProductRange {
  const StreamProduct* next;
  const StreamProduct* end;

  [[nodiscard]] BIRITZ_INLINE bool has(int stream) const {
    return next != end && next->stream == stream;
  }
  [[nodiscard]] BIRITZ_INLINE bool has(int stream, int factor_count) const {
    return has(stream) && next->factor_count == factor_count;
  }
};

/// Most tables start with a Laplacian's squares of the streams 1, 2, …. Both directions take those
/// while each stream is at hand, since in many dimensions it would have left the cache by then.
struct StreamTable {
  /// There is at least one product.
  BIRITZ_INLINE StreamTable(int stream_count, const StreamProduct* products, int product_count)
      : streams(stream_count),
        laplacian(products->stream),
        squares(products),
        rest{products, products + product_count} {
    while (rest.has(laplacian, 2) && rest.next->factors[0] == square_count + 1 &&
           rest.next->factors[1] == square_count + 1) {
      ++square_count;
      ++rest.next;
    }
  }

  int streams;
  int laplacian;  ///< The stream that has the squares.
  const StreamProduct* squares;
  int square_count = 0;
  ProductRange rest;
};

/// Adds the stream's products of k or more factors to `output`.
template <int k, class Site, class Output>
BIRITZ_INLINE void push_products(const Site& site, int stream, ProductRange& table,
                                 Output& output) {
  if (table.has(stream, k)) {
    auto sum = site.constant(0);
    for (; table.has(stream, k); ++table.next) {
      auto product = site.constant(table.next->coefficient);
      for (int i = 0; i < k; ++i) product = product * site.linear(table.next->factors[i]);
      sum = sum + product;
    }
    output = output + site.template times_slope<k>(sum);
  }
  if constexpr (k < kMaxDerivativeOrder) push_products<k + 1>(site, stream, table, output);
}

/// Gives every stream but the value to the site's `set_output`. Its `times_slope<k>(x)` is σ⁽ᵏ⁾x.
template <class Site>
BIRITZ_INLINE void compose(const Site& site, StreamTable table) {
  auto squares = site.constant(0);
  int stream = 1;
  for (; stream <= table.square_count; ++stream) {
    const auto linear = site.linear(stream);
    squares = squares + site.constant(table.squares[stream - 1].coefficient) * linear * linear;
    site.set_output(stream, site.template times_slope<1>(linear));
  }
  for (; stream < table.streams; ++stream) {
    auto output = site.template times_slope<1>(site.linear(stream));
    if (stream == table.laplacian) output = output + site.template times_slope<2>(squares);
    if (table.rest.has(stream)) push_products<2>(site, stream, table.rest, output);
    site.set_output(stream, output);
  }
}

/// Returns the product of `count` streams, and adds to the adjoint of each its share of `adjoint`.
template <int count, class Site, class V>
BIRITZ_INLINE V pull_factors(const Site& site, const int* factors, const V& adjoint) {
  const int stream = *factors;
  const V first = site.linear(stream);
  if constexpr (count == 1) {
    site.add_to_adjoint(stream, adjoint);
    return first;
  } else {
    const V rest = pull_factors<count - 1>(site, factors + 1, adjoint * first);
    site.add_to_adjoint(stream, adjoint * rest);
    return first * rest;
  }
}

/// The transpose of `push_products`. σ⁽ᵏ⁾ depends on z, whose adjoint so gets a term in σ⁽ᵏ⁺¹⁾.
template <int k, class Site, class V>
BIRITZ_INLINE void pull_products(const Site& site, int stream, ProductRange& table,
                                 V& value_adjoint) {
  if (table.has(stream, k)) {
    const V sum_adjoint = site.template pair_with_slope<k>(site.output_adjoint(stream));
    V sum = site.constant(0);
    for (; table.has(stream, k); ++table.next) {
      const V coefficient = site.constant(table.next->coefficient);
      sum =
          sum + coefficient * pull_factors<k>(site, table.next->factors, coefficient * sum_adjoint);
    }
    value_adjoint =
        value_adjoint + site.template pair_with_slope<k + 1>(site.output_adjoint(stream)) * sum;
  }
  if constexpr (k < kMaxDerivativeOrder) pull_products<k + 1>(site, stream, table, value_adjoint);
}

/// Gives the adjoint of every stream of z to the site's `set_adjoint`, which may overwrite that
/// stream's `output_adjoint`, and what higher streams add to it to `add_to_adjoint`. The site's
/// `pair_with_slope<k>` is the transpose of its `times_slope<k>`.
template <class Site>
BIRITZ_INLINE void compose_adjoint(const Site& site, StreamTable table) {
  const auto of_laplacian = site.output_adjoint(table.laplacian);
  const auto twice_squares_adjoint =
      site.constant(2) * site.template pair_with_slope<2>(of_laplacian);
  auto squares = site.constant(0);
  auto pairings = of_laplacian * site.constant(0);
  int stream = 1;
  for (; stream <= table.square_count; ++stream) {
    const auto linear = site.linear(stream);
    const auto adjoint = site.output_adjoint(stream);
    const auto weighted = site.constant(table.squares[stream - 1].coefficient) * linear;
    squares = squares + weighted * linear;
    pairings = pairings + adjoint * linear;
    site.set_adjoint(stream,
                     site.template pair_with_slope<1>(adjoint) + twice_squares_adjoint * weighted);
  }
  auto value_adjoint = site.template pair_with_slope<1>(site.output_adjoint(0)) +
                       site.template pair_with_slope<3>(of_laplacian) * squares;
  for (; stream < table.streams; ++stream) {
    if (table.rest.has(stream)) pull_products<2>(site, stream, table.rest, value_adjoint);
    const auto adjoint = site.output_adjoint(stream);
    pairings = pairings + adjoint * site.linear(stream);
    site.set_adjoint(stream, site.template pair_with_slope<1>(adjoint));
  }
  site.set_adjoint(0, value_adjoint + site.template pair_with_slope<2>(pairings));
}

}  // namespace rules
#ifdef HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
