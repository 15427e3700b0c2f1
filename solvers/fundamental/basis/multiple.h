#pragma once

#include <string>
#include <utility>

#include "solvers/fundamental/basis/expansion.h"

namespace biritz::fundamental {

/// A factor times a term that other expansions may hold too.
class Multiple final : public Term {
 public:
  /// Its name is this and then that of the term. Its numbers are the factor and then the term's.
  static constexpr std::string_view kPrefix = "multiple_of_";

  Multiple(double times, std::shared_ptr<const Term> of)
      : factor(times), term(std::move(of)), name_(std::string(kPrefix).append(term->name())) {}

  void add_to(std::span<const Position> points, int order, std::span<Jet> jets) const override {
    std::vector<Jet> own(points.size());
    term->add_to(points, order, own);
    for (std::size_t i = 0; i < own.size(); ++i) jets[i] += factor * own[i];
  }
  [[nodiscard]] bool is_homogeneous() const override { return term->is_homogeneous(); }
  [[nodiscard]] std::string_view name() const override { return name_; }
  [[nodiscard]] std::vector<double> pack() const override {
    std::vector<double> numbers = term->pack();
    numbers.insert(numbers.begin(), factor);
    return numbers;
  }

  const double factor;
  const std::shared_ptr<const Term> term;

 private:
  std::string name_;
};

}  // namespace biritz::fundamental
