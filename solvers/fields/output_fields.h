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
  int order = 0;      ///< Of the derivatives of u in it.
  std::string title;  ///< Of its picture. Empty if it gets none.

  /// With those put back, for a picture.
  [[nodiscard]] std::vector<double> rough_values() const;
};

using Columns = std::vector<Column>;

/// Entry `index` of each row of a row-major table.
std::vector<double> strided(const std::vector<double>& table, std::size_t width, std::size_t index);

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

/// Something that can be reported of a built-in equation's solution at a point: a row of a table.
struct OutputField {
  const char* name;    ///< By which users ask for it. Several rows may share one.
  const char* column;  ///< The name of the last of its columns, unless those name themselves.
  const char* title;   ///< Of that column's picture. Empty if it gets none.
  int order;           ///< Of the derivatives of u in it.
  std::string_view (*why_missing)(const Problem&);  ///< Empty if the problem has it.
  Columns (*columns)(const PointValues&);
  bool DerivativeRequest::* needs = nullptr;
  bool is_on_request = false;  ///< Probes leave it out.
};

std::span<const OutputField> output_fields();

/// The names of those that pass the test, each once.
std::vector<std::string> names_of_fields(bool (*passes)(const OutputField&));

/// Whether a user's word asks for this row, by its name or its column's.
bool asks_for(const std::string& word, const OutputField& field);

}  // namespace biritz
