#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/gauss_newton.h"
#include "solvers/neural/network_method.h"

namespace biritz {

/// The networks and points with which a run goes on until it stalls.
struct Attempt {
  enum class Start : unsigned char {
    random,
    /// Each first unit follows one axis, so the output layer alone can fit any sum of smooth
    /// functions of single coordinates.
    along_axes,
    /// From the function that the attempt before had reached.
    continued,
  };

  int index = 0;
  Start start = Start::random;
  std::vector<int> widths;
  /// For each first unit, roughly how many radians its argument turns across the domain.
  std::vector<double> wave_numbers;
  std::int64_t interior_points = 0;
  std::int64_t boundary_points = 0;
  double boundary_weight = 1;  ///< See `strong_residuals`.
  double least_remainder = GaussNewtonOptions().least_remainder;
};

/// Chooses the attempts for one problem. What the file sets stays as it is.
class AttemptPlanner {
 public:
  /// The method is a coupled one. The problem must outlive the planner.
  AttemptPlanner(const Problem& problem, NetworkMethod method, Device device = {});

  [[nodiscard]] Attempt first() const;
  /// A start that is worth one linear fit, and takes over if that leaves less than `loss_to_beat`.
  struct Trial {
    Attempt attempt;
    double loss_to_beat = 0;
  };
  /// The one that is due after the steps that had these losses, if any.
  [[nodiscard]] std::optional<Trial> trial(const Attempt& current,
                                           std::span<const double> losses) const;
  /// What to do after the steps that had these losses. Nothing means to go on: they still make
  /// headway, or there is nothing better to try.
  [[nodiscard]] std::optional<Attempt> next(const Attempt& current,
                                            const std::vector<double>& losses) const;

  /// One network for each link.
  [[nodiscard]] std::vector<Network> networks(const Attempt& attempt) const;

 private:
  /// Of one network, and of one linear system.
  [[nodiscard]] std::int64_t parameters(const Attempt& attempt) const;
  [[nodiscard]] std::int64_t unknowns(const Attempt& attempt) const;
  [[nodiscard]] bool has_given_widths() const;
  [[nodiscard]] bool has_stalled(const Attempt& attempt, std::span<const double> losses) const;
  [[nodiscard]] double wave_number(int unit, int attempt) const;
  [[nodiscard]] Attempt with_points(Attempt attempt, std::int64_t points) const;
  [[nodiscard]] Attempt sized(Attempt attempt) const;
  [[nodiscard]] Attempt along_axes(int index) const;
  [[nodiscard]] Attempt in_all_directions(int index) const;
  [[nodiscard]] Attempt continued_on(Attempt attempt, std::int64_t points) const;
  [[nodiscard]] std::optional<Attempt> with_more_points(const Attempt& attempt) const;

  const Problem& problem_;
  NetworkMethod method_;
  std::int64_t most_unknowns_;
  double source_wave_number_;
};

}  // namespace biritz
