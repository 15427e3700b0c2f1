#pragma once

#include <string>
#include <utility>
#include <vector>

namespace biritz::app {

struct Tick {
  double value = 0;
  std::string label;
};

/// A range of numbers, with ticks that stay short at any scale and any distance from zero.
class Axis {
 public:
  /// With about `tick_count` ticks. A range that has no length is widened.
  static Axis linear(std::string name, double low, double high, int tick_count);
  /// With a tick at each multiple of `step`, which has one significant digit.
  static Axis stepped(std::string name, double low, double high, double step);
  /// Widened to whole powers of ten. Both ends must be positive.
  static Axis logarithmic(std::string name, double low, double high, int tick_count);

  /// Makes it run from its high end to its low one.
  void reverse() { std::swap(low_, high_); }

  /// 0 at the low end, 1 at the high end.
  [[nodiscard]] double share(double value) const;
  [[nodiscard]] const std::vector<Tick>& ticks() const { return ticks_; }
  /// The name, with the factor and the offset that the tick labels leave out.
  [[nodiscard]] const std::string& title() const { return title_; }

 private:
  Axis() = default;

  double low_ = 0;
  double high_ = 1;
  bool logarithmic_ = false;
  std::vector<Tick> ticks_;
  std::string title_;
};

/// To four digits, with an exponent only if it is very large or small.
std::string short_number(double value);

/// The smallest of 1, 2 and 5 times a power of ten that is `at_least`.
double round_step(double at_least);

/// Gives a range of (nearly) no length some room on both sides.
std::pair<double, double> widen_if_flat(double low, double high);

}  // namespace biritz::app
