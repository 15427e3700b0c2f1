// What each phase does to its product, written once for both paths.
//
// A site is the place where a thread works: one feature of one point on the layered path, a lane's
// share of a tensor-core tile on the fused one. It has a member for each `Role`, whose `store` does
// nothing where the phase has no such array.
#pragma once

#include "kernels/cuda/hardware.cuh"
#include "kernels/cuda/phase.h"
#include "kernels/math/layer_rules.h"

namespace biritz::cuda {

template <class V>
struct Activated {
  V value;
  rules::Slopes<V> slopes;
};

template <class Site, class V>
BIRITZ_DEVICE V with_skip(Site& site, int stream, V value) {
  return site.skip.exists() ? value + site.skip.load(stream) : value;
}

template <class Site>
BIRITZ_DEVICE void coordinates_rule(Site& site) {
  const Streams streams = site.streams();
  site.output.store(0, site.read_rows(0));
#pragma unroll
  for (int stream = 1; stream < streams.count; ++stream) {
    const float length = stream <= streams.first_order ? 1 / streams.reach : 0;
    site.output.store(stream, site.on_feature(stream - 1, length));
  }
}

/// Keeps the derivative streams as they were before the activation.
template <class Site>
BIRITZ_DEVICE void forward_rule(Site& site) {
  const Streams streams = site.streams();
  const auto [value, slopes] = site.activate(site.product(0) + site.bias());
  site.activation.store(0, value);
  site.output.store(0, with_skip(site, 0, value));

  auto squares = site.constant(0);
#pragma unroll
  for (int stream = 1; stream < streams.count; ++stream) {
    const auto linear = site.product(stream);
    site.kept.store(stream - 1, linear);
    if (stream <= streams.first_order) {
      squares = squares + linear * linear;
      site.output.store(stream, with_skip(site, stream, rules::first_order(slopes, linear)));
      continue;
    }
    auto products = squares;
    if (stream >= streams.first_hessian_stream()) {
      const StreamPair pair = site.hessian_pair(stream - streams.first_hessian_stream());
      products = site.product(pair.first) * site.product(pair.second);
    }
    site.output.store(stream,
                      with_skip(site, stream, rules::second_order(slopes, linear, products)));
  }
}

template <class Site>
BIRITZ_DEVICE void emit_rule(Site& site) {
  const Operation operation = site.operation();
#pragma unroll
  for (int stream = 0; stream < operation.streams.count; ++stream) {
    auto value = site.product(stream) * site.constant(operation.streams.factor(stream));
    if (stream == 0 && operation.product == Product::forward) value = value + site.bias();
    site.write_rows(operation.first_row + stream, value);
  }
}

template <class Site>
BIRITZ_DEVICE void seed_rule(Site& site) {
  const Operation operation = site.operation();
#pragma unroll
  for (int stream = 0; stream < operation.streams.count; ++stream) {
    const auto seed = site.read_rows(operation.first_row + stream);
    site.output.store(stream,
                      site.scale_seed(seed * site.constant(operation.streams.factor(stream))));
  }
}

/// Keeps g = ∂y/∂h, and puts out δ = σ′g.
template <class Site>
BIRITZ_DEVICE void gradient_rule(Site& site) {
  const auto slope_of_y = with_skip(site, 0, site.product(0));
  site.kept.store(0, slope_of_y);
  site.output.store(0, rules::first_order(site.slopes(), slope_of_y));
}

/// Keeps the pairing ż·g.
template <class Site>
BIRITZ_DEVICE void tangent_rule(Site& site) {
  const auto linear = site.product(0);
  site.kept.store(0, linear * site.saved.load(0));
  site.output.store(0, with_skip(site, 0, rules::first_order(site.slopes(), linear)));
}

/// Keeps the adjoint of the layer's output, for a skip to carry down.
template <class Site>
BIRITZ_DEVICE void tangent_adjoint_rule(Site& site) {
  const auto adjoint = with_skip(site, 0, site.product(0));
  site.kept.store(0, adjoint);
  site.output.store(0, rules::value_adjoint(site.slopes(), adjoint, site.saved.load(0)));
}

/// The same for forward streams. The first-order adjoints gather in the product's place, since
/// every second-order stream adds to some of them.
template <class Site>
BIRITZ_DEVICE void adjoint_rule(Site& site) {
  const Streams streams = site.streams();
  const auto slopes = site.slopes();
  auto pairings = site.constant(0);
  auto product_pairings = site.constant(0);
  // Adds what the product ZᵢZⱼ in a second-order stream gives.
  const auto add_product = [&](int i, int j, auto adjoint) {
    const auto first = site.saved.load(i - 1);
    const auto second = site.saved.load(j - 1);
    const auto weight = rules::products_adjoint(slopes, adjoint);
    site.set_product(i, site.product(i) + weight * second);
    site.set_product(j, site.product(j) + weight * first);
    product_pairings = product_pairings + first * second * adjoint;
  };

#pragma unroll
  for (int stream = 1; stream < streams.count; ++stream) {
    const auto adjoint = with_skip(site, stream, site.product(stream));
    site.kept.store(stream, adjoint);
    site.set_product(stream, rules::first_order(slopes, adjoint));
    pairings = pairings + site.saved.load(stream - 1) * adjoint;
    if (stream >= streams.first_hessian_stream()) {
      const StreamPair pair = site.hessian_pair(stream - streams.first_hessian_stream());
      add_product(pair.first, pair.second, adjoint);
    } else if (stream > streams.first_order) {
#pragma unroll
      for (int axis = 1; axis <= streams.first_order; ++axis) add_product(axis, axis, adjoint);
    }
  }
#pragma unroll
  for (int stream = 1; stream < streams.count; ++stream) {
    site.output.store(stream, site.product(stream));
  }
  const auto adjoint = with_skip(site, 0, site.product(0));
  site.kept.store(0, adjoint);
  site.output.store(0, rules::value_adjoint(slopes, adjoint, pairings, product_pairings));
}

template <Rule rule, class Site>
BIRITZ_DEVICE void apply_rule(Site& site) {
  if constexpr (rule == Rule::coordinates) coordinates_rule(site);
  if constexpr (rule == Rule::forward) forward_rule(site);
  if constexpr (rule == Rule::emit) emit_rule(site);
  if constexpr (rule == Rule::unit) site.output.store(0, site.on_feature(0, 1));
  if constexpr (rule == Rule::gradient) gradient_rule(site);
  if constexpr (rule == Rule::seed) seed_rule(site);
  if constexpr (rule == Rule::tangent) tangent_rule(site);
  if constexpr (rule == Rule::tangent_adjoint) tangent_adjoint_rule(site);
  if constexpr (rule == Rule::adjoint) adjoint_rule(site);
}

}  // namespace biritz::cuda
