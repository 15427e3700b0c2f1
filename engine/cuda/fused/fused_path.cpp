#include "engine/cuda/fused/fused_path.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>
#include <utility>

#include "engine/cuda/fused/source.h"

namespace biritz::cuda {
namespace {

/// Two waves of the 8 warps that fit a multiprocessor's registers. More would add partials to sum.
constexpr int kSplitWarpsPerMultiprocessor = 16;

/// Numbers that are not a full set of valid scales give those of a fresh start.
ScaleState read_scales(const std::vector<double>& adaptive, std::size_t networks) {
  if (adaptive.size() != 2 * networks) return {};
  ScaleState state;
  for (std::size_t i = 0; i < networks; ++i) {
    const double scale = adaptive[2 * i];
    const double ceiling = adaptive[2 * i + 1];
    const bool valid =
        std::abs(scale) <= kScaleLimit && ceiling >= kLowestCeiling - 1 && ceiling <= kHighestCeiling;
    if (!valid) return {};
    state.networks[i] = {static_cast<int>(scale), static_cast<int>(ceiling)};
  }
  return state;
}

/// For all of a step's points.
double tape_bytes_of(const StageArguments& stage, const Plan& plan, const FusedDesign& design) {
  return 1.0 * blocks_for(plan.terms[stage.term].count, design.groups) *
         design.routines[stage.routine].tape_bytes;
}

/// For one slice.
int split_blocks_of(const StageArguments& stage, const FusedDesign& design) {
  return divide_up(design.routines[stage.routine].patches, kSplitWarps);
}

class FusedPath final : public Path {
 public:
  FusedPath(const PathContext& context, const FusedDesign& design)
      : context_(context), runtime_(context.runtime), on_chip_(design.on_chip) {
    const std::string source = fused_source(context.plan, design);
    const int fragments = design.slots.count / kFragmentSlots;
    passes_ = {runtime_.kernel(source, "biritz_fused_passes", kPassThreads, design.shared_bytes),
               0, true};
    update_ = {runtime_.kernel(source, "biritz_fused_update", kUpdateThreads, kUpdateSharedBytes),
               fragments, true};
    publish_ = {runtime_.kernel(source, "biritz_fused_publish", kFragmentSlots, 0), fragments};
    place_blocks(design);
    int partials = static_cast<int>(passes_.blocks);
    if (!on_chip_) {
      weight_gradients_ = {
          runtime_.kernel(source, "biritz_fused_weight_gradients", kSplitThreads, 0), 0, true};
      partials = cut_slices(design);
    }

    // Padding in the working copy, and the partials of networks that a term does not train, are
    // never written and stay zero.
    const std::size_t slots = design.slots.count;
    scales_ = runtime_.allocate(sizeof(ScaleControl));
    losses_ = runtime_.allocate(loss_count() * sizeof(double));
    step_.clock = context.clock;
    step_.scales = static_cast<ScaleControl*>(scales_.get());
    step_.weights = {allocate<unsigned short>(kPlaneCount * slots), allocate<float>(slots)};
    step_.partials = allocate<char>(partials * slots * (on_chip_ ? sizeof(short) : sizeof(float)));
    step_.loss.sums = static_cast<double*>(losses_.get());
    owned_.push_back(runtime_.upload(make_slots(context.plan, design.slots)));
    end_ = {.clock = step_.clock,
            .scales = step_.scales,
            .weights = step_.weights,
            .slots = static_cast<const Slot*>(owned_.back().get()),
            .partials = step_.partials,
            .partial_count = partials,
            .optimizer = context.optimizer};
  }

  [[nodiscard]] std::string name() const override {
    return on_chip_ ? "cuda-fused-mixed" : "cuda-fused-taped-mixed";
  }

  void restore(const std::vector<double>& adaptive) override {
    const ScaleControl control{.next = read_scales(adaptive, context_.plan.networks.size())};
    runtime_.copy(scales_.get(), &control, sizeof control);
    runtime_.launch(publish_, end_);
  }

  [[nodiscard]] std::vector<double> adaptive() const override {
    const ScaleState state = runtime_.download<ScaleControl>(scales_, 1)[0].next;
    std::vector<double> numbers;
    for (std::size_t i = 0; i < context_.plan.networks.size(); ++i) {
      numbers.push_back(state.networks[i].scale);
      numbers.push_back(state.networks[i].ceiling);
    }
    return numbers;
  }

  void add_chunk(int chunk) override {
    StepArguments arguments = step_;
    arguments.loss.add = chunk > 0;
    for (int term = 0; term < std::ssize(context_.plan.terms); ++term) {
      arguments.terms[term].samples = context_.sampling.samples(term, chunk);
    }
    runtime_.launch(passes_, arguments);
    runtime_.launch(weight_gradients_, arguments);
  }

  void end_step(const Optimizer& optimizer) override {
    UpdateArguments arguments = end_;
    arguments.optimizer = optimizer;
    runtime_.launch(update_, arguments);
  }

  [[nodiscard]] std::vector<double> loss_sums() const override {
    return runtime_.download<double>(losses_, loss_count());
  }

 private:
  [[nodiscard]] std::size_t loss_count() const { return passes_.blocks * kLossSumsPerBlock; }

  template <class T>
  T* allocate(std::size_t count) {
    return static_cast<T*>(owned_.emplace_back(runtime_.allocate(count * sizeof(T))).get());
  }

  void place_blocks(const FusedDesign& design) {
    int next_stage = 0;
    for (int index = 0; index < std::ssize(context_.plan.terms); ++index) {
      const int points = context_.sampling.samples(index, 0).capacity;
      TermArguments& term = step_.terms[index];
      term.first_block = static_cast<int>(passes_.blocks);
      term.blocks = static_cast<int>(blocks_for(points, design.groups));
      passes_.blocks += term.blocks;
      term.first_stage = next_stage;
      term.end_stage = next_stage += static_cast<int>(context_.plan.terms[index].stages.size());
      for (int i = term.first_stage; i < term.end_stage; ++i) {
        const std::size_t tape_bytes = design.routines[design.stages[i].routine].tape_bytes;
        step_.stages[i] = design.stages[i];
        step_.stages[i].tapes = allocate<char>(term.blocks * tape_bytes);
      }
    }
  }

  /// Gives every slice about the same length of tape. Returns their number. The stages of a term
  /// have different networks, so they share its partials.
  int cut_slices(const FusedDesign& design) {
    const int budget = runtime_.limits().multiprocessors * kSplitWarpsPerMultiprocessor / kSplitWarps;
    const double all_tapes = fused_step_bytes(context_.plan, design);
    int slices = 0;
    for (int index = 0; index < std::ssize(context_.plan.terms); ++index) {
      TermArguments& term = step_.terms[index];
      double tapes = 0;
      int blocks_per_slice = 0;
      for (const StageArguments& stage : stages_of(term)) {
        tapes += tape_bytes_of(stage, context_.plan, design);
        blocks_per_slice += split_blocks_of(stage, design);
      }
      if (blocks_per_slice > 0) {
        term.slices = std::clamp(static_cast<int>(tapes / all_tapes * budget / blocks_per_slice), 1, term.blocks);
      }
      term.first_slice = std::exchange(slices, slices + term.slices);
      for (StageArguments& stage : stages_of(term)) {
        weight_gradients_.blocks += term.slices * split_blocks_of(stage, design);
        stage.end_split_block = static_cast<int>(weight_gradients_.blocks);
      }
    }
    return slices;
  }

  std::span<StageArguments> stages_of(const TermArguments& term) {
    return {step_.stages + term.first_stage, step_.stages + term.end_stage};
  }

  PathContext context_;
  Runtime& runtime_;
  bool on_chip_;
  Launch passes_;
  Launch weight_gradients_;  ///< Has no blocks on chip.
  Launch update_;
  Launch publish_;
  StepArguments step_;
  UpdateArguments end_;
  Memory scales_;
  Memory losses_;
  std::vector<Memory> owned_;
};

}  // namespace

double fused_step_bytes(const Plan& plan, const FusedDesign& design) {
  double bytes = 0;
  for (const StageArguments& stage : design.stages) bytes += tape_bytes_of(stage, plan, design);
  return bytes;
}

std::unique_ptr<Path> make_fused_path(const PathContext& context, const FusedDesign& design) {
  if (design.on_chip && context.sampling.chunks() > 1) {
    throw std::logic_error("one wave of points does not fit the workspace");
  }
  return std::make_unique<FusedPath>(context, design);
}

}  // namespace biritz::cuda
