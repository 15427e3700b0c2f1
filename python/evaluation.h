#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "solvers/storage/model_file.h"

namespace biritz::python {

struct ColumnArrays {
  std::vector<std::string> names;
  /// One whole column after the other. NumPy takes it over, with no copy.
  std::unique_ptr<double[]> values;
};

/// As `biritz eval`.
ColumnArrays evaluate_fields(const Model& model, std::span<const double> points,
                             const std::vector<std::string>& fields, int threads);

}  // namespace biritz::python
