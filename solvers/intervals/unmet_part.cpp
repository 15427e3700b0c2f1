#include "solvers/intervals/unmet_part.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "solvers/intervals/bisection.h"
#include "solvers/intervals/census.h"
#include "solvers/intervals/quotient_peaks.h"

namespace biritz::intervals {
namespace {

constexpr int kPointsIfSharp = 4096;
constexpr int kPointsIfSmooth = 256;
/// Roughly the largest ratio of a remote peak's root mean square to its height.
constexpr double kRemoteShare = 1e-6;
/// Boxes times steps.
constexpr int kMostWork = 4'000'000;
constexpr int kMostBoxes = 20'000;
/// Along this many axes, halving leaves more boxes in doubt than any amount of work could clear.
constexpr int kManyAxes = 7;
constexpr int kMostDives = 32;
constexpr int kHalvingsInDive = 6;  ///< Along each axis.

Enclosure enclosure_on(const Region& region, const Expr& formula) {
  Enclosure enclosure({formula});
  if (region.ball) enclosure.confine_to(*region.ball, region.is_surface);
  enclosure.bound(region.bounds);
  return enclosure;
}

bool has_sharp_step(const Enclosure& formula) {
  return sharp_steps(formula)[formula.outputs().front()];
}

bool reaches(const Box& box, const Region& region) {
  const Point centre = point_in(box);
  return region.is_reached(centre, signed_distance(Ball{centre, 0}, box.max));
}

/// Its share is that of a sheet, which is the most that its width allows.
UnmetPart peak_of_quotients(const Expr& formula, const Region& region,
                            std::span<const double> points) {
  QuotientPeaks peaks(formula, static_cast<int>(region.bounds.min.size()));
  UnmetPart part;
  for (const Box& box : region.boxes) {
    const auto [height, width, at] =
        peaks.highest(box, points, [&](const Box& inner) { return reaches(inner, region); });
    if (height > part.height) part = {height, std::min(width, kLeastMetShare), at};
  }
  return part;
}

/// Halves the boxes that are in doubt, the worst first. Bounds are often too wide, and a smaller
/// box clears that, while a true feature remains.
class Search {
 public:
  Search(Enclosure& formula, const Census& census, const Region& region)
      : formula_(formula), census_(census), region_(region) {}

  UnmetPart run() && {
    for (const Box& box : region_.boxes) keep(examine(box));
    const int dimension = static_cast<int>(region_.bounds.min.size());
    const int most_boxes = std::min(kMostBoxes, kMostWork / (formula_.size() + 8 * dimension));
    for (int left = most_boxes; left > 0 && !open_.empty(); left -= 2) {
      std::ranges::pop_heap(open_, {}, &Suspect::weight);
      const Suspect worst = std::move(open_.back());
      open_.pop_back();
      for (const Box& half : halves(worst.box, *worst.axis)) keep(examine(half));
    }
    const double remaining =
        share_that_remains(std::min(kMostDives, most_boxes / (kHalvingsInDive * dimension)));
    for (const Suspect& suspect : open_) settle(suspect, remaining);
    // What more points had met would not be in doubt.
    part_.share = std::fmin(total_weight_ / part_.height, kLeastMetShare);
    return std::move(part_);
  }

 private:
  struct Suspect {
    Box box;
    Census::Doubt doubt;
    double weight = 0;        ///< The height times the box's share. 0 if the box is clear.
    std::optional<int> axis;  ///< Along which to halve it, if that can help.
  };

  Suspect examine(const Box& box) {
    if (!reaches(box, region_)) return {};
    formula_.bound(box);
    Suspect suspect{box, census_.narrow_part()};
    suspect.weight = suspect.doubt.height * share_of(box);
    const Point centre = point_in(box);
    double longest = kSmallestSide;
    for (int axis = 0; axis < std::ssize(centre) && !suspect.doubt.is_sure; ++axis) {
      const double side =
          (box.max[axis] - box.min[axis]) / (region_.bounds.max[axis] - region_.bounds.min[axis]);
      if (!suspect.doubt.axes[axis] || !(side > longest)) continue;
      if (centre[axis] == box.min[axis] || centre[axis] == box.max[axis]) continue;
      longest = side;
      suspect.axis = axis;
    }
    return suspect;
  }

  void keep(Suspect suspect) {
    if (suspect.doubt.height == 0) return;
    if (suspect.axis) {
      open_.push_back(std::move(suspect));
      std::ranges::push_heap(open_, {}, &Suspect::weight);
    } else if (suspect.doubt.is_sure || std::isfinite(suspect.doubt.height)) {
      settle(suspect, 1);  // Any other holds a pole, or is left to `QuotientPeaks`.
    }
  }

  /// Of the open boxes' weight, if all were halved many times more. Each dive follows one chain of
  /// halves, picked by their weights, which gives that share without bias (Knuth, 1975).
  double share_that_remains(int dives) {
    std::vector<double> weights;
    for (const Suspect& suspect : open_) {
      if (suspect.doubt.axes.count() < kManyAxes || !std::isnormal(suspect.weight)) return 1;
      weights.push_back(suspect.weight);
    }
    if (weights.empty() || dives == 0) return 1;
    std::mt19937_64 random;
    std::discrete_distribution<std::size_t> pick(weights.begin(), weights.end());
    double sum = 0;
    for (int dive = 0; dive < dives; ++dive) {
      Suspect suspect = open_[pick(random)];
      double share = 1;
      for (auto left = kHalvingsInDive * suspect.doubt.axes.count();
           left > 0 && suspect.axis && share > 0; --left) {
        const auto [lower, upper] = halves(suspect.box, *suspect.axis);
        std::array parts{examine(lower), examine(upper)};
        const double both = parts[0].weight + parts[1].weight;
        share *= both / suspect.weight;
        suspect = std::move(
            parts[std::uniform_real_distribution(0.0, both)(random) < parts[0].weight ? 0 : 1]);
      }
      sum += share;
    }
    return std::fmin(sum / dives, 1);
  }

  void settle(const Suspect& suspect, double remaining) {
    part_.height = std::max(part_.height, suspect.doubt.height);
    total_weight_ += remaining * suspect.weight;
    if (suspect.weight < largest_weight_) return;
    largest_weight_ = suspect.weight;
    part_.near = point_in(suspect.box);
  }

  /// A surface in a box is about as large as its largest face.
  [[nodiscard]] double share_of(const Box& box) const {
    Point sides(box.min.size());
    std::ranges::transform(box.max, box.min, sides.begin(), std::minus());
    if (region_.is_surface) sides.erase(std::ranges::min_element(sides));
    const long double measure =
        std::accumulate(sides.begin(), sides.end(), 1.0L, std::multiplies());
    return static_cast<double>(std::clamp(measure / region_.whole, 1e-300L, 1.0L));
  }

  Enclosure& formula_;
  const Census& census_;
  const Region& region_;
  std::vector<Suspect> open_;  ///< A heap.
  UnmetPart part_;
  double total_weight_ = 0;
  double largest_weight_ = 0;
};

}  // namespace

bool is_sharp(const Expr& formula, const Region& region) {
  return !formula.constant() && has_sharp_step(enclosure_on(region, formula));
}

std::vector<UnmetPart> unmet_parts(const Expr& formula, const Region& region) {
  if (formula.constant()) return {};
  Enclosure enclosure = enclosure_on(region, formula);
  const bool sharp = has_sharp_step(enclosure);
  const int count = sharp ? kPointsIfSharp : kPointsIfSmooth;
  const int dimension = static_cast<int>(region.bounds.min.size());
  // The points of a small region stand for few of those on the whole boundary.
  const double quorum = std::ceil(count * std::min(kLeastMetShare / region.share, 0.125));
  const std::vector<double> points = region.points(count);
  const Census census(enclosure, points, dimension, static_cast<int>(quorum));
  const bool is_bounded = std::isfinite(enclosure.ranges()[enclosure.outputs().front()].width());
  const bool may_be_remote = census.remote_part().height > 0;
  std::vector<UnmetPart> parts(1);
  for (std::size_t i = 0; i < region.boxes.size() && may_be_remote; ++i) {
    enclosure.bound(region.boxes[i]);
    const auto [height, tail] = census.remote_part();
    if (height > parts.front().height) parts.front() = {height, kRemoteShare, {}, tail};
  }
  if (sharp) parts.push_back(Search(enclosure, census, region).run());
  if (!is_bounded) parts.push_back(peak_of_quotients(formula, region, points));
  std::erase_if(parts, [](const UnmetPart& part) { return part.height == 0; });
  return parts;
}

}  // namespace biritz::intervals
