#include "engine/cuda/designs/fused/source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <set>
#include <vector>

#include "engine/cuda/phases/program_source.h"

namespace biritz::cuda {
namespace {

std::string initialiser(const Operation& operation) {
  const Streams& streams = operation.streams;
  return fmt::format(
      "{{.rule = Rule({}), .product = Product({}), .features = {}, .fourier = {},\n"
      "    .streams = {{.count = {}, .first_order = {}, .laplacian = {}, .reach = {:.1f}F,\n"
      "                .skipped_axes = {}}},\n"
      "    .first_row = {}, .network = {}}}",
      static_cast<int>(operation.rule), static_cast<int>(operation.product), operation.features,
      operation.fourier, streams.count, streams.first_order, streams.laplacian, streams.reach,
      streams.skipped_axes, operation.first_row, operation.network);
}

/// Defines the programs, and returns the type that runs one of them by its index.
std::string define_programs(std::string& text, const char* kind,
                            const std::vector<const Program*>& programs) {
  std::vector<std::string> names;
  for (const Program* program : programs) {
    text += program_source(names.emplace_back(fmt::format("{}{}", kind, names.size())), *program);
  }
  return fmt::format("OneOf<{}>", fmt::join(names, ", "));
}

std::string design_source(const Plan& plan, const FusedDesign& design) {
  std::vector<const Program*> integrands;
  std::vector<const Program*> cotangents;
  for (const PlannedTerm& term : plan.terms) {
    integrands.push_back(&term.integrand);
    for (const Stage& stage : term.stages) cotangents.push_back(&stage.cotangents);
  }
  std::string text;
  const std::string integrands_type = define_programs(text, "Integrand", integrands);
  const std::string cotangents_type = define_programs(text, "Cotangents", cotangents);
  return text + fmt::format(
                    "struct Design {{\n"
                    "static constexpr int kPoints = {}, kWarps = {}, kSlots = {};\n"
                    "static constexpr int kTableRows = {}, kTable = {}, kScales = {};\n"
                    "using Integrands = {};\nusing Cotangents = {};\n}};\n",
                    design.points, design.warps, design.slots.count, design.table_rows,
                    design.table, design.scales, integrands_type, cotangents_type);
}

}  // namespace

std::string common_fields(const Operation& operation, MatrixLayout matrix, Patch patch) {
  return fmt::format(
      ".operation = {},\n"
      "   .matrix = {{.tiles = {}, .depth = {}, .weights = {}, .biases = {}}},"
      " .patch = {{.rows = {}, .columns = {}}}",
      initialiser(operation), matrix.tiles, matrix.depth, matrix.weights, matrix.biases, patch.rows,
      patch.columns);
}

std::string phase_table(const char* type, const std::vector<std::string>& phases) {
  std::vector<int> indices(phases.size());
  std::iota(indices.begin(), indices.end(), 0);
  return fmt::format(
      "static constexpr int kPhaseCount = {};\nusing Phases = Indices<{}>;\n"
      "static constexpr {} kPhases[] = {{\n  {{{}}}}};\n",
      phases.size(), fmt::join(indices, ", "), type, fmt::join(phases, "},\n  {"));
}

std::string passes_source(const Plan& plan, const FusedDesign& design) {
  std::string body = design_source(plan, design);
  std::vector<std::string> names;
  for (const Routine& routine : design.routines) {
    body += fmt::format(
        "struct Routine{0} : Design {{\nstatic constexpr int kIndex = {0};\nstatic constexpr bool "
        "kRepeats = {1};\n"
        "{2}}};\n",
        names.size(), routine.repeats, routine.constants);
    names.push_back(fmt::format("Routine{}", names.size()));
  }
  body += fmt::format(
      "BIRITZ_KERNEL(biritz_fused_passes, Design::kWarps * kWarpSize, StepArguments) {{\n"
      "  run_passes<Design, {}>(arguments);\n}}\n",
      fmt::join(names, ", "));
  return source_file(design.header, body);
}

std::string split_gradient_source(const FusedDesign& design) {
  std::set<std::string> shapes;
  for (const Routine& routine : design.routines) {
    for (const SplitJob& job : routine.left_over) {
      shapes.insert(fmt::format("PatchJobs<{}, {}>", job.shape.rows, job.shape.columns));
    }
  }
  return source_file(
      "fused/tile/split_gradient.cuh",
      fmt::format("BIRITZ_KERNEL(biritz_fused_weight_gradients, kSplitThreads, SplitArguments) {{\n"
                  "  sum_tapes<{}>(arguments);\n}}\n",
                  fmt::join(shapes, ", ")));
}

const char* partial_pair(const FusedDesign& design) {
  return design.on_chip ? "HalfPair" : "FloatPair";
}

std::string update_source(const Plan& plan, const FusedDesign& design) {
  return source_file(
      "fused/update.cuh",
      fmt::format(
          "BIRITZ_BOUNDED_KERNEL(biritz_fused_update, kUpdateThreads, 2, UpdateArguments) {{\n"
          "  update<{0}, {1}, {2}>(arguments);\n}}\n"
          "BIRITZ_KERNEL(biritz_fused_publish, kFragmentSlots, UpdateArguments) {{\n"
          "  publish_all<{1}>(arguments);\n}}\n",
          partial_pair(design), design.slots.count, plan.networks.size()));
}

}  // namespace biritz::cuda
