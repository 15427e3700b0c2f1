#include "apps/library/pictures/axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace biritz::app {
namespace {

constexpr double kSlack = 1e-9;             // Keeps a tick that rounding puts just past an end.
constexpr double kMostStepsFromZero = 1e4;  // Beyond it, labels would differ only in late digits.

int decimal_exponent(double value) {
  return static_cast<int>(std::floor(std::log10(value) + kSlack));
}

std::string power_of_ten(int exponent) {
  static constexpr std::array kRaised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text = exponent < 0 ? "10⁻" : "10";
  for (const char digit : std::to_string(std::abs(exponent))) text += kRaised[digit - '0'];
  return text;
}

/// What to subtract from the values, so that the labels are short. It is 0 if they already are.
double label_offset(double low, double high, double step) {
  if (std::max(std::abs(low), std::abs(high)) < kMostStepsFromZero * step) return 0;
  const double unit = std::pow(10.0, decimal_exponent(high - low) + 1);
  return std::round((low + high) / 2 / unit) * unit;
}

/// The power of ten to divide the labels by, a multiple of three as engineers like it.
int label_exponent(double largest) {
  const int exponent = decimal_exponent(largest);
  if (exponent >= -2 && exponent <= 5) return 0;
  return 3 * static_cast<int>(std::floor(exponent / 3.0));
}

std::string linear_title(std::string name, double offset, int exponent) {
  if (offset != 0) {
    name = fmt::format("{} {} {:.13g}", name, offset > 0 ? "−" : "+", std::abs(offset));
  }
  return exponent == 0 ? name : fmt::format("{} (×{})", name, power_of_ten(exponent));
}

}  // namespace

std::string short_number(double value) {
  const double size = std::abs(value);
  const int exponent = size > 0 ? decimal_exponent(size) : 0;
  const double unit = std::pow(10.0, exponent);
  const std::string digits = exponent < -3 || exponent > 5
                                 ? fmt::format("{:.4g}×{}", size / unit, power_of_ten(exponent))
                                 : fmt::format("{:g}", std::round(1e3 * size / unit) * unit / 1e3);
  return value < 0 ? "−" + digits : digits;
}

double round_step(double at_least) {
  const double power = std::pow(10.0, decimal_exponent(at_least));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= at_least * (1 - kSlack)) return factor * power;
  }
  return 10 * power;
}

std::pair<double, double> widen_if_flat(double low, double high) {
  const double size = std::max(std::abs(low), std::abs(high));
  if (size < 1e-300) return {-1, 1};
  if (high - low > 1e-12 * size) return {low, high};
  return {low - 0.1 * size, high + 0.1 * size};
}

Axis Axis::linear(std::string name, double low, double high, int tick_count) {
  const auto [first, last] = widen_if_flat(low, high);
  return stepped(std::move(name), first, last, round_step((last - first) / tick_count));
}

Axis Axis::stepped(std::string name, double low, double high, double step) {
  Axis axis;
  axis.low_ = low;
  axis.high_ = high;
  const double offset = label_offset(low, high, step);
  const double first = low - offset;
  const double last = high - offset;
  const int exponent = label_exponent(std::max(std::abs(first), std::abs(last)));
  const int decimals = std::max(0, exponent - decimal_exponent(step));

  const auto end = static_cast<int>(std::floor(last / step + 1e-3));
  for (auto i = static_cast<int>(std::ceil(first / step - 1e-3)); i <= end; ++i) {
    const double shown = std::abs(i) * step / std::pow(10.0, exponent);
    axis.ticks_.push_back(
        {offset + i * step, fmt::format("{}{:.{}f}", i < 0 ? "−" : "", shown, decimals)});
  }
  axis.title_ = linear_title(std::move(name), offset, exponent);
  return axis;
}

Axis Axis::logarithmic(std::string name, double low, double high, int tick_count) {
  const int first = decimal_exponent(low);
  const int last = std::max(first + 1, static_cast<int>(std::ceil(std::log10(high) - kSlack)));
  const int stride = (last - first + tick_count - 1) / tick_count;

  Axis axis;
  axis.low_ = first;
  axis.high_ = last;
  axis.logarithmic_ = true;
  axis.title_ = std::move(name);
  for (int exponent = first; exponent <= last; ++exponent) {
    if (exponent % stride != 0) continue;
    axis.ticks_.push_back({std::pow(10.0, exponent), power_of_ten(exponent)});
  }
  return axis;
}

double Axis::share(double value) const {
  return ((logarithmic_ ? std::log10(value) : value) - low_) / (high_ - low_);
}

}  // namespace biritz::app
