#include "solvers/fields/envelope_columns.h"

#include <cmath>

namespace biritz {
namespace {

void append_bound(std::span<const Columns> cases, std::size_t column, double sign, Column& bound) {
  std::vector<double> highest(cases[0][column].values.size(), -sign * INFINITY);
  std::vector<bool> is_rough(highest.size());
  for (const Columns& each : cases) {
    const std::vector<double> values = each[column].rough_values();
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (std::isnan(values[i]) || sign * values[i] > sign * highest[i]) highest[i] = values[i];
    }
    for (const auto& withheld : each[column].unconverged) is_rough[withheld.first] = true;
  }
  for (std::size_t i = 0; i < highest.size(); ++i) {
    if (is_rough[i]) bound.unconverged.emplace(bound.values.size(), highest[i]);
    bound.values.push_back(is_rough[i] ? NAN : highest[i]);
  }
}

}  // namespace

void append_envelope(std::span<const Columns> cases, Columns& envelope) {
  envelope.resize(2 * cases[0].size());
  for (std::size_t i = 0; i < envelope.size(); ++i) {
    const Column& first = cases[0][i / 2];
    const bool is_least = i % 2 == 0;
    envelope[i].name = first.name + (is_least ? "_min" : "_max");
    envelope[i].order = first.order;
    append_bound(cases, i / 2, is_least ? -1 : 1, envelope[i]);
  }
}

}  // namespace biritz
