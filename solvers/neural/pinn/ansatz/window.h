#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "solvers/neural/pinn/ansatz/span.h"
#include "solvers/neural/pinn/ansatz/time_window.h"
#include "solvers/problem/problem.h"
#include "solvers/solution.h"

namespace biritz::pinn {

inline constexpr int kMostWindows = 5000;

/// The form of the fields. Each has a network of its own, with these layers.
struct Layout {
  std::vector<int> widths;
  std::vector<double> frequencies;  ///< Of a first layer that is a Fourier layer.
  std::vector<int> built_in;        ///< The constraints that hold by construction.

  [[nodiscard]] bool has_waves() const { return !frequencies.empty(); }
  bool operator==(const Layout&) const = default;
};

/// An unknown is about offset + size·(a number near 1).
struct Scale {
  double offset = 0;
  double size = 1;
};

/// An answer on one span of time, as plain numbers.
struct Window {
  Span span;
  /// The times that the networks see as −1 to 1. A window that is cut keeps it, and so its
  /// function.
  Span frame;
  Layout layout;
  std::vector<Scale> scales;       ///< Of the fields, and then of the trained constants.
  std::vector<double> parameters;  ///< In the same order.
};

/// Whether the solution on a span of time follows from its start alone, so that time can be cut.
bool can_march(const Pde& pde);

/// Each lies between −1 and 1. A periodic axis goes round a circle, so that every derivative wraps
/// round too.
ExprVector network_inputs(const std::vector<Input>& inputs, const Unknown& field);

/// One for each field, and then a scalar for each trained constant.
std::vector<Network> networks_of(const Pde& pde, const Layout& layout);
/// The parameters of all of them.
std::int64_t count_unknowns(const Pde& pde, const Layout& layout);

/// The window as expressions of new networks.
TimeWindow express(const Problem& problem, const Window& window);

/// Every name starts with `prefix`.
void write_window(const Window& window, const std::string& prefix, Archive& archive);
/// Throws InputError if the arrays do not make a window of this problem.
Window read_window(const Pde& pde, const Archive& archive, const std::string& prefix);

}  // namespace biritz::pinn
