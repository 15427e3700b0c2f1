#include "engine/cuda/designs/fused/fused_path.h"

#include <cmath>
#include <optional>
#include <stdexcept>

#include "engine/cuda/designs/fused/rank_update.h"
#include "engine/cuda/designs/fused/source.h"
#include "engine/cuda/designs/fused/tile/split_jobs.h"

namespace biritz::cuda {
namespace {

/// Numbers that are not a full set of valid scales give those of a fresh start.
ScaleState read_scales(const std::vector<double>& adaptive, std::size_t networks) {
  if (adaptive.size() != 2 * networks) return {};
  ScaleState state;
  for (std::size_t i = 0; i < networks; ++i) {
    const double scale = adaptive[2 * i];
    const double ceiling = adaptive[2 * i + 1];
    const bool valid = std::abs(scale) <= kScaleLimit && ceiling >= kLowestCeiling - 1 &&
                       ceiling <= kHighestCeiling;
    if (!valid) return {};
    state.networks[i] = {static_cast<int>(scale), static_cast<int>(ceiling)};
  }
  return state;
}

class FusedPath final : public Path {
 public:
  FusedPath(const PathContext& context, const FusedDesign& design)
      : context_(context), runtime_(context.runtime), name_(design.path) {
    passes_ = {runtime_.kernel(passes_source(context.plan, design), "biritz_fused_passes",
                               design.warps * kWarpSize, design.shared_bytes),
               0, true};
    const std::string source = update_source(context.plan, design);
    const int fragments = design.slots.count / kFragmentSlots;
    update_ = {runtime_.kernel(source, "biritz_fused_update", kUpdateThreads, kUpdateSharedBytes),
               fragments, true};
    publish_ = {runtime_.kernel(source, "biritz_fused_publish", kFragmentSlots, 0), fragments};
    place_blocks(design);
    const int partials = design.on_chip ? point_blocks_ : prepare_split(design);

    // Padding in the working copy, and the partials of networks that a term does not train, are
    // never written and stay zero.
    const std::size_t slots = design.slots.count;
    scales_ = runtime_.allocate(sizeof(ScaleControl));
    losses_ = runtime_.zeros(std::size_t{kLossSumsPerBlock} * point_blocks_);
    step_.clock = context.clock;
    step_.scales = static_cast<ScaleControl*>(scales_.get());
    step_.weights = {allocate<unsigned short>(kPlaneCount * slots), allocate<float>(slots)};
    step_.partials =
        allocate<char>(partials * slots * (design.on_chip ? sizeof(short) : sizeof(float)));
    step_.mail =
        allocate<unsigned long long>(1 + std::size_t{1} * point_blocks_ * design.mail_words());
    split_.scales = step_.scales;
    split_.partials = step_.partials;
    end_ = {.clock = step_.clock,
            .scales = step_.scales,
            .weights = step_.weights,
            .slots = upload(make_slots(context.plan, design.slots)),
            .partials = step_.partials,
            .partial_count = partials,
            .optimizer = context.optimizer};
    if (context.sum.ranks().size() > 1) rank_update_.emplace(context, design);
  }

  [[nodiscard]] std::string name() const override { return name_; }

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

  void add_chunk(int chunk, bool with_loss) override {
    StepArguments arguments = step_;
    if (with_loss) arguments.loss = {losses_.address<double>(), chunk > 0};
    for (int term = 0; term < std::ssize(context_.plan.terms); ++term) {
      arguments.terms[term].samples = context_.sampling.samples(term, chunk);
    }
    runtime_.launch(passes_, arguments);
    split_.add = chunk > 0;
    runtime_.launch(weight_gradients_, split_);
  }

  void end_step(const AdamArrays& optimizer) override {
    UpdateArguments arguments = end_;
    arguments.optimizer = optimizer;
    if (rank_update_) return rank_update_->update(arguments);
    runtime_.launch(update_, arguments);
  }

  [[nodiscard]] std::vector<double> loss_sums() const override {
    return runtime_.download(losses_).to_vector();
  }

 private:
  template <class T>
  T* allocate(std::size_t count) {
    return static_cast<T*>(owned_.emplace_back(runtime_.allocate(count * sizeof(T))).get());
  }

  template <class T>
  const T* upload(const std::vector<T>& values) {
    return static_cast<const T*>(owned_.emplace_back(runtime_.upload(values)).get());
  }

  void place_blocks(const FusedDesign& design) {
    int next_stage = 0;
    for (int index = 0; index < std::ssize(context_.plan.terms); ++index) {
      const int points = context_.sampling.samples(index, 0).capacity;
      TermArguments& term = step_.terms[index];
      term.first_block = point_blocks_;
      term.blocks = static_cast<int>(design.blocks_for(points));
      point_blocks_ += term.blocks;
      term.first_stage = next_stage;
      term.end_stage = next_stage += static_cast<int>(context_.plan.terms[index].stages.size());
      step_.blocks += term.blocks * design.teams_for(context_.plan.terms[index]);
      for (int i = term.first_stage; i < term.end_stage; ++i) {
        const std::size_t tape_bytes = design.routines[design.stages[i].routine].tape_bytes;
        step_.stages[i] = design.stages[i];
        step_.stages[i].tapes = allocate<char>(term.blocks * tape_bytes);
      }
    }
    passes_.blocks = step_.blocks;
  }

  /// Returns the number of partials.
  int prepare_split(const FusedDesign& design) {
    const SplitWork work = make_split_jobs(design, step_, runtime_.limits().multiprocessors);
    split_.jobs = upload(work.jobs);
    split_.job_count = static_cast<int>(work.jobs.size());
    weight_gradients_ = {runtime_.kernel(split_gradient_source(design),
                                         "biritz_fused_weight_gradients", kSplitThreads, 0),
                         divide_up(split_.job_count, kSplitWarps), true};
    return work.slices;
  }

  PathContext context_;
  Runtime& runtime_;
  std::string name_;
  int point_blocks_ = 0;
  Launch passes_;
  Launch weight_gradients_;  ///< Has no blocks on chip.
  Launch update_;
  Launch publish_;
  StepArguments step_;
  SplitArguments split_;
  UpdateArguments end_;
  std::optional<RankUpdate> rank_update_;
  Memory scales_;
  Tensor losses_;
  std::vector<Memory> owned_;
};

}  // namespace

std::vector<std::string> fused_sources(const Plan& plan, const FusedDesign& design,
                                       const Ranks& ranks) {
  std::vector<std::string> sources{passes_source(plan, design), update_source(plan, design)};
  if (!design.on_chip) sources.push_back(split_gradient_source(design));
  if (ranks.size() > 1) sources.push_back(rank_update_source(plan, design));
  return sources;
}

std::unique_ptr<Path> make_fused_path(const PathContext& context, const FusedDesign& design) {
  if (design.on_chip && context.sampling.chunks() > 1) {
    throw std::logic_error("a step's points do not fit the workspace");
  }
  return std::make_unique<FusedPath>(context, design);
}

}  // namespace biritz::cuda
