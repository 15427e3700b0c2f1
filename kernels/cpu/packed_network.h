#pragma once

#include <cstddef>
#include <vector>

#include "kernels/cpu/primitives.h"
#include "kernels/network_shape.h"

namespace biritz::cpu {

/// Whole rows of one layer's [W; b]: the unit of work when threads update the weights.
struct WeightSlice {
  int layer = 0;
  int first_row = 0;
  int rows = 0;
  std::size_t first_parameter = 0;
  std::size_t size = 0;
};

/// A network's weights in the order in which the products read them.
///
/// A layer's biases follow its weights in the parameters, so [W; b] is one matrix with inputs + 1
/// rows. The passes append a row of ones to each layer's input, and so need no code for biases.
template <class T>
class PackedNetwork {
 public:
  explicit PackedNetwork(NetworkShape shape);

  [[nodiscard]] const NetworkShape& shape() const { return shape_; }
  [[nodiscard]] const std::vector<WeightSlice>& slices() const { return slices_; }

  /// `parameters` are the whole network's.
  void pack(const WeightSlice& slice, const T* parameters);
  void pack(const T* parameters);
  /// The Fourier frequencies are folded into the packed weights. This turns a gradient in those
  /// into one in the parameters.
  void unfold_gradient(const WeightSlice& slice, T* gradient) const;

  /// [W; b]ᵀ.
  [[nodiscard]] PackedMatrix<T> forward(int layer) const {
    return {forward_[layer].data(), shape_.layers[layer].units, shape_.layers[layer].inputs + 1};
  }
  /// W.
  [[nodiscard]] PackedMatrix<T> backward(int layer) const {
    return {backward_[layer].data(), shape_.layers[layer].inputs, shape_.layers[layer].units};
  }

 private:
  NetworkShape shape_;
  int block_rows_;
  std::vector<WeightSlice> slices_;
  std::vector<std::vector<T>> forward_;
  std::vector<std::vector<T>> backward_;
};

extern template class PackedNetwork<float>;
extern template class PackedNetwork<double>;

}  // namespace biritz::cpu
