#pragma once

#include <span>
#include <vector>

#include "engine/linalg/qr.h"

namespace biritz {

/// Neighbouring rows that belong to one group.
struct RowRun {
  int first = 0;
  int count = 0;
  int group = 0;
};

/// The first columns of a group on some rows, where the others are as good as 0.
struct RoughTile {
  /// Column-major. The strong columns of many groups cancel each other, and so need fp64.
  std::vector<double> strong;
  std::vector<float> weak;
};

/// One group of a matrix's columns, to about four digits, in new unknowns. Their columns are
/// orthonormal on the group's own rows, and come in the order of how far they reach.
struct ColumnGroup {
  static constexpr double kRidge = 1e-11;

  ColumnGroup() = default;
  /// `runs` cover all rows.
  ColumnGroup(std::span<const ColumnBlock> blocks, int group, std::span<const RowRun> runs,
              Matrix& scratch);

  /// Of each of its old unknowns, the index in the matrix, and the entry in the ridge.
  std::vector<int> indices;
  std::vector<double> ridge;
  /// Turns the new unknowns into the old.
  Matrix transform;
  /// So many of the first are strong on the other groups' rows.
  int strong = 0;
  /// One for each run, and then one for the ridge.
  std::vector<RoughTile> tiles;
};

}  // namespace biritz
