#pragma once

#include <span>
#include <string>
#include <vector>

#include "solvers/fields/output_fields.h"

// The fields of an analysis are the shapes of its modes: "mode1", "mode2" and so on.
namespace biritz {

/// The fields that a solution gives unless others are asked for.
std::vector<std::string> own_fields(const Problem& problem, const Solution& solution);

/// The indices of the modes that the words name, each once. "modes" and "u" name all. Throws
/// InputError for any other word.
std::vector<int> modes_named(const std::vector<std::string>& words, const Solution& solution);

Columns mode_columns(const Solution& solution, std::span<const int> indices,
                     std::span<const double> points, int threads);

}  // namespace biritz
