#pragma once

#include <vector>

#include "engine/graph/expr.h"
#include "engine/network.h"
#include "engine/plan/plan.h"

namespace biritz {

/// Which of the subexpressions that do not depend on the weights get a row of their own.
enum class DataRows : unsigned char {
  network_inputs,
  /// Also the largest others, so that they are computed in fp64 with the points, and the training
  /// kernels see only their values.
  all,
};

/// Where expressions meet the table of a point: shared by the planner and the evaluator.
struct TableLayout {
  ExprVector data;               ///< The first rows: the coordinates, then functions of them.
  std::vector<NetworkUse> uses;  ///< Their jets follow the data.
  int row_count = 0;
  ExprVector outputs;  ///< The expressions, in which `coordinate(i)` is row i.

  /// Moves the jets into the order that `uses` has come to have.
  void reassign_rows();
};

TableLayout lay_out_table(const ExprVector& expressions, const std::vector<Network>& networks,
                          int dimension, DataRows data_rows);

}  // namespace biritz
