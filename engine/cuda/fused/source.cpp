#include "engine/cuda/fused/source.h"

#include <fmt/format.h>

#include <numeric>
#include <vector>

#include "engine/cuda/program_source.h"

namespace biritz::cuda {
namespace {

// The initialisers name their fields, so that a change to a struct cannot shift them unseen.

std::string initialiser(const Operation& operation) {
  const Streams& streams = operation.streams;
  return fmt::format(
      "{{.rule = Rule({}), .product = Product({}), .features = {}, .fourier = {},\n"
      "    .streams = {{.count = {}, .first_order = {}, .laplacian = {}, .reach = {:.1f}F}},\n"
      "    .first_row = {}, .network = {}, .stage = {}}}",
      static_cast<int>(operation.rule), static_cast<int>(operation.product), operation.features,
      operation.fourier, streams.count, streams.first_order, streams.laplacian, streams.reach,
      operation.first_row, operation.network, operation.stage);
}

std::string initialiser(const FusedPhase& phase) {
  std::string arrays;
  for (const Placement& array : phase.arrays) {
    arrays += array.streams == 0
                  ? "{}, "
                  : fmt::format("{{.shared = {}, .low = {}, .tape = {}, .streams = {}}}, ",
                                array.shared, array.low, array.tape, array.streams);
  }
  std::string hessian;
  for (const StreamPair pair : phase.hessian) {
    if (pair.first != 0) hessian += fmt::format("{{{}, {}}}, ", pair.first, pair.second);
  }
  return fmt::format(
      "  {{.operation = {},\n"
      "   .barrier = {}, .tiles = {}, .depth = {}, .weights = {}, .biases = {},\n"
      "   .split_weights = {}, .job_groups = {}, .patch_tiles = {}, .patch_depth = {},\n"
      "   .arrays = {{{}}},\n   .hessian = {{{}}}}},\n",
      initialiser(phase.operation), phase.barrier, phase.tiles, phase.depth, phase.weights,
      phase.biases, phase.split_weights, phase.job_groups, phase.patch_tiles, phase.patch_depth,
      arrays, hessian);
}

std::string term_source(const Term& term, const FusedDesign& design, std::size_t index) {
  const TermDesign& block = design.terms[index];
  std::string text = program_source(fmt::format("Integrand{}", index), term.integrand);
  std::string seeds;
  for (std::size_t stage = 0; stage < term.stages.size(); ++stage) {
    const std::string name = fmt::format("Seeds{}_{}", index, stage);
    text += program_source(name, term.stages[stage].seeds);
    seeds += fmt::format("static {} seeds(Indices<{}>);\n", name, stage);
  }
  std::string phases;
  for (const FusedPhase& phase : block.phases) phases += initialiser(phase);
  std::vector<int> indices(block.phases.size());
  std::iota(indices.begin(), indices.end(), 0);

  return text + fmt::format(
                    "struct Term{0} {{\n"
                    "static constexpr int kIndex = {0}, kGroups = {1}, kSlots = {2}, kTable = {3},\n"
                    "    kTapeBytes = {4}, kRingSize = {5}, kPatches = {6}, kPhaseCount = {7};\n"
                    "using Phases = Indices<{8}>;\n"
                    "using Integrand = Integrand{0};\n{9}"
                    "static constexpr FusedPhase kPhases[] = {{\n{10}}};\n}};\n",
                    index, design.groups, design.slots.count, block.table, block.tape_bytes,
                    block.ring_size, block.patches, indices.size(), fmt::join(indices, ", "), seeds,
                    phases);
}

}  // namespace

std::string fused_source(const Plan& plan, const FusedDesign& design) {
  std::string body;
  std::vector<std::string> terms;
  for (std::size_t i = 0; i < plan.terms.size(); ++i) {
    body += term_source(plan.terms[i], design, i);
    terms.push_back(fmt::format("Term{}", i));
  }
  body += fmt::format(
      "BIRITZ_KERNEL(biritz_fused_passes, kPassThreads, StepArguments) {{\n"
      "  run_passes<{0}>(arguments);\n}}\n"
      "BIRITZ_KERNEL(biritz_fused_update, kUpdateThreads, UpdateArguments) {{\n"
      "  update<{1}Partials, {2}, {3}>(arguments);\n}}\n"
      "BIRITZ_KERNEL(biritz_fused_publish, kFragmentSlots, UpdateArguments) {{\n"
      "  publish_all<{2}>(arguments);\n}}\n",
      fmt::join(terms, ", "), design.on_chip ? "Half" : "Float", design.slots.count,
      plan.networks.size());
  if (!design.on_chip) {
    body += fmt::format(
        "BIRITZ_KERNEL(biritz_fused_weight_gradients, kSplitThreads, StepArguments) {{\n"
        "  sum_weight_gradients<{}>(arguments);\n}}\n",
        fmt::join(terms, ", "));
  }
  return source_file("fused/kernels.cuh", body);
}

}  // namespace biritz::cuda
