#include "solvers/walks/peaks.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <optional>

#include "engine/graph/lower.h"
#include "engine/graph/node.h"
#include "solvers/least_squares/interval.h"

namespace biritz::walks {
namespace {

constexpr std::size_t kMostTerms = 16;
constexpr int kMostHalvings = 24;

/// The terms of a sum, without their constant factors.
ExprVector terms_of(const Expr& formula) {
  ExprVector terms;
  for (std::deque<Expr> waiting{formula}; !waiting.empty(); waiting.pop_front()) {
    const Expr term = waiting.front();
    const Node& node = term.node();
    const bool is_linear = node.op == Op::add || node.op == Op::subtract || node.op == Op::negate ||
                           (node.op == Op::multiply && node.operands[0].constant());
    if (is_linear && terms.size() + waiting.size() < kMostTerms) {
      waiting.insert(waiting.end(), node.operands.begin(), node.operands.end());
    } else if (!term.constant()) {
      terms.push_back(term);
    }
  }
  return terms;
}

Point centre_of(const Box& box) {
  Point centre(box.min.size());
  std::ranges::transform(box.min, box.max, centre.begin(),
                         [](double low, double high) { return std::midpoint(low, high); });
  return centre;
}

/// Closes in on the peak of one term.
class Descent {
 public:
  Descent(const Expr& term, const PeakSearch::Reaches& reaches, double& operations_left)
      : program_(lower({term})),
        ranges_(program_.code.size()),
        reaches_(reaches),
        operations_left_(operations_left) {}

  std::optional<Point> run(Box box) {
    int halvings = 0;
    for (; halvings < kMostHalvings && !bound(box).is_tame; ++halvings) {
      for (std::size_t axis = 0; axis < box.min.size(); ++axis) {
        if (operations_left_ < 0) return std::nullopt;
        if (box.min[axis] < box.max[axis]) halve(box, axis);
      }
    }
    return halvings == 0 ? std::nullopt : std::optional(centre_of(box));
  }

 private:
  struct Bound {
    double height = 0;
    bool is_tame = true;
  };

  /// A tie goes to the middle half, which leads into a flat patch rather than to its rim.
  void halve(Box& box, std::size_t axis) {
    const double low = box.min[axis];
    const double width = box.max[axis] - low;
    const auto move_to = [&](double start) {
      box.min[axis] = low + start * width;
      box.max[axis] = low + (start + 0.5) * width;
    };
    const auto height_from = [&](double start) {
      move_to(start);
      const Point centre = centre_of(box);
      return reaches_(centre, signed_distance(Ball{centre, 0}, box.max)) ? bound(box).height : -1;
    };
    const double lower = height_from(0);
    const double upper = height_from(0.5);
    if (lower > upper) move_to(0);
    if (lower == upper) move_to(0.25);
  }

  Bound bound(const Box& box) {
    Bound result;
    for (std::size_t i = 0; i < ranges_.size(); ++i) {
      const Instruction& step = program_.code[i];
      const auto [a, b, c] = step.operands;
      if (step.op == Op::input) {
        ranges_[i] = {box.min[step.index], box.max[step.index]};
      } else if (step.op == Op::constant) {
        ranges_[i] = {step.constant, step.constant};
      } else {
        ranges_[i] = lsq::enclose(step.op, ranges_[a], ranges_[b], ranges_[c], a == b);
        result.is_tame = result.is_tame &&
                         lsq::behaviour_of(step.op, ranges_[a], ranges_[b]) == lsq::Behaviour::tame;
      }
    }
    operations_left_ -= static_cast<double>(ranges_.size() + box.min.size());
    result.height = ranges_[program_.outputs.front()].magnitude().high;
    return result;
  }

  Program program_;
  std::vector<lsq::Interval> ranges_;
  const PeakSearch::Reaches& reaches_;
  double& operations_left_;
};

}  // namespace

std::vector<Point> PeakSearch::find(const Expr& formula, const Box& box, const Reaches& reaches) {
  std::vector<Point> peaks;
  for (const Expr& term : terms_of(formula)) {
    if (operations_left_ < 0) break;
    if (const std::optional<Point> peak = Descent(term, reaches, operations_left_).run(box)) {
      peaks.push_back(*peak);
    }
  }
  return peaks;
}

}  // namespace biritz::walks
