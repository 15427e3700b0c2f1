// What each phase does to its product, written once for every design.
//
// A site is the place where a thread works: one feature of one point in the layered design, a
// lane's share of a tensor-core tile in the fused ones. It has a member for each `Role`, whose
// `store` does nothing where the phase has no such array. Without `kHasDerivatives` it has a single
// stream, and the code for others is left out before it costs time to compile.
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
BIRITZ_DEVICE V with_skip(Site& site, int stream, const V& value) {
  return site.skip.exists() ? value + site.skip.load(stream) : value;
}

template <class Site>
BIRITZ_DEVICE void coordinates_rule(Site& site) {
  site.output.store(0, site.read_rows(0));
  if constexpr (Site::kHasDerivatives) {
    const Streams streams = site.streams();
#pragma unroll
    for (int stream = 1; stream < streams.count; ++stream) {
      const float length = stream <= streams.first_order ? 1 / streams.reach : 0;
      site.output.store(stream, site.on_feature(streams.axis_of(stream), length));
    }
  }
}

/// Keeps the derivative streams as they were before the activation.
template <class Site, class V>
BIRITZ_DEVICE void forward_streams(Site& site, const rules::Slopes<V>& slopes) {
  const Streams streams = site.streams();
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

/// Returns the slopes of the activation.
template <class Site>
BIRITZ_DEVICE auto forward_value(Site& site) {
  const auto [value, slopes] = site.activate(site.product(0) + site.bias());
  site.activation.store(0, value);
  site.output.store(0, with_skip(site, 0, value));
  return slopes;
}

template <class Site>
BIRITZ_DEVICE void forward_rule(Site& site) {
  [[maybe_unused]] const auto slopes = forward_value(site);
  if constexpr (Site::kHasDerivatives) forward_streams(site, slopes);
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
BIRITZ_DEVICE void cotangent_rule(Site& site) {
  const Operation operation = site.operation();
#pragma unroll
  for (int stream = 0; stream < operation.streams.count; ++stream) {
    const auto cotangent = site.read_rows(operation.first_row + stream);
    site.output.store(
        stream, site.scale_cotangent(cotangent * site.constant(operation.streams.factor(stream))));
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

/// The adjoints of the derivative streams, and with them that of z. The first-order
/// ones gather in the product's place, since every second-order stream adds to some of them.
template <class Site, class V>
BIRITZ_DEVICE V adjoint_streams(Site& site, const rules::Slopes<V>& slopes, V value_adjoint) {
  const Streams streams = site.streams();
  auto pairings = site.constant(0);
  auto product_pairings = site.constant(0);
  auto squares = site.constant(0);
#pragma unroll
  for (int stream = 1; stream < streams.count; ++stream) {
    const auto adjoint = with_skip(site, stream, site.product(stream));
    site.kept.store(stream, adjoint);
    site.set_product(stream, rules::first_order(slopes, adjoint));
    const auto linear = site.saved.load(stream - 1);
    pairings = pairings + linear * adjoint;
    if (stream <= streams.first_order) {
      squares = squares + linear * linear;
      continue;
    }
    // Each product ZᵢZⱼ in a second-order stream adds to the adjoints of both its factors.
    const auto weight = rules::products_adjoint(slopes, adjoint);
    auto products = squares;
    if (stream >= streams.first_hessian_stream()) {
      const auto [i, j] = site.hessian_pair(stream - streams.first_hessian_stream());
      site.set_product(i, site.product(i) + weight * site.saved.load(j - 1));
      site.set_product(j, site.product(j) + weight * site.saved.load(i - 1));
      products = site.saved.load(i - 1) * site.saved.load(j - 1);
    } else {
#pragma unroll
      for (int i = 1; i <= streams.first_order; ++i) {
        site.set_product(i, site.product(i) + (weight + weight) * site.saved.load(i - 1));
      }
    }
    product_pairings = product_pairings + products * adjoint;
  }
#pragma unroll
  for (int stream = 1; stream < streams.count; ++stream) {
    site.output.store(stream, site.product(stream));
  }
  return rules::value_adjoint(slopes, value_adjoint, pairings, product_pairings);
}

/// As `tangent_adjoint_rule`, for forward streams.
template <class Site>
BIRITZ_DEVICE void adjoint_rule(Site& site) {
  const auto adjoint = with_skip(site, 0, site.product(0));
  site.kept.store(0, adjoint);
  if constexpr (Site::kHasDerivatives) {
    site.output.store(0, adjoint_streams(site, site.slopes(), adjoint));
  } else {
    site.output.store(0, rules::first_order(site.slopes(), adjoint));
  }
}

template <Rule rule, class Site>
BIRITZ_DEVICE void apply_rule(Site& site) {
  if constexpr (rule == Rule::coordinates) coordinates_rule(site);
  if constexpr (rule == Rule::forward) forward_rule(site);
  if constexpr (rule == Rule::emit) emit_rule(site);
  if constexpr (rule == Rule::unit) site.output.store(0, site.on_feature(0, 1));
  if constexpr (rule == Rule::gradient) gradient_rule(site);
  if constexpr (rule == Rule::cotangent) cotangent_rule(site);
  if constexpr (rule == Rule::tangent) tangent_rule(site);
  if constexpr (rule == Rule::tangent_adjoint) tangent_adjoint_rule(site);
  if constexpr (rule == Rule::adjoint) adjoint_rule(site);
}

}  // namespace biritz::cuda
