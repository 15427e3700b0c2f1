#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/cpu/network_pass.h"

namespace biritz::cpu {

/// Forward propagation of first and second derivatives: one stream for each row of the jet.
template <class T>
class StreamsPass final : public NetworkPass<T> {
 public:
  StreamsPass(const PackedNetwork<T>& network, JetShape jet, int tile)
      : NetworkPass<T>(network), jet_(std::move(jet)), streams_(jet_.rows()) {
    const int panels = this->panels_for(tile);
    for (int l = 0; l <= last(); ++l) {
      // The coordinates' derivatives are constants, so the first layer's input has one stream.
      inputs_.push_back(this->reserve(layer(l).inputs + 1, l == 0 ? panels : streams_ * panels));
      linear_.push_back(this->reserve(layer(l).outputs(), streams_ * panels));
    }
    output_adjoint_ = this->reserve(this->widest(), streams_ * panels);
    scratch_ = this->reserve(jet_.dimension, 1);
  }

  void forward(Rows coordinates, int count, Rows jet, T* workspace) const override {
    for (int index = 0; index < this->panels_for(count); ++index) {
      T* x = inputs_[0].in(workspace)[index];
      this->gather(coordinates, jet_.dimension, index, count, 1, x);
      push_first_layer(x, streams_of(linear_[0], index, workspace));
      for (int l = 1; l <= last(); ++l) {
        const Panels<T> skip =
            layer(l - 1).skip ? streams_of(inputs_[l - 1], index, workspace) : Panels<T>{};
        const Panels<T> input = streams_of(inputs_[l], index, workspace);
        sigma(l - 1).push_streams(jet_, streams_of(linear_[l - 1], index, workspace), skip, input,
                                  layer(l - 1).units);
        const Panels<T> linear = streams_of(linear_[l], index, workspace);
        for (int s = 0; s < streams_; ++s) this->push(l, s == 0, input[s], linear[s]);
      }
      const Panels<T> y = streams_of(linear_[last()], index, workspace);
      for (int s = 0; s < streams_; ++s) this->scatter(y[s], 1, index, count, jet.from_row(s));
    }
  }

  void backward(Rows cotangents, double scale, int count, GradientSink<T> gradient,
                T* workspace) const override {
    const int panels = this->panels_for(count);
    for (int index = 0; index < panels; ++index) {
      const Panels<T> y = streams_of(linear_[last()], index, workspace);
      for (int s = 0; s < streams_; ++s) {
        this->gather(cotangents.from_row(s), 1, index, count, scale, y[s]);
      }
    }
    for (int l = last(); l > 0; --l) {
      this->add_weight_gradient(l, inputs_[l].in(workspace), linear_[l].in(workspace),
                                streams_ * panels, gradient);
      for (int index = 0; index < panels; ++index) {
        const Panels<T> linear = streams_of(linear_[l], index, workspace);
        const Panels<T> adjoint = streams_of(output_adjoint_, index, workspace);
        for (int s = 0; s < streams_; ++s) this->pull(l, linear[s], adjoint[s], adjoint[s]);
        sigma(l - 1).pull_streams(jet_, streams_of(linear_[l - 1], index, workspace), adjoint,
                                  scratch_.in(workspace)[0], layer(l - 1).units);
      }
    }
    add_first_layer_gradient(panels, gradient, workspace);
  }

 private:
  using Buffer = typename NetworkPass<T>::Buffer;
  using NetworkPass<T>::last;
  using NetworkPass<T>::layer;
  using NetworkPass<T>::sigma;

  /// The streams of one panel of points.
  [[nodiscard]] Panels<T> streams_of(const Buffer& buffer, std::ptrdiff_t index,
                                     T* workspace) const {
    return buffer.in(workspace).from(index * streams_);
  }

  /// Zᵢ is row i of W, and z has no second derivatives.
  void push_first_layer(T* x, Panels<T> linear) const {
    this->push(0, true, x, linear[0]);
    for (int axis = 0; axis < jet_.dimension; ++axis) {
      this->broadcast_first_weights(axis, this->row_of(x, jet_.dimension), linear[1 + axis]);
    }
    for (int s = 1 + jet_.dimension; s < streams_; ++s) {
      std::fill(linear[s], this->row_of(linear[s], layer(0).units), T{0});
    }
  }

  void add_first_layer_gradient(int panels, GradientSink<T> gradient, T* workspace) const {
    const Panels<T> x = inputs_[0].in(workspace);
    const Panels<T> ones{this->row_of(x.data, jet_.dimension), x.stride};
    const Panels<T> all = linear_[0].in(workspace);
    const auto stream = [&](int s) { return Panels<T>{all[s], all.stride * streams_}; };
    this->add_weight_gradient(0, x, stream(0), panels, gradient);
    for (int axis = 0; axis < jet_.dimension; ++axis) {
      this->add_outer(ones, 1, stream(1 + axis), layer(0).units, panels,
                      gradient.from(static_cast<std::size_t>(axis) * layer(0).units));
    }
  }

  JetShape jet_;
  int streams_;
  std::vector<Buffer> inputs_;
  std::vector<Buffer> linear_;  ///< Before the activation; the backward pass leaves adjoints here.
  Buffer output_adjoint_;
  Buffer scratch_;
};

}  // namespace biritz::cpu
