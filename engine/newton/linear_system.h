#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "engine/newton/residual_rows.h"
#include "engine/newton/row_blocks.h"
#include "engine/tensor.h"

namespace biritz::newton {

/// The damped linear least-squares problem of one group of residuals.
///
/// Its solution is (JᵀJ + λI)⁻¹Jᵀr, and also Jᵀ(JJᵀ + λI)⁻¹r, so it factorises whichever matrix is
/// smaller. J is computed a block of rows at a time, and again when needed if it has several.
///
/// Ranks each add their rows' part of JᵀJ, or their columns' part of JJᵀ. Rank 0 factorises the
/// sum, and all get its bits.
class LinearSystem {
 public:
  /// The plan must outlive the system.
  LinearSystem(const ResidualPlan& plan, const NewtonBackend& backend, std::uint64_t seed,
               Ranks ranks = {});

  /// The device memory that its matrices take.
  static double bytes(const ResidualPlan& plan, std::size_t block_size);

  void draw(std::int64_t step) { residuals_.draw(step); }
  /// For all of the plan's parameters. The rows are in the order of `cut_into_blocks`.
  std::vector<double> residuals_at(std::span<const double> parameters);

  /// Adds the squares of such residuals to the entries for their terms of the loss.
  void add_squares(std::span<const double> residuals, std::span<double> by_loss_term) const;

  void linearize_at(std::span<const double> parameters);
  /// Follows `linearize_at`. False if rounding leaves the damped matrix indefinite.
  bool factorize(double damping);
  /// Follows `factorize`. The x that minimises |Jx − side|² + λ|x|².
  std::vector<double> solve(std::span<const double> side);

 private:
  /// Device memory for one block of J.
  struct Slot {
    Tensor memory;
    int first_row = -1;
  };

  [[nodiscard]] bool in_point_space() const { return rows_ < unknowns_; }
  MatrixView jacobian_of(const RowBlock& block, Slot& slot);
  void form_in_parameter_space();
  void form_in_point_space();
  void multiply_by_transposed_jacobian();

  const ResidualPlan& plan_;
  std::shared_ptr<Algebra> algebra_;
  Ranks ranks_;
  ResidualRows residuals_;
  int rows_;
  int unknowns_;
  std::vector<RowBlock> blocks_;    ///< Those of J that this rank computes.
  std::vector<RowPiece> pieces_;    ///< Of all the ranks.
  std::vector<double> linearized_;  ///< The parameters that J belongs to.
  Slot slot_;
  Slot second_slot_;  ///< For the products of two blocks, in point space.
  std::vector<Tensor> memory_;
  MatrixView gram_;
  MatrixView factor_;
  MatrixView by_row_;
  MatrixView by_unknown_;
};

}  // namespace biritz::newton
