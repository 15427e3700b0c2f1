#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/graph/expr.h"
#include "engine/tensor.h"

namespace biritz {

/// Which derivatives of u are wanted beside its value.
struct DerivativeRequest {
  bool gradient = false;
  bool laplacian = false;
  bool hessian = false;
  bool laplacian_gradient = false;  ///< Only from `least_squares`, in one and two dimensions.
};

/// Row-major by point, in the problem's own units. What was not asked for is empty.
struct Derivatives {
  std::vector<double> value;               ///< n
  std::vector<double> gradient;            ///< n × d
  std::vector<double> laplacian;           ///< n
  std::vector<double> hessian;             ///< n × d × d
  std::vector<double> laplacian_gradient;  ///< n × d
};

/// Named arrays and texts: the contents of a model or checkpoint file.
struct Archive {
  std::map<std::string, Tensor> tensors;
  std::map<std::string, std::string> metadata;

  /// Throws InputError if there is no such array.
  [[nodiscard]] const Tensor& at(const std::string& name) const;
  /// Throws InputError unless the array has this shape and is finite.
  [[nodiscard]] std::vector<double> numbers(const std::string& name,
                                            const Tensor::Shape& shape) const;
  /// The same for a vector of any length, and for one of a single number.
  [[nodiscard]] std::vector<double> numbers(const std::string& name) const;
  [[nodiscard]] double number(const std::string& name) const;
  void set(const std::string& name, double number);

  [[nodiscard]] Archive copy() const;
  /// Takes in the metadata of another, and its arrays with `prefix` before their names.
  void add_part(const std::string& prefix, Archive part);
  /// Those arrays again.
  [[nodiscard]] Archive part(const std::string& prefix) const;

  /// The metadata's "kind", or nothing.
  [[nodiscard]] std::string kind() const;
};

/// A number of the array `name`, as a count. Throws InputError unless it is from 0 to `limit`.
std::int64_t checked_count(double value, const std::string& name, double limit = 1e9);

/// REL: Σ(actual − expected)² / Σexpected², or nothing if `expected` is zero throughout.
std::optional<double> squared_relative_error(std::span<const double> actual,
                                             std::span<const double> expected);

/// What a method has found. That of a built-in equation has `evaluate`, and any other `values_of`.
class Solution {
 public:
  Solution() = default;
  Solution(const Solution&) = delete;
  Solution& operator=(const Solution&) = delete;
  virtual ~Solution() = default;

  /// `points` is row-major, n × d. `threads` = 0 means all cores.
  [[nodiscard]] virtual Derivatives evaluate(std::span<const double> points,
                                             DerivativeRequest request, int threads) const;
  /// Expressions in the terms of the problem's `pde`, at points that have all its inputs.
  /// Row-major, n × expressions.
  [[nodiscard]] virtual std::vector<double> values_of(const ExprVector& expressions,
                                                      std::span<const double> points,
                                                      int threads) const;

  /// The time at which a run was cut short, if it was. All values after it are NaN.
  [[nodiscard]] virtual std::optional<double> early_end() const { return std::nullopt; }

  /// All that `restore_solution` needs. The metadata's "kind" names the class.
  [[nodiscard]] virtual Archive archive() const = 0;
};

}  // namespace biritz
