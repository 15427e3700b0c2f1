#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/loss.h"
#include "solvers/neural/pinn/ansatz/window.h"
#include "solvers/neural/pinn/loss/points.h"

namespace biritz::pinn {

/// The weighted sum of one window's mean squared residuals. Its weights and its points are tables,
/// so they change with no new plan.
class WindowLoss {
 public:
  /// `draws` is how many different sets of points each `draw` prepares.
  WindowLoss(const Problem& problem, const Terms& terms, const Window& window,
             std::int64_t inside_points, int draws, const SelectionOptions& options);

  [[nodiscard]] const Loss& loss() const { return loss_; }
  /// The window's networks with these parameters, and then the frozen ones.
  [[nodiscard]] Weights weights(std::span<const double> parameters) const;

  /// One weight for each of `Terms::list`. `holds_constants` keeps the trained constants at their
  /// starts.
  void set_weights(std::vector<double> term_weights, bool holds_constants);
  void draw(std::span<const double> parameters, std::int64_t round);
  void use_draw(int index);

  /// For each of `Terms::list`, from an optimiser's losses by term.
  [[nodiscard]] std::vector<double> mean_squares(const std::vector<double>& losses) const;

 private:
  void add(int term, const Loss& part);
  void add_site(const Problem& problem, const Terms& terms, const Ansatz& ansatz,
                const std::vector<int>& own, AdaptedPoints::Counts counts,
                const SelectionOptions& options);
  void add_mean(const Problem& problem, const Terms& terms, const Ansatz& ansatz, int term);

  Weights weights_;
  Table factors_;  ///< The weight of each term, and then that of the hold on the constants.
  std::vector<AdaptedPoints> adapted_;
  Loss loss_;
  std::vector<int> term_of_part_;  ///< For each of the loss's own terms, its row of `factors_`.
};

}  // namespace biritz::pinn
