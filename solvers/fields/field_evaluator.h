#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solvers/fields/output_fields.h"

namespace biritz {

/// Fields at points that need not lie in the domain.
struct SampledFields {
  std::vector<bool> inside;
  Columns columns;              ///< NaN outside. Their `unconverged` is empty.
  std::size_t unconverged = 0;  ///< The points at which a value is withheld for that reason.
};

/// Evaluates a solution's fields. Calls may overlap.
class FieldEvaluator {
 public:
  /// It leaves out those of `wanted` that the problem does not have.
  FieldEvaluator(const Problem& problem, const Solution& solution,
                 const std::vector<std::string>& wanted);

  /// `points` is row-major, and may be empty to learn the columns' names.
  Columns operator()(std::span<const double> points, int threads) const;

  /// For any finite points, on the calling thread.
  [[nodiscard]] SampledFields sample(std::span<const double> points) const;
  /// How many points are worth one call of `sample`, and still fit in the cache.
  [[nodiscard]] std::size_t batch_size() const;

 private:
  void withhold_at_corners(Columns& columns, std::span<const double> points) const;

  const Problem* problem_;
  const Solution* solution_;
  std::vector<const OutputField*> fields_;
  DerivativeRequest request_;
  bool needs_forces_;
  ForceChecks checks_;
  bool needs_corners_;
  std::optional<std::vector<Singularity>> singularities_;
};

}  // namespace biritz
