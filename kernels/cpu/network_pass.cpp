#include "kernels/cpu/network_pass.h"

#include <algorithm>
#include <utility>

#include "kernels/cpu/gradient_pass.h"
#include "kernels/cpu/streams_pass.h"

namespace biritz::cpu {
namespace {

int streams_of(const JetShape& jet) { return jet.scheme == JetScheme::gradient ? 2 : jet.rows(); }

}  // namespace

template <class T>
int NetworkPass<T>::preferred_tile(const JetShape& jet) {
  constexpr int kPanelsInDotProduct = 8;
  const int streams = streams_of(jet);
  return (kPanelsInDotProduct + streams - 1) / streams * primitives<T>().panel_points;
}

template <class T>
double NetworkPass<T>::estimated_workspace(const NetworkShape& shape, const JetShape& jet) {
  constexpr double kBuffersInLayer = 3;
  double rows = 0;
  for (const LayerShape& each : shape.layers) rows += kBuffersInLayer * each.outputs();
  return rows * streams_of(jet) * preferred_tile(jet);
}

template <class T>
std::unique_ptr<NetworkPass<T>> NetworkPass<T>::make(const PackedNetwork<T>& network,
                                                     const JetShape& jet, int tile) {
  if (jet.scheme == JetScheme::streams) return std::make_unique<StreamsPass<T>>(network, jet, tile);
  return std::make_unique<GradientPass<T>>(network, jet, tile);
}

template <class T>
NetworkPass<T>::NetworkPass(const PackedNetwork<T>& network, JetShape jet)
    : network_(network), kernels_(primitives<T>()), jet_(std::move(jet)) {}

template <class T>
typename NetworkPass<T>::Buffer NetworkPass<T>::reserve(int rows, int panels) {
  constexpr std::ptrdiff_t kLine = 64 / sizeof(T);
  const std::ptrdiff_t lines = (std::ptrdiff_t{rows} * kernels_.panel_points + kLine - 1) / kLine;
  // An odd number of cache lines keeps the same row of different panels out of one cache set.
  const Buffer buffer{workspace_size_, (lines | 1) * kLine};
  workspace_size_ += buffer.stride * panels;
  return buffer;
}

template <class T>
int NetworkPass<T>::widest() const {
  return std::max(1, std::ranges::max(network_.shape().layers, {}, &LayerShape::inputs).inputs);
}

template <class T>
void NetworkPass<T>::set_bias_row(int index, bool is_value, T* input) const {
  std::fill_n(row_of(input, layer(index).inputs), kernels_.panel_points, is_value ? T{1} : T{0});
}

template <class T>
void NetworkPass<T>::push(int index, bool is_value, T* input, T* output) const {
  if (is_value) set_bias_row(index, true, input);
  kernels_.multiply(network_.forward(index), {0, layer(index).inputs + (is_value ? 1 : 0)}, input,
                    nullptr, output);
}

template <class T>
void NetworkPass<T>::pull(int index, const T* input, const T* skipped, T* output) const {
  kernels_.multiply(network_.backward(index), {0, layer(index).units}, input,
                    layer(index).skip ? skipped : nullptr, output);
}

template <class T>
void NetworkPass<T>::push_some_inputs(ColumnRange rows, const T* input, T* output) const {
  if (rows.count == 0) std::fill(output, row_of(output, layer(0).units), T{0});
  kernels_.multiply(network_.forward(0), rows, input, nullptr, output);
}

template <class T>
void NetworkPass<T>::add_outer(Panels<T> left, int left_rows, Panels<T> right, int right_rows,
                               int panels, GradientSink<T> gradient) const {
  const auto add = gradient.by_point ? kernels_.add_outer_by_point : kernels_.add_outer;
  add(left, left_rows, right, right_rows, panels, gradient.data);
}

template <class T>
void NetworkPass<T>::add_weight_gradient(int index, Panels<T> inputs, Panels<T> adjoints,
                                         int panels, GradientSink<T> gradient) const {
  add_outer(inputs, layer(index).inputs + 1, adjoints, layer(index).units, panels,
            gradient.from(layer(index).weights));
}

template <class T>
void NetworkPass<T>::gather(Rows from, int rows, int panel_index, int count, double scale,
                            T* panel) const {
  const int width = kernels_.panel_points;
  const int first = panel_index * width;
  const int size = std::min(width, count - first);
  for (int row = 0; row < rows; ++row, panel += width) {
    std::transform(from[row] + first, from[row] + first + size, panel,
                   [scale](double value) { return static_cast<T>(scale * value); });
    std::fill(panel + size, panel + width, T{0});
  }
}

template <class T>
void NetworkPass<T>::gather_inputs(Rows table, const InputStream& stream, int panel_index,
                                   int count, T* panel) const {
  for (const InputSource& source : stream.sources) {
    if (source.row == InputSource::kNoRow) {
      std::fill_n(panel, kernels_.panel_points, static_cast<T>(source.constant));
    } else {
      gather(table.from_row(source.row), 1, panel_index, count, 1, panel);
    }
    panel += kernels_.panel_points;
  }
}

template <class T>
void NetworkPass<T>::scatter(const T* panel, int rows, int panel_index, int count, Rows to) const {
  const int width = kernels_.panel_points;
  const int first = panel_index * width;
  for (int row = 0; row < rows; ++row, panel += width) {
    std::copy_n(panel, std::min(width, count - first), to[row] + first);
  }
}

template class NetworkPass<float>;
template class NetworkPass<double>;

}  // namespace biritz::cpu
