#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/error.h"
#include "engine/graph/expr.h"
#include "solvers/formula/vector_calculus.h"
#include "solvers/formula/vocabulary.h"

namespace biritz {

/// What is wrong with the definition of one constant.
class ConstantError : public InputError {
 public:
  ConstantError(std::string name, const std::string& cause)
      : InputError(cause), name_(std::move(name)) {}
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
};

struct Statement {
  Expr expression;            ///< Of an equation, the left side less the right.
  ExprVector differentiated;  ///< See `VectorCalculus`.
};

/// Turns the formulas of one problem into expressions. They share its coordinates, its constants
/// and a limit on their total size. docs/reference/problem-files.md gives the language.
class FormulaReader {
 public:
  /// `constants` gives a formula for each name, and they may use each other. Throws ConstantError.
  explicit FormulaReader(Vocabulary vocabulary,
                         const std::map<std::string, std::string>& constants = {});

  static bool is_function(std::string_view name);

  /// Throws an InputError that quotes the formula and points at the place.
  Statement read(std::string_view formula, bool is_equation = false);
  /// See `VectorCalculus`.
  [[nodiscard]] const SymbolBindings& integrands() const { return calculus_.integrands; }

  /// The highest k of any x[k] so far that is no sum's or product's index, or 0 if there is none.
  [[nodiscard]] int highest_index() const { return highest_index_; }
  /// The constant that has the highest such index among the constants, if any has one.
  [[nodiscard]] const std::string& indexing_constant() const { return indexing_constant_; }

 private:
  class Parser;
  struct Constant {
    Quantity value;
    ExprVector differentiated;
  };

  void define(const std::string& name, const std::map<std::string, std::string>& definitions,
              std::vector<std::string>& pending);
  /// The length of the longest chain of operations below it.
  int depth_of(const Expr& expression);

  Vocabulary vocabulary_;
  VectorCalculus calculus_;
  ExprVector coordinates_;
  std::map<std::string, Constant, std::less<>> constants_;
  /// Each entry holds its node, so that no other can come to have that address.
  std::unordered_map<const Node*, std::pair<Expr, int>> depths_;
  int tokens_read_ = 0;
  int highest_index_ = 0;
  std::string indexing_constant_;
};

}  // namespace biritz
