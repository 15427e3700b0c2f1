#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/graph/expr.h"
#include "solvers/geometry/domain.h"
#include "solvers/problem/analysis.h"
#include "solvers/problem/conditions.h"
#include "solvers/problem/equation.h"
#include "solvers/problem/pde.h"
#include "solvers/problem/settings.h"

namespace biritz {

// Every expression here is one of the coordinates, in the problem's own units.

/// What the answer is compared with. It has no part in the solve or in its verdict.
struct Reference {
  int field = 0;
  std::optional<Expr> formula;
  std::vector<double> points;  ///< In place of a formula. Row-major, with all the inputs.
  std::vector<double> values;
};

/// A problem file, read and checked. See solvers/problem/reader.h.
struct Problem {
  Domain domain;  ///< In an ODE, the interval of t.
  /// What is to hold. Unless a plate has a law, it lacks its supports and its point, patch and line
  /// loads, which are no expressions, so a method that works from it must refuse that plate.
  Pde pde;
  /// With `conditions`, the structure of `pde`, for the methods that rest on it. Unless
  /// `is_built_in`, its order is 0 and there are no conditions.
  Equation equation;
  std::vector<BoundaryCondition> conditions;  ///< Each part is in just one of them.
  std::vector<int> condition_of_part;         ///< Indices into `conditions`.
  std::optional<Analysis> analysis;  ///< Only of a plate or a beam, which then has no loads.
  std::optional<Expr> exact;
  /// The data that `exact` supplies and that are not 0, such as "the load".
  std::vector<std::string> taken_from_exact;
  std::vector<Reference> references;  ///< At most one for a field, and none beside `exact`.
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
  /// The numbers of a point: its coordinates in space, then t, then the ranges.
  [[nodiscard]] int input_count() const { return static_cast<int>(pde.inputs.size()); }
  /// To within a millionth of the domain's size, and of each other interval.
  [[nodiscard]] bool contains(std::span<const double> point) const {
    return why_outside(point).empty();
  }
  /// Such as "the point (2, 0) lies outside the domain", or else "".
  [[nodiscard]] std::string why_outside(std::span<const double> point) const;
  /// `exact`, or else the formula of the field's reference.
  [[nodiscard]] std::optional<Expr> compared_formula(int field = 0) const;
  [[nodiscard]] bool is_built_in() const { return equation.order > 0; }
  [[nodiscard]] bool is_plate() const { return equation.is_plate; }
  [[nodiscard]] bool has_cases() const { return !equation.plate.cases.empty(); }
  /// Whether a support settles, or a condition has data that are not 0.
  [[nodiscard]] bool has_support_data() const;
  [[nodiscard]] bool has_plate_law() const { return equation.plate.law.has_value(); }
  /// Whether some condition gives all of these.
  [[nodiscard]] bool has_condition(std::initializer_list<Trace> traces) const;
  [[nodiscard]] const BoundaryCondition& condition_on(int part) const {
    return conditions[static_cast<std::size_t>(condition_of_part[static_cast<std::size_t>(part)])];
  }
};

/// The problem under one of its cases or combinations alone, as its key "case" would give it.
Problem problem_of_case(const Problem& problem, int index);

/// Such as "boundary[0].slope", with its parts if the entry has become several conditions.
std::string name_of_condition(const Problem& problem, const BoundaryCondition& condition,
                              const std::string& key);

/// Those that a built-in equation and its conditions state.
std::vector<Constraint> built_in_constraints(const Problem& problem);

/// One expression for the whole boundary: `datum` of the condition that holds on `part`, which is a
/// sampler's `BoundarySampler::part`.
Expr by_condition(const Problem& problem, const Expr& part,
                  const std::function<Expr(const BoundaryCondition&)>& datum);

}  // namespace biritz
