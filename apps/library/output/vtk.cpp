#include "apps/library/output/vtk.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>

#include "apps/library/output/report.h"
#include "apps/library/output/view.h"

namespace biritz::app {
namespace {

constexpr int kVolumeResolution = 28;
constexpr int kTimeIntervals = 20;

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

void write_vtk_files(const Problem& problem, const FieldEvaluator& evaluate,
                     const RunFolder& folder, int threads) {
  const Pde& pde = problem.pde;
  const Mesh mesh = problem.dimension() > 2 ? volume_mesh(problem.domain, kVolumeResolution)
                                            : View(problem.domain).mesh();
  Point held = middle_of(pde);
  const auto contents = [&] { return vtk_file(mesh, evaluate(with_inputs(mesh, held), threads)); };
  if (!pde.has_time || pde.space == 0) return folder.write(Output::vtk, contents());

  auto files = nlohmann::ordered_json::array();
  for (int i = 0; i <= kTimeIntervals; ++i) {
    const Input& time = pde.inputs[pde.space];
    held[pde.space] = std::lerp(time.min, time.max, 1.0 * i / kTimeIntervals);
    const std::string name = fmt::format("solution-{:03}.vtk", i);
    folder.writer().write(folder.path() / name, contents());
    files.push_back({{"name", name}, {"time", held[pde.space]}});
  }
  folder.writer().write(folder.path() / "solution.vtk.series",
                        json_text({{"file-series-version", "1.0"}, {"files", files}}));
}

}  // namespace biritz::app
