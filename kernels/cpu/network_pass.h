#pragma once

#include <cstddef>
#include <memory>

#include "kernels/cpu/packed_network.h"
#include "kernels/cpu/primitives.h"
#include "kernels/cpu/rows.h"

namespace biritz::cpu {

/// Where a backward pass adds the gradient in the weights, laid out like the parameters.
template <class T>
struct GradientSink {
  T* data = nullptr;
  /// Keeps the points apart, for a Jacobian: each parameter then has a row of a panel, and the tile
  /// must be one panel.
  bool by_point = false;

  [[nodiscard]] GradientSink from(std::size_t parameter) const {
    return {data + parameter * (by_point ? primitives<T>().panel_points : 1), by_point};
  }
};

/// Takes a tile of points through a network, to its jet and back to the gradient in its weights.
/// All that changes lies in the caller's workspace, so threads can share one pass.
template <class T>
class NetworkPass {
 public:
  /// The points in a tile that suits this jet: enough for long dot products in the weight
  /// gradient, and no more, so that the tile stays in the cache.
  static int preferred_tile(const JetShape& jet);
  /// About the `workspace_size` for that tile, with no need to pack a network first.
  static double estimated_workspace(const NetworkShape& shape, const JetShape& jet);
  /// `network` must outlive the pass.
  static std::unique_ptr<NetworkPass> make(const PackedNetwork<T>& network, const JetShape& jet,
                                           int tile);

  NetworkPass(const NetworkPass&) = delete;
  NetworkPass& operator=(const NetworkPass&) = delete;
  virtual ~NetworkPass() = default;

  [[nodiscard]] std::size_t workspace_size() const { return workspace_size_; }

  /// For at most one tile of points. The workspace is aligned to a cache line.
  virtual void forward(Rows table, int count, Rows jet, T* workspace) const = 0;
  /// Follows `forward` on the same workspace, and may be repeated if the tile is one panel. Adds
  /// the gradient of Σ scale · cotangents · jet in the packed weights to `gradient`.
  virtual void backward(Rows cotangents, double scale, int count, GradientSink<T> gradient,
                        T* workspace) const = 0;

 protected:
  /// Where a set of panels lies in the workspace.
  struct Buffer {
    std::size_t offset = 0;
    std::ptrdiff_t stride = 0;

    [[nodiscard]] Panels<T> in(T* workspace) const { return {workspace + offset, stride}; }
  };

  NetworkPass(const PackedNetwork<T>& network, JetShape jet);

  Buffer reserve(int rows, int panels);

  [[nodiscard]] const Primitives<T>& kernels() const { return kernels_; }
  [[nodiscard]] const JetShape& shape() const { return jet_; }
  [[nodiscard]] const LayerShape& layer(int index) const { return network_.shape().layers[index]; }
  /// The index of the linear output layer, which is the number of hidden ones.
  [[nodiscard]] int last() const { return static_cast<int>(network_.shape().layers.size()) - 1; }
  [[nodiscard]] const ActivationPrimitives<T>& sigma(int index) const {
    return layer(index).activation == Activation::fourier ? kernels_.fourier : kernels_.tanh;
  }
  [[nodiscard]] int widest() const;
  [[nodiscard]] int panels_for(int count) const { return (count - 1) / kernels_.panel_points + 1; }
  [[nodiscard]] T* row_of(T* panel, std::ptrdiff_t row) const {
    return panel + row * kernels_.panel_points;
  }

  /// Sets the row of a layer's input that meets the biases: 1 for a value, 0 for a derivative.
  void set_bias_row(int index, bool is_value, T* input) const;
  /// output = Wᵀ input. For a value it sets the bias row, and adds b.
  void push(int index, bool is_value, T* input, T* output) const;
  /// output = W input, plus `skipped` if the layer has a skip.
  void pull(int index, const T* input, const T* skipped, T* output) const;
  /// output = Wᵀ input in the first layer, for an input that has only these rows.
  void push_some_inputs(ColumnRange rows, const T* input, T* output) const;
  /// Adds Σ left · rightᵀ over `panels` panels to the matrix that starts at `gradient`.
  void add_outer(Panels<T> left, int left_rows, Panels<T> right, int right_rows, int panels,
                 GradientSink<T> gradient) const;
  /// Adds Σ inputs · adjointsᵀ over `panels` panels to the layer's [W; b] in `gradient`.
  void add_weight_gradient(int index, Panels<T> inputs, Panels<T> adjoints, int panels,
                           GradientSink<T> gradient) const;

  /// Between rows of points and the panel with this index. Points past `count` become 0.
  void gather(Rows from, int rows, int panel_index, int count, double scale, T* panel) const;
  void gather_inputs(Rows table, const InputStream& stream, int panel_index, int count,
                     T* panel) const;
  void scatter(const T* panel, int rows, int panel_index, int count, Rows to) const;

 private:
  const PackedNetwork<T>& network_;
  const Primitives<T>& kernels_;
  JetShape jet_;
  std::size_t workspace_size_ = 0;
};

extern template class NetworkPass<float>;
extern template class NetworkPass<double>;

}  // namespace biritz::cpu
