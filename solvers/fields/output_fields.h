#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/fundamental/results/forces.h"
#include "solvers/problem/problem.h"
#include "solvers/solution.h"

namespace biritz {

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

/// What a solution gives at some points, of which the columns are made.
struct PointValues {
  const Problem& problem;
  std::span<const double> points;
  int threads;
  Derivatives derivatives;
  std::vector<PlateForces> forces;  ///< For a plate's fields from the second order on.
};

/// Something that can be reported of a solution at a point: a row of the table of output fields.
struct OutputField {
  const char* name;    ///< By which users ask for it. Several rows may share one.
  const char* column;  ///< The name of the last of its columns, unless those name themselves.
  const char* title;   ///< Of that column's picture. Empty if it gets none.
  int order;           ///< Of the derivatives of u in it.
  std::string_view (*why_missing)(const Problem&);  ///< Empty if the problem has it.
  Columns (*columns)(const PointValues&);
  bool DerivativeRequest::* needs = nullptr;
};

std::span<const OutputField> output_fields();

/// The names of those that pass the test, each once.
std::vector<std::string> names_of_fields(bool (*passes)(const OutputField&));

/// Throws InputError for a name that is unknown, or of a field that this problem does not have. The
/// message begins with `place`.
void require_fields(const std::vector<std::string>& names, const Problem& problem,
                    const std::string& place);

}  // namespace biritz
