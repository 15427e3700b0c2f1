#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "solvers/fundamental/beam/beam.h"
#include "solvers/fundamental/boundary/outline.h"

namespace biritz::fundamental {

/// All that is known of a problem before any neuron is placed, which a solve shares with its
/// solution. The costly parts are found once, by the first thread that asks for them.
class PreparedProblem {
 public:
  explicit PreparedProblem(Problem original);

  /// In 1-D.
  [[nodiscard]] const Beam& beam() const {
    return once(beam_, [&] { return Beam(scaled); });
  }
  /// In 2-D and 3-D.
  [[nodiscard]] const Loads& loads() const {
    return once(loads_, [&] { return sort_loads(scaled); });
  }
  /// In 2-D. It serves all the cases.
  [[nodiscard]] const Outline& outline() const;

  const Problem problem;
  const NormalizedProblem scaled;
  /// The problem under each of its cases and combinations.
  const std::vector<std::shared_ptr<const PreparedProblem>> cases;

 private:
  template <class Part, class Make>
  const Part& once(std::optional<Part>& part, const Make& make) const {
    const std::scoped_lock lock(mutex_);
    if (!part) part.emplace(make());
    return *part;
  }

  mutable std::recursive_mutex mutex_;
  mutable std::optional<Beam> beam_;
  mutable std::optional<Loads> loads_;
  mutable std::optional<Outline> outline_;
};

}  // namespace biritz::fundamental
