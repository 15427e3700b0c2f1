#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/problem/problem.h"
#include "solvers/solution.h"

namespace biritz::app {

/// What can be reported of a solution at a point. Most have several columns.
enum class Field : unsigned char { u, gradient, laplacian, hessian, moments, shear, stress, error };

using Fields = std::set<Field>;

/// Throws InputError for a name that is unknown, or of a field that this problem does not have.
Fields parse_fields(const std::vector<std::string>& names, const Problem& problem);

/// Those of `wanted` that the problem has.
Fields available_fields(Fields wanted, const Problem& problem);

struct Column {
  std::string name;
  std::vector<double> values;  ///< One for each point.
};

using Columns = std::vector<Column>;

/// `points` is row-major, and may be empty to learn the columns' names.
Columns evaluate_fields(const Problem& problem, const Solution& solution, const Fields& fields,
                        std::span<const double> points, int threads);

/// Null if there is none of this name.
const Column* find_column(const Columns& columns, std::string_view name);

}  // namespace biritz::app
