#include "solvers/neural/pinn/loss/scales.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "engine/evaluator.h"
#include "engine/graph/calculus.h"
#include "solvers/neural/pinn/settings.h"
#include "solvers/problem/residuals.h"

namespace biritz::pinn {
namespace {

/// Over one fixed draw of a site's points, so that a problem always gets the same scales. Values
/// that are not finite count as 0.
Scale mean_and_deviation(const Expr& expression, const PointGroup& site, const Weights& weights) {
  std::vector<double> values =
      sample(site.points(site.dimension > 0 ? 512 : 4), {expression}, weights, 0);
  std::ranges::replace_if(values, [](double value) { return !std::isfinite(value); }, 0);
  const auto count = static_cast<double>(values.size());
  Scale scale{.offset = std::reduce(values.begin(), values.end()) / count, .size = 0};
  // The squares of very large or small numbers would leave the range of a double.
  for (const double value : values) scale.size = std::hypot(scale.size, value - scale.offset);
  scale.size /= std::sqrt(count);
  return scale;
}

double root_mean_square(Scale scale) { return std::hypot(scale.offset, scale.size); }

/// Dominant balance. Each field stands in as its offset plus the slowest wave that fits its inputs,
/// with the size found so far, which is 0 at first.
class Balancer {
 public:
  Balancer(const Problem& problem, const Terms& terms, std::span<const Scale> before)
      : pde_(problem.pde),
        terms_(terms),
        before_(before),
        inputs_(inputs_within(pde_, terms.span)),
        scales_(pde_.fields.size(), {.size = 0}) {
    for (const Parameter& parameter : pde_.parameters) {
      scales_.push_back({parameter.start, std::abs(parameter.start)});
    }
  }

  std::vector<Scale> balance() && {
    for (int field = 0; field < fields(); ++field) scales_[field].offset = best_offset(field);
    size_by_conditions();
    size_by_equations();
    double largest = 0;
    for (int field = 0; field < fields(); ++field) largest = std::max(largest, scales_[field].size);
    for (int field = 0; field < fields(); ++field) {
      auto& [offset, size] = scales_[field];
      if (size <= 1e-9 * std::abs(offset)) size = std::abs(offset);
      if (!std::isnormal(size)) size = std::isnormal(largest) ? largest : 1;
    }
    for (int index = fields(); index < std::ssize(scales_); ++index) {
      if (scales_[index].size == 0) scales_[index].size = size_of_constant(index);
    }
    return std::move(scales_);
  }

 private:
  [[nodiscard]] int fields() const { return static_cast<int>(pde_.fields.size()); }

  [[nodiscard]] double wave_number(int axis) const {
    const Input& input = inputs_[axis];
    const bool is_time = pde_.has_time && axis == pde_.space;
    return (is_time ? 1 : std::numbers::pi) / (input.max - input.min);
  }

  /// The size of this derivative of a wave of size 1.
  [[nodiscard]] double steepness(const Derivative& derivative) const {
    double product = 1;
    for (const int axis : derivative.axes) product *= wave_number(axis);
    for (const std::vector<double>& weights : derivative.laplacians) {
      double sum = 0;
      for (int axis = 0; axis < std::ssize(weights); ++axis) {
        sum += std::abs(weights[axis]) * std::pow(wave_number(axis), 2);
      }
      product *= sum;
    }
    return product;
  }

  [[nodiscard]] Ansatz stand_ins(const std::vector<Scale>& scales) const {
    Ansatz ansatz;
    for (int field = 0; field < fields(); ++field) {
      Expr phase = 0.5 + field;
      for (const int axis : pde_.fields[field].inputs) {
        phase = phase + wave_number(axis) * (coordinate(axis) - inputs_[axis].min);
      }
      ansatz.fields.push_back(scales[field].offset + scales[field].size * sin(phase));
    }
    for (std::size_t i = fields(); i < scales.size(); ++i) {
      ansatz.parameters.emplace_back(scales[i].offset);
    }
    return ansatz;
  }

  [[nodiscard]] Scale measure(const LossTerm& term, const Expr& part,
                              const std::vector<Scale>& scales) const {
    const PointGroup& site = terms_.sites[term.site];
    const Expr bound = site.bound(pde_, part, stand_ins(scales));
    if (bound.constant()) return {std::isfinite(*bound.constant()) ? *bound.constant() : 0, 0};
    return mean_and_deviation(bound, site, terms_.frozen);
  }

  /// How much the residual changes for each unit of a smooth change in the field.
  [[nodiscard]] double gain(const LossTerm& term, int field,
                            const std::vector<Scale>& scales) const {
    double sum = 0;
    for (const Dependence& read : dependences(pde_, term.residual)) {
      if (read.field != field) continue;
      sum += root_mean_square(measure(term, read.coefficient, scales)) * steepness(read.derivative);
    }
    return sum;
  }

  /// The size at which the field matches all else in the term. 0 if there is nothing to match.
  [[nodiscard]] double balancing_size(const LossTerm& term, int field,
                                      std::vector<Scale> scales) const {
    double& size = scales[field].size = 0;
    const double rest = root_mean_square(measure(term, term.residual, scales));
    if (rest == 0) return 0;
    if (is_linear(pde_, term.residual)) {
      const double per_unit = gain(term, field, scales);
      return per_unit > 0 ? rest / per_unit : 0;
    }
    constexpr double kWidestExponent = 64;
    double exponent = 0;
    for (int halvings = 1; halvings <= 9; ++halvings) {
      const double stride = std::ldexp(kWidestExponent, -halvings);
      size = std::exp(exponent);
      exponent += size * gain(term, field, scales) < rest ? stride : -stride;
    }
    return exponent < kWidestExponent - 1 ? std::exp(exponent) : 0;
  }

  /// The constant that best meets the conditions which read this field alone, such as a value or
  /// the ambient temperature.
  [[nodiscard]] double best_offset(int field) const {
    double sum = 0;
    double weights = 0;
    for (const LossTerm& term : terms_.list) {
      const std::vector<Dependence> reads = dependences(pde_, term.residual);
      const auto is_own = [&](const Dependence& read) { return read.field == field; };
      const auto value = std::ranges::find(reads, Derivative{}, &Dependence::derivative);
      if (term.site == 0 || value == reads.end() || !std::ranges::all_of(reads, is_own) ||
          !is_linear(pde_, term.residual)) {
        continue;
      }
      const double per_unit = gain(term, field, scales_);
      if (per_unit == 0) continue;
      const double hold = measure(term, value->coefficient, scales_).offset / per_unit;
      sum -= hold * measure(term, term.residual, scales_).offset / per_unit;
      weights += hold * hold;
    }
    return weights > 0 ? sum / weights : 0;
  }

  void size_by_conditions() {
    const std::vector<Scale> flat = scales_;
    for (const LossTerm& term : terms_.list) {
      if (term.site == 0) continue;
      std::set<int> read;
      bool joins_rate = false;
      for (const Dependence& each : dependences(pde_, term.residual)) {
        read.insert(each.field);
        joins_rate = !term.origin && each.derivative.order() > 0;
      }
      for (const int field : read) {
        double size = balancing_size(term, field, flat);
        // A field that swings goes far less far than its rate would take it.
        if (joins_rate) size = std::min(size, 2 * before_[field].size);
        scales_[field].size = std::max(scales_[field].size, size);
      }
    }
  }

  /// The field that each equation settles, or a number past the fields. The product of the gains is
  /// as large as exchanges can make it, which does not depend on any unit.
  [[nodiscard]] std::vector<int> owners(int equations) const {
    const int count = std::max(equations, fields());
    std::vector<std::vector<double>> merits(count, std::vector<double>(count));
    for (int equation = 0; equation < equations; ++equation) {
      for (int field = 0; field < fields(); ++field) {
        const bool is_measured = std::ranges::count(pde_.data, field, &Measurements::field) > 0;
        const double own = is_measured ? 0 : gain(terms_.list[equation], field, scales_);
        merits[equation][field] = std::log(own + 1e-200);
      }
    }
    std::vector<int> owner(count);
    std::iota(owner.begin(), owner.end(), 0);
    for (int pass = 0; pass < count; ++pass) {
      for (int a = 0; a < count; ++a) {
        for (int b = 0; b < a; ++b) {
          if (merits[a][owner[b]] + merits[b][owner[a]] > merits[a][owner[a]] + merits[b][owner[b]])
            std::swap(owner[a], owner[b]);
        }
      }
    }
    return owner;
  }

  void size_by_equations() {
    const auto equations = static_cast<int>(std::ranges::count(terms_.list, 0, &LossTerm::site));
    const std::vector<int> owner = owners(equations);
    for (int pass = 0; pass < equations; ++pass) {
      for (int equation = 0; equation < equations; ++equation) {
        const int field = owner[equation];
        if (field >= fields() || std::ranges::count(pde_.data, field, &Measurements::field) > 0)
          continue;
        const double size = balancing_size(terms_.list[equation], field, scales_);
        // Fields that drive each other would grow in every pass, so later ones only fill gaps.
        if (size > (pass == 0 ? 1 : 1e6) * scales_[field].size) scales_[field].size = size;
      }
    }
  }

  /// The least value at which a constant that starts at 0 would matter in some term.
  [[nodiscard]] double size_of_constant(int index) const {
    std::vector<Scale> raised = scales_;
    raised[index].offset = 1;
    double least = INFINITY;
    for (const LossTerm& term : terms_.list) {
      const Expr change = stand_ins(raised).put_into(pde_, term.residual) - term.residual;
      const double size = root_mean_square(measure(term, term.residual, scales_)) /
                          root_mean_square(measure(term, change, scales_));
      if (std::isnormal(size)) least = std::min(least, size);
    }
    return std::isfinite(least) ? least : 1;
  }

  const Pde& pde_;
  const Terms& terms_;
  std::span<const Scale> before_;
  std::vector<Input> inputs_;
  std::vector<Scale> scales_;
};

}  // namespace

std::vector<Scale> expected_scales(const Problem& problem, const Terms& terms,
                                   std::span<const Scale> before) {
  std::vector<Scale> scales = Balancer(problem, terms, before).balance();
  const Settings settings = settings_of(problem);
  const double of_first = scales.front().size;
  for (std::size_t field = 0; field < problem.pde.fields.size(); ++field) {
    if (const auto ratio = problem.pde.fields[field].relative_size)
      scales[field].size = *ratio * of_first;
    const auto given = settings.scales.find(problem.pde.fields[field].name);
    if (given != settings.scales.end()) scales[field].size = given->second;
  }
  return scales;
}

Variation measure_variation(const Problem& problem, const Window& window) {
  const PointGroup inside = terms_on(problem, window.span, {}).sites.front();
  const TimeWindow answer = express(problem, window);
  Variation variation;
  for (const Expr& field : answer.ansatz.fields) {
    const double size = window.scales[variation.fields.size()].size;
    variation.fields.push_back(mean_and_deviation(field, inside, answer.weights));
    if (!problem.pde.has_time) continue;
    const Scale speed =
        mean_and_deviation(abs(derivative(field, problem.pde.space)), inside, answer.weights);
    // The mean alone would miss a quick collapse, and the root mean square of a jump has no bound.
    const double rate = std::sqrt(speed.offset) * std::sqrt(root_mean_square(speed));
    // A field that stays nearly constant is only as active as its noise.
    const double spread = std::max(variation.fields.back().size, 0.1 * size);
    variation.activity = std::max(variation.activity, rate * window.span.length() / spread);
  }
  return variation;
}

}  // namespace biritz::pinn
