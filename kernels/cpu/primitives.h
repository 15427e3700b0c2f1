#pragma once

#include <cstddef>

#include "kernels/network_shape.h"

// The vectorised leaves of the CPU back end, compiled once for each instruction set. The code that
// strings them into passes is compiled once for all.
//
// They work on panels. A panel holds one row of `panel_points` numbers for each feature, so the
// lanes of a vector are points, and no width is ever padded.
namespace biritz::cpu {

template <class T>
struct Panels {
  T* data = nullptr;
  std::ptrdiff_t stride = 0;

  T* operator[](std::ptrdiff_t index) const { return data + index * stride; }
  [[nodiscard]] Panels from(std::ptrdiff_t index) const { return {(*this)[index], stride}; }
};

/// A rows × depth matrix in blocks of `block_rows` rows. A block is stored column after column.
template <class T>
struct PackedMatrix {
  const T* data = nullptr;
  int rows = 0;
  int depth = 0;
};

/// Columns first … first + count − 1 of a packed matrix.
struct ColumnRange {
  int first = 0;
  int count = 0;
};

/// One activation on one panel of a layer with `units` units. `saved` holds σ(z), from which its
/// derivatives follow. Each `skip` is what the skip connection adds, or null.
template <class T>
struct ActivationPrimitives {
  /// Turns z into σ(z) in `saved`. `output` gets σ(z) + skip, and may be `saved`.
  void (*activate)(T* saved, const T* skip, T* output, int units);
  /// δ = σ′g.
  void (*pull_first_order)(const T* saved, const T* g, T* delta, int units);
  /// Turns ż into ḣ = σ′ż + skip in `tangent`. `pairings` gets g·ż.
  void (*push_tangent)(const T* saved, const T* skip, const T* g, T* tangent, T* pairings,
                       int units);
  /// Turns g·ż into z̄ in `pairings`.
  void (*pull_value)(const T* saved, const T* output_adjoint, T* pairings, int units);

  /// For all the streams of a jet, of which the first is z and becomes `saved`.
  void (*push_streams)(const JetShape& jet, Panels<T> linear, Panels<T> skip, Panels<T> output,
                       int units);
  /// The adjoints of the streams that `push_streams` read. They may replace `output_adjoint`.
  void (*pull_streams)(const JetShape& jet, Panels<T> linear, Panels<T> output_adjoint,
                       Panels<T> linear_adjoint, int units);
};

template <class T>
struct Primitives {
  const char* target;
  int panel_points;
  int block_rows;

  /// output = addend + matrix[:, columns] · input. `addend` may be null, or `output`.
  void (*multiply)(PackedMatrix<T> matrix, ColumnRange columns, const T* input, const T* addend,
                   T* output);
  /// Adds left · rightᵀ, summed over the points of `count` panels, to a row-major matrix.
  void (*add_outer)(Panels<T> left, int left_rows, Panels<T> right, int right_rows, int count,
                    T* matrix);
  /// The same with no sum over the points: each entry of the matrix is a row of a panel.
  void (*add_outer_by_point)(Panels<T> left, int left_rows, Panels<T> right, int right_rows,
                             int count, T* matrix);

  ActivationPrimitives<T> tanh;
  ActivationPrimitives<T> fourier;
};

/// Those of the best instruction set that this CPU has.
template <class T>
const Primitives<T>& primitives();
template <>
const Primitives<float>& primitives();
template <>
const Primitives<double>& primitives();

}  // namespace biritz::cpu
