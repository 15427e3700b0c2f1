#include "solvers/neural/pinn/training/marching.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "solvers/neural/pinn/loss/scales.h"
#include "solvers/neural/pinn/settings.h"
#include "solvers/neural/pinn/training/layouts.h"
#include "solvers/neural/pinn/training/switches.h"

namespace biritz::pinn {
namespace {

/// Below this activity, what is hard about a window lies in space.
constexpr double kLeastActivityToCut = 0.7;
/// A window that reaches its goal in so many steps could have been longer.
constexpr std::size_t kFewSteps = 50;

}  // namespace

Marching::Marching(const Problem& problem, Ranks ranks)
    : problem_(problem),
      ranks_(std::move(ranks)),
      whole_(whole_span(problem.pde)),
      given_windows_(settings_of(problem).windows) {
  if (can_march(problem.pde) && !given_windows_) stops_ = switching_times(problem.pde);
  stops_.push_back(whole_.end);
}

double Marching::activity(const Fit& fit) const {
  if (!can_march(problem_.pde) || given_windows_ ||
      fit.window.span.length() < 1e-12 * whole_.length()) {
    return 0;
  }
  // The more axes there are, the less it helps to cut one of them.
  const double others = std::max(1, problem_.input_count() - 1);
  return ranks_.of_first(measure_variation(problem_, fit.window).activity) / std::pow(others, 1.5);
}

double Marching::first_length() const { return whole_.length() / given_windows_.value_or(1); }

Span Marching::next_span(double start, double length, std::size_t windows) const {
  if (windows + 1 >= kMostWindows) return {start, whole_.end};
  const double stop = *std::upper_bound(stops_.begin(), stops_.end() - 1, start);
  // The windows that remain are equal, so that the last is no sliver.
  const double count = std::ceil((stop - start) / length - 0.2);
  return {start, count <= 1 ? stop : start + (stop - start) / count};
}

bool Marching::has_ground_to_a_halt(double start, double length) const {
  return length < 1e-9 * (start - whole_.start);
}

double Marching::length_after(const Fit& fit) const {
  if (given_windows_) return first_length();
  const double length = fit.window.span.length();
  const std::size_t steps = fit.has_reached_goal() ? fit.losses.size() : 4 * kFewSteps;
  if (steps <= kFewSteps || activity(fit) < kLeastActivityToCut / 3) return 2 * length;
  return steps <= 2 * kFewSteps ? 1.3 * length : length;
}

std::optional<double> Marching::length_to_retry(const Fit& fit) const {
  if (fit.is_resolved()) return std::nullopt;
  // A fit that still makes headway is given up only if it has far too much to learn.
  const double excess = activity(fit) / kLeastActivityToCut;
  if (excess < (fit.makes_little_headway() ? 1 : 4)) return std::nullopt;
  return fit.window.span.length() / std::clamp(std::sqrt(excess / 2), 2.0, 8.0);
}

std::optional<std::array<Fit, 2>> Marching::halves(const Fit& fit) const {
  const Window& window = fit.window;
  // Cuts take turns with growth, or a loss at the level of rounding would be cut for ever.
  const bool is_cut_enough =
      window.span.length() < std::ldexp(window.frame.length(), -fit.level) / 3;
  if (is_cut_enough || activity(fit) < kLeastActivityToCut) return std::nullopt;
  Fit first = fit;
  first.is_stalled = false;
  first.losses.clear();
  first.optimizer.clear();
  Fit second = first;
  second.window.layout = without_initial_conditions(problem_.pde, window.layout);
  first.window.span.end = second.window.span.start =
      std::midpoint(window.span.start, window.span.end);
  return std::array{first, second};
}

}  // namespace biritz::pinn
