#pragma once

#include <array>
#include <utility>
#include <vector>

#include "kernels/cpu/network_pass.h"

namespace biritz::cpu {

/// Forward propagation of derivatives of any order: one stream for each row of the jet.
template <class T>
class StreamsPass final : public NetworkPass<T> {
 public:
  StreamsPass(const PackedNetwork<T>& network, const JetShape& jet, int tile)
      : NetworkPass<T>(network, jet), streams_(jet.rows()) {
    // The streams of the first layer's input are mostly zero, so what is left shares one panel.
    int rows = 0;
    for (const InputStream& stream : jet.inputs) {
      first_input_rows_.push_back(rows);
      rows += stream.size() + (first_input_rows_.size() == 1 ? 1 : 0);
    }
    const int panels = this->panels_for(tile);
    for (int l = 0; l <= last(); ++l) {
      inputs_.push_back(l == 0 ? this->reserve(rows, panels)
                               : this->reserve(layer(l).inputs + 1, streams_ * panels));
      linear_.push_back(this->reserve(layer(l).outputs(), streams_ * panels));
    }
    for (Buffer& buffer : adjoints_) buffer = this->reserve(this->widest(), streams_ * panels);
  }

  void forward(Rows table, int count, Rows jet, T* workspace) const override {
    for (int index = 0; index < this->panels_for(count); ++index) {
      push_first_layer(table, index, count, workspace);
      for (int l = 1; l <= last(); ++l) {
        const Panels<T> skip =
            layer(l - 1).skip ? streams_of(inputs_[l - 1], index, workspace) : Panels<T>{};
        const Panels<T> input = streams_of(inputs_[l], index, workspace);
        sigma(l - 1).push_streams(shape(), streams_of(linear_[l - 1], index, workspace), skip,
                                  input, layer(l - 1).units);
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
    auto [linear_adjoint, output_adjoint] = adjoints_;
    for (int index = 0; index < panels; ++index) {
      const Panels<T> y = streams_of(linear_adjoint, index, workspace);
      for (int s = 0; s < streams_; ++s) {
        this->gather(cotangents.from_row(s), 1, index, count, scale, y[s]);
      }
    }
    for (int l = last(); l > 0; --l) {
      add_layer_gradient(l, linear_adjoint.in(workspace), panels, gradient, workspace);
      for (int index = 0; index < panels; ++index) {
        const Panels<T> linear = streams_of(linear_adjoint, index, workspace);
        const Panels<T> output = streams_of(output_adjoint, index, workspace);
        for (int s = 0; s < streams_; ++s) this->pull(l, linear[s], output[s], output[s]);
        sigma(l - 1).pull_streams(shape(), streams_of(linear_[l - 1], index, workspace), output,
                                  layer(l - 1).skip ? linear : output, layer(l - 1).units);
      }
      // Working in place spares the cache, but a skip still needs the output's adjoint.
      if (!layer(l - 1).skip) std::swap(linear_adjoint, output_adjoint);
    }
    add_first_layer_gradient(linear_adjoint.in(workspace), panels, gradient, workspace);
  }

 private:
  using Buffer = typename NetworkPass<T>::Buffer;
  using NetworkPass<T>::last;
  using NetworkPass<T>::layer;
  using NetworkPass<T>::shape;
  using NetworkPass<T>::sigma;

  /// The streams of one panel of points.
  [[nodiscard]] Panels<T> streams_of(const Buffer& buffer, std::ptrdiff_t index,
                                     T* workspace) const {
    return buffer.in(workspace).from(index * streams_);
  }

  void push_first_layer(Rows table, int index, int count, T* workspace) const {
    const Panels<T> linear = streams_of(linear_[0], index, workspace);
    for (int s = 0; s < streams_; ++s) {
      const InputStream& stream = shape().inputs[s];
      T* input = this->row_of(inputs_[0].in(workspace)[index], first_input_rows_[s]);
      this->gather_inputs(table, stream, index, count, input);
      if (s == 0) {
        this->push(0, true, input, linear[0]);
      } else {
        this->push_some_inputs({stream.first, stream.size()}, input, linear[s]);
      }
    }
  }

  /// One stream of every panel, from this row on.
  [[nodiscard]] Panels<T> one_stream(Panels<T> all, int stream, int row = 0) const {
    return {this->row_of(all[stream], row), all.stride * streams_};
  }

  /// Only the value meets the biases.
  void add_layer_gradient(int l, Panels<T> adjoints, int panels, GradientSink<T> gradient,
                          T* workspace) const {
    const Panels<T> inputs = inputs_[l].in(workspace);
    const LayerShape& sizes = layer(l);
    this->add_outer(inputs, sizes.inputs, adjoints, sizes.units, streams_ * panels,
                    gradient.from(sizes.weights));
    this->add_outer(one_stream(inputs, 0, sizes.inputs), 1, one_stream(adjoints, 0), sizes.units,
                    panels, gradient.from(sizes.biases));
  }

  void add_first_layer_gradient(Panels<T> adjoints, int panels, GradientSink<T> gradient,
                                T* workspace) const {
    const Panels<T> inputs = inputs_[0].in(workspace);
    this->add_weight_gradient(0, inputs, one_stream(adjoints, 0), panels, gradient);
    for (int s = 1; s < streams_; ++s) {
      const InputStream& stream = shape().inputs[s];
      this->add_outer({this->row_of(inputs.data, first_input_rows_[s]), inputs.stride},
                      stream.size(), one_stream(adjoints, s), layer(0).units, panels,
                      gradient.from(static_cast<std::size_t>(stream.first) * layer(0).units));
    }
  }

  int streams_;
  std::vector<int> first_input_rows_;  ///< By stream, in the first layer's input.
  std::vector<Buffer> inputs_;
  std::vector<Buffer> linear_;      ///< Before the activation.
  std::array<Buffer, 2> adjoints_;  ///< Of one layer at a time, before its activation and after.
};

}  // namespace biritz::cpu
