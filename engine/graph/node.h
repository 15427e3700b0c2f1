#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/graph/derivative.h"
#include "engine/graph/expr.h"
#include "engine/network.h"
#include "kernels/program.h"

namespace biritz {

struct Symbol {
  std::string name;
  std::vector<int> axes;  ///< The coordinates that it depends on, ascending.
};

/// What a network is given, as functions of the coordinates.
struct NetworkInputs {
  ExprVector values;
  std::vector<int> axes;         ///< The coordinates that they depend on, ascending.
  bool are_whole_point = false;  ///< Then the points must have no further coordinates.
};

/// The inside of an `Expr`, for code that walks the graph.
struct Node {
  Op op = Op::constant;
  /// Those of a network's derivative, if it has any, are the point where the derivative is taken.
  ExprVector operands;
  double constant = 0;  ///< As in `Instruction`.
  int index = 0;        ///< Of an input or a random number.
  std::shared_ptr<const std::vector<double>> table;
  std::shared_ptr<const TableContents> contents;
  std::optional<Network> network;
  std::shared_ptr<const NetworkInputs> inputs;
  std::shared_ptr<const Symbol> symbol;
  Derivative derivative;       ///< Of the network or the symbol.
  bool reads_network = false;  ///< Here or anywhere below.
};

/// Wraps a node as it is, with no folding.
Expr make_expr(Node node);

/// Throws std::invalid_argument if they read a network or a symbol.
std::shared_ptr<const NetworkInputs> make_inputs(ExprVector values, bool are_whole_point = false);

/// A further derivative of a network or a symbol.
Expr differentiated_leaf(const Expr& leaf, const Derivative& by);

/// The coordinates that expressions with no network and no symbol depend on, ascending.
std::vector<int> axes_read(const ExprVector& roots);

/// Whether any node below the roots has one of these operations.
bool contains(const ExprVector& roots, std::initializer_list<Op> ops);

/// Whether it depends on nothing but the step and single entries of tables.
bool is_schedule(const Expr& expression);

/// Every node below the roots once, each after its operands.
ExprVector topological_order(const ExprVector& roots);

/// Rebuilds the graphs with each node replaced by what `replacement` gives for it, if anything.
ExprVector rewrite(const ExprVector& roots,
                   const std::function<std::optional<Expr>(const Expr&)>& replacement);

}  // namespace biritz
