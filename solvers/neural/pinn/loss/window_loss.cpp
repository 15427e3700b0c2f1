#include "solvers/neural/pinn/loss/window_loss.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solvers/geometry/cubature.h"
#include "solvers/neural/pinn/loss/term_weights.h"
#include "solvers/neural/pinn/settings.h"

namespace biritz::pinn {
namespace {

/// Beside a loss of about 1, this leaves a constant within a hundredth of its size.
constexpr double kHoldingWeight = 1e4;
/// The times, or the values of the ranges, at which each step imposes a constraint on a mean.
constexpr int kSlices = 8;

/// A value of an input that is the same at all points of a step, and fills its interval evenly over
/// the slices and the steps.
Expr slice_of(const Input& input, int axis, int slice) {
  const Expr turns = (kSlices * step_index() + slice) * std::pow(std::numbers::phi, 1.0 / axis);
  return input.min + (input.max - input.min) * (turns - floor(turns));
}

}  // namespace

WindowLoss::WindowLoss(const Problem& problem, const Terms& terms, const Window& window,
                       std::int64_t inside_points, int draws, const SelectionOptions& options)
    : factors_(std::vector<double>(terms.list.size() + 1), 1) {
  const TimeWindow answer = express(problem, window);
  weights_ = terms.with_frozen(answer.weights);
  const double share = settings_of(problem).adaptive_share;
  for (int index = 0; index < std::ssize(terms.sites); ++index) {
    const PointGroup& site = terms.sites[index];
    std::vector<int> own;
    for (int term = 0; term < std::ssize(terms.list); ++term) {
      const LossTerm& each = terms.list[term];
      if (each.site == index && !holds_by_construction(each, window.layout)) own.push_back(term);
    }
    if (site.place == Place::mean) {
      for (const int term : own) add_mean(problem, terms, answer.ansatz, term);
    } else if (!own.empty()) {
      const std::int64_t count = points_at(problem, site, inside_points);
      const auto chosen = site.dimension > 0 ? static_cast<std::int64_t>(share * count) : 0;
      add_site(problem, terms, answer.ansatz, own, {count - chosen, chosen, draws}, options);
    }
  }
  const PointSet anywhere = terms.sites.front().points(1);
  for (const Network& network : answer.weights.networks) {
    if (!network.is_scalar()) continue;
    add(static_cast<int>(terms.list.size()), mean(square(value(network)), anywhere));
  }
}

void WindowLoss::add(int term, const Loss& part) {
  loss_ = loss_ + factors_.entry(term) * part;
  term_of_part_.push_back(term);
}

void WindowLoss::add_site(const Problem& problem, const Terms& terms, const Ansatz& ansatz,
                          const std::vector<int>& own, AdaptedPoints::Counts counts,
                          const SelectionOptions& options) {
  const PointGroup* site = &terms.sites[terms.list[own.front()].site];
  Expr weight = 1.0;
  if (counts.chosen > 0) {
    Expr squares;
    for (const int term : own) {
      const Expr residual = site->bound(problem.pde, terms.list[term].residual, ansatz);
      squares = squares + factors_.entry(term) * square(residual);
    }
    const AdaptedPoints& adapted =
        adapted_.emplace_back(*site, sqrt(squares), weights_.networks, counts, options);
    site = &adapted.site();
    weight = adapted.robust_weight();
  }
  const PointSet points = site->points(counts.even);
  for (const int term : own) {
    add(term,
        mean(weight * square(site->bound(problem.pde, terms.list[term].residual, ansatz)), points));
  }
}

void WindowLoss::add_mean(const Problem& problem, const Terms& terms, const Ansatz& ansatz,
                          int term) {
  const Pde& pde = problem.pde;
  const std::vector<Input> inputs = inputs_within(pde, terms.span);
  const int slices = std::ssize(inputs) > pde.space ? kSlices : 1;
  // Random points would leave their noise in the loss.
  const Table rule = table_of(cubature(problem.domain, slices > 1 ? 256 : 1024), pde.space);
  const Expr integrand = rule.column(pde.space) * ansatz.put_into(pde, terms.list[term].residual);
  for (int slice = 0; slice < slices; ++slice) {
    ExprVector position;
    for (int axis = 0; axis < std::ssize(inputs); ++axis) {
      position.push_back(axis < pde.space ? rule.column(axis)
                                          : slice_of(inputs[axis], axis - pde.space + 1, slice));
    }
    add(term, (1.0 / slices) * squared_mean(integrand, PointSet(rule.rows(), position)));
  }
}

Weights WindowLoss::weights(std::span<const double> parameters) const {
  Weights weights = weights_;
  std::ranges::copy(parameters, weights.parameters.begin());
  return weights;
}

void WindowLoss::set_weights(std::vector<double> term_weights, bool holds_constants) {
  term_weights.push_back(holds_constants ? kHoldingWeight : 0);
  factors_.assign(std::move(term_weights));
}

void WindowLoss::draw(std::span<const double> parameters, std::int64_t round) {
  for (AdaptedPoints& points : adapted_) points.draw(weights(parameters), round);
}

void WindowLoss::use_draw(int index) {
  for (AdaptedPoints& points : adapted_) points.take_step(index);
}

std::vector<double> WindowLoss::mean_squares(const std::vector<double>& losses) const {
  std::vector<double> sums(factors_.rows());
  for (std::size_t part = 0; part < losses.size(); ++part) {
    const double factor = factors_.values()[term_of_part_[part]];
    if (factor > 0) sums[term_of_part_[part]] += losses[part] / factor;
  }
  sums.pop_back();
  return sums;
}

}  // namespace biritz::pinn
