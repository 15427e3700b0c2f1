#include "solvers/estimate/linearized/unseen_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "engine/evaluator.h"
#include "engine/graph/node.h"
#include "solvers/estimate/linearized/error_equation.h"
#include "solvers/intervals/interval.h"
#include "solvers/intervals/unmet_part.h"
#include "solvers/problem/places.h"

namespace biritz::linearized {
namespace {

constexpr std::size_t kMostNamedInputs = 6;

std::string near(const Pde& pde, std::span<const double> point) {
  std::string words;
  for (std::size_t axis = 0; axis < point.size() && point.size() <= kMostNamedInputs; ++axis) {
    words += fmt::format("{} {} = {:.3g}", axis == 0 ? " near" : ",", pde.inputs[axis].name,
                         point[axis]);
  }
  return words;
}

/// A window may end just where a source is switched, which is then no feature within it.
pinn::Span without_ends(pinn::Span span) {
  const double margin = 1e-8 * span.length();
  return {span.start + margin, span.end - margin};
}

class DataAudit {
 public:
  DataAudit(const Problem& problem, const pinn::Terms& terms, const TimeWindow& window,
            std::span<const double> sizes)
      : problem_(problem),
        terms_(terms),
        window_(window),
        sizes_(sizes),
        inputs_(inputs_within(problem.pde, without_ends(terms.span))) {}

  UnseenData run() && {
    for (int index = 0; index < std::ssize(terms_.list); ++index) {
      const std::optional<int> origin = terms_.list[index].origin;
      if (!origin || *origin >= std::ssize(problem_.pde.constraints)) continue;
      const Constraint& constraint = problem_.pde.constraints[*origin];
      if (site_of(index).dimension == 0 || constraint.place == Place::point) continue;
      find_narrow_features(index, constraint);
      for (const Expr& operand : constraint.differentiated) find_jump(index, operand);
    }
    return std::move(worst_);
  }

 private:
  [[nodiscard]] const pinn::PointGroup& site_of(int term) const {
    return terms_.sites[terms_.list[term].site];
  }

  /// The true solution holds what was missed as well.
  void consider(double effect, std::string cause) {
    const double error = 1 / (1 + 1 / effect);
    if (error > worst_.error) worst_ = {error, std::move(cause)};
  }

  /// All of the constraint's place within the span, since bounds know nothing of `where`.
  [[nodiscard]] intervals::Region region_within_span(Constraint constraint) const {
    Problem confined = problem_;
    confined.pde.inputs = inputs_;
    constraint.where = 1.0;
    return region_of(confined, constraint);
  }

  /// The residual as a formula of the inputs. Its unknowns and tables keep the values that they
  /// have at one point, at which they are large.
  [[nodiscard]] Expr as_formula(int term) const {
    constexpr int kPoints = 64;
    const Expr& residual = terms_.list[term].residual;
    std::map<const Node*, std::size_t> columns;
    ExprVector leaves;
    for (const Expr& part : topological_order({residual})) {
      const Op op = part.node().op;
      if (op != Op::symbol && op != Op::lookup && op != Op::search) continue;
      columns[&part.node()] = leaves.size();
      leaves.push_back(site_of(term).bound(problem_.pde, part, window_.ansatz));
    }
    const std::vector<double> values =
        sample(site_of(term).points(kPoints), leaves, window_.weights, 0);
    std::vector<double> scores(kPoints);
    for (std::size_t i = 0; i < values.size(); ++i) {
      scores[i / leaves.size()] += std::log(std::abs(values[i]) + 1e-300);
    }
    const std::size_t row = std::ranges::max_element(scores) - scores.begin();
    const auto value_of = [&](const Expr& part) -> std::optional<Expr> {
      const auto found = columns.find(&part.node());
      if (found == columns.end()) return std::nullopt;
      return values[row * leaves.size() + found->second];
    };
    return rewrite({residual}, value_of).front();
  }

  void find_narrow_features(int term, const Constraint& constraint) {
    if (!contains({constraint.residual}, {Op::input})) return;
    for (const auto& part :
         intervals::unmet_parts(as_formula(term), region_within_span(constraint))) {
      const double unit = smooth_response(problem_, terms_, term, window_, sizes_);
      if (part.tail > 0 && part.tail >= unit) continue;  // It shows in the residuals.
      consider(
          part.height * (part.near.empty() ? part.share : std::sqrt(part.share)) / unit,
          fmt::format(
              "The term {} may have a feature{} that is too narrow for the points to meet, such "
              "as a peak or a band. A wider one with the same integral may do",
              constraint.name, near(problem_.pde, part.near)));
    }
  }

  /// Row-major pairs of points that lie close together, on either side of a change of the step.
  [[nodiscard]] std::vector<double> crossings(const Evaluator& step,
                                              const pinn::PointGroup& site) const {
    constexpr int kChords = 512;
    const std::size_t width = inputs_.size();
    const std::vector<double> chords =
        sample(site.sampler.points(2 * kChords), coordinates(problem_.input_count()), 0);
    const std::vector<double> sides = step(chords, 1);
    std::vector<double> ends;
    std::vector<double> first_sides;
    for (std::size_t i = 0; i < sides.size(); i += 2) {
      if (sides[i] == sides[i + 1]) continue;
      const auto chord = std::span(chords).subspan(i * width, 2 * width);
      ends.insert(ends.end(), chord.begin(), chord.end());
      first_sides.push_back(sides[i]);
    }
    std::vector<double> middles(ends.size() / 2);
    for (int halving = 0; halving < 44 && !ends.empty(); ++halving) {
      const auto first_end = [&](std::size_t i) { return i + i / width * width; };
      for (std::size_t i = 0; i < middles.size(); ++i) {
        middles[i] = std::midpoint(ends[first_end(i)], ends[first_end(i) + width]);
      }
      const std::vector<double> found = step(middles, 1);
      for (std::size_t i = 0; i < middles.size(); ++i) {
        ends[first_end(i) + (found[i / width] == first_sides[i / width] ? 0 : width)] = middles[i];
      }
    }
    return ends;
  }

  /// The derivative of a formula passes over its jumps, each of which is a source on a sheet.
  void find_jump(int term, const Expr& operand) {
    const pinn::PointGroup& site = site_of(term);
    if (site.place != Place::inside) return;
    const auto evaluator = [&](const Expr& expression) {
      return Evaluator({site.bound(problem_.pde, expression, window_.ansatz)},
                       static_cast<int>(inputs_.size()), window_.weights);
    };
    for (const Expr& part : topological_order({operand})) {
      // The condition of a selection is a step itself.
      if (!intervals::is_jump(part.node().op) || part.node().op == Op::select) continue;
      const std::vector<double> ends = crossings(evaluator(part), site);
      if (ends.empty()) continue;
      const std::vector<double> values = evaluator(operand)(ends, 1);
      const double usual =
          rms_at(site, site.bound(problem_.pde, operand, window_.ansatz), window_.weights);
      double largest = 0;
      std::span<const double> place;
      for (std::size_t i = 0; i < values.size(); i += 2) {
        const auto point = std::span(ends).subspan(i * inputs_.size(), inputs_.size());
        const double jump = std::abs(values[i] - values[i + 1]);
        if (!(jump > largest) || !problem_.contains(point)) continue;
        largest = jump;
        place = point;
      }
      consider(
          largest / usual,
          fmt::format("The term {} takes the derivative of something that jumps{}, and a formula's "
                      "derivative misses a jump. Smooth the step with tanh, or give the flux "
                      "a field of its own",
                      terms_.list[term].name, near(problem_.pde, place)));
    }
  }

  const Problem& problem_;
  const pinn::Terms& terms_;
  const TimeWindow& window_;
  std::span<const double> sizes_;
  std::vector<Input> inputs_;  ///< Within the span.
  UnseenData worst_;
};

}  // namespace

UnseenData find_unseen_data(const Problem& problem, const pinn::Terms& terms,
                            const TimeWindow& window, std::span<const double> sizes) {
  return DataAudit(problem, terms, window, sizes).run();
}

Problem with_small_parts_apart(Problem problem) {
  constexpr double kRareShare = 1.0 / 200;
  const std::vector<Part>& parts = problem.domain.parts();
  const auto share_of = [&](const std::vector<int>& some) {
    return std::transform_reduce(some.begin(), some.end(), 0.0, std::plus(),
                                 [&](int part) { return parts[part].share; });
  };
  for (Constraint constraint : std::vector(problem.pde.constraints)) {
    // `where` might leave nothing of a part.
    if (!constraint.where.constant()) continue;
    const double whole = share_of(constraint.parts);
    std::map<int, std::vector<int>> by_size;
    for (const int part : constraint.parts)
      by_size[std::ilogb(parts[part].share) / 4].push_back(part);
    for (const auto& [size, alike] : by_size) {
      if (share_of(alike) >= kRareShare * whole) continue;
      constraint.parts = alike;
      problem.pde.constraints.push_back(constraint);
      problem.pde.constraints.back().name += " on " + parts[alike.front()].name;
    }
  }
  return problem;
}

}  // namespace biritz::linearized
