// The rules for any inputs and any derivatives, which read the planner's tables at run time. Only
// the layered design has them. Their arrays are those of the `coordinates`, `forward` and `adjoint`
// rules, for which they stand in.
#pragma once

#include "kernels/cuda/rules.cuh"
#include "kernels/math/composition.h"

namespace biritz::cuda {

/// A site of rules.cuh, as kernels/math/composition.h sees it in either direction.
template <class Site, class V>
struct ComposedSite {
  Site& site;
  rules::Slopes<V> slopes;

  BIRITZ_DEVICE V constant(double value) const { return static_cast<V>(value); }

  template <int k>
  BIRITZ_DEVICE V times_slope(V x) const {
    const bool is_wave = site.operation().fourier;
    return (is_wave ? rules::wave_slope<k>(slopes) : rules::tanh_slope<k>(slopes)) * x;
  }
};

template <class Site, class V>
struct ComposedForward : ComposedSite<Site, V> {
  BIRITZ_DEVICE V linear(int stream) const { return this->site.product(stream); }

  BIRITZ_DEVICE void set_output(int stream, V output) const {
    this->site.kept.store(stream - 1, linear(stream));
    this->site.output.store(stream, with_skip(this->site, stream, output));
  }
};

template <class Site, class V>
struct ComposedAdjoint : ComposedSite<Site, V> {
  BIRITZ_DEVICE V linear(int stream) const { return this->site.saved.load(stream - 1); }

  BIRITZ_DEVICE V output_adjoint(int stream) const {
    return with_skip(this->site, stream, this->site.product(stream));
  }
  template <int k>
  BIRITZ_DEVICE V pair_with_slope(V adjoint) const {
    return this->template times_slope<k>(adjoint);
  }

  BIRITZ_DEVICE void set_adjoint(int stream, V adjoint) const {
    this->site.kept.store(stream, output_adjoint(stream));
    this->site.output.store(stream, adjoint);
  }
  BIRITZ_DEVICE void add_to_adjoint(int stream, V term) const {
    this->site.output.add(stream, term);
  }
};

template <class Site>
BIRITZ_DEVICE void inputs_rule(Site& site) {
  for (int stream = 0; stream < site.streams().count; ++stream) {
    site.output.store(stream, site.network_input(stream));
  }
}

template <class V, class Site>
BIRITZ_DEVICE void composed_forward_rule(Site& site) {
  rules::compose(ComposedForward<Site, V>{{site, forward_value(site)}}, site.stream_table());
}

template <class V, class Site>
BIRITZ_DEVICE void composed_adjoint_rule(Site& site) {
  rules::compose_adjoint(ComposedAdjoint<Site, V>{{site, site.slopes()}}, site.stream_table());
}

}  // namespace biritz::cuda
