#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/fundamental/results/forces.h"
#include "solvers/problem/problem.h"
#include "solvers/solution.h"

namespace biritz::app {

/// What can be reported of a solution at a point. Most have several columns.
enum class Field : unsigned char { u, gradient, laplacian, hessian, moments, shear, stress, error };

using Fields = std::set<Field>;

/// Throws InputError for a name that is unknown, or of a field that this problem does not have.
Fields parse_fields(const std::vector<std::string>& names, const Problem& problem);

struct Column {
  std::string name;
  /// One for each point. NaN where the quantity is unbounded, or has not converged.
  std::vector<double> values;
  /// The rough values that are withheld for the second reason, by the point's index.
  std::map<std::size_t, double> unconverged;
  int order = 0;  ///< Of the derivatives of u in it.

  /// With those put back, for a picture.
  [[nodiscard]] std::vector<double> rough_values() const;
};

using Columns = std::vector<Column>;

/// Null if there is none of this name.
const Column* find_column(const Columns& columns, std::string_view name);

/// Fields at points that need not lie in the domain.
struct Samples {
  std::vector<bool> inside;
  Columns columns;              ///< NaN outside. Their `unconverged` is empty.
  std::size_t unconverged = 0;  ///< The points at which a value is withheld for that reason.
};

/// Evaluates a solution's fields. Calls may overlap.
class FieldEvaluator {
 public:
  /// It leaves out those of `wanted` that the problem does not have.
  FieldEvaluator(const Problem& problem, const Solution& solution, Fields wanted);

  /// `points` is row-major, and may be empty to learn the columns' names.
  Columns operator()(std::span<const double> points, int threads) const;

  /// For any finite points, on the calling thread.
  [[nodiscard]] Samples sample(std::span<const double> points) const;
  /// How many points are worth one call of `sample`, and still fit in the cache.
  [[nodiscard]] std::size_t batch_size() const;

 private:
  void withhold_at_corners(Columns& columns, std::span<const double> points) const;

  const Problem* problem_;
  const Solution* solution_;
  Fields fields_;
  bool needs_forces_;
  ForceChecks checks_;
  bool needs_corners_;
  std::optional<std::vector<Singularity>> singularities_;
};

}  // namespace biritz::app
