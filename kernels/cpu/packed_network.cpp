#include "kernels/cpu/packed_network.h"

#include <algorithm>
#include <utility>

namespace biritz::cpu {
namespace {

/// A multiple of every target's block, so that no two slices share a block of W.
constexpr int kSliceRows = 16;

/// Packs `rows` × `depth` entries, given as `source(row, column)`, of a matrix of `full_depth`.
template <class T, class Source>
void pack_blocks(int block_rows, int rows, int depth, std::size_t full_depth, T* to,
                 Source source) {
  for (int first = 0; first < rows; first += block_rows, to += full_depth * block_rows) {
    for (int r = 0; r < std::min(block_rows, rows - first); ++r) {
      for (int column = 0; column < depth; ++column) {
        to[column * block_rows + r] = source(first + r, column);
      }
    }
  }
}

}  // namespace

template <class T>
PackedNetwork<T>::PackedNetwork(NetworkShape shape)
    : shape_(std::move(shape)), block_rows_(primitives<T>().block_rows) {
  for (int index = 0; index < std::ssize(shape_.layers); ++index) {
    const LayerShape& layer = shape_.layers[index];
    const std::size_t units = layer.units;
    forward_.emplace_back((units + block_rows_) * (layer.inputs + 1));
    backward_.emplace_back(units * (layer.inputs + block_rows_));
    for (int row = 0; row <= layer.inputs; row += kSliceRows) {
      const int rows = std::min(kSliceRows, layer.inputs + 1 - row);
      slices_.push_back({index, row, rows, layer.weights + row * units, rows * units});
    }
  }
}

template <class T>
void PackedNetwork<T>::pack(const WeightSlice& slice, const T* parameters) {
  const LayerShape& layer = shape_.layers[slice.layer];
  const std::ptrdiff_t units = layer.units;
  const bool fourier = layer.activation == Activation::fourier;
  const auto weight = [&, rows = parameters + slice.first_parameter](int row, int unit) {
    const T value = rows[row * units + unit];
    return fourier ? static_cast<T>(value * shape_.frequencies[unit]) : value;
  };
  pack_blocks(block_rows_, layer.units, slice.rows, layer.inputs + 1,
              forward_[slice.layer].data() + slice.first_row * block_rows_,
              [&](int unit, int row) { return weight(row, unit); });
  pack_blocks(block_rows_, std::min(slice.rows, layer.inputs - slice.first_row), layer.units, units,
              backward_[slice.layer].data() + slice.first_row * units, weight);
}

template <class T>
void PackedNetwork<T>::pack(const T* parameters) {
  for (const WeightSlice& slice : slices_) pack(slice, parameters);
}

template <class T>
void PackedNetwork<T>::unfold_gradient(const WeightSlice& slice, T* gradient) const {
  if (shape_.layers[slice.layer].activation != Activation::fourier) return;
  T* next = gradient + slice.first_parameter;
  for (int row = 0; row < slice.rows; ++row) {
    for (const double frequency : shape_.frequencies) *next++ *= static_cast<T>(frequency);
  }
}

template class PackedNetwork<float>;
template class PackedNetwork<double>;

}  // namespace biritz::cpu
