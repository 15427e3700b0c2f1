#include "solvers/fundamental/results/simplex.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace biritz::fundamental {
namespace {

/// As a share of the first size.
constexpr double kLastSize = 2e-5;
constexpr int kMostMoves = 200;
/// The vertices may be level by chance, on both sides of a peak, so the relief fades only this
/// fast.
constexpr double kFading = 0.7;

}  // namespace

Simplex::Simplex(Vec2 start, double height, std::span<const Vec2> steps, double relief)
    : last_(static_cast<int>(steps.size())), first_size_(norm(steps[0])), relief_(relief) {
  vertices_[0] = {start, height};
  for (int i = 0; i < last_; ++i) vertices_[i + 1].at = start + steps[i];
}

Vec2 Simplex::toward_lowest(double share) const {
  const Vec2 middle = 0.5 * (vertices_[0].at + vertices_[last_ - 1].at);
  return middle + share * (vertices_[last_].at - middle);
}

Vec2 Simplex::trial() const {
  if (move_ == Move::measure) return vertices_[unmeasured_].at;
  if (move_ == Move::contract) return toward_lowest(0.5);
  return toward_lowest(move_ == Move::reflect ? -1 : -2);
}

void Simplex::take(double height) {
  const Vertex tried{trial(), height};
  Vertex& lowest = vertices_[last_];
  switch (move_) {
    case Move::measure:
      vertices_[unmeasured_] = tried;
      if (++unmeasured_ <= last_) return;
      break;
    case Move::reflect:
      if (height > vertices_[0].height) {
        reflected_ = tried;
        move_ = Move::expand;
        return;
      }
      if (height > lowest.height) lowest = tried;
      if (height > vertices_[last_ - 1].height) break;
      move_ = Move::contract;
      return;
    case Move::expand:
      lowest = height > reflected_.height ? tried : reflected_;
      break;
    case Move::contract:
      if (last_ > 1 && height <= lowest.height) {
        shrink();
        return;
      }
      lowest = tried;
      break;
  }
  end_move();
}

void Simplex::shrink() {
  for (int i = 1; i <= last_; ++i) vertices_[i].at = 0.5 * (vertices_[0].at + vertices_[i].at);
  move_ = Move::measure;
  unmeasured_ = 1;
}

void Simplex::end_move() {
  const std::span<Vertex> used = std::span(vertices_).first(last_ + 1);
  std::ranges::stable_sort(used, std::greater(), &Vertex::height);
  relief_ *= kFading;
  for (const Vertex& vertex : used) {
    if (std::isfinite(vertex.height)) relief_ = std::max(relief_, used[0].height - vertex.height);
  }
  move_ = Move::reflect;
  ++moves_;
}

bool Simplex::is_finished() const {
  const auto is_near = [&](int index) {
    return norm(vertices_[index].at - vertices_[0].at) < kLastSize * first_size_;
  };
  return moves_ >= kMostMoves || (move_ == Move::reflect && is_near(1) && is_near(last_));
}

}  // namespace biritz::fundamental
