#include "solvers/neural/pinn/loss/term_weights.h"

#include <algorithm>
#include <cmath>

#include "engine/linearization.h"
#include "solvers/neural/pinn/settings.h"

namespace biritz::pinn {
namespace {

/// Noise that weighed more would bend the fields away from their equations.
constexpr double kMostLossOfNoise = 1e-5;

/// For each term of the loss, the mean length of its residual's gradient in the parameters. The
/// mean of the squares would be that of a few points in a front or a corner.
std::vector<double> sensitivities(const Loss& loss, const Weights& weights, int threads) {
  Linearization linearization(loss, weights, {.threads = threads});
  const std::vector<double> jacobian = linearization.jacobian();
  const std::vector<std::int64_t>& first_rows = linearization.first_rows();
  const auto rows = static_cast<std::size_t>(first_rows.back());
  std::vector<double> squares(rows);
  for (std::size_t first = 0; first < jacobian.size(); first += rows) {
    for (std::size_t row = 0; row < rows; ++row) squares[row] += std::pow(jacobian[first + row], 2);
  }
  std::vector<double> means;
  for (std::size_t term = 0; term + 1 < first_rows.size(); ++term) {
    double sum = 0;
    for (std::int64_t row = first_rows[term]; row < first_rows[term + 1]; ++row) {
      if (std::isfinite(squares[row])) sum += std::sqrt(squares[row]);
    }
    // Each row has the factor 1/√count.
    means.push_back(sum / std::sqrt(first_rows[term + 1] - first_rows[term]));
  }
  return means;
}

}  // namespace

bool holds_by_construction(const LossTerm& term, const Layout& layout) {
  return term.origin && std::ranges::count(layout.built_in, *term.origin) > 0;
}

std::vector<double> weigh_terms(const Problem& problem, const Terms& terms, const Window& window,
                                int threads) {
  const TimeWindow answer = express(problem, window);
  const std::size_t fields = answer.ansatz.fields.size();
  std::vector<PointSet> points;
  points.reserve(terms.sites.size());
  for (const PointGroup& site : terms.sites)
    points.push_back(site.points(site.dimension > 0 ? 128 : 4));
  Loss loss;
  for (std::size_t field = 0; field < fields; ++field) {
    loss = loss + mean(square(answer.ansatz.fields[field] / window.scales[field].size), points[0]);
  }
  for (const LossTerm& term : terms.list) {
    if (holds_by_construction(term, window.layout)) continue;
    const Expr residual = terms.sites[term.site].bound(problem.pde, term.residual, answer.ansatz);
    loss = loss + mean(square(residual), points[term.site]);
  }
  const std::vector<double> moves = sensitivities(loss, terms.with_frozen(answer.weights), threads);
  auto move = moves.begin();
  double of_fields = 0;
  for (std::size_t field = 0; field < fields; ++field) of_fields += *move++ / fields;

  const Settings settings = settings_of(problem);
  std::vector<double> weights;
  for (const LossTerm& term : terms.list) {
    double weight =
        holds_by_construction(term, window.layout) ? 0 : std::pow(of_fields / *move++, 2);
    if (!std::isfinite(weight)) weight = 0;
    if (term.noise > 0) weight = std::min(weight, kMostLossOfNoise / std::pow(term.noise, 2));
    if (settings.weights.contains(term.name)) weight *= settings.weights.at(term.name);
    weights.push_back(weight);
  }
  return weights;
}

}  // namespace biritz::pinn
