#include "engine/cuda/phases/layered_terms.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/cuda/phases/packing.h"
#include "engine/cuda/phases/program_source.h"

namespace biritz::cuda {
namespace {

/// In the order of `Rule`.
constexpr std::array kRuleKernels{
    "biritz_coordinates", "biritz_forward",          "biritz_emit",
    "biritz_unit",        "biritz_gradient",         "biritz_cotangent",
    "biritz_tangent",     "biritz_tangent_adjoint",  "biritz_adjoint",
    "biritz_inputs",      "biritz_composed_forward", "biritz_composed_adjoint"};
static_assert(kRuleKernels.size() == static_cast<std::size_t>(Rule::cotangents_program));

StageLayout lay_out(const Plan& plan, const PlannedTerm& term, const Stage& stage) {
  StageLayout layout{.pipeline = make_pipeline(plan, term, stage, false)};
  layout.rows = layout.product = layout.pipeline.table_rows;
  for (const Phase& phase : layout.pipeline.phases) {
    const std::size_t features = phase.operation.features;
    layout.rows = std::max(layout.rows, layout.product + features * phase.operation.streams.count);
  }
  std::vector<Lease> leases;
  leases.reserve(layout.pipeline.arrays.size());
  for (const Array& array : layout.pipeline.arrays) {
    leases.push_back(
        {static_cast<std::size_t>(array.features) * array.streams, array.written, array.last_read});
  }
  const Packing packing = pack(leases);
  for (const std::size_t offset : packing.offsets) layout.arrays.push_back(layout.rows + offset);
  layout.rows += packing.size;
  return layout;
}

Stage without_adjoints(const Stage& stage) {
  Stage forward{.uses = stage.uses};
  for (NetworkUse& use : forward.uses) use.trained = false;
  return forward;
}

std::string rules_source(DataType type) {
  return fmt::format("using Real = {};\n", name_in_source(type)) + source_file("layered.cuh", "");
}

std::string loss_source(const Plan& plan, DataType type, LayeredTerms::Result result) {
  std::string body;
  const auto add_kernel = [&](const char* kind, const std::string& name, const Program& program) {
    body += program_source(name, program);
    body += fmt::format(
        "BIRITZ_KERNEL(biritz_{0}, kPlainThreads, TableArguments) {{\n"
        "  layered_{1}<{0}, {2}>(arguments);\n}}\n",
        name, kind, name_in_source(type));
  };
  for (std::size_t i = 0; i < plan.terms.size(); ++i) {
    const PlannedTerm& term = plan.terms[i];
    add_kernel(result == LayeredTerms::Result::mean ? "loss" : "outputs",
               fmt::format("loss_term{}", i), term.integrand);
    for (std::size_t stage = 0; stage < term.stages.size(); ++stage) {
      add_kernel("outputs", fmt::format("cotangents_term{}_stage{}", i, stage),
                 term.stages[stage].cotangents);
    }
  }
  return source_file("table.cuh", body);
}

}  // namespace

std::size_t layered_rows(const Plan& plan, const PlannedTerm& term) {
  std::size_t rows = term.row_count + term.outputs();
  for (const Stage& stage : term.stages) rows = std::max(rows, lay_out(plan, term, stage).rows);
  return rows;
}

GemmOperand view_of(LayeredArray array, DataType type, int points, int feature) {
  const int columns = array.streams * points;
  return {number_at(array.numbers, type, static_cast<std::size_t>(feature) * columns), columns};
}

LayeredTerms::LayeredTerms(Runtime& runtime, const Plan& plan, DataType type, void* parameters,
                           const std::vector<int>& capacities, Result result)
    : runtime_(runtime), plan_(plan), type_(type), parameters_(parameters) {
  runtime.prepare_gemm();
  for (const char* name : kRuleKernels) rule_kernels_.push_back(kernel(name));
  load_kernel_ = kernel("biritz_load_samples");

  const std::string source = loss_source(plan, type, result);
  const auto generated = [&](const std::string& name) {
    return runtime.kernel(source, name, kPlainThreads, 0);
  };
  std::size_t numbers = 0;
  for (std::size_t index = 0; index < plan.terms.size(); ++index) {
    const PlannedTerm& term = plan.terms[index];
    PreparedTerm prepared{.integrand = generated(fmt::format("biritz_loss_term{}", index))};
    std::size_t rows = term.row_count + term.outputs();
    for (std::size_t i = 0; i < term.stages.size(); ++i) {
      prepared.forward.push_back(prepare(term, without_adjoints(term.stages[i]), {}));
      prepared.both_ways.push_back(
          prepare(term, term.stages[i],
                  generated(fmt::format("biritz_cotangents_term{}_stage{}", index, i))));
      rows = std::max({rows, prepared.forward[i].layout.rows, prepared.both_ways[i].layout.rows});
    }
    numbers = std::max(numbers, rows * whole_warps(capacities[index]));
    terms_.push_back(std::move(prepared));
  }
  workspace_ = runtime.zeros(numbers, type);
  for (const PlannedNetwork& network : plan.networks) {
    frequencies_.push_back(runtime.upload(network.shape.frequencies, type));
  }
}

std::vector<std::string> LayeredTerms::sources(const Plan& plan, DataType type, Result result) {
  return {rules_source(type), loss_source(plan, type, result)};
}

Kernel LayeredTerms::kernel(const std::string& name) const {
  return runtime_.kernel(rules_source(type_), name, kPlainThreads, 0);
}

TableArguments LayeredTerms::table(int term, const Samples& samples, Clock* clock) const {
  return {.clock = clock,
          .samples = samples,
          .table = workspace_.address(),
          .points = whole_warps(samples.count),
          .first_cotangent_row = plan_.terms[term].row_count};
}

void LayeredTerms::load(const TableArguments& table) const { launch_on_table(load_kernel_, table); }

void LayeredTerms::run_forward(int term, const TableArguments& table) const {
  run_stages(terms_[term].forward, table, {});
}

void LayeredTerms::run_both_ways(int term, const TableArguments& table,
                                 const FactorSink& sink) const {
  run_stages(terms_[term].both_ways, table, sink);
}

void LayeredTerms::run_integrand(int term, const TableArguments& table) const {
  launch_on_table(terms_[term].integrand, table);
}

LayeredTerms::PreparedStage LayeredTerms::prepare(const PlannedTerm& term, const Stage& stage,
                                                  std::optional<Kernel> cotangents) const {
  PreparedStage prepared{.layout = lay_out(plan_, term, stage), .cotangents = cotangents};
  for (const Phase& phase : prepared.layout.pipeline.phases) {
    prepared.tables.push_back({runtime_.upload(phase.hessian), runtime_.upload(phase.sources),
                               runtime_.upload(phase.products)});
  }
  return prepared;
}

void LayeredTerms::launch_on_table(const Kernel& table_kernel, const TableArguments& table) const {
  runtime_.launch({table_kernel, divide_up(table.points, kPlainThreads)}, table);
}

void LayeredTerms::run_stages(const std::vector<PreparedStage>& stages, const TableArguments& table,
                              const FactorSink& sink) const {
  for (const PreparedStage& stage : stages) {
    for (std::size_t i = 0; i < stage.layout.pipeline.phases.size(); ++i) {
      if (stage.layout.pipeline.phases[i].operation.rule != Rule::cotangents_program) {
        run_phase(stage, i, table, sink);
      } else if (stage.cotangents) {
        launch_on_table(*stage.cotangents, table);
      }
    }
  }
}

void LayeredTerms::run_phase(const PreparedStage& stage, std::size_t index,
                             const TableArguments& table, const FactorSink& sink) const {
  const Phase& phase = stage.layout.pipeline.phases[index];
  const Operation& operation = phase.operation;
  const PlannedNetwork& network = plan_.networks[operation.network];
  const LayerShape& layer = network.shape.layers[phase.layer];
  const auto parameter = [&](std::size_t first) {
    return number_at(parameters_, type_, network.first_parameter + first);
  };
  const auto row = [&](std::size_t first) {
    return number_at(table.table, type_, first * table.points);
  };
  const bool skips_product = operation.rule == Rule::forward &&
                             has_unit_vectors(operation.streams, network.shape, phase.layer);
  const PhaseTables& tables = stage.tables[index];
  RuleArguments arguments{.operation = operation,
                          .points = table.points,
                          .product = layer.inputs > 0 ? row(stage.layout.product) : nullptr,
                          .table = table.table,
                          .first_weights = skips_product ? parameter(layer.weights) : nullptr,
                          .biases = parameter(layer.biases),
                          .frequencies = frequencies_[operation.network].address(),
                          .hessian = static_cast<const StreamPair*>(tables.hessian.get()),
                          .sources = static_cast<const InputSource*>(tables.sources.get()),
                          .products = static_cast<const StreamProduct*>(tables.products.get()),
                          .product_count = static_cast<int>(phase.products.size())};
  for (int role = 0; role < kRoleCount; ++role) {
    const int array = phase.arrays[role];
    if (array == kNoArray) continue;
    arguments.arrays[role] = {row(stage.layout.arrays[array]),
                              stage.layout.pipeline.arrays[array].streams};
  }

  if (operation.rule == Rule::weight_gradient) return sink(network, phase, arguments);
  if (operation.product != Product::none && layer.inputs > 0) {
    multiply(arguments, layer, parameter(layer.weights));
  }
  runtime_.launch({rule_kernels_[static_cast<int>(operation.rule)],
                   1LL * operation.features * divide_up(table.points, kPlainThreads)},
                  arguments);
}

void LayeredTerms::multiply(const RuleArguments& arguments, const LayerShape& layer,
                            void* weights) const {
  const bool forward = arguments.operation.product == Product::forward;
  const LayeredArray operand = arguments.arrays[Role::operand];
  const int streams = arguments.first_weights != nullptr ? 1 : operand.streams;
  // A Fourier layer's cosines and sines share their weights, so each takes a product of its own.
  for (int feature = 0; feature < layer.outputs(); feature += layer.units) {
    runtime_.gemm({.type = type_,
                   .rows = forward ? layer.units : layer.inputs,
                   .columns = streams * arguments.points,
                   .depth = forward ? layer.inputs : layer.units,
                   .left = {weights, layer.units, forward},
                   .right = view_of(operand, type_, arguments.points, forward ? 0 : feature),
                   .result = view_of({arguments.product, operand.streams}, type_, arguments.points,
                                     forward ? feature : 0),
                   .add = !forward && feature > 0});
  }
}

}  // namespace biritz::cuda
