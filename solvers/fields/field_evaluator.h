#pragma once

#include <memory>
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

/// Evaluates a solution's fields. With load cases it gives their envelope: each column twice, with
/// "_min" and "_max" after its name. Calls may overlap.
class FieldEvaluator {
 public:
  /// Each of `wanted` is a row of `output_fields` or a name for `formula_columns`. It leaves out
  /// the rows that the problem does not have, and throws InputError for a formula that it cannot
  /// give.
  FieldEvaluator(const Problem& problem, const Solution& solution,
                 const std::vector<std::string>& wanted);

  /// `points` is row-major, and may be empty to learn the columns' names.
  Columns operator()(std::span<const double> points, int threads) const;

  /// For any finite points, on the calling thread.
  [[nodiscard]] SampledFields sample(std::span<const double> points) const;
  /// How many points are worth one call of `sample`, and still fit in the cache.
  [[nodiscard]] std::size_t batch_size() const;

 private:
  void express_by_columns();
  /// `forces` are those at the points, if it needs any.
  [[nodiscard]] Columns columns_at(std::span<const double> points, std::vector<PlateForces> forces,
                                   int threads) const;
  [[nodiscard]] Columns table_columns(PointValues at) const;
  [[nodiscard]] Columns envelope_columns(std::span<const double> points, int threads) const;
  void add_formulas(Columns& columns, std::span<const double> points, int threads) const;
  [[nodiscard]] bool is_rough_at(const Joint& joint, const Column& column) const;
  void withhold_at_corners(Columns& columns, std::span<const double> points) const;

  const Problem* problem_;
  const Solution* solution_;
  std::vector<const OutputField*> fields_;
  DerivativeRequest request_;
  std::vector<std::string> formula_names_;
  ExprVector formulas_;
  /// For a built-in equation, the formulas read its columns as further coordinates.
  std::unique_ptr<FieldEvaluator> operands_;
  std::vector<int> modes_;             ///< All that is wanted of an analysis.
  std::vector<FieldEvaluator> cases_;  ///< If there are any, they do all the work.
  bool needs_forces_ = false;
  ForceChecks checks_;
  bool needs_corners_ = false;
  std::optional<std::vector<Singularity>> singularities_;
};

/// The names in users' lists such as "u, dot(grad(u), grad(v))". No list means the problem's own
/// fields. Throws an InputError that begins with `place` unless the model can give them all.
std::vector<std::string> read_field_names(const std::vector<std::string>& lists,
                                          const Problem& problem, const Solution& solution,
                                          const std::string& place);

}  // namespace biritz
