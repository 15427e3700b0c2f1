#include "solvers/fundamental/basis/jet.h"

#include <algorithm>

namespace biritz::fundamental {
namespace {

// clang-format off
constexpr std::array<Powers, 4> kOnLine{{{0}, {1}, {2}, {3}}};
constexpr std::array<Powers, kJetSize> kInPlane{{
    {0, 0}, {1, 0}, {0, 1}, {2, 0}, {1, 1}, {0, 2}, {3, 0}, {2, 1}, {1, 2}, {0, 3}}};
constexpr std::array<Powers, kJetSize> kInSpace{{
    {0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1},
    {2, 0, 0}, {1, 1, 0}, {1, 0, 1}, {0, 2, 0}, {0, 1, 1}, {0, 0, 2}}};
// clang-format on

int total(const Powers& powers) { return powers[0] + powers[1] + powers[2]; }

int index_of(int dimension, const Powers& powers) {
  const std::span<const Powers> layout = jet_layout(dimension);
  return static_cast<int>(std::ranges::find(layout, powers) - layout.begin());
}

void expand(int dimension, std::span<const Position> directions, Powers powers, double factor,
            Jet& weights) {
  if (directions.empty()) {
    weights.at(index_of(dimension, powers)) += factor;
    return;
  }
  for (int axis = 0; axis < dimension; ++axis) {
    if (directions[0][axis] == 0) continue;
    ++powers[axis];
    expand(dimension, directions.subspan(1), powers, factor * directions[0][axis], weights);
    --powers[axis];
  }
}

Position unit(int axis) {
  Position direction{};
  direction[axis] = 1;
  return direction;
}

}  // namespace

std::span<const Powers> jet_layout(int dimension, int order) {
  std::span<const Powers> layout = dimension == 2 ? kInPlane : kInSpace;
  if (dimension == 1) layout = kOnLine;
  while (total(layout.back()) > order) layout = layout.first(layout.size() - 1);
  return layout;
}

int jet_index(int dimension, std::initializer_list<int> axes) {
  Powers powers{};
  for (const int axis : axes) ++powers[axis];
  return index_of(dimension, powers);
}

int order_of(int dimension, const Jet& weights) {
  int last = kJetSize - 1;
  while (last > 0 && weights[last] == 0) --last;
  return total(jet_layout(dimension)[last]);
}

Jet along(int dimension, std::initializer_list<Position> directions) {
  Jet weights{};
  expand(dimension, {directions.begin(), directions.size()}, {}, 1, weights);
  return weights;
}

Jet laplacian_operator(int dimension) {
  Jet weights{};
  for (int axis = 0; axis < dimension; ++axis) weights[jet_index(dimension, {axis, axis})] = 1;
  return weights;
}

Jet laplacian_operator(int dimension, const Position& direction) {
  Jet weights{};
  for (int axis = 0; axis < dimension; ++axis) {
    weights += along(dimension, {unit(axis), unit(axis), direction});
  }
  return weights;
}

}  // namespace biritz::fundamental
