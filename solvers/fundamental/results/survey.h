#pragma once

#include <vector>

#include "solvers/fundamental/setup/prepared_problem.h"

namespace biritz::fundamental {

/// A curve on which an extreme may lie without being a smooth peak: an edge, the rim of a patch,
/// across which the shear has a kink, or a beam's span.
struct Track {
  Curve curve;
  bool is_edge = false;
};

/// Points that lie so close, beside the lengths over which the solution varies there, that each of
/// its peaks shows in them.
struct Survey {
  struct Station {
    int track = -1;  ///< An index, or −1 for a point of the area.
    Vec2 at;         ///< On a track, x is the parameter.
    double spacing = 0;
    std::vector<int> neighbours;  ///< On the same track, or in the area.
  };

  std::vector<Track> tracks;
  std::vector<Station> stations;
};

/// `circles` are further tracks.
Survey survey_of(const PreparedProblem& prepared, std::span<const Curve> circles = {});

}  // namespace biritz::fundamental
