#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/graph/expr.h"
#include "solvers/geometry/domain.h"
#include "solvers/problem/conditions.h"
#include "solvers/problem/equation.h"
#include "solvers/problem/pde.h"
#include "solvers/problem/settings.h"

namespace biritz {

// Every expression here is one of the coordinates, in the problem's own units.

/// What the answer is compared with. It has no part in the solve or in its verdict.
struct Reference {
  std::optional<Expr> formula;
  std::string file;            ///< In place of a formula, as the problem file names it.
  std::vector<double> points;  ///< The file's rows, row-major.
  std::vector<double> values;
};

/// A problem file, read and checked. See solvers/problem/reader.h.
struct Problem {
  Domain domain;
  /// What is to hold. It lacks a plate's point and patch loads, which are no expressions.
  Pde pde;
  /// With `conditions`, the structure of `pde`, for the methods that rest on it.
  Equation equation;
  std::vector<BoundaryCondition> conditions;  ///< Each part is in just one of them.
  std::vector<int> condition_of_part;         ///< Indices into `conditions`.
  std::optional<Expr> exact;
  /// The data that `exact` supplies and that are not 0, such as "the load".
  std::vector<std::string> taken_from_exact;
  std::optional<Reference> reference;  ///< Never beside `exact`.
  std::vector<Point> probes;
  SolverSettings solver;

  /// What has two readings, as "KEY: CAUSE". Empty unless it was read with `Doubts::keep`.
  std::vector<std::string> doubts;
  std::vector<std::string> warnings;  ///< About input that passed.

  std::string file_name;  ///< For messages.
  /// Plain JSON, with the overrides applied, which reads back as the same problem with no other
  /// file. It lacks a table to compare with.
  std::string text;
  /// Equal for two problems only if training cannot tell them apart. It ignores layout, the order
  /// of keys, probes, `reference`, `max_seconds` and `tolerance`.
  std::string fingerprint;

  [[nodiscard]] int dimension() const { return domain.dimension(); }
  /// `exact`, or else the formula of `reference`.
  [[nodiscard]] std::optional<Expr> compared_formula() const {
    return reference ? reference->formula : exact;
  }
  [[nodiscard]] bool is_plate() const { return equation.is_plate; }
  /// Whether some condition gives all of these.
  [[nodiscard]] bool has_condition(std::initializer_list<Trace> traces) const;
  [[nodiscard]] const BoundaryCondition& condition_on(int part) const {
    return conditions[static_cast<std::size_t>(condition_of_part[static_cast<std::size_t>(part)])];
  }
};

/// The statement that a built-in equation and its conditions make.
Pde built_in_pde(const Problem& problem);

/// One expression for the whole boundary: `datum` of the condition that holds on `part`, which is a
/// sampler's `BoundarySampler::part`.
Expr by_condition(const Problem& problem, const Expr& part,
                  const std::function<Expr(const BoundaryCondition&)>& datum);

}  // namespace biritz
