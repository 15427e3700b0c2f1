#include "engine/plan/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <span>
#include <stdexcept>
#include <utility>

#include "engine/graph/autograd.h"
#include "engine/graph/lower.h"
#include "engine/graph/node.h"
#include "engine/plan/jets.h"
#include "engine/plan/table_layout.h"

namespace biritz {
namespace {

/// By output, and then by row of the table.
using Cotangents = std::vector<ExprVector>;

Cotangents cotangents_of(const TableLayout& table) {
  Cotangents cotangents;
  for (const Expr& output : table.outputs)
    cotangents.push_back(reverse_gradient(output, table.row_count));
  return cotangents;
}

ExprVector rows_of(const NetworkUse& use, std::span<const ExprVector> cotangents) {
  ExprVector rows;
  for (const ExprVector& by_row : cotangents) {
    std::copy_n(by_row.begin() + use.first_row, use.jet.rows(), std::back_inserter(rows));
  }
  return rows;
}

/// For each use, the uses that must have run forward before its adjoint can start: itself, those
/// that its cotangents read, and so on.
std::vector<std::set<int>> prerequisites(const std::vector<NetworkUse>& uses,
                                         const Cotangents& cotangents) {
  const int count = static_cast<int>(uses.size());
  std::vector<std::set<int>> needs(count);
  for (int user = 0; user < count; ++user) {
    needs[user].insert(user);
    for (const Expr& part : topological_order(rows_of(uses[user], cotangents))) {
      if (part.node().op != Op::input) continue;
      const auto after =
          std::ranges::upper_bound(uses, part.node().index, {}, &NetworkUse::first_row);
      if (after != uses.begin()) needs[user].insert(static_cast<int>(after - uses.begin()) - 1);
    }
  }
  for (int via = 0; via < count; ++via) {
    const std::set<int> further = needs[via];
    for (std::set<int>& need : needs) {
      if (need.contains(via)) need.insert(further.begin(), further.end());
    }
  }
  return needs;
}

/// Sorts the uses into the order in which they run, and returns the size of each stage. Uses with
/// equal prerequisites need each other, so they share a stage.
std::vector<int> sort_into_stages(std::vector<NetworkUse>& uses, const Cotangents& cotangents) {
  const std::vector<std::set<int>> needs = prerequisites(uses, cotangents);
  std::set<std::pair<std::size_t, std::set<int>>> stages;
  for (const std::set<int>& need : needs) stages.emplace(need.size(), need);
  std::vector<NetworkUse> sorted;
  std::vector<int> sizes;
  for (const auto& stage : stages) {
    sizes.push_back(static_cast<int>(std::ranges::count(needs, stage.second)));
    for (std::size_t i = 0; i < uses.size(); ++i) {
      if (needs[i] == stage.second) sorted.push_back(uses[i]);
    }
  }
  uses = std::move(sorted);
  return sizes;
}

Stage make_stage(std::vector<NetworkUse> uses, const Cotangents& cotangents) {
  Stage stage{.uses = std::move(uses)};
  ExprVector rows;
  for (int output = 0; output < std::ssize(cotangents); ++output) {
    for (int use = 0; use < std::ssize(stage.uses); ++use) {
      const ExprVector own = rows_of(stage.uses[use], {&cotangents[output], 1});
      if (std::ranges::all_of(own, &Expr::is_zero)) continue;
      stage.uses[use].trained = true;
      stage.adjoints.push_back({output, use});
      rows.insert(rows.end(), own.begin(), own.end());
    }
  }
  stage.cotangents = lower(rows);
  return stage;
}

void require_a_row_for_each_point(const Program& program, const PointSet& points) {
  for (const Instruction& instruction : program.code) {
    if (instruction.op != Op::column) continue;
    const TableContents& table = *program.contents[instruction.index];
    const std::int64_t rows = std::ssize(table.values) / table.columns;
    if (rows == points.count()) continue;
    throw std::invalid_argument(fmt::format(
        "a column of a table of {} rows is read on a set of {} points", rows, points.count()));
  }
}

double multiply_adds_per_point(const NetworkShape& shape, const NetworkUse& use) {
  const auto size = [](const LayerShape& layer) { return 1.0 * layer.inputs * layer.units; };
  const double first = size(shape.layers.front());
  double later = -first;
  for (const LayerShape& layer : shape.layers) later += size(layer);

  // The first layer needs no adjoint of its input, and its derivative streams start from its
  // weights with no product.
  if (use.jet.scheme == JetScheme::gradient)
    return use.trained ? 5 * first + 6 * later : 2 * (first + later);
  const int streams = use.jet.rows();
  return use.trained ? 2 * first + 3 * streams * later : first + streams * later;
}

}  // namespace

SamplerPrograms make_sampler(const PointSet& points, const ExprVector& outputs) {
  SamplerPrograms sampler{.rows = lower(substitute(outputs, points.position()))};
  if (points.accept().constant().value_or(0) == 0) {
    sampler.accept = lower({substitute(points.accept(), points.position())});
    require_a_row_for_each_point(*sampler.accept, points);
  }
  require_a_row_for_each_point(sampler.rows, points);
  return sampler;
}

PlannedTerm make_term(const ExprVector& outputs, const PointSet& points, unsigned series,
                      const std::vector<Network>& networks) {
  TableLayout table = lay_out_table(outputs, networks, points.dimension(), DataRows::all);
  PlannedTerm term{.series = series,
                   .count = points.count(),
                   .sampler = make_sampler(points, table.data),
                   .row_count = table.row_count};
  // The cotangents decide the order of the uses, and that order their rows: hence two rounds.
  const std::vector<int> sizes = sort_into_stages(table.uses, cotangents_of(table));
  table.reassign_rows();
  const Cotangents cotangents = cotangents_of(table);

  auto next = table.uses.begin();
  for (const int size : sizes) {
    term.stages.push_back(make_stage({next, next + size}, cotangents));
    next += size;
  }
  term.integrand = lower(table.outputs);
  return term;
}

Plan make_plan(const Loss& loss, const std::vector<Network>& networks) {
  Plan plan{.networks = plan_networks(networks)};
  for (const Network& network : networks) plan.parameter_count += network.shape().parameter_count();
  if (std::ranges::any_of(loss.terms, &Mean::is_squared))
    throw std::invalid_argument("only Gauss-Newton takes a squared mean");
  for (const PointSet& points : loss.point_sets()) {
    Expr integrand;
    for (const Mean& term : loss.terms) {
      if (term.points == points) integrand = integrand + term.integrand;
    }
    plan.terms.push_back(
        make_term({integrand}, points, points.series(plan.terms.size()), networks));
  }
  return plan;
}

bool has_use(const Plan& plan, const std::function<bool(const NetworkUse&)>& is_sought) {
  return std::ranges::any_of(plan.terms, [&](const PlannedTerm& term) {
    return std::ranges::any_of(term.stages, [&](const Stage& stage) {
      return std::ranges::any_of(stage.uses, is_sought);
    });
  });
}

double product_flops(const Plan& plan) {
  double flops = 0;
  for (const PlannedTerm& term : plan.terms) {
    for (const Stage& stage : term.stages) {
      for (const NetworkUse& use : stage.uses) {
        flops += 2 * static_cast<double>(term.count) *
                 multiply_adds_per_point(plan.networks[use.network].shape, use);
      }
    }
  }
  return flops;
}

}  // namespace biritz
