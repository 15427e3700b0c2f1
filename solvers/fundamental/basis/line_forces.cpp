#include "solvers/fundamental/basis/line_forces.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "solvers/fundamental/basis/legendre_forces.h"
#include "solvers/fundamental/basis/radial.h"
#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {
namespace {

/// A target keeps this share of a panel's length away from it, as the shear jumps there.
constexpr double kStepAside = 1e-9;
/// Within this distance it counts as to the left. That must not depend on the panel's length, or
/// two levels would take different sides.
constexpr double kOnPanel = 1e-12;
/// The quadrature's error is about e to minus twice this.
constexpr double kHalfDigits = 13;
/// A panel of so many shapes stands in for a run of others, at this many of its lengths from its
/// middle. Each further shape would add a quarter as much as the last.
constexpr int kShapesOfRun = 24;
constexpr double kFarFromRun = 1.1;
constexpr std::size_t kShortestRun = 4;
/// Sums that skip the panels of runs are so much quicker than the panels apart.
constexpr int kLeastSharersOfRuns = 12;

/// The kernel m₁. Without a foundation its closed form is several times faster.
Jet under_unit_force(Vec2 offset, double foundation, int order) {
  if (foundation != 0) {
    ComplexJet jet{};
    RadialKernels(complex_of(offset), foundation, 1, order).add(1, 1, 0, order, jet);
    return real_jets(jet)[0];
  }
  constexpr double kFactor = 1 / (8 * std::numbers::pi);
  const auto [x, y] = offset;
  const double square = std::max(x * x + y * y, 1e-60);
  const double a = kFactor * (std::log(square) - 1);
  const double b = 2 * kFactor / square;
  const double xx = 2 * x * x / square;
  const double yy = 2 - xx;
  return {{square * (a - kFactor) / 2, a * x, a * y, a + kFactor * xx, b * x * y, a + kFactor * yy,
           b * x * (3 - xx), b * y * (1 - xx), b * x * (1 - yy), b * y * (3 - yy)}};
}

/// The panel's chord, and the target's offset from its start as a multiple of that.
std::pair<Complex, Complex> place_against(const LinePanel& panel, Vec2 target) {
  const Complex chord = complex_of(panel.line.end - panel.line.start);
  Complex local = complex_of(target - panel.line.start) * std::conj(chord) / std::norm(chord);
  if (std::abs(local.imag()) < kStepAside && std::abs(local.real() - 0.5) < 0.5 + kStepAside)
    local.imag(local.imag() * panel.length() < -kOnPanel ? -kStepAside : kStepAside);
  return {chord, local};
}

bool has_closed_form(const LinePanel& panel, const Operator& equation) {
  return panel.kind == LinePanel::Kind::plain && !equation.has_foundation();
}

LegendreForces closed_form(const LinePanel& panel, Vec2 target) {
  static_assert(LinePanel::kMostShapes <= LegendreForces::kMostShapes);
  const auto [chord, local] = place_against(panel, target);
  return {chord, local, panel.shapes};
}

/// Whether `next` goes straight on from a run that begins at `start` and ends with `last`.
bool continues(Vec2 start, const LinePanel& last, const LinePanel& next) {
  const Vec2 whole = next.line.end - start;
  return next.line.start == last.line.end && dot(next.line.end - next.line.start, whole) > 0 &&
         std::abs(cross(next.line.start - start, whole)) < 1e-15 * norm(whole);
}

/// Calls `take` with the force of each shape at a node, and the jet of a unit force there.
template <class Take>
void integrate(const LinePanel& panel, Vec2 target, const Operator& equation, int order,
               const Take& take) {
  if (panel.kind == LinePanel::Kind::point) {
    take(LinePanel::Shapes{1}, 1.0,
         under_unit_force(target - panel.line.start, equation.foundation, order));
    return;
  }
  const bool is_tip = panel.kind == LinePanel::Kind::tip;
  const auto [chord, local] = place_against(panel, target);
  const auto kernel = [&](double share) {
    const Complex from_node = (local - share) * chord;
    return under_unit_force({from_node.real(), from_node.imag()}, equation.foundation, order);
  };
  const Complex singular = is_tip ? std::sqrt(local) : local;
  const double waves = equation.has_foundation() ? 2 * panel.length() / equation.decay_length() : 0;
  double at_tip = -1;
  const auto add = [&](const auto& self, double from, double span) -> void {
    const double squared_distance = std::norm(singular - (from + span / 2)) / (span * span);
    if (squared_distance < 1) {
      self(self, from, span / 2);
      self(self, from + span / 2, span / 2);
      return;
    }
    const double count = (is_tip ? 1 : 0.5) * panel.shapes + waves * span + 1 +
                         2 * kHalfDigits / std::log(14 * squared_distance);
    for (const Node1d& node : gauss(static_cast<int>(std::min<double>(kMostGaussPoints, count)))) {
      const double t = from + span * node.at;
      take(panel.shapes_at(t), span * node.weight, kernel(is_tip ? t * t : t));
      if (is_tip) at_tip -= span * node.weight / (t * t);
    }
  };
  add(add, 0, 1);
  if (is_tip) take(LinePanel::Shapes{1}, at_tip, kernel(0));
}

}  // namespace

Vec2 LinePanel::point(double t) const {
  return line.start + (kind == Kind::tip ? t * t : t) * (line.end - line.start);
}

LinePanel::Shapes LinePanel::shapes_at(double t) const {
  static constexpr Shapes kRatios = [] {
    Shapes ratios{};
    for (int n = 0; n < kMostShapes; ++n) ratios[n] = n / (n + 1.0);
    return ratios;
  }();
  Shapes values;
  const int first = kind == Kind::tip ? 1 : 0;
  if (first == 1) values[0] = 1 / (t * t);
  const double x = 2 * (first == 1 ? t * t : t) - 1;
  double before = 0;
  double value = 1;
  for (int n = 0; first + n < shapes; ++n) {
    values[first + n] = value;
    before = std::exchange(value, x * value + kRatios[n] * (x * value - before));
  }
  return values;
}

LinePanel::Shapes LinePanel::forces(double from, double to) const {
  Shapes sums{};
  for (const Node1d& node : gauss(shapes)) {
    const Shapes values = shapes_at(std::lerp(from, to, node.at));
    for (int n = 0; n < shapes; ++n) sums[n] += (to - from) * node.weight * values[n];
  }
  if (kind == Kind::tip) sums[0] = from - to;
  return sums;
}

void LinePanel::jets_at(Vec2 target, const Operator& equation, int order,
                        std::span<Jet> jets) const {
  std::ranges::fill(jets, Jet{});
  if (has_closed_form(*this, equation)) {
    const LegendreForces found = closed_form(*this, target);
    for (int n = 0; n < shapes; ++n) jets[n] = found.jet(n);
    return;
  }
  integrate(*this, target, equation, order,
            [&](const Shapes& values, double weight, const Jet& jet) {
              for (int n = 0; n < shapes; ++n) jets[n] += weight * values[n] * jet;
            });
}

LineForces::LineForces(const Operator& equation, std::vector<LinePanel> panels,
                       std::vector<double> coefficients)
    : equation_(equation), panels_(std::move(panels)), coefficients_(std::move(coefficients)) {
  plant_tree();
}

LineForces::LineForces(const Operator& equation, Unpacker& numbers) : equation_(equation) {
  if (equation.dimension != 2 || !equation.bends()) Unpacker::reject();
  while (!numbers.is_done()) {
    const LinePanel panel{static_cast<LinePanel::Kind>(numbers.integer(0, 2)),
                          {in_plane(numbers.position()), in_plane(numbers.position())},
                          numbers.integer(1, LinePanel::kMostShapes)};
    const bool has_length = panel.length() > 1e-20 && panel.length() < 4;
    if (!(panel.kind == LinePanel::Kind::point ? panel.shapes == 1 : has_length))
      Unpacker::reject();
    panels_.push_back(panel);
    for (const double value : numbers.take(panel.shapes)) coefficients_.push_back(value);
  }
  plant_tree();
}

void LineForces::plant_tree() {
  std::vector<Node> run;
  auto next = coefficients_.begin();
  for (const LinePanel& panel : panels_) {
    if (!run.empty() &&
        !(has_closed_form(run.back().panel, equation_) && has_closed_form(panel, equation_) &&
          continues(run.front().panel.line.start, run.back().panel, panel)))
      add_nodes(std::exchange(run, {}));
    std::copy_n(next, panel.shapes, run.emplace_back(Node{panel}).coefficients.begin());
    next += panel.shapes;
  }
  add_nodes(run);
}

void LineForces::add_nodes(std::span<const Node> run) {
  if (run.size() < kShortestRun) {
    tree_.insert(tree_.end(), run.begin(), run.end());
    return;
  }
  Node whole{
      {.line = {run.front().panel.line.start, run.back().panel.line.end}, .shapes = kShapesOfRun}};
  const std::size_t index = tree_.size();
  tree_.push_back(whole);
  add_nodes(run.first(run.size() / 2));
  add_nodes(run.subspan(run.size() / 2));
  whole.descendants = tree_.size() - index - 1;
  const Curve line{whole.panel.line};
  for (std::size_t child = index + 1; child < tree_.size(); child += 1 + tree_[child].descendants) {
    const auto& [panel, coefficients, descendants] = tree_[child];
    for (const auto& [t, weight] : gauss((panel.shapes + kShapesOfRun + 1) / 2)) {
      const double force =
          weight * std::inner_product(coefficients.begin(), coefficients.begin() + panel.shapes,
                                      panel.shapes_at(t).begin(), 0.0);
      const LinePanel::Shapes shapes = whole.panel.shapes_at(line.nearest(panel.point(t)));
      for (int n = 0; n < kShapesOfRun; ++n)
        whole.coefficients[n] += (2 * n + 1) * force * shapes[n];
    }
  }
  tree_[index] = whole;
}

int LineForces::least_sharers() const {
  return tree_.size() > panels_.size() ? kLeastSharersOfRuns : NeuronSum::least_sharers();
}

std::vector<double> LineForces::pack() const {
  std::vector<double> numbers;
  auto next = coefficients_.begin();
  for (const auto& [kind, line, shapes] : panels_) {
    numbers.insert(numbers.end(), {static_cast<double>(kind), line.start.x, line.start.y, 0,
                                   line.end.x, line.end.y, 0, static_cast<double>(shapes)});
    numbers.insert(numbers.end(), next, next + shapes);
    next += shapes;
  }
  return numbers;
}

bool LineForces::can_share_with(const Term& other) const {
  const auto* forces = dynamic_cast<const LineForces*>(&other);
  const auto is_same = [](const LinePanel& a, const LinePanel& b) {
    return a.kind == b.kind && a.shapes == b.shapes && a.line.start == b.line.start &&
           a.line.end == b.line.end;
  };
  return forces != nullptr && !panels_.empty() &&
         std::ranges::equal(panels_, forces->panels_, is_same);
}

void LineForces::neuron_jets(const Position& point, int order, std::span<Jet> jets) const {
  for (const LinePanel& panel : panels_) {
    panel.jets_at(in_plane(point), equation_, order, jets.first(panel.shapes));
    jets = jets.subspan(panel.shapes);
  }
}

double LineForces::total_force() const {
  double total = 0;
  auto next = coefficients_.begin();
  for (const LinePanel& panel : panels_) {
    total = std::inner_product(next, next + panel.shapes, panel.forces().begin(), total);
    next += panel.shapes;
  }
  return total;
}

void LineForces::add_to(std::span<const Position> points, int order, std::span<Jet> jets) const {
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec2 target = in_plane(points[i]);
    for (std::size_t index = 0; index < tree_.size(); ++index) {
      const auto& [panel, coefficients, descendants] = tree_[index];
      if (descendants > 0) {
        if (std::norm(place_against(panel, target).second - 0.5) < kFarFromRun * kFarFromRun)
          continue;
        index += descendants;
      }
      const std::span<const double> own = std::span(coefficients).first(panel.shapes);
      if (has_closed_form(panel, equation_)) {
        jets[i] += closed_form(panel, target).sum(own);
        continue;
      }
      integrate(panel, target, equation_, order,
                [&](const LinePanel::Shapes& values, double weight, const Jet& jet) {
                  jets[i] += weight *
                             std::inner_product(own.begin(), own.end(), values.begin(), 0.0) * jet;
                });
    }
  }
}

}  // namespace biritz::fundamental
