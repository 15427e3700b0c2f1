#include "solvers/neural/pinn/training/fit.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "solvers/neural/growth.h"

namespace biritz::pinn {

double Fit::loss() const {
  if (losses.empty()) return INFINITY;
  return typical_loss(std::span(losses).last(std::min<std::size_t>(losses.size(), 5)), 0, 1);
}

bool Fit::makes_little_headway() const {
  constexpr double kStallSteps = 40;
  constexpr double kLeastSteps = 100;
  // New units take some time to gain weight. The longer networks have trained, the less larger ones
  // cost beside them, so the more is asked.
  const auto count = static_cast<double>(losses.size());
  return count >= (level > 0 ? kLeastSteps : 50) && keeps_more_than(kStallSteps / count, losses);
}

void write_fit(const Fit& fit, const std::string& prefix, Archive& archive) {
  write_window(fit.window, prefix, archive);
  archive.set(prefix + "level", fit.level);
  archive.set(prefix + "steps", static_cast<double>(fit.steps));
  archive.set(prefix + "goal", fit.goal);
  archive.set(prefix + "is_stalled", fit.is_stalled ? 1 : 0);
  archive.tensors[prefix + "optimizer"] = Tensor::from(fit.optimizer);
  archive.tensors[prefix + "term_weights"] = Tensor::from(fit.term_weights);
  archive.tensors[prefix + "mean_squares"] = Tensor::from(fit.mean_squares);
  archive.tensors[prefix + "losses"] = Tensor::from(fit.losses);
}

Fit read_fit(const Pde& pde, const Archive& archive, const std::string& prefix) {
  Fit fit{
      .window = read_window(pde, archive, prefix),
      .level = static_cast<int>(checked_count(archive.number(prefix + "level"), prefix + "level")),
      .steps = checked_count(archive.number(prefix + "steps"), prefix + "steps"),
      .goal = archive.number(prefix + "goal"),
      .is_stalled = archive.number(prefix + "is_stalled") != 0,
      .optimizer = archive.numbers(prefix + "optimizer"),
      .term_weights = archive.numbers(prefix + "term_weights"),
      .losses = archive.numbers(prefix + "losses")};
  fit.mean_squares = archive.numbers(prefix + "mean_squares", {fit.term_weights.size()});
  return fit;
}

}  // namespace biritz::pinn
