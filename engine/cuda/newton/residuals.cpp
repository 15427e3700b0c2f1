#include "engine/cuda/newton/residuals.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/cuda/algebra.h"
#include "engine/cuda/cuda.h"
#include "engine/cuda/phases/layered_terms.h"
#include "engine/cuda/phases/sampling.h"
#include "engine/cuda/start_up_check.h"

namespace biritz::cuda {
namespace {

using newton::PointRange;

constexpr const char* kChecking = "biritz start-up check";

/// A block of the Jacobian takes one of this many parts of the device's memory. Each network of a
/// chain may hold two blocks, beside its square matrices.
constexpr std::size_t kBlocksInMemory = 16;

/// For each term, the points in one of the nearly equal chunks that fit the workspace.
std::vector<int> fitting_chunks(const Plan& plan, const Limits& limits) {
  std::vector<int> capacities;
  for (const PlannedTerm& term : plan.terms) {
    const std::size_t rows = layered_rows(plan, term) + term.sampler.rows.outputs.size();
    const std::int64_t most = std::max<std::int64_t>(
        kWarpSize, static_cast<std::int64_t>(limits.workspace_bytes / sizeof(double) / rows));
    capacities.push_back(static_cast<int>(divide_up(term.count, divide_up(term.count, most))));
  }
  return capacities;
}

/// Launches work one kernel at a time, and as a graph once the same work comes twice in a row. A
/// small net's kernels take less time to run than to launch.
class Replay {
 public:
  /// The points, and the place for the result.
  using Request =
      std::tuple<std::int64_t, std::int64_t, const double*, const double*, std::int64_t>;

  /// The same request must mean the same work.
  void run(Runtime& runtime, const Request& request, const Runtime::Work& work) {
    if (std::exchange(latest_, request) != request) {
      graph_ = nullptr;
      return work();
    }
    if (!graph_) graph_ = runtime.record(work);
    graph_();
  }

 private:
  Request latest_;
  Runtime::Work graph_;
};

class CudaResiduals final : public newton::Residuals {
 public:
  CudaResiduals(std::shared_ptr<Runtime> runtime, const newton::ResidualPlan& group,
                std::uint64_t seed, bool eager)
      : runtime_(std::move(runtime)),
        plan_(group.plan),
        unknowns_(group.unknowns),

        eager_(eager),
        capacities_(fitting_chunks(plan_, runtime_->limits())),
        clock_(runtime_->allocate(sizeof(Clock))),
        parameters_(runtime_->zeros(plan_.parameter_count)),
        layers_(*runtime_, plan_, DataType::fp64, parameters_.address(), capacities_,
                LayeredTerms::Result::values),
        jacobian_kernel_(newton_kernel(*runtime_, "biritz_jacobian")),
        fill_kernel_(newton_kernel(*runtime_, "biritz_fill")) {
    const std::string source = sampler_source(plan_, DataType::fp64);
    for (std::size_t i = 0; i < plan_.terms.size(); ++i) {
      const std::size_t rows = plan_.terms[i].sampler.rows.outputs.size();
      terms_.push_back({.sampler = {*runtime_, source, plan_, i, seed, tables_},
                        .samples = runtime_->zeros(rows * capacities_[i])});
    }
  }

  void draw(std::int64_t step) override {
    tables_.refresh();
    const Clock time{.next = step, .running = step};
    runtime_->copy(clock(), &time, sizeof time);
    for (int term = 0; term < std::ssize(terms_); ++term) {
      if (is_kept(term)) draw_chunk({term, 0, capacities_[term]});
    }
  }

  void set_parameters(std::span<const double> parameters) override {
    runtime_->copy(parameters_.address(), parameters.data(), parameters_.bytes());
  }

  void evaluate(PointRange points, double* values) override {
    for_each_chunk("biritz residuals", points, [&](PointRange chunk, std::int64_t offset) {
      const TableArguments table = table_of(chunk);
      enqueue(terms_[chunk.term].evaluation, {chunk.first, chunk.count, {}, {}, 0}, [&] {
        load(chunk, table);
        layers_.run_forward(chunk.term, table);
        layers_.run_integrand(chunk.term, table);
      });
      for (std::int64_t output = 0; output < plan_.terms[chunk.term].outputs(); ++output) {
        const std::int64_t first = (table.first_cotangent_row + output) * table.points;
        runtime_->copy(values + output * points.count + offset,
                       static_cast<const double*>(table.table) + first,
                       chunk.count * sizeof(double));
      }
    });
  }

  void differentiate(PointRange points, MatrixView jacobian) override {
    for_each_chunk("biritz Jacobian", points, [&](PointRange chunk, std::int64_t offset) {
      std::vector<MatrixView> rows(plan_.terms[chunk.term].outputs());
      for (std::int64_t output = 0; output < std::ssize(rows); ++output) {
        rows[output] = jacobian.part(output * points.count + offset, 0,
                                     static_cast<int>(chunk.count), jacobian.columns);
      }
      // The first and the last output's rows settle where the others' are.
      const Replay::Request request{chunk.first, chunk.count, rows.front().data, rows.back().data,
                                    jacobian.stride};
      enqueue(terms_[chunk.term].differentiation, request, [&] { write_rows(chunk, rows); });
    });
  }

 private:
  struct TermState {
    TermSampler sampler;
    Tensor samples;  ///< One chunk.
    Replay evaluation;
    Replay differentiation;
  };

  [[nodiscard]] Clock* clock() const { return static_cast<Clock*>(clock_.get()); }

  /// A term of one chunk is drawn once for all its uses. A larger one is drawn anew for each.
  [[nodiscard]] bool is_kept(int term) const {
    return capacities_[term] == plan_.terms[term].count;
  }

  template <class Work>
  void for_each_chunk(const char* name, PointRange points, const Work& work) {
    const std::int64_t capacity = capacities_[points.term];
    runtime_->annotate(name, [&] {
      for (std::int64_t offset = 0; offset < points.count; offset += capacity) {
        work({points.term, points.first + offset, std::min(capacity, points.count - offset)},
             offset);
      }
    });
  }

  void enqueue(Replay& replay, const Replay::Request& request, const Runtime::Work& work) {
    if (eager_) return work();
    replay.run(*runtime_, request, work);
  }

  [[nodiscard]] Samples samples_of(PointRange chunk) const {
    return {.numbers = terms_[chunk.term].samples.address(is_kept(chunk.term) ? chunk.first : 0),
            .steps = 1,
            .rows = static_cast<int>(plan_.terms[chunk.term].sampler.rows.outputs.size()),
            .capacity = capacities_[chunk.term],
            .count = static_cast<int>(chunk.count),
            .weight = 1};
  }

  [[nodiscard]] TableArguments table_of(PointRange chunk) const {
    return layers_.table(chunk.term, samples_of(chunk), clock());
  }

  void draw_chunk(PointRange chunk) const {
    terms_[chunk.term].sampler.draw(clock(), samples_of(chunk), chunk.first, 1);
  }

  void load(PointRange chunk, const TableArguments& table) const {
    if (!is_kept(chunk.term)) draw_chunk(chunk);
    layers_.load(table);
  }

  /// `rows` are by output.
  void write_rows(PointRange chunk, const std::vector<MatrixView>& rows) const {
    const TableArguments table = table_of(chunk);
    load(chunk, table);
    std::vector layers_written(rows.size(), std::vector<int>(plan_.networks.size()));
    layers_.run_both_ways(
        chunk.term, table,
        [&](const PlannedNetwork& network, const Phase& phase, const RuleArguments& factors) {
          write_layer(rows[phase.output], layers_written[phase.output], network, phase.layer,
                      factors);
        });
    for (std::size_t i = 0; i < rows.size(); ++i) clear_other_networks(layers_written[i], rows[i]);
  }

  void write_layer(MatrixView rows, std::vector<int>& layers_written, const PlannedNetwork& network,
                   int index, const RuleArguments& factors) const {
    const LayerShape& layer = network.shape.layers[index];
    const JacobianArguments arguments{
        .factors = factors,
        .count = rows.rows,
        .inputs = layer.inputs,
        .units = layer.units,
        .has_unit_vectors = has_unit_vectors(factors.operation.streams, network.shape, index),
        .add = layers_written[factors.operation.network]++ >= std::ssize(network.shape.layers),
        .columns = rows.data + (network.first_parameter + layer.weights) * rows.stride,
        .stride = rows.stride};
    runtime_->launch(
        {jacobian_kernel_, 1LL * arguments.tiles() * divide_up(rows.rows, kPlainThreads)},
        arguments);
  }

  void clear_other_networks(const std::vector<int>& layers_written, MatrixView rows) const {
    for (std::size_t i = 0; i < layers_written.size(); ++i) {
      const PlannedNetwork& network = plan_.networks[i];
      if (layers_written[i] > 0 || network.first_parameter >= unknowns_) continue;
      runtime_->launch({fill_kernel_, static_cast<long long>(network.shape.parameter_count())},
                       FillArguments{.to = rows.data + network.first_parameter * rows.stride,
                                     .to_stride = rows.stride,
                                     .rows = rows.rows});
    }
  }

  std::shared_ptr<Runtime> runtime_;
  Plan plan_;
  std::size_t unknowns_;

  bool eager_;
  std::vector<int> capacities_;
  Memory clock_;
  Tensor parameters_;
  DeviceTables tables_{*runtime_};
  LayeredTerms layers_;
  Kernel jacobian_kernel_;
  Kernel fill_kernel_;
  std::vector<TermState> terms_;
};

std::unique_ptr<newton::Residuals> checked_residuals(const std::shared_ptr<Runtime>& runtime,
                                                     const newton::ResidualPlan& plan,
                                                     std::uint64_t seed, bool eager) {
  auto residuals = make_residuals(runtime, plan, seed, eager);
  runtime->annotate(kChecking, [&] { check_residuals(*runtime, *residuals, plan, seed); });
  return residuals;
}

}  // namespace

std::unique_ptr<newton::Residuals> make_checked_residuals(int device,
                                                          const newton::ResidualPlan& plan,
                                                          std::uint64_t seed) {
  return checked_residuals(open_gpu(device), plan, seed, false);
}

std::unique_ptr<newton::Residuals> make_residuals(std::shared_ptr<Runtime> runtime,
                                                  const newton::ResidualPlan& plan,
                                                  std::uint64_t seed, bool eager) {
  std::vector<std::string> sources =
      LayeredTerms::sources(plan.plan, DataType::fp64, LayeredTerms::Result::values);
  sources.push_back(sampler_source(plan.plan, DataType::fp64));
  compile_side_by_side(sources, runtime->limits().architecture);
  return std::make_unique<CudaResiduals>(std::move(runtime), plan, seed, eager);
}

newton::NewtonBackend make_newton_backend_on(const std::shared_ptr<Runtime>& runtime, bool eager) {
  const std::shared_ptr<Algebra> algebra = make_algebra(runtime);
  runtime->annotate(kChecking, [&] { check_algebra(*algebra); });
  const auto prepare = [=](const newton::ResidualPlan& plan, std::uint64_t seed) {
    return checked_residuals(runtime, plan, seed, eager);
  };
  // The libraries' interfaces count in 32 bits.
  const std::size_t block_size =
      std::min<std::size_t>(runtime->limits().memory_bytes / kBlocksInMemory / sizeof(double),
                            std::numeric_limits<int>::max());
  return {algebra, block_size, prepare};
}

newton::NewtonBackend make_newton_backend(int device, bool eager) {
  return make_newton_backend_on(open_gpu(device), eager);
}

}  // namespace biritz::cuda
