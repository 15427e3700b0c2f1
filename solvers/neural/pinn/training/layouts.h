#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/device.h"
#include "solvers/neural/pinn/ansatz/window.h"

// The networks to start with, and what they grow into. What the file sets stays as it is.
namespace biritz::pinn {

/// Those worth a trial, the likeliest first, on the window that starts the time or a later one.
/// Each has grown `level` times.
std::vector<Layout> starting_layouts(const Problem& problem, int level, bool is_first_window);

/// The next size up, unless the file fixes the widths or the device could not bear it.
std::optional<Layout> larger_layout(const Problem& problem, Layout layout, Device device);

/// For a window that does not start the time.
Layout without_initial_conditions(const Pde& pde, Layout layout);

std::int64_t inside_points(const Problem& problem, const Layout& layout, int level);

/// Random, with fields close to their lifts and trained constants at their starts.
std::vector<double> random_parameters(const Pde& pde, const Layout& layout, std::uint64_t seed);

/// The same function in larger networks.
Window enlarged(const Pde& pde, const Window& window, Layout larger, std::uint64_t seed);

}  // namespace biritz::pinn
