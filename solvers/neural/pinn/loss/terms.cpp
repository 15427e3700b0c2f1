#include "solvers/neural/pinn/loss/terms.h"

#include <algorithm>

#include "engine/graph/calculus.h"
#include "engine/graph/node.h"
#include "engine/graph/symbols.h"
#include "engine/table.h"
#include "solvers/problem/places.h"
#include "solvers/problem/residuals.h"

namespace biritz::pinn {
namespace {

bool reads_time(const Pde& pde, const Expr& expression) {
  return pde.has_time && std::ranges::any_of(topological_order({expression}), [&](const Expr& e) {
           return e.node().op == Op::input && e.node().index == pde.space;
         });
}

bool share_points(const Constraint& a, const Constraint& b) {
  const bool have_same_part =
      &a.where.node() == &b.where.node() || (a.where.constant() && b.where.constant());
  return a.place == b.place && a.parts == b.parts && a.at == b.at && have_same_part;
}

PointGroup site_of(const Problem& problem, const Constraint& constraint) {
  const Pde& pde = problem.pde;
  PointGroup site{constraint.place, sampler_of(problem, constraint),
                  static_cast<int>(pde.inputs.size())};
  if (site.place == Place::boundary || site.place == Place::start) --site.dimension;
  if (site.place == Place::point) site.dimension -= pde.space;
  if (site.place != Place::boundary) return site;
  site.share = 0;
  for (const int part : constraint.parts) site.share += problem.domain.parts()[part].share;
  return site;
}

/// For each field, the highest order in t that an equation or a condition reads.
std::vector<int> orders_in_time(const Pde& pde) {
  std::vector<int> orders(pde.fields.size());
  for (const Constraint& constraint : pde.constraints) {
    for (const Dependence& read : dependences(pde, constraint.residual)) {
      const auto order = static_cast<int>(std::ranges::count(read.derivative.axes, pde.space));
      orders[read.field] = std::max(orders[read.field], order);
    }
  }
  return orders;
}

class TermCollector {
 public:
  TermCollector(Problem problem, Span span) : problem_(std::move(problem)), terms_{.span = span} {
    problem_.pde.inputs = inputs_within(problem_.pde, span);
    site_for({.place = Place::inside});
  }

  void add(Constraint constraint, std::optional<int> origin) {
    // Such a part may be empty within this span, and then no point could be drawn on it.
    if (reads_time(pde(), constraint.where)) {
      constraint.residual = select(constraint.where, constraint.residual, 0.0);
      constraint.where = 1.0;
    }
    terms_.list.push_back({constraint.name, constraint.residual, site_for(constraint), origin});
  }

  void add(const Measurements& samples, int origin) {
    const int width = static_cast<int>(pde().inputs.size());
    std::vector<double> rows;
    auto point = samples.points.begin();
    for (const double measured : samples.values) {
      rows.insert(rows.end(), point, point + width);
      rows.push_back(measured);
      point += width;
    }
    const Table table(std::move(rows), width + 1);
    PointGroup site{.place = Place::point, .rows = table.rows()};
    for (int axis = 0; axis < width; ++axis) site.sampler.position.push_back(table.column(axis));
    terms_.list.push_back({samples.name, unknown(samples.field) - table.column(width),
                           static_cast<int>(terms_.sites.size()), origin,
                           samples.noise.value_or(0)});
    terms_.sites.push_back(std::move(site));
    places_.emplace_back();
  }

  void join(const TimeWindow& before) {
    terms_.frozen = before.weights;
    const std::vector<int> orders = orders_in_time(pde());
    for (int field = 0; field < std::ssize(orders); ++field) {
      Expr jump = unknown(field) - stop_gradient(before.ansatz.fields[field]);
      for (int order = 0; order < orders[field]; ++order) {
        if (order > 0) jump = derivative(jump, pde().space);
        add({.name = "the joint between two windows", .place = Place::start, .residual = jump}, {});
      }
    }
  }

  Terms take() && { return std::move(terms_); }

 private:
  [[nodiscard]] const Pde& pde() const { return problem_.pde; }
  [[nodiscard]] Expr unknown(int field) const {
    return symbol(pde().fields[field].name, pde().fields[field].inputs);
  }

  int site_for(const Constraint& constraint) {
    for (int site = 0; site < std::ssize(places_); ++site) {
      if (places_[site] && share_points(*places_[site], constraint)) return site;
    }
    places_.emplace_back(constraint);
    terms_.sites.push_back(site_of(problem_, constraint));
    return static_cast<int>(places_.size()) - 1;
  }

  Problem problem_;  ///< Confined to the span.
  Terms terms_;
  std::vector<std::optional<Constraint>> places_;  ///< The first at each site, but for data.
};

}  // namespace

PointSet PointGroup::points(std::int64_t count) const {
  return rows > 0 ? sampler.points(rows) : sampler.points(count).spread_evenly();
}

Expr PointGroup::bound(const Pde& pde, const Expr& expression, const Ansatz& ansatz) const {
  const Expr of_inputs = ansatz.put_into(pde, expression);
  return place == Place::boundary ? with_normal(of_inputs, sampler.normal) : of_inputs;
}

Weights Terms::with_frozen(Weights trained) const {
  trained.networks.insert(trained.networks.end(), frozen.networks.begin(), frozen.networks.end());
  trained.parameters.insert(trained.parameters.end(), frozen.parameters.begin(),
                            frozen.parameters.end());
  return trained;
}

Terms terms_on(const Problem& problem, Span span, const std::optional<TimeWindow>& before) {
  TermCollector collector(problem, span);
  int origin = 0;
  for (const Constraint& constraint : problem.pde.constraints) {
    if (!before || constraint.place != Place::start) collector.add(constraint, origin);
    ++origin;
  }
  for (const Measurements& samples : problem.pde.data) collector.add(samples, origin++);
  if (before) collector.join(*before);
  return std::move(collector).take();
}

bool fits_function_to_noise(const Pde& pde) {
  return std::ssize(pde.fields) >
             std::ranges::count(pde.constraints, Place::inside, &Constraint::place) &&
         std::ranges::any_of(pde.data, [](const Measurements& data) { return data.noise > 0; });
}

}  // namespace biritz::pinn
