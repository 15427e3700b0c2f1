#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/cuda/designs/fused/designs.h"
#include "engine/cuda/designs/fused/registers/homes.h"
#include "engine/cuda/designs/fused/source.h"

namespace biritz::cuda {
namespace {

/// Every product is written out, so the time to compile grows with the weights of all routines.
constexpr int kMostCompiledFragments = 320;

/// Where one term needs ∇y of a network and another only y, as on a boundary, both run the routine
/// for ∇y. That halves the code to compile and to fetch, and a step waits for that routine anyway.
/// The extra rows lie over those of later stages, which have tables of their own, and their
/// cotangents are zero.
Plan with_fewer_routines(const Plan& plan) {
  Plan result = plan;
  for (PlannedTerm& term : result.terms) {
    for (Stage& stage : term.stages) {
      NetworkUse& use = stage.uses.front();
      const auto needs_gradient = [&](const NetworkUse& other) {
        return other.network == use.network && other.trained &&
               other.jet.scheme == JetScheme::gradient;
      };
      if (stage.uses.size() > 1 || !use.trained || !has_use(plan, needs_gradient)) continue;
      use.jet.scheme = JetScheme::gradient;
      term.row_count = std::max(term.row_count, use.first_row + use.jet.rows());
    }
  }
  return result;
}

/// The rows of earlier stages' jets that a program reads, and any between them.
Rows foreign_rows(const Program& program, Rows foreign) {
  Rows read{.first = foreign.end, .end = foreign.first};
  for (const Instruction& instruction : program.code) {
    const int row = instruction.index;
    if (instruction.op != Op::input || row < foreign.first || row >= foreign.end) continue;
    read = {std::min(read.first, row), std::max(read.end, row + 1)};
  }
  return read;
}

void address_mail(std::vector<FusedStage>& stages, const Plan& plan) {
  auto current = stages.begin();
  for (const PlannedTerm& term : plan.terms) {
    for (std::size_t i = 0; i < term.stages.size(); ++i, ++current) {
      StageArguments& stage = current->arguments;
      const int first_jet = term.stages.front().uses.front().first_row;
      stage.read_by_cotangents =
          foreign_rows(term.stages[i].cotangents, {first_jet, stage.jet_row});
      if (i + 1 < term.stages.size()) stage.posted_end = std::next(current)->arguments.jet_row;
    }
  }
}

/// Of the weights that a stage reads, and of any between them.
int fragments_of(const FusedStage& stage) {
  int fragments = 0;
  for (const MatrixLayout& matrix : stage.matrices) {
    fragments = std::max(fragments, matrix.weights / kFragmentSlots + matrix.tiles * matrix.depth);
  }
  return fragments;
}

std::string initialiser(const RegisterPhase& phase) {
  std::string arrays;
  for (const Residence& array : phase.arrays) {
    arrays += array.exists()
                  ? fmt::format("{{.registers = {}, .low = {}, .shared = {}, .tape = {}}}, ",
                                array.registers, array.low, array.shared, array.tape)
                  : "{}, ";
  }
  return fmt::format("{},\n   .arrays = {{{}}}",
                     common_fields(phase.operation, phase.matrix, phase.patch), arrays);
}

Routine design_register_routine(const FusedStage& stage, const Homes& homes, int warps) {
  std::vector<std::string> phases;
  for (int index = 0; index < std::ssize(stage.matrices); ++index) {
    RegisterPhase phase{.operation = stage.pipeline.phases[index].operation,
                        .matrix = stage.matrices[index]};
    if (phase.operation.rule == Rule::weight_gradient) {
      phase.patch = choose_patch(phase.matrix, warps, homes.room_after_barrier(index));
    }
    for (int role = 0; role < kRoleCount; ++role) {
      phase.arrays[role] = homes.place(index, static_cast<Role>(role));
    }
    phases.push_back(initialiser(phase));
  }
  return {.constants = fmt::format("static constexpr int kFragments = {}, kLowWeights = {}, "
                                   "kSquares = {}, kTapeBytes = {};\n"
                                   "static constexpr bool kExtraBarriers = {};\n{}",
                                   fragments_of(stage), homes.low_weights(), homes.squares(),
                                   homes.tape_bytes(), homes.extra_barriers(),
                                   phase_table("RegisterPhase", phases)),
          .tape_bytes = homes.tape_bytes()};
}

std::string fit_warps(FusedDesign& design, const std::vector<FusedStage>& stages,
                      const Limits& limits, int warps) {
  design.warps = warps;
  design.points = warps * kWarpPoints;
  design.stages.clear();
  design.routines.clear();
  lay_out_shared(design, 0);
  const int available = static_cast<int>(limits.shared_bytes) - design.shared_bytes;
  int used = 0;
  int compiled = 0;
  for (const FusedStage& stage : stages) {
    Homes homes(stage.pipeline, warps, fragments_of(stage));
    if (!homes.relieve_registers()) return "the layers are too wide for a warp's registers";
    if (!homes.relieve_shared(available)) return "a network does not fit this GPU's shared memory";
    used = std::max(used, homes.shared_bytes());
    const std::size_t known = design.routines.size();
    add_stage(design, stage.arguments, design_register_routine(stage, homes, warps));
    if (design.routines.size() > known) compiled += fragments_of(stage);
  }
  lay_out_shared(design, used);
  return compiled > kMostCompiledFragments ? "the networks would take too long to compile" : "";
}

/// Up to four warps have a scheduler each, and a block spends about four warps' work on what they
/// cannot overlap.
long long time_with(int warps, const FusedDesign& design, const Plan& plan, const Limits& limits) {
  long long blocks = 0;
  for (const PlannedTerm& term : plan.terms) {
    blocks += divide_up<long long>(term.count, 1LL * warps * kWarpPoints) * design.teams_for(term);
  }
  return divide_up<long long>(blocks, limits.multiprocessors) * (std::max(warps, 4) + 4);
}

}  // namespace

std::string fit_registers(FusedDesign& design, const Plan& plan,
                          const std::vector<FusedStage>& /*stages*/, const Limits& limits) {
  if (has_use(plan, [](const NetworkUse& use) { return use.jet.scheme == JetScheme::streams; })) {
    return "it serves losses in y and its gradient, and this one has second derivatives";
  }
  design.path = "cuda-fused-registers-mixed";
  design.header = "fused/registers/passes.cuh";
  design.splits_stages = true;
  const Plan widened = with_fewer_routines(plan);
  std::vector<FusedStage> stages = fused_stages(widened, design.slots);
  address_mail(stages, plan);
  design.table_rows = most_table_rows(widened, stages);

  // Fewer than four warps are no quicker, and leave more partial gradients to sum.
  std::array choices{4, 5, 6, 7, kMaxRegisterWarps, 3, 2};
  std::ranges::stable_sort(choices, {},
                           [&](int warps) { return time_with(warps, design, plan, limits); });
  std::string why;
  for (const int warps : choices) {
    why = fit_warps(design, stages, limits, warps);
    if (why.empty()) break;
  }
  // Partials in fp16 cannot be added to, so a step is one chunk. Its samples take less than the
  // rest.
  if (why.empty() && 2 * fused_step_bytes(plan, design) > limits.workspace_bytes) {
    return "a step has too many points";
  }
  return why;
}

}  // namespace biritz::cuda
