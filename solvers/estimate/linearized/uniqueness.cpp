#include "solvers/estimate/linearized/uniqueness.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solvers/formula/spelling.h"

namespace biritz::linearized {
namespace {

/// The gain of a problem with one solution levels off as the damping falls by this factor. That of
/// a free mode grows, by up to its root.
constexpr double kDampingStep = 1e3;

/// What shows a free mode. A small gain may grow a little as finer modes come within reach.
struct Threshold {
  double gain = 0;
  double growth = 0;
};
/// At a re-entrant corner, networks come ever closer to a free mode of infinite energy.
constexpr Threshold kUsual{2000, 4};
constexpr Threshold kWithOpenParts{30, 2.5};
/// Data at points always leave room between them, which shows in the error itself.
constexpr Threshold kWithData{1e5, 10};

/// The names of the parts of the boundary that have no condition.
std::vector<std::string> open_parts(const Problem& problem) {
  const Pde& pde = problem.pde;
  std::vector<std::string> names;
  for (int part = 0; pde.space > 0 && part < std::ssize(problem.domain.parts()); ++part) {
    const Part& own = problem.domain.parts()[part];
    const bool wraps = own.shape == 0 && std::holds_alternative<Box>(problem.domain.outer()) &&
                       pde.inputs[own.face / 2].is_periodic;
    const auto holds_here = [&](const Constraint& constraint) {
      return std::ranges::count(constraint.parts, part) > 0;
    };
    if (!wraps && std::ranges::none_of(pde.constraints, holds_here)) names.push_back(own.name);
  }
  return names;
}

}  // namespace

std::optional<std::string> find_freedom(const Problem& problem, Corrector& corrector,
                                        std::mt19937_64& random) {
  const Pde& pde = problem.pde;
  const std::vector<std::string> open = open_parts(problem);
  Threshold least = open.empty() ? kUsual : kWithOpenParts;
  if (!pde.data.empty()) least = kWithData;
  const auto [gain, unknown] = corrector.weakest_mode(random);
  if (!(gain > least.gain)) return std::nullopt;
  corrector.set_damping(kDampingStep * kLeastDamping);
  const double damped_gain = corrector.weakest_mode(random).gain;
  corrector.set_damping(kLeastDamping);
  if (gain < least.growth * damped_gain && gain < 1 / std::sqrt(kLeastDamping)) return std::nullopt;

  const int fields = static_cast<int>(pde.fields.size());
  std::string cure =
      "A condition or a constraint may be missing, or a constant may be at a resonance";
  if (!open.empty()) cure = "There is no condition on " + in_words(open, 4);
  if (!pde.data.empty()) cure = "More data or conditions are needed";
  return fmt::format(
      "The problem does not seem to determine {}, which can change while the residuals hardly do. "
      "{}",
      unknown < fields ? pde.fields[unknown].name : pde.parameters[unknown - fields].name, cure);
}

}  // namespace biritz::linearized
