#pragma once

#include <algorithm>
#include <vector>

#include "kernels/cpu/network_pass.h"

namespace biritz::cpu {

/// The six-product scheme for (y, ∇y), and its three-product half for y alone.
///
/// Each panel of points goes through all layers before the next starts, so that what a product
/// reads is still in L1. Only the weight gradient takes the whole tile at once.
template <class T>
class GradientPass final : public NetworkPass<T> {
 public:
  GradientPass(const PackedNetwork<T>& network, const JetShape& jet, int tile)
      : NetworkPass<T>(network, jet),
        with_gradient_(jet.scheme == JetScheme::gradient),
        streams_(with_gradient_ ? 2 : 1),
        keeps_slopes_(with_gradient_ && this->panels_for(tile) == 1) {
    const int panels = this->panels_for(tile);
    for (int l = 0; l <= last(); ++l) {
      inputs_.push_back(this->reserve(layer(l).inputs + 1, streams_ * panels));
      adjoints_.push_back(this->reserve(layer(l).outputs(), streams_ * panels));
      slopes_of_y_.push_back(this->reserve(layer(l).outputs(), keeps_slopes_ ? 1 : 0));
      tanh_of_skip_.push_back(this->reserve(layer(l).units, layer(l).skip ? panels : 0));
    }
    carried_ = this->reserve(this->widest(), 1);
  }

  void forward(Rows table, int count, Rows jet, T* workspace) const override {
    const int dimension = layer(0).inputs;
    T* result = carried_.in(workspace)[0];
    for (int index = 0; index < this->panels_for(count); ++index) {
      const Panel panel{*this, workspace, index};
      this->gather_inputs(table, this->shape().inputs.front(), index, count, panel.h(0));
      push_values(panel, result);
      this->scatter(result, 1, index, count, jet);
      if (!with_gradient_) continue;
      pull_input_gradient(panel, result);
      this->scatter(result, dimension, index, count, jet.from_row(1));
    }
  }

  void backward(Rows cotangents, double scale, int count, GradientSink<T> gradient,
                T* workspace) const override {
    const int panels = this->panels_for(count);
    for (int index = 0; index < panels; ++index) {
      const Panel panel{*this, workspace, index};
      if (with_gradient_) {
        this->gather(cotangents.from_row(1), layer(0).inputs, index, count, scale, panel.h_dot(0));
        push_tangent(panel);
      }
      this->gather(cotangents, 1, index, count, scale, panel.zeta(last()));
      pull_value_adjoint(panel, carried_.in(workspace)[0]);
    }
    // dW = hᵀζ + ḣᵀδ is one product, since the two streams alternate in both buffers.
    for (int l = 0; l <= last(); ++l) {
      this->add_weight_gradient(l, inputs_[l].in(workspace), adjoints_[l].in(workspace),
                                streams_ * panels, gradient);
    }
  }

 private:
  using Buffer = typename NetworkPass<T>::Buffer;
  using NetworkPass<T>::last;
  using NetworkPass<T>::layer;
  using NetworkPass<T>::sigma;

  /// What the workspace holds for one panel of points, by layer.
  struct Panel {
    const GradientPass& pass;
    T* workspace;
    std::ptrdiff_t index;

    [[nodiscard]] T* stream(const Buffer& buffer, int which) const {
      return buffer.in(workspace)[index * pass.streams_ + which];
    }
    /// The layer's input, and the tangent of that.
    [[nodiscard]] T* h(int l) const { return stream(pass.inputs_[l], 0); }
    [[nodiscard]] T* h_dot(int l) const { return stream(pass.inputs_[l], 1); }
    /// g = ∂y/∂output.
    [[nodiscard]] T* g(int l) const {
      return pass.keeps_slopes_ ? pass.slopes_of_y_[l].in(workspace)[0] : zeta(l);
    }
    /// Holds g·ż, and then ζ = ∂loss/∂z.
    [[nodiscard]] T* zeta(int l) const { return stream(pass.adjoints_[l], 0); }
    /// δ = ∂y/∂z.
    [[nodiscard]] T* delta(int l) const { return stream(pass.adjoints_[l], 1); }
    /// σ(z), which is the next layer's input unless a skip adds to it.
    [[nodiscard]] T* saved(int l) const {
      return pass.layer(l).skip ? pass.tanh_of_skip_[l].in(workspace)[index] : h(l + 1);
    }
  };

  void push_values(const Panel& panel, T* y) const {
    for (int l = 0; l < last(); ++l) {
      this->push(l, true, panel.h(l), panel.saved(l));
      sigma(l).activate(panel.saved(l), layer(l).skip ? panel.h(l) : nullptr, panel.h(l + 1),
                        layer(l).units);
    }
    this->push(last(), true, panel.h(last()), y);
  }

  void pull_input_gradient(const Panel& panel, T* gradient) const {
    std::fill_n(panel.delta(last()), this->kernels().panel_points, T{1});
    for (int l = last() - 1; l >= 0; --l) {
      this->pull(l + 1, panel.delta(l + 1), panel.g(l + 1), panel.g(l));
      sigma(l).pull_first_order(panel.saved(l), panel.g(l), panel.delta(l), layer(l).units);
    }
    this->pull(0, panel.delta(0), nullptr, gradient);
  }

  void push_tangent(const Panel& panel) const {
    for (int l = 0; l < last(); ++l) {
      this->set_bias_row(l, false, panel.h_dot(l));
      this->push(l, false, panel.h_dot(l), panel.h_dot(l + 1));
      sigma(l).push_tangent(panel.saved(l), layer(l).skip ? panel.h_dot(l) : nullptr, panel.g(l),
                            panel.h_dot(l + 1), panel.zeta(l), layer(l).units);
    }
    this->set_bias_row(last(), false, panel.h_dot(last()));
  }

  void pull_value_adjoint(const Panel& panel, T* h_bar) const {
    for (int l = last() - 1; l >= 0; --l) {
      this->pull(l + 1, panel.zeta(l + 1), h_bar, h_bar);
      const auto pull_layer = with_gradient_ ? sigma(l).pull_value : sigma(l).pull_first_order;
      pull_layer(panel.saved(l), h_bar, panel.zeta(l), layer(l).units);
    }
  }

  bool with_gradient_;
  int streams_;
  /// For a second `backward`. A larger tile lets g·ż replace g, which spares the cache.
  bool keeps_slopes_;
  std::vector<Buffer> inputs_;
  std::vector<Buffer> adjoints_;
  std::vector<Buffer> slopes_of_y_;
  std::vector<Buffer> tanh_of_skip_;
  Buffer carried_;  ///< One panel that passes from layer to layer and is not kept.
};

}  // namespace biritz::cpu
