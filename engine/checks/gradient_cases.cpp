#include "engine/checks/gradient_cases.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/graph/calculus.h"
#include "engine/schedule.h"

namespace biritz::checks {
namespace {

constexpr double kTwoPi = 2 * std::numbers::pi;

Network make_network(const CaseShape& shape) {
  std::vector<double> frequencies;
  for (int unit = 0; shape.fourier_scale > 0 && unit < shape.widths.front(); ++unit) {
    frequencies.push_back(shape.fourier_scale * 0.25 * (1 + unit % 40));
  }
  return {shape.dimension, shape.widths, frequencies};
}

/// The unit cube less a slab, so that some points are rejected, and the two ends of its first axis.
struct Cube {
  explicit Cube(const CaseShape& shape)
      : interior(shape.interior_points, position(shape, uniform(0)),
                 abs(coordinate(0) - 0.5) > 0.05),
        boundary(shape.boundary_points, position(shape, uniform(0) > 0.5)),
        source(10.0 * sin(3.0 * sum(coordinates(shape.dimension)) / shape.dimension)),
        datum(cos(coordinate(shape.dimension - 1))) {}

  static ExprVector position(const CaseShape& shape, const Expr& first) {
    ExprVector result{first};
    for (int axis = 1; axis < shape.dimension; ++axis) result.push_back(uniform(axis));
    return result;
  }

  [[nodiscard]] Loss misfit(const Expr& actual, const Expr& wanted) const {
    return piecewise_constant({5, 50}, {100}) * mean(square(actual - wanted), boundary);
  }

  PointSet interior;
  PointSet boundary;
  Expr source;
  Expr datum;
};

/// One network, with this integrand inside and its value held on the boundary.
Objective energy_objective(const CaseShape& shape,
                           const std::function<Expr(const Network&, const Expr&)>& density) {
  const Cube cube(shape);
  const Network u = make_network(shape);
  return {mean(density(u, cube.source), cube.interior) + cube.misfit(value(u), cube.datum),
          initial_weights({u}, 3)};
}

Expr fit(const Network& u, const Expr& f) { return square(value(u) - f); }

Expr p_laplacian(const Network& u, const Expr& f) {
  return pow(squared_norm(gradient(u)) + 0.01, 1.75) / 3.5 - f * value(u);
}

Expr plate_energy(const Network& u, const Expr& f) {
  ExprVector rows;
  for (const ExprVector& row : hessian(u)) rows.push_back(squared_norm(row));
  return 0.35 * sum(rows) + 0.15 * square(laplacian(u)) - f * value(u);
}

Expr one_mixed_derivative(const Network& u, const Expr& f) {
  return square(hessian(u)[2][0] + gradient(u)[1] * value(u) - f);
}

/// Each net's cotangents read the other's jet, so the two share a stage.
Objective mutual_objective(const CaseShape& shape) {
  const Cube cube(shape);
  const Network u = make_network(shape);
  const Network w(shape.dimension, {5, 4});
  const Expr residuals = square(laplacian(u) + value(w)) + square(gradient(w)[0] - cube.source);
  return {mean(residuals, cube.interior) + cube.misfit(value(u) * value(w), cube.datum),
          initial_weights({u, w}, 4)};
}

/// The teacher gets no gradient at all, and the last net is not used.
Objective frozen_objective(const CaseShape& shape) {
  const Cube cube(shape);
  const Network student = make_network(shape);
  const Network teacher(shape.dimension, {6});
  const Network idle(shape.dimension, {2});
  const Expr target = stop_gradient(value(teacher) + gradient(teacher)[1]);
  return {mean(square(gradient(student)[0] + value(student) - target), cube.interior),
          initial_weights({teacher, student, idle}, 5)};
}

Expr weighted_first_order(const Network& u, const Expr& f) {
  return (1.0 + coordinate(0)) * (squared_norm(gradient(u)) / 4.0 + square(exp(value(u)) - f));
}

/// Skips the first axis and the last.
Expr one_second_derivative(const Network& u, const Expr& f) {
  return square(hessian_entry(u, 1, 1) * value(u) - f);
}

/// A dispersive wave in (x, t) with a period in x, and a coefficient that depends on x alone.
Objective periodic_objective(const CaseShape& shape) {
  const Cube cube(shape);
  const Expr x = coordinate(0);
  const Network wave = make_network({3, shape.widths, shape.fourier_scale});
  const Network coefficient(1, {3});
  const Expr u = value(wave, {cos(2.0 * x), sin(2.0 * x), 0.5 * coordinate(1) - 0.2});
  const Expr flux = value(coefficient, {square(x)}) * square(u);
  const Expr residual =
      derivative(u, 1) + derivative(flux, 0) + 0.05 * derivative(u, {.axes = {0, 0, 0}});
  return {mean(square(residual), cube.interior) + cube.misfit(u, cube.datum),
          initial_weights({wave, coefficient}, 6)};
}

/// Every kind of fourth derivative, of a network times a factor. The last axis is not in space.
Objective fourth_order_objective(const CaseShape& shape) {
  const Cube cube(shape);
  const ExprVector x = coordinates(3);
  const Network net = make_network(shape);
  const Expr u = (1.0 + x[0] * x[1]) * value(net, {0.7 * x[0], x[1] * x[2], x[2]});
  const Expr in_space = laplacian(u, {1, 0.5});
  const Expr residual = laplacian(in_space, {1, 0.5}) + derivative(in_space, {.axes = {0, 2}}) +
                        derivative(u, {.axes = {0, 1, 2, 2}});
  return {mean(square(0.1 * residual + u - cube.datum), cube.interior), initial_weights({net}, 7)};
}

/// One network at three places in one mean, by each of the three schemes.
Objective moved_objective(const CaseShape& shape) {
  const Cube cube(shape);
  const ExprVector x = coordinates(2);
  const Network u = make_network(shape);
  const Expr residual = laplacian(u) + substitute(gradient(u)[1] * value(u), {x[1], 1.0 - x[0]}) -
                        substitute(value(u), {x[0], 0.25});
  return {mean(square(residual - cube.datum), cube.interior), initial_weights({u}, 8)};
}

/// Rows of two coordinates and a measurement.
Table measurements(int rows) {
  std::vector<double> values(3UL * rows);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = 0.5 + 0.5 * std::sin(1.7 * static_cast<double>(i * i));
  return {values, 3};
}

/// A fit to measurements, with a weight that is read from a table too.
Objective table_objective(const CaseShape& shape) {
  const Cube cube(shape);
  const Network u = make_network(shape);
  const Table data = measurements(shape.interior_points);
  const Table weights({2, 0.5}, 1);
  const Expr misfit = value(u) + gradient(u)[1] - data.column(2);
  return {weights.entry(1) * mean(square(misfit), PointSet(data, 2)) +
              cube.misfit(value(u), weights.entry(0)),
          initial_weights({u}, 9)};
}

/// A system with two unknown constants. One residual reads no network but a scalar.
Objective scalars_objective(const CaseShape& shape) {
  const Cube cube(shape);
  const Network u = make_network(shape);
  const Network w(2, {3});
  const Network speed = Network::scalar();
  const Network viscosity = Network::scalar();
  const Expr flow = value(speed) * value(u) * gradient(u)[0] - exp(value(viscosity)) * laplacian(u);
  const Table data = measurements(9);
  Objective objective{
      mean(square(flow + gradient(w)[0]), cube.interior) +
          mean(square(value(u) - data.column(2)), PointSet(data, 2)) +
          mean(square(gradient(u)[1] * value(w) + gradient(w)[1] - 1.0), cube.interior) +
          cube.misfit(value(speed), cube.datum),
      initial_weights({speed, u, viscosity, w}, 10)};
  parameters_of(objective.weights, speed)[0] = 0.7;
  return objective;
}

/// An eigenvalue problem, whose size and shift are held by two means.
Objective constrained_objective(const CaseShape& shape) {
  const Cube cube(shape);
  const Network u = make_network(shape);
  const Network eigenvalue = Network::scalar();
  return {3.0 * squared_mean(square(value(u)) - 1.0, cube.interior) +
              mean(square(laplacian(u) + value(eigenvalue) * value(u)), cube.interior) +
              squared_mean(gradient(u)[0] - value(eigenvalue), cube.interior),
          initial_weights({u, eigenvalue}, 11)};
}

/// Sums of squares, which both lists have.
void add_shared_cases(std::vector<GradientCase>& cases) {
  cases.insert(
      cases.end(),
      {{"hessian_on_one_axis", [] { return energy_objective({3, {5, 4}}, one_second_derivative); }},
       {"composed_periodic_tanh", [] { return periodic_objective({2, {5, 5, 3}}); }},
       {"composed_periodic_fourier", [] { return periodic_objective({2, {3, 6}, 1}); }},
       {"composed_fourth_order_tanh", [] { return fourth_order_objective({3, {4, 4}}); }},
       {"composed_fourth_order_fourier", [] { return fourth_order_objective({3, {3, 2}, 2}); }},
       {"table", [] { return table_objective({2, {5, 4}}); }},
       {"scalars", [] { return scalars_objective({2, {4, 4}}); }},
       {"composed_at_three_places", [] { return moved_objective({2, {5, 4}}); }}});
}

}  // namespace

Objective strong_objective(const CaseShape& shape, bool joint) {
  Cube cube(shape);
  cube.interior = cube.interior.spread_evenly();
  const Network u = make_network(shape);
  const Network w = make_network(shape);
  const Expr source_of_u = joint ? value(w) : stop_gradient(value(w));
  return {mean(square(laplacian(w) + cube.source) + 3.0 * square(laplacian(u) + source_of_u),
               cube.interior) +
              cube.misfit(joint ? gradient(u)[0] : value(w), 0.5) +
              cube.misfit(value(u), cube.datum),
          initial_weights({u, w}, 3)};
}

const std::vector<GradientCase>& residual_cases() {
  static const std::vector<GradientCase> kCases = [] {
    std::vector<GradientCase> cases{
        {"value", [] { return energy_objective({1, {5}}, fit); }},
        {"first_order", [] { return energy_objective({3, {3, 6, 5}, 1}, weighted_first_order); }},
        {"hessian", [] { return energy_objective({3, {7, 7}}, one_mixed_derivative); }},
        {"chain_with_skips", [] { return strong_objective({2, {5, 5, 5}}, false); }},
        {"chain_with_many_points", [] { return strong_objective({5, {3, 4}, 2, 203, 50}, false); }},
        {"joint_fourier", [] { return strong_objective({2, {4, 3}, kTwoPi}, true); }},
        {"squared_means", [] { return constrained_objective({2, {4, 3}}); }},
    };
    add_shared_cases(cases);
    return cases;
  }();
  return kCases;
}

Objective coupled_objective(const CaseShape& shape) {
  const Cube cube(shape);
  const Network u = make_network(shape);
  const Network w = make_network(shape);
  const auto energy = [&](const Network& y, const Expr& source, const Expr& datum) {
    return mean(0.5 * squared_norm(gradient(y)) - source * value(y), cube.interior) +
           cube.misfit(value(y), datum);
  };
  return {energy(w, cube.source, cube.datum) + energy(u, stop_gradient(value(w)), 0.0),
          initial_weights({u, w}, 1)};
}

Objective direct_objective(const CaseShape& shape) {
  const Cube cube(shape);
  const Network u = make_network(shape);
  const Expr outward_slope = (2.0 * coordinate(0) - 1.0) * gradient(u)[0];
  return {mean(0.5 * square(laplacian(u)) - cube.source * value(u), cube.interior) +
              cube.misfit(value(u), 0.0) + cube.misfit(laplacian(u), cube.datum) -
              mean(cube.datum * outward_slope, cube.boundary),
          initial_weights({u}, 2)};
}

const std::vector<GradientCase>& gradient_cases() {
  static const std::vector<GradientCase> kCases = [] {
    const std::vector<std::pair<std::string, CaseShape>> shapes{
        {"tanh", {.widths = {13, 7, 7, 5}}},
        {"fourier", {.dimension = 3, .widths = {9, 11, 11}, .fourier_scale = kTwoPi}},
        {"one_point", {.widths = {6, 5}, .interior_points = 1, .boundary_points = 1}},
        {"width_one", {.dimension = 1, .widths = {1, 1, 1}}},
        {"one_layer", {.widths = {19}, .fourier_scale = 1}},
        {"skip_after_fourier", {.widths = {5, 10, 10, 3}, .fourier_scale = 1}},
        {"many_tiles", {.widths = {17, 4}, .interior_points = 1301, .boundary_points = 203}},
        {"many_dimensions", {.dimension = 21, .widths = {6, 6}}},
    };
    std::vector<GradientCase> cases;
    for (const auto& named : shapes) {
      const CaseShape shape = named.second;
      cases.push_back({"coupled_" + named.first, [=] { return coupled_objective(shape); }});
      cases.push_back({"direct_" + named.first, [=] { return direct_objective(shape); }});
    }
    const CaseShape plain{.dimension = 3, .widths = {7, 7, 3}};
    const CaseShape fourier{.dimension = 3, .widths = {3, 6, 5}, .fourier_scale = 2};
    cases.push_back({"value_only", [=] { return energy_objective(fourier, fit); }});
    cases.push_back({"p_laplacian", [=] { return energy_objective(plain, p_laplacian); }});
    cases.push_back({"hessian_tanh", [=] { return energy_objective(plain, plate_energy); }});
    cases.push_back({"hessian_fourier", [=] { return energy_objective(fourier, plate_energy); }});
    cases.push_back(
        {"hessian_entry", [=] { return energy_objective(plain, one_mixed_derivative); }});
    cases.push_back({"mutual", [=] { return mutual_objective(fourier); }});
    cases.push_back({"frozen", [=] { return frozen_objective(plain); }});
    add_shared_cases(cases);
    return cases;
  }();
  return kCases;
}

Objective objective_named(const std::vector<GradientCase>& cases, const std::string& name) {
  return cases.at(std::ranges::find(cases, name, &GradientCase::name) - cases.begin()).make();
}

}  // namespace biritz::checks
