#include "python/evaluation.h"

#include <algorithm>

#include "engine/machine/parallel.h"
#include "solvers/fields/field_evaluator.h"

namespace biritz::python {
namespace {

constexpr std::size_t kLeastBatch = 256;

/// Batches of one size, as many for each thread, so that all finish together.
std::size_t even_batch_size(std::size_t points, std::size_t largest, int threads) {
  const std::size_t rounds = 1 + points / (largest * threads);
  return std::max(std::min(kLeastBatch, largest), 1 + points / (rounds * threads));
}

}  // namespace

ColumnArrays evaluate_fields(const Model& model, std::span<const double> points,
                             const std::vector<std::string>& fields, int threads) {
  const FieldEvaluator evaluate(model.problem, *model.solution,
                                read_field_names(fields, model.problem, *model.solution, "fields"));
  const std::size_t dimension = model.problem.input_count();
  const std::size_t count = points.size() / dimension;
  ColumnArrays table;
  for (const Column& column : evaluate({}, 1)) table.names.push_back(column.name);
  table.values = std::make_unique_for_overwrite<double[]>(table.names.size() * count);

  const std::size_t size = even_batch_size(count, evaluate.batch_size(), resolve_threads(threads));
  run_in_parallel((count + size - 1) / size, threads, [&](std::size_t batch) {
    const std::size_t first = batch * size;
    const SampledFields samples = evaluate.sample(
        points.subspan(first * dimension, std::min(size, count - first) * dimension));
    for (std::size_t i = 0; i < samples.columns.size(); ++i) {
      std::ranges::copy(samples.columns[i].values, &table.values[i * count + first]);
    }
  });
  return table;
}

}  // namespace biritz::python
