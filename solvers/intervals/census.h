#pragma once

#include <optional>
#include <span>
#include <vector>

#include "solvers/intervals/enclosure.h"

namespace biritz::intervals {

/// The steps that are steep on the enclosure's box, or that switch in it, and all that use them.
/// No other step can peak between random points, unless in many dimensions.
std::vector<bool> sharp_steps(const Enclosure& formula);

/// What a set of points has met of each step of a formula. A narrow feature, however it is written,
/// is a range of values that some step can take and the points did not, or a side of a switch that
/// they did not reach, or lies between two switches that they cannot tell apart.
class Census {
 public:
  /// `formula` must hold its bounds on a box round the row-major points, and outlive the census. A
  /// value counts as met if `quorum` points reach it.
  Census(const Enclosure& formula, std::span<const double> points, int dimension, int quorum);

  /// What the points may have missed in the box on which the formula now has its bounds.
  struct Doubt {
    double height = 0;     ///< The most that it adds to the formula.
    AxisSet axes;          ///< Those along which a smaller box may clear it.
    bool is_sure = false;  ///< The whole box lies on a side that no point has reached.
  };
  [[nodiscard]] Doubt narrow_part() const;
  /// Broad peaks along so many axes that no point has come near their tops.
  struct RemotePart {
    double height = 0;
    double tail = 0;  ///< The height that the points have met of the most remote one.
  };
  [[nodiscard]] RemotePart remote_part() const;

 private:
  /// What is known of one step.
  struct Met {
    Interval values;
    bool is_sharp = false;
    bool is_loose = false;
    bool has_pole = false;  ///< It grows as a power of a distance, which shows from afar.
    bool lacks_negative_side = false;
    bool lacks_positive_side = false;
    std::optional<int> twin;  ///< An earlier switch with the same outcome at nearly all points.
    bool opposes_twin = false;
  };
  struct Outcomes;

  void count_sides(int i, std::span<const double> a, std::span<const double> b,
                   std::vector<Outcomes>& earlier);
  [[nodiscard]] bool may_grow_with_dimension(int i) const;
  [[nodiscard]] double height_from(const std::vector<bool>& is_unmet) const;

  const Enclosure& formula_;
  int quorum_;
  std::vector<Met> met_;
};

}  // namespace biritz::intervals
