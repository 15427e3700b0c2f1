#include "apps/library/output/field_figures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "apps/library/pictures/line_plot.h"
#include "apps/library/pictures/streamlines.h"
#include "solvers/fields/formula_fields.h"

namespace biritz::app {
namespace {

constexpr int kCurvePoints = 1441;
constexpr int kSnapshots = 6;
constexpr int kMapColumns = 360;
constexpr int kMapRows = 160;
constexpr Rectangle kMapArea{kLeftMargin, kHeadingHeight, 720, 440};
constexpr int kFlowSide = 161;
constexpr std::size_t kMostDataDots = 4000;

/// Something to draw, such as a field or its error.
struct Quantity {
  std::string title;
  std::string name;
  Expr formula;
  std::vector<int> inputs;  ///< Those that it depends on.
  FieldPlot::Style style = FieldPlot::Style::contours;
};

/// Pictures show space and one further input: t, or else the first range. Others stay at their
/// middle, which the title then says.
class Painter {
 public:
  explicit Painter(const Report& report) : report_(&report), pde_(&report.problem->pde) {}

  /// Whether it is drawn over a line, and for several values of a second input.
  [[nodiscard]] bool is_family_of_curves(const Quantity& quantity) const {
    return !is_over_domain(quantity) && quantity.inputs.size() > 1;
  }

  [[nodiscard]] Canvas draw(const Quantity& quantity) const {
    if (is_over_domain(quantity)) return over_domain(quantity);
    return is_family_of_curves(quantity) && pde_->space > 0 ? map(quantity)
                                                            : curves({quantity}, quantity.title);
  }

  /// Of several quantities, or of one at several values of its second input.
  [[nodiscard]] Canvas curves(const std::vector<Quantity>& quantities,
                              const std::string& title) const {
    const Quantity& first = quantities.front();
    const bool is_family = quantities.size() == 1 && is_family_of_curves(first);
    LinePlot plot{.heading = heading(title, first, is_family ? 2 : 1),
                  .x_name = pde_->inputs[first.inputs[0]].name,
                  .y_name = quantities.size() == 1 ? first.name : ""};
    for (const Quantity& quantity : quantities) {
      for (int i = 0; i < (is_family ? kSnapshots : 1); ++i) {
        const Point held = is_family ? snapshot(first.inputs[1], i) : middle_of(*pde_);
        plot.series.push_back(
            {is_family ? caption(first.inputs[1], held) : quantity.name, curve(quantity, held)});
      }
    }
    return app::draw(plot);
  }

  /// The data on the model's curve where there is one, and otherwise against the model's values.
  [[nodiscard]] Canvas fit(const Quantity& quantity, int field) const {
    const bool has_curve = quantity.inputs.size() == 1;
    Series data{.name = "data", .is_scattered = true};
    double squares = 0;
    for (const Measurements& samples : pde_->data) {
      if (samples.field != field) continue;
      const std::vector<double> fitted = values(quantity, samples.points);
      for (std::size_t i = 0; i < fitted.size(); ++i) {
        squares += std::pow(fitted[i] - samples.values[i], 2);
        data.points.push_back(
            {has_curve ? samples.points[i * pde_->inputs.size() + quantity.inputs[0]] : fitted[i],
             samples.values[i]});
      }
    }
    const std::size_t count = data.points.size();
    const auto [low, high] = std::ranges::minmax(data.points, {}, &Vec2::x);
    const Series model = has_curve ? Series{"model", curve(quantity, middle_of(*pde_))}
                                   : Series{"perfect fit", {{low.x, low.x}, {high.x, high.x}}};
    if (count > kMostDataDots) {
      for (std::size_t i = 0; i < kMostDataDots; ++i)
        data.points[i] = data.points[i * count / kMostDataDots];
      data.points.resize(kMostDataDots);
    }
    const std::string title =
        fmt::format("Fit to {} values of {}: root mean square misfit {:.2g}", count, quantity.name,
                    std::sqrt(squares / static_cast<double>(count)));
    return app::draw(LinePlot{.heading = heading_for(*report_, title),
                              .x_name = has_curve ? pde_->inputs[quantity.inputs[0]].name
                                                  : quantity.name + " of the model",
                              .y_name = quantity.name + (has_curve ? "" : " in the data"),
                              .series = {data, model}});
  }

  /// Over the speed, at the last time.
  [[nodiscard]] Canvas streamlines(const Quantity& u, const Quantity& v) const {
    const Problem& problem = *report_->problem;
    const Point held = pde_->has_time ? snapshot(pde_->space, kSnapshots - 1) : middle_of(*pde_);
    FlowGrid flow{problem.domain.bounds(), kFlowSide};
    const Box& box = flow.bounds;
    const Surface grid = grid_surface({box.min[0], box.min[1]}, {box.max[0], box.max[1]},
                                      kFlowSide - 1, kFlowSide - 1);
    const Columns columns = FieldEvaluator(problem, *report_->result.solution, {u.name, v.name})
                                .sample(with_inputs(surface_mesh(grid, {0, 0}), held))
                                .columns;
    for (std::size_t i = 0; i < grid.nodes.size(); ++i)
      flow.velocities.push_back({columns[0].values[i], columns[1].values[i]});

    const Quantity speed{.formula = sqrt(square(u.formula) + square(v.formula)),
                         .inputs = u.inputs};
    const View view(problem.domain);
    return view.draw({.heading = heading("Streamlines", speed, 2, held),
                      .value_name = "speed",
                      .streamlines = trace_streamlines(flow)},
                     values(speed, with_inputs(view.mesh(), held)));
  }

 private:
  [[nodiscard]] bool is_over_domain(const Quantity& quantity) const {
    return pde_->space > 1 && quantity.inputs.front() < pde_->space && quantity.inputs.size() > 1;
  }

  [[nodiscard]] std::vector<double> values(const Quantity& quantity,
                                           const std::vector<double>& points) const {
    return report_->result.solution->values_of({quantity.formula}, points, 0);
  }

  [[nodiscard]] Point snapshot(int axis, int index) const {
    Point held = middle_of(*pde_);
    held[axis] =
        std::lerp(pde_->inputs[axis].min, pde_->inputs[axis].max, index / (kSnapshots - 1.0));
    return held;
  }

  [[nodiscard]] std::string caption(int axis, const Point& held) const {
    return fmt::format("{} = {:.6g}", pde_->inputs[axis].name, held[axis]);
  }

  /// The picture shows the first `shown` of the quantity's inputs.
  [[nodiscard]] Heading heading(const std::string& title, const Quantity& quantity,
                                std::size_t shown, Point held = {}) const {
    if (held.empty()) held = middle_of(*pde_);
    std::vector<std::string> rest;
    for (std::size_t i = shown; i < quantity.inputs.size(); ++i)
      rest.push_back(caption(quantity.inputs[i], held));
    return heading_for(
        *report_, rest.empty() ? title : fmt::format("{}, at {}", title, fmt::join(rest, ", ")));
  }

  [[nodiscard]] std::vector<Vec2> curve(const Quantity& quantity, Point held) const {
    const int axis = quantity.inputs[0];
    std::vector<double> points;
    for (int i = 0; i < kCurvePoints; ++i) {
      held[axis] =
          std::lerp(pde_->inputs[axis].min, pde_->inputs[axis].max, i / (kCurvePoints - 1.0));
      points.insert(points.end(), held.begin(), held.end());
    }
    std::vector<Vec2> line;
    for (const double value : values(quantity, points))
      line.push_back({points[line.size() * held.size() + axis], value});
    return line;
  }

  /// Over its first two inputs, such as x and t.
  [[nodiscard]] Canvas map(const Quantity& quantity) const {
    const Input& across = pde_->inputs[quantity.inputs[0]];
    const Input& up = pde_->inputs[quantity.inputs[1]];
    const Surface grid =
        grid_surface({across.min, up.min}, {across.max, up.max}, kMapColumns, kMapRows);
    std::vector<double> points;
    Point point = middle_of(*pde_);
    for (const Vec2 node : grid.nodes) {
      point[quantity.inputs[0]] = node.x;
      point[quantity.inputs[1]] = node.y;
      points.insert(points.end(), point.begin(), point.end());
    }
    return app::draw(
        FieldPlot{.heading = heading(quantity.title, quantity, 2),
                  .value_name = quantity.name,
                  .axes = Axes{kMapArea, Axis::linear(across.name, across.min, across.max, 10),
                               Axis::linear(up.name, up.min, up.max, 8)},
                  .style = quantity.style,
                  .panels = {{"", &grid, values(quantity, points)}}});
  }

  [[nodiscard]] Canvas over_domain(const Quantity& quantity) const {
    const auto swept = std::ranges::lower_bound(quantity.inputs, pde_->space);
    const bool is_swept = swept != quantity.inputs.end();
    std::vector<Point> helds{middle_of(*pde_)};
    std::vector<std::string> captions;
    for (int i = 0; is_swept && i < kSnapshots; ++i) {
      helds.resize(i);
      helds.push_back(snapshot(*swept, i));
      captions.push_back(caption(*swept, helds.back()));
    }
    const Domain& domain = report_->problem->domain;
    const View view = is_swept ? View(domain, captions) : View(domain);
    std::vector<double> points;
    for (const Point& held : helds)
      std::ranges::copy(with_inputs(view.mesh(), held), std::back_inserter(points));
    const std::string title =
        quantity.title + (is_swept && pde_->space > 2 ? ", through the centre" : "");
    return view.draw({.heading = heading(title, quantity, swept - quantity.inputs.begin() + 1),
                      .value_name = quantity.name,
                      .style = quantity.style},
                     values(quantity, points));
  }

  const Report* report_;
  const Pde* pde_;
};

}  // namespace

std::vector<Figure> field_figures(const Report& report) {
  const Pde& pde = report.problem->pde;
  const Painter painter(report);
  const bool is_system = pde.fields.size() > 1;
  std::vector<Quantity> fields;
  fields.reserve(pde.fields.size());
  for (const Unknown& field : pde.fields) {
    fields.push_back({is_system ? "Solution for " + field.name : "Solution", field.name,
                      symbol_of(field), field.inputs});
  }

  std::vector<Figure> figures;
  const auto has_first_inputs = [&](const Quantity& field) {
    return field.inputs == fields[0].inputs;
  };
  if (is_system && pde.space < 2 && !pde.has_time == (pde.space == 1) &&
      std::ranges::all_of(fields, has_first_inputs)) {
    figures.push_back({"solution.png", [=] { return painter.curves(fields, "Solution"); }});
  }
  if (const auto flow = velocity_fields(pde)) {
    figures.push_back({"streamlines.png", [=] {
                         return painter.streamlines(fields[flow->first], fields[flow->second]);
                       }});
  }
  for (int index = 0; index < std::ssize(fields); ++index) {
    const Quantity& field = fields[index];
    const std::string ending = (is_system ? "-" + field.name : "") + ".png";
    figures.push_back({"solution" + ending, [=] { return painter.draw(field); }});
    if (painter.is_family_of_curves(field) && pde.space > 0) {
      figures.push_back(
          {"snapshots" + ending, [=] { return painter.curves({field}, field.title); }});
    }
    if (const std::optional<Expr> formula = report.problem->compared_formula(index)) {
      const Quantity error{"Difference from the reference", "|" + field.name + " − reference|",
                           abs(field.formula - *formula), field.inputs,
                           FieldPlot::Style::magnitude};
      figures.push_back({"error" + ending, [=] { return painter.draw(error); }});
    }
    if (std::ranges::count(pde.data, index, &Measurements::field) > 0) {
      figures.push_back({"fit" + ending, [=] { return painter.fit(field, index); }});
    }
  }
  return figures;
}

}  // namespace biritz::app
