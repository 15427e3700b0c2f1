#include "solvers/estimate/linearized/error_equation.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "engine/evaluator.h"
#include "engine/graph/node.h"
#include "engine/linearization.h"
#include "solvers/geometry/cubature.h"
#include "solvers/neural/pinn/loss/points.h"

namespace biritz::linearized {
namespace {

/// The times, or the values of the ranges, at which a constraint on a mean is read.
constexpr int kSlices = 24;
/// Far more than training has, since a front may have grown too narrow for those to meet.
constexpr int kCandidatesPerPoint = 128;
/// Of a term, in units of that which levels it for a smooth change of the fields.
constexpr double kMostWeight = 100;
/// Of the weight that levels noisy data. With less, they would be lost in the damping.
constexpr double kLeastShareOfNoisy = 3e-4;
/// Noise that weighs more than the other residuals bends the correction away from them. But with
/// less than this, the small network of an unknown function cannot follow the data and keep to the
/// equations, so its error stays hidden.
constexpr double kNoiseOverOthers = 20;

/// The error of the window before passes through the joints.
Expr unfrozen(const Expr& residual) {
  const auto operand = [](const Expr& part) -> std::optional<Expr> {
    if (part.node().op != Op::stop_gradient) return std::nullopt;
    return part.node().operands.front();
  };
  return rewrite({residual}, operand).front();
}

/// Draws the points of each site, half of them where its residuals are large.
class FreshPoints {
 public:
  FreshPoints(const Problem& problem, const pinn::Terms& terms, const TimeWindow& window,
              const AssessmentOptions& options)
      : problem_(problem),
        terms_(terms),
        ansatz_(window.ansatz),
        weights_(terms.with_frozen(window.weights)),
        options_(options),
        for_each_field_(std::ssize(window.weights.parameters) / std::ssize(ansatz_.fields)),
        of_fields_(draw_at(0, std::clamp<std::int64_t>(2 * for_each_field_, 512, 2048), 1)) {}

  [[nodiscard]] WeightedRows of_terms() const {
    const auto inside = static_cast<std::int64_t>(5 * for_each_field_) + 256;
    std::vector<Loss> losses(terms_.list.size());
    for (int index = 0; index < std::ssize(terms_.sites); ++index) {
      const pinn::PointGroup& site = terms_.sites[index];
      const bool is_mean = site.place == Place::mean;
      const Draw draw = is_mean ? Draw{site} : draw_at(index, points_at(problem_, site, inside), 0);
      for (std::size_t term = 0; term < losses.size(); ++term) {
        if (terms_.list[term].site != index) continue;
        const Expr residual = unfrozen(bound(draw.site, terms_.list[term].residual));
        losses[term] = is_mean ? on_slices(residual)
                               : mean(draw.robust_weight * square(residual), *draw.points);
      }
    }
    return rows_of(losses);
  }

  [[nodiscard]] WeightedRows of_unknowns() const {
    const Draw& draw = of_fields_;
    std::vector<Loss> losses;
    for (const Expr& field : ansatz_.fields) {
      losses.push_back(mean(draw.weight * square(field), *draw.points));
    }
    for (const Expr& constant : ansatz_.parameters) {
      losses.push_back(mean(square(constant), terms_.sites.front().points(1)));
    }
    return rows_of(losses);
  }

  [[nodiscard]] std::vector<pinn::Scale> spreads() const {
    const std::vector<double> weights = sample(*of_fields_.points, {of_fields_.weight}, 0);
    const double total = std::reduce(weights.begin(), weights.end());
    std::vector<pinn::Scale> spreads;
    spreads.reserve(ansatz_.fields.size());
    for (const Expr& field : ansatz_.fields) {
      std::vector<double> values = sample(*of_fields_.points, {field}, weights_, 0);
      const double mean =
          std::inner_product(values.begin(), values.end(), weights.begin(), 0.0) / total;
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = (values[i] - mean) * std::sqrt(weights[i] / total);
      }
      spreads.push_back({mean, norm_of(values)});
    }
    return spreads;
  }

 private:
  struct Draw {
    pinn::PointGroup site;
    std::optional<PointSet> points;
    Expr weight = 1.0;
    Expr robust_weight = 1.0;
  };

  [[nodiscard]] Expr bound(const pinn::PointGroup& site, const Expr& residual) const {
    return site.bound(problem_.pde, residual, ansatz_);
  }

  [[nodiscard]] Draw draw_at(int index, std::int64_t count, int round) const {
    const pinn::PointGroup& site = terms_.sites[index];
    if (site.dimension == 0) return {site, site.points(count)};
    Expr size = 1e-3;  // All residuals may be 0.
    for (const pinn::LossTerm& term : terms_.list) {
      if (term.site != index) continue;
      const Expr residual = bound(site, term.residual);
      // Outside a narrow front, a residual may be exactly 0.
      const double usual = std::max(rms_at(site, residual, weights_), 1e-100);
      if (std::isfinite(usual)) size = size + abs(residual) / usual;
    }
    pinn::AdaptedPoints points(site, size, weights_.networks,
                               {count / 2, count / 2, 1, kCandidatesPerPoint},
                               {.seed = ~options_.seed, .threads = options_.threads});
    points.draw(weights_, round);
    points.take_step(0);
    return {points.site(), points.site().points(count), points.weight(), points.robust_weight()};
  }

  /// By another rule than training's, so that the error of that one counts.
  [[nodiscard]] Loss on_slices(const Expr& integrand) const {
    const Pde& pde = problem_.pde;
    const std::vector<Input> inputs = inputs_within(pde, terms_.span);
    const int slices = std::ssize(inputs) > pde.space ? kSlices : 1;
    const Table rule =
        pinn::table_of(cubature(problem_.domain, slices > 1 ? 400 : 4096), pde.space);
    std::mt19937_64 random(options_.seed);
    std::uniform_real_distribution share;
    Loss loss;
    for (int slice = 0; slice < slices; ++slice) {
      ExprVector position;
      for (int axis = 0; axis < std::ssize(inputs); ++axis) {
        const double along = axis == pde.space ? (slice + share(random)) / slices : share(random);
        position.push_back(axis < pde.space ? rule.column(axis)
                                            : std::lerp(inputs[axis].min, inputs[axis].max, along));
      }
      loss = loss + (1.0 / slices) * squared_mean(rule.column(pde.space) * integrand,
                                                  PointSet(rule.rows(), position));
    }
    return loss;
  }

  [[nodiscard]] WeightedRows rows_of(const std::vector<Loss>& blocks) const {
    Loss all;
    for (const Loss& block : blocks) all = all + block;
    Linearization linear(all, weights_, {.seed = options_.seed, .threads = options_.threads});
    WeightedRows rows{linear.residuals(), linear.jacobian(), {0}};
    std::size_t means = 0;
    for (const Loss& block : blocks) {
      rows.first.push_back(linear.first_rows()[means += block.terms.size()]);
    }
    return rows;
  }

  const Problem& problem_;
  const pinn::Terms& terms_;
  const Ansatz& ansatz_;
  Weights weights_;
  AssessmentOptions options_;
  std::int64_t for_each_field_;  ///< Parameters.
  /// Other points than those of the terms, so that a fit which swings between those shows.
  Draw of_fields_;
};

/// For each block, 1 over how far the parameters move it at a typical point. The mean of the
/// squares would be that of a few points in a front.
std::vector<double> levelling_weights(const WeightedRows& rows, int parameters) {
  std::vector<double> lengths(rows.count());
  for (std::size_t first = 0; first < parameters * lengths.size(); first += lengths.size()) {
    for (std::size_t row = 0; row < lengths.size(); ++row) {
      lengths[row] += rows.jacobian[first + row] * rows.jacobian[first + row];
    }
  }
  for (double& length : lengths) length = std::sqrt(length);
  std::vector<double> weights;
  for (int index = 0; index < rows.blocks(); ++index) {
    const std::span<double> own = rows.block(std::span(lengths), index);
    weights.push_back(std::sqrt(own.size()) / std::reduce(own.begin(), own.end()));
  }
  return weights;
}

}  // namespace

double rms_at(const pinn::PointGroup& site, const Expr& expression, const Weights& weights) {
  if (expression.constant()) return std::abs(*expression.constant());
  const std::vector<double> values = sample(site.points(256), {expression}, weights, 0);
  return norm_of(values) / std::sqrt(values.size());
}

MatrixView WeightedRows::columns(int first_column, int width) const {
  // The view is only read.
  return MatrixView{const_cast<double*>(jacobian.data()), count(), 0, count()}.part(0, first_column,
                                                                                    count(), width);
}

double smooth_response(const Problem& problem, const pinn::Terms& terms, int term,
                       const TimeWindow& window, std::span<const double> changes,
                       bool only_in_time) {
  const pinn::PointGroup& site = terms.sites[terms.list[term].site];
  const std::vector<Input> inputs = inputs_within(problem.pde, terms.span);
  Expr response;
  for (const Dependence& read : dependences(problem.pde, terms.list[term].residual)) {
    if (only_in_time && std::ranges::count(read.derivative.axes, problem.pde.space) == 0) continue;
    double change = changes[read.field] * std::pow(std::numbers::pi / problem.domain.size(),
                                                   2 * read.derivative.laplacians.size());
    for (const int axis : read.derivative.axes) {
      change *= std::numbers::pi / (inputs[axis].max - inputs[axis].min);
    }
    response = response + change * abs(read.coefficient);
  }
  return rms_at(site, site.bound(problem.pde, response, window.ansatz),
                terms.with_frozen(window.weights));
}

ErrorEquation error_equation(const Problem& problem, const pinn::Terms& terms,
                             const TimeWindow& window, const AssessmentOptions& options) {
  const FreshPoints points(problem, terms, window, options);
  ErrorEquation equation{static_cast<int>(window.weights.parameters.size()), points.of_terms(),
                         points.of_unknowns(), points.spreads()};
  WeightedRows& rows = equation.terms;
  std::vector<double>& weights = equation.term_weights;
  weights = levelling_weights(rows, equation.parameters);
  equation.unknown_weights = levelling_weights(equation.unknowns, equation.parameters);

  std::vector<double> moves;
  moves.reserve(equation.unknown_weights.size());
  for (const double weight : equation.unknown_weights) moves.push_back(1 / weight);
  double others = 0;
  for (int term = 0; term < rows.blocks(); ++term) {
    const double response = smooth_response(problem, terms, term, window, moves);
    if (problem.pde.has_time && terms.list[term].site == 0) {
      const double in_time = smooth_response(problem, terms, term, window, moves, true);
      if (in_time > 0) equation.swiftness = std::max(equation.swiftness, response / in_time);
    }
    // A condition that is built in moves only by rounding, which must not count as a constraint.
    weights[term] = std::min(weights[term], kMostWeight / response);
    const double residual = norm_of(rows.block(std::span(rows.values), term));
    if (std::isinf(weights[term])) weights[term] = residual > 0 ? 1 / residual : 0;
    if (terms.list[term].noise > 0) continue;
    others = std::hypot(others, weights[term] * residual);
  }
  const double of_noise =
      (pinn::fits_function_to_noise(problem.pde) ? kNoiseOverOthers : 1) * others;
  for (int term = 0; term < rows.blocks(); ++term) {
    const double noise = terms.list[term].noise;
    if (noise > 0)
      weights[term] =
          std::clamp(of_noise / noise, kLeastShareOfNoisy * weights[term], weights[term]);
    for (double& value : rows.block(std::span(rows.values), term)) value *= weights[term];
    for (std::size_t first = 0; first < rows.jacobian.size(); first += rows.count()) {
      for (double& slope : rows.block(std::span(rows.jacobian).subspan(first), term)) {
        slope *= weights[term];
      }
    }
  }
  return equation;
}

}  // namespace biritz::linearized
