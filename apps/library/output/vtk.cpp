#include "apps/library/output/vtk.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstdint>

namespace biritz::app {
namespace {

struct CellKind {
  std::int32_t code;
  std::int32_t corners;
};

/// In the order of `Mesh::Cell`.
constexpr std::array<CellKind, 3> kCellKinds{{{3, 2}, {5, 3}, {12, 8}}};

template <class Number>
void append_big_endian(std::string& file, Number number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(number);
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte) file += *byte;
}

}  // namespace

std::string vtk_file(const Mesh& mesh, const Columns& columns) {
  std::string file =
      "# vtk DataFile Version 4.2\nBiritz solution\nBINARY\nDATASET UNSTRUCTURED_GRID";

  file += fmt::format("\nPOINTS {} double\n", mesh.node_count());
  for (std::size_t node = 0; node < mesh.node_count(); ++node) {
    for (int axis = 0; axis < 3; ++axis) {
      append_big_endian(file,
                        axis < mesh.dimension ? mesh.nodes[node * mesh.dimension + axis] : 0.0);
    }
  }

  const CellKind kind = kCellKinds[static_cast<std::size_t>(mesh.cell)];
  const std::size_t cells = mesh.corners.size() / kind.corners;
  file += fmt::format("\nCELLS {} {}\n", cells, cells + mesh.corners.size());
  for (std::size_t i = 0; i < mesh.corners.size(); ++i) {
    if (i % kind.corners == 0) append_big_endian(file, kind.corners);
    append_big_endian(file, std::int32_t{mesh.corners[i]});
  }
  file += fmt::format("\nCELL_TYPES {}\n", cells);
  for (std::size_t i = 0; i < cells; ++i) append_big_endian(file, kind.code);

  // By default VTK reads only the first SCALARS of a file, but every array of a FIELD.
  file += fmt::format("\nPOINT_DATA {}\nFIELD fields {}", mesh.node_count(), columns.size());
  for (const Column& column : columns) {
    file += fmt::format("\n{} 1 {} double\n", column.name, column.values.size());
    for (const double value : column.values) append_big_endian(file, value);
  }
  return file + "\n";
}

}  // namespace biritz::app
