#include "engine/cuda/layered_path.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/cuda/packing.h"
#include "engine/cuda/program_source.h"
#include "engine/cuda/schedule.h"

namespace biritz::cuda {
namespace {

/// In the order of `Rule`.
constexpr std::array kRuleKernels{"biritz_coordinates", "biritz_forward",         "biritz_emit",
                                  "biritz_unit",        "biritz_gradient",        "biritz_seed",
                                  "biritz_tangent",     "biritz_tangent_adjoint", "biritz_adjoint"};
static_assert(kRuleKernels.size() == static_cast<std::size_t>(Rule::seeds_program));

/// Where a stage keeps what in the workspace, in rows of one number for each point. The table is
/// at the start.
struct StageLayout {
  Schedule schedule;
  std::size_t product = 0;
  std::vector<std::size_t> arrays;
  std::size_t rows = 0;
};

StageLayout lay_out(const Plan& plan, const Term& term, const Stage& stage) {
  StageLayout layout{.schedule = make_schedule(plan, term, stage, false)};
  layout.rows = layout.product = layout.schedule.table_rows;
  for (const Phase& phase : layout.schedule.phases) {
    const std::size_t features = phase.operation.features;
    layout.rows = std::max(layout.rows, layout.product + features * phase.operation.streams.count);
  }
  std::vector<Lease> leases;
  leases.reserve(layout.schedule.arrays.size());
  for (const Array& array : layout.schedule.arrays) {
    leases.push_back(
        {static_cast<std::size_t>(array.features) * array.streams, array.written, array.last_read});
  }
  const Packing packing = pack(leases);
  for (const std::size_t offset : packing.offsets) layout.arrays.push_back(layout.rows + offset);
  layout.rows += packing.size;
  return layout;
}

std::size_t rows_for(const Plan& plan, const Term& term) {
  std::size_t rows = term.row_count;
  for (const Stage& stage : term.stages) rows = std::max(rows, lay_out(plan, term, stage).rows);
  return rows;
}

std::string loss_source(const Plan& plan, DataType type) {
  std::string body;
  const auto add_kernel = [&](const char* kind, const std::string& name, const Program& program) {
    body += program_source(name, program);
    body += fmt::format(
        "BIRITZ_KERNEL(biritz_{0}, kPlainThreads, TableArguments) {{\n"
        "  layered_{1}<{0}, {2}>(arguments);\n}}\n",
        name, kind, name_in_source(type));
  };
  for (std::size_t i = 0; i < plan.terms.size(); ++i) {
    const Term& term = plan.terms[i];
    add_kernel("loss", fmt::format("loss_term{}", i), term.integrand);
    for (std::size_t stage = 0; stage < term.stages.size(); ++stage) {
      add_kernel("seeds", fmt::format("seeds_term{}_stage{}", i, stage), term.stages[stage].seeds);
    }
  }
  return source_file("table.cuh", body);
}

int whole_warps(int points) { return divide_up(points, kWarpSize) * kWarpSize; }

class LayeredPath final : public Path {
 public:
  explicit LayeredPath(const PathContext& context) : context_(context), runtime_(context.runtime) {
    runtime_.prepare_gemm();
    const std::string source = fmt::format("using Real = {};\n", name_in_source(context.type)) +
                               source_file("layered.cuh", "");
    for (const char* name : kRuleKernels) rule_kernels_.push_back(kernel(source, name));
    load_kernel_ = kernel(source, "biritz_load_samples");
    adam_kernel_ = kernel(source, "biritz_adam");

    const std::string losses = loss_source(context.plan, context.type);
    std::size_t numbers = 0;
    int most_points = 0;
    for (int index = 0; index < std::ssize(context.plan.terms); ++index) {
      const int points = whole_warps(context.sampling.samples(index, 0).capacity);
      terms_.push_back(prepare_term(index, losses));
      loss_count_ += points / kWarpSize;
      numbers = std::max(numbers, rows_for(context.plan, context.plan.terms[index]) * points);
      most_points = std::max(most_points, points);
    }
    workspace_ = runtime_.allocate(numbers * size_of(context.type));
    gradient_ = runtime_.allocate(context.plan.parameter_count * size_of(context.type));
    losses_ = runtime_.allocate(loss_count_ * sizeof(double));
    ones_ = upload_numbers(std::vector<double>(most_points, 1));
    for (const PlannedNetwork& network : context.plan.networks) {
      frequencies_.push_back(upload_numbers(network.shape.frequencies));
    }
  }

  [[nodiscard]] std::string name() const override {
    return context_.type == DataType::fp32 ? "cuda-layered-fp32" : "cuda-layered-fp64";
  }

  void add_chunk(int chunk) override {
    for (int index = 0; index < std::ssize(terms_); ++index) {
      const PreparedTerm& term = terms_[index];
      const Samples samples = context_.sampling.samples(index, chunk);
      if (samples.count == 0) continue;
      const TableArguments table{
          .clock = context_.clock,
          .samples = samples,
          .table = workspace_.get(),
          .points = whole_warps(samples.count),
          .first_seed_row = context_.plan.terms[index].row_count,
          .loss = {static_cast<double*>(losses_.get()) + term.first_loss, chunk > 0}};
      launch_on_table(load_kernel_, table);
      for (const PreparedStage& stage : term.stages) {
        for (std::size_t i = 0; i < stage.layout.schedule.phases.size(); ++i)
          run_phase(stage, i, table);
      }
      launch_on_table(term.loss, table);
    }
  }

  void end_step(const Optimizer& optimizer) override {
    const auto count = static_cast<long long>(context_.plan.parameter_count);
    runtime_.launch({adam_kernel_, count / kPlainThreads + 1},
                    AdamArguments{context_.clock, optimizer, gradient_.get(), count});
  }

  [[nodiscard]] std::vector<double> loss_sums() const override {
    return runtime_.download<double>(losses_, loss_count_);
  }

 private:
  struct PreparedStage {
    StageLayout layout;
    Kernel seeds;
    std::vector<Memory> hessians;  ///< By phase.
  };

  struct PreparedTerm {
    std::vector<PreparedStage> stages;
    Kernel loss;
    std::size_t first_loss = 0;
  };

  Kernel kernel(const std::string& source, const std::string& name) {
    return runtime_.kernel(source, name, kPlainThreads, 0);
  }

  PreparedTerm prepare_term(int index, const std::string& source) {
    const Term& term = context_.plan.terms[index];
    PreparedTerm prepared{.loss = kernel(source, fmt::format("biritz_loss_term{}", index)),
                          .first_loss = loss_count_};
    for (std::size_t i = 0; i < term.stages.size(); ++i) {
      PreparedStage stage{
          .layout = lay_out(context_.plan, term, term.stages[i]),
          .seeds = kernel(source, fmt::format("biritz_seeds_term{}_stage{}", index, i))};
      for (const Phase& phase : stage.layout.schedule.phases) {
        stage.hessians.push_back(runtime_.upload(phase.hessian));
      }
      prepared.stages.push_back(std::move(stage));
    }
    return prepared;
  }

  Memory upload_numbers(const std::vector<double>& values) {
    if (context_.type == DataType::fp64) return runtime_.upload(values);
    return runtime_.upload(std::vector<float>(values.begin(), values.end()));
  }

  [[nodiscard]] void* at(void* numbers, std::size_t index) const {
    return static_cast<std::byte*>(numbers) + index * size_of(context_.type);
  }

  void launch_on_table(const Kernel& table_kernel, const TableArguments& table) {
    runtime_.launch({table_kernel, divide_up(table.points, kPlainThreads)}, table);
  }

  void run_phase(const PreparedStage& stage, std::size_t index, const TableArguments& table) {
    const Phase& phase = stage.layout.schedule.phases[index];
    const Operation& operation = phase.operation;
    if (operation.rule == Rule::seeds_program) return launch_on_table(stage.seeds, table);

    const PlannedNetwork& network = context_.plan.networks[operation.network];
    const LayerShape& layer = network.shape.layers[phase.layer];
    void* const parameters = at(context_.optimizer.parameters, network.first_parameter);
    RuleArguments arguments{.operation = operation,
                            .points = table.points,
                            .product = at(table.table, stage.layout.product * table.points),
                            .table = table.table,
                            .biases = at(parameters, layer.biases),
                            .frequencies = frequencies_[operation.network].get(),
                            .hessian = static_cast<const StreamPair*>(stage.hessians[index].get())};
    for (int role = 0; role < kRoleCount; ++role) {
      const int array = phase.arrays[role];
      if (array == kNoArray) continue;
      arguments.arrays[role] = {at(table.table, stage.layout.arrays[array] * table.points),
                                stage.layout.schedule.arrays[array].streams};
    }

    // A Fourier layer's cosines and sines share their weights, so each takes a product of its own.
    for (int feature = 0; feature < layer.outputs(); feature += layer.units) {
      if (operation.rule == Rule::weight_gradient) {
        add_weight_gradient(arguments, layer, feature,
                            at(gradient_.get(), network.first_parameter));
      } else if (operation.product != Product::none) {
        multiply(arguments, layer, feature, at(parameters, layer.weights));
      }
    }
    if (operation.rule == Rule::weight_gradient) return;
    runtime_.launch({rule_kernels_[static_cast<int>(operation.rule)],
                     1LL * operation.features * divide_up(table.points, kPlainThreads)},
                    arguments);
  }

  /// An array from this feature on, with a column for each stream of each point.
  [[nodiscard]] MatrixView view(LayeredArray array, int points, int feature = 0) const {
    const int columns = array.streams * points;
    return {at(array.numbers, static_cast<std::size_t>(feature) * columns), columns};
  }

  void multiply(const RuleArguments& arguments, const LayerShape& layer, int feature,
                void* weights) {
    const bool forward = arguments.operation.product == Product::forward;
    const LayeredArray operand = arguments.arrays[Role::operand];
    runtime_.gemm({.type = context_.type,
                   .rows = forward ? layer.units : layer.inputs,
                   .columns = operand.streams * arguments.points,
                   .depth = forward ? layer.inputs : layer.units,
                   .left = {weights, layer.units, forward},
                   .right = view(operand, arguments.points, forward ? 0 : feature),
                   .result = view({arguments.product, operand.streams}, arguments.points,
                                  forward ? feature : 0),
                   .add = !forward && feature > 0});
  }

  void add_weight_gradient(const RuleArguments& arguments, const LayerShape& layer, int feature,
                           void* gradient) {
    const int points = arguments.points;
    const auto add = [&](MatrixView left, int rows, Role right, std::size_t first) {
      MatrixView transposed = view(arguments.arrays[right], points, feature);
      transposed.transposed = true;
      runtime_.gemm({.type = context_.type,
                     .rows = rows,
                     .columns = layer.units,
                     .depth = left.row_stride,
                     .left = left,
                     .right = transposed,
                     .result = {at(gradient, first), layer.units},
                     .add = true});
    };
    add({ones_.get(), points}, 1, Role::adjoints, layer.biases);
    add(view(arguments.arrays[Role::inputs], points), layer.inputs, Role::adjoints, layer.weights);
    if (arguments.arrays[Role::tangents].numbers != nullptr) {
      add(view(arguments.arrays[Role::tangents], points), layer.inputs, Role::deltas,
          layer.weights);
    }
  }

  PathContext context_;
  Runtime& runtime_;
  std::vector<Kernel> rule_kernels_;
  Kernel load_kernel_;
  Kernel adam_kernel_;
  std::vector<PreparedTerm> terms_;
  std::vector<Memory> frequencies_;
  Memory workspace_;
  Memory gradient_;
  Memory ones_;
  Memory losses_;
  std::size_t loss_count_ = 0;
};

}  // namespace

double layered_step_bytes(const Plan& plan, DataType type) {
  double numbers = 0;
  for (const Term& term : plan.terms) {
    numbers = std::max(numbers, static_cast<double>(term.count) * rows_for(plan, term));
  }
  return numbers * size_of(type);
}

std::unique_ptr<Path> make_layered_path(const PathContext& context) {
  return std::make_unique<LayeredPath>(context);
}

}  // namespace biritz::cuda
