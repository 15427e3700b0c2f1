#include "solvers/fundamental/basis/expansion.h"

#include <algorithm>
#include <cmath>

#include "engine/error.h"
#include "engine/machine/parallel.h"

namespace biritz::fundamental {

void Unpacker::reject() {
  throw InputError("the stored neurons of this least_squares model do not fit together");
}

std::span<const double> Unpacker::take(std::size_t count) {
  if (count > rest_.size()) reject();
  const std::span<const double> taken = rest_.first(count);
  rest_ = rest_.subspan(count);
  if (!std::ranges::all_of(taken, [](double value) { return std::isfinite(value); })) reject();
  return taken;
}

int Unpacker::integer(int least, int most) {
  const double value = number();
  if (value < least || value > most || value != std::floor(value)) reject();
  return static_cast<int>(value);
}

Position Unpacker::position() {
  const std::span<const double> taken = take(3);
  return {taken[0], taken[1], taken[2]};
}

std::vector<Jet> evaluate(const Expansion& expansion, std::span<const Position> points, int order) {
  constexpr std::size_t kBlock = 128;
  std::vector<Jet> jets(points.size());
  run_in_blocks(points.size(), kBlock, 0, [&](std::size_t first, std::size_t count) {
    for (const auto& term : expansion) {
      term->add_to(points.subspan(first, count), order, std::span(jets).subspan(first, count));
    }
  });
  return jets;
}

std::vector<double> values_of(const Expansion& expansion, std::span<const Position> points) {
  std::vector<double> values;
  values.reserve(points.size());
  for (const Jet& jet : evaluate(expansion, points, 0)) values.push_back(jet[0]);
  return values;
}

}  // namespace biritz::fundamental
