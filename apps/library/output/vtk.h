#pragma once

#include <string>

#include "apps/library/mesh/mesh.h"
#include "apps/library/run/run_folder.h"
#include "solvers/fields/field_evaluator.h"

namespace biritz::app {

/// An unstructured grid in VTK's binary legacy format, with each column as data at the nodes.
std::string vtk_file(const Mesh& mesh, const Columns& columns);

/// The fields over space, with each range at its middle. In time they are a series of files, which
/// solution.vtk.series lists.
void write_vtk_files(const Problem& problem, const FieldEvaluator& evaluate,
                     const RunFolder& folder, int threads);

}  // namespace biritz::app
