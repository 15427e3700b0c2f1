#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "solvers/formula/formula.h"
#include "solvers/geometry/domain.h"
#include "solvers/problem/reading/json_field.h"

namespace biritz {

/// The numbers that a key allows.
struct NumberRange {
  static constexpr double kEndless = std::numeric_limits<double>::infinity();

  double low = -kEndless;
  double high = kEndless;
  bool includes_low = true;
  bool includes_high = true;
};

constexpr NumberRange kPositive{.low = 0, .includes_low = false};
constexpr NumberRange kNotNegative{.low = 0};

/// Reads the values that every section of a problem file has. Wherever a number goes, so does a
/// formula of the constants.
class ValueReader {
 public:
  ValueReader(const Vocabulary& vocabulary, const std::optional<JsonField>& constants);

  [[nodiscard]] int dimension() const { return dimension_; }

  /// A formula or an equation that may use the unknowns.
  Statement statement(const JsonField& field, bool is_equation);
  [[nodiscard]] const SymbolBindings& integrands() const { return formulas_.integrands(); }
  /// One that is no value of the file, and holds at any point of the domain.
  Expr of_unknowns(std::string_view formula);
  /// A formula of the inputs alone.
  Expr expression(const JsonField& field);
  double number(const JsonField& field, NumberRange range = {});
  std::optional<double> number_at(const JsonField& object, std::string_view key,
                                  NumberRange range = {});
  std::optional<std::vector<double>> numbers_at(const JsonField& object, std::string_view key,
                                                NumberRange range);
  std::int64_t whole_number(const JsonField& field, std::int64_t low, std::int64_t high);
  /// One coordinate for each of the domain's axes.
  Point point(const JsonField& field);
  /// The same, within `Domain::boundary_tolerance` of the domain.
  Point point_in(const Domain& domain, const JsonField& field);

  /// The message for a file whose x[k] would all make sense if counted from 0 too.
  [[nodiscard]] std::optional<std::string> doubt_about_indices() const;

  /// False for a stored problem, which a stricter audit than its release had must not lock out.
  bool audits = true;

 private:
  int dimension_;
  FormulaReader formulas_;
  std::optional<JsonField> indexing_field_;  ///< Has `FormulaReader::highest_index`.
};

/// Such as "(0.5, 2)". A point with many coordinates is cut short.
std::string point_in_words(std::span<const double> point);

}  // namespace biritz
