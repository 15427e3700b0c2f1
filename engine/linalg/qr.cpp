#include "engine/linalg/qr.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/cuda/cuda.h"
#include "engine/error.h"
#include "engine/linalg/dense.h"
#include "engine/linalg/tiled_qr.h"
#include "engine/machine/device_policy.h"
#include "engine/machine/parallel.h"

namespace biritz {
namespace {

constexpr double kRidge = 1e-14;
/// About a second of a small CPU. Less would not repay the loading of cuSOLVER, even on a GPU that
/// was asked for.
constexpr double kLeastGpuOperations = 5e10;

/// The first column of each block, and then their number.
std::vector<int> first_columns(std::span<const ColumnBlock> blocks) {
  std::vector<int> firsts{0};
  for (const ColumnBlock& block : blocks) firsts.push_back(firsts.back() + block.count);
  return firsts;
}

/// Reflections keep the length of every column, which a faulty factorisation will hardly do.
void check_lengths(const Matrix& triangle, const std::vector<double>& lengths) {
  constexpr double kTolerance = 1e-8;
  for (int column = 0; column < triangle.columns(); ++column) {
    const double length =
        norm_of(triangle.column(column).first(std::min(column + 1, triangle.rows())));
    const double expected = lengths[column];
    // Data that are not finite are the caller's to report.
    if (std::abs(length - expected) <= kTolerance * expected || !std::isfinite(expected)) continue;
    throw DeviceFailure("its QR factorisation changed the length of a column");
  }
}

/// Nothing if the GPU has no room for the matrix.
std::optional<Matrix> fit_on(Device gpu, std::span<const ColumnBlock> blocks, const Matrix& sides,
                             double least_norm, FitPlace& place) {
  const int unknowns = first_columns(blocks).back();
  Matrix matrix(sides.rows() + unknowns, unknowns + sides.columns());
  add_blocks(blocks, matrix);
  const std::vector<double> sizes = column_sizes(matrix, least_norm);
  std::vector<double> lengths(matrix.columns());
  for (int column = 0; column < matrix.columns(); ++column) {
    if (column < unknowns) {
      matrix(sides.rows() + column, column) = kRidge * sizes[column];
    } else {
      std::ranges::copy(sides.column(column - unknowns), matrix.column(column).begin());
    }
    lengths[column] = norm_of(matrix.column(column));
  }
  if (!cuda::factorize_qr(gpu.index, matrix.view())) {
    if (place.on_note) {
      place.on_note(fmt::format("using the CPU: {} has no room for a matrix", to_string(gpu)));
    }
    return std::nullopt;
  }
  check_lengths(matrix, lengths);
  place.used = gpu;
  Matrix solution = copy_of(matrix.view().part(0, unknowns, unknowns, sides.columns()));
  cpu::solve_upper(matrix.view(), solution.view(), 0);
  return solution;
}

Matrix fit_on_cpu(std::span<const ColumnBlock> blocks, const Matrix& sides, double least_norm) {
  const std::vector<int> firsts = first_columns(blocks);
  const int unknowns = firsts.back();
  TiledQr qr(sides.rows(), unknowns, unknowns + sides.columns(), kRidge);
  std::vector<Matrix> scratch(resolve_threads(0));
  run_in_parallel(blocks.size(), 0, [&](std::size_t index, int thread) {
    Matrix& columns = scratch[thread];
    columns.reset(sides.rows(), blocks[index].count);
    blocks[index].add(columns, 0);
    qr.set_columns(firsts[index], columns, column_sizes(columns, least_norm));
  });
  qr.set_columns(unknowns, sides, column_sizes(sides));
  qr.factorize();
  return qr.solve();
}

}  // namespace

void add_blocks(std::span<const ColumnBlock> blocks, Matrix& matrix) {
  const std::vector<int> firsts = first_columns(blocks);
  run_in_parallel(blocks.size(), 0,
                  [&](std::size_t index) { blocks[index].add(matrix, firsts[index]); });
}

Matrix fit_columns(std::span<const ColumnBlock> blocks, const Matrix& sides, FitPlace* place,
                   double least_norm) {
  const int unknowns = first_columns(blocks).back();
  const double operations = qr_operations(sides.rows() + unknowns, unknowns + sides.columns());
  if (place == nullptr || operations < kLeastGpuOperations)
    return fit_on_cpu(blocks, sides, least_norm);
  std::optional<Matrix> solution;
  DevicePolicy policy(place->device, {.flops = operations, .is_fp64 = true}, {}, place->on_note);
  policy.run([] {},
             [&] {
               if (policy.device().kind == Device::Kind::cuda)
                 solution = fit_on(policy.device(), blocks, sides, least_norm, *place);
               if (!solution) solution = fit_on_cpu(blocks, sides, least_norm);
             });
  return *solution;
}

Matrix fit_columns(const Matrix& system, int sides, FitPlace* place, double least_norm) {
  constexpr int kBlock = 96;
  const int unknowns = system.columns() - sides;
  std::vector<ColumnBlock> blocks;
  for (int start = 0; start < unknowns; start += kBlock) {
    const int count = std::min(kBlock, unknowns - start);
    blocks.push_back({count, [&system, start, count](Matrix& matrix, int first) {
                        for (int i = 0; i < count; ++i)
                          add_scaled(1, system.column(start + i), matrix.column(first + i));
                      }});
  }
  return fit_columns(blocks, copy_of(system.view().part(0, unknowns, system.rows(), sides)), place,
                     least_norm);
}

}  // namespace biritz
