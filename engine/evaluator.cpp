#include "engine/evaluator.h"

#include <algorithm>
#include <stdexcept>
#include <variant>

#include "engine/graph/lower.h"
#include "engine/graph/node.h"
#include "engine/machine/parallel.h"
#include "engine/newton/newton_backend.h"
#include "engine/plan/jets.h"
#include "engine/plan/plan.h"
#include "engine/plan/random_series.h"
#include "engine/plan/table_layout.h"
#include "kernels/cpu/interpreter.h"
#include "kernels/cpu/network_pass.h"
#include "kernels/cpu/point_sampler.h"

namespace biritz {
namespace {

/// A whole number of panels on every target.
constexpr int kChunk = 384;

void store_by_point(cpu::Rows rows, int row_count, int count, double* to) {
  for (int point = 0; point < count; ++point) {
    for (int row = 0; row < row_count; ++row) *to++ = rows[row][point];
  }
}

/// Fills in the networks' rows of a table.
template <class T>
class JetFiller {
 public:
  JetFiller(const Weights& weights, const std::vector<NetworkUse>& uses) : uses_(uses) {
    const std::vector<PlannedNetwork> planned = plan_networks(weights.networks);
    const Tensor parameters = Tensor::from(weights.parameters, kDataTypeOf<T>);
    networks_.reserve(uses.size());  // The passes point into it.
    for (const NetworkUse& use : uses) {
      const PlannedNetwork& source = planned[use.network];
      cpu::PackedNetwork<T>& network = networks_.emplace_back(source.shape);
      network.pack(parameters.elements<T>().data() + source.first_parameter);
      passes_.push_back(cpu::NetworkPass<T>::make(network, use.jet, tile_));
    }
  }

  [[nodiscard]] Tensor make_workspace() const {
    std::size_t size = 0;
    for (const auto& pass : passes_) size = std::max(size, pass->workspace_size());
    return {{size}, kDataTypeOf<T>};
  }

  void fill(cpu::Rows table, int count, Tensor& workspace) const {
    for (std::size_t i = 0; i < passes_.size(); ++i) {
      for (int done = 0; done < count; done += tile_) {
        const cpu::Rows tile = table.from_point(done);
        passes_[i]->forward(tile, std::min(tile_, count - done), tile.from_row(uses_[i].first_row),
                            static_cast<T*>(workspace.data()));
      }
    }
  }

 private:
  /// With no weight gradient to compute, the smallest tile is the best.
  int tile_ = cpu::primitives<T>().panel_points;
  std::vector<NetworkUse> uses_;
  std::vector<cpu::PackedNetwork<T>> networks_;
  std::vector<std::unique_ptr<cpu::NetworkPass<T>>> passes_;
};

using AnyJetFiller = std::variant<JetFiller<float>, JetFiller<double>>;

AnyJetFiller make_filler(const Weights& weights, const std::vector<NetworkUse>& uses,
                         DataType type) {
  if (type == DataType::fp32) return JetFiller<float>(weights, uses);
  return JetFiller<double>(weights, uses);
}

void require_only_coordinates(const ExprVector& outputs, int dimension) {
  for (const Expr& part : topological_order(outputs)) {
    const Node& node = part.node();
    if (node.op == Op::uniform || node.op == Op::column ||
        (node.op == Op::input && node.index >= dimension)) {
      throw std::invalid_argument("an expression uses more than its points' coordinates");
    }
  }
}

}  // namespace

struct Evaluator::Compiled {
  int dimension;
  int row_count;
  cpu::Interpreter network_inputs;  ///< The rows after the coordinates.
  AnyJetFiller jets;
  cpu::Interpreter outputs;

  /// One thread's memory.
  struct Scratch {
    std::vector<double> numbers;  ///< The table, then the outputs, then the registers.
    Tensor activations;
  };

  [[nodiscard]] Scratch make_scratch() const {
    const std::size_t rows = row_count + outputs.output_count();
    return {std::vector<double>(rows * kChunk +
                                std::max(network_inputs.scratch_size(), outputs.scratch_size())),
            std::visit([](const auto& filler) { return filler.make_workspace(); }, jets)};
  }

  void run_chunk(const double* points, int count, double* result, Scratch& scratch) const {
    const cpu::Rows table{scratch.numbers.data(), kChunk};
    const cpu::Rows values = table.from_row(row_count);
    for (int point = 0; point < count; ++point) {
      for (int axis = 0; axis < dimension; ++axis) table[axis][point] = *points++;
    }
    double* registers = values[outputs.output_count()];
    network_inputs.run({.inputs = table}, count, table.from_row(dimension), registers);
    std::visit([&](const auto& filler) { filler.fill(table, count, scratch.activations); }, jets);
    outputs.run({.inputs = table}, count, values, registers);
    store_by_point(values, outputs.output_count(), count, result);
  }
};

Evaluator::Evaluator(const ExprVector& outputs, int dimension, const Weights& weights,
                     DataType type) {
  require_only_coordinates(outputs, dimension);
  check_weights(weights);
  const TableLayout table =
      lay_out_table(outputs, weights.networks, dimension, DataRows::network_inputs);
  const ExprVector inputs(table.data.begin() + dimension, table.data.end());
  require_only_coordinates(inputs, dimension);
  compiled_ = std::make_shared<const Compiled>(
      Compiled{dimension, table.row_count, cpu::Interpreter(lower(inputs)),
               make_filler(weights, table.uses, type), cpu::Interpreter(lower(table.outputs))});
}

std::vector<double> Evaluator::operator()(std::span<const double> points, int threads) const {
  const Compiled& compiled = *compiled_;
  const std::int64_t count = std::ssize(points) / compiled.dimension;
  const int output_count = compiled.outputs.output_count();
  std::vector<double> result(count * output_count);
  const std::int64_t chunks = (count + kChunk - 1) / kChunk;
  std::vector<Compiled::Scratch> scratch(
      std::clamp<std::int64_t>(chunks, 1, resolve_threads(threads)));
  std::ranges::generate(scratch, [&] { return compiled.make_scratch(); });
  run_in_parallel(chunks, static_cast<int>(scratch.size()), [&](std::int64_t chunk, int thread) {
    const std::int64_t first = chunk * kChunk;
    compiled.run_chunk(points.data() + first * compiled.dimension,
                       static_cast<int>(std::min<std::int64_t>(kChunk, count - first)),
                       result.data() + first * output_count, scratch[thread]);
  });
  return result;
}

std::vector<double> sample(const PointSet& points, const ExprVector& outputs, std::uint64_t seed,
                           std::optional<unsigned> term) {
  const SamplerPrograms programs = make_sampler(points, outputs);
  const cpu::PointSampler sampler(programs.accept, programs.rows);
  const int output_count = static_cast<int>(outputs.size());
  std::vector<double> result(points.count() * output_count);
  std::vector<double> scratch(outputs.size() * kChunk + sampler.scratch_size());
  const cpu::Rows rows{scratch.data(), kChunk};
  for (std::int64_t first = 0; first < points.count(); first += kChunk) {
    stop_point();
    const int count = static_cast<int>(std::min<std::int64_t>(kChunk, points.count() - first));
    sampler.run(
        {.seed = seed, .step = 0, .series = points.series(term.value_or(kOneOffSampleSeries))},
        first, count, rows, rows[output_count]);
    store_by_point(rows, output_count, count, result.data() + first * output_count);
  }
  return result;
}

std::vector<double> sample(const PointSet& points, const ExprVector& outputs,
                           const Weights& weights, std::uint64_t seed, int threads) {
  check_weights(weights);
  const newton::ResidualPlan plan =
      newton::plan_values(outputs, points, points.series(kOneOffSampleSeries), weights.networks);
  const auto values = newton::make_residuals(plan, seed, {}, threads);
  values->draw(0);
  values->set_parameters(weights.parameters);
  std::vector<double> by_output(points.count() * outputs.size());
  values->evaluate(plan.all_points(0), by_output.data());
  std::vector<double> by_point(by_output.size());
  store_by_point({by_output.data(), points.count()}, static_cast<int>(outputs.size()),
                 static_cast<int>(points.count()), by_point.data());
  return by_point;
}

}  // namespace biritz
