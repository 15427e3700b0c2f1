#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "solvers/fundamental/basis/operator.h"

namespace biritz::fundamental {

/// Reads back what `Term::pack` wrote. It throws InputError for numbers that cannot be right.
class Unpacker {
 public:
  explicit Unpacker(std::span<const double> numbers) : rest_(numbers) {}

  std::span<const double> take(std::size_t count);
  double number() { return take(1).front(); }
  int integer(int least, int most);
  Position position();
  [[nodiscard]] bool is_done() const { return rest_.empty(); }

  [[noreturn]] static void reject();

 private:
  std::span<const double> rest_;
};

/// A group of neurons with their coefficients: one summand of the solution, in scaled coordinates.
class Term {
 public:
  Term() = default;
  Term(const Term&) = delete;
  Term& operator=(const Term&) = delete;
  virtual ~Term() = default;

  /// Adds the derivatives up to `order` at each point.
  virtual void add_to(std::span<const Position> points, int order, std::span<Jet> jets) const = 0;

  /// Whether it solves the equation with no load, away from single points.
  [[nodiscard]] virtual bool is_homogeneous() const { return false; }

  [[nodiscard]] virtual std::string_view name() const = 0;
  /// The numbers from which the class's constructor restores it.
  [[nodiscard]] virtual std::vector<double> pack() const = 0;
};

/// A term that is its neurons times their coefficients, and can give the neurons apart.
class NeuronSum : public Term {
 public:
  /// Whether the two have the same neurons, and those cost far more than their sum.
  [[nodiscard]] virtual bool can_share_with(const Term& other) const = 0;
  /// How many must share them for that to pay. Most cost about twice as much apart as in their sum.
  [[nodiscard]] virtual int least_sharers() const { return 3; }
  [[nodiscard]] virtual std::span<const double> coefficients() const = 0;
  /// One for each coefficient.
  virtual void neuron_jets(const Position& point, int order, std::span<Jet> jets) const = 0;
};

/// A sum of terms.
using Expansion = std::vector<std::shared_ptr<const Term>>;

/// On the threads of the enclosing `ThreadScope`.
std::vector<Jet> evaluate(const Expansion& expansion, std::span<const Position> points, int order);
std::vector<double> values_of(const Expansion& expansion, std::span<const Position> points);

}  // namespace biritz::fundamental
