#pragma once

#include <string>

#include "apps/library/mesh/mesh.h"
#include "solvers/fields/field_evaluator.h"

namespace biritz::app {

/// An unstructured grid in VTK's binary legacy format, with each column as data at the nodes.
std::string vtk_file(const Mesh& mesh, const Columns& columns);

}  // namespace biritz::app
