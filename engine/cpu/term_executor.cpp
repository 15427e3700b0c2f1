#include "engine/cpu/term_executor.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace biritz::cpu {
namespace {

/// A multiple of every tile of up to four panels.
constexpr int kChunkPanels = 24;

}  // namespace

template <class T>
TermExecutor<T>::TermExecutor(const Plan& plan, const Term& term,
                              const std::vector<PackedNetwork<T>>& networks)
    : count_(term.count),
      row_count_(term.row_count),
      chunk_(kChunkPanels * primitives<T>().panel_points),
      sampler_(term.sampler.accept, term.sampler.rows),
      integrand_(term.integrand) {
  for (const Stage& stage : term.stages) {
    CompiledStage compiled{.seeds = Interpreter(stage.seeds), .tile = chunk_};
    for (const NetworkUse& use : stage.uses) {
      compiled.tile = std::min(compiled.tile, NetworkPass<T>::preferred_tile(use.jet));
    }
    for (const NetworkUse& use : stage.uses) {
      compiled.uses.push_back(
          {use, plan.networks[use.network].first_parameter, compiled.activations,
           NetworkPass<T>::make(networks[use.network], use.jet, compiled.tile)});
      compiled.activations += compiled.uses.back().pass->workspace_size();
    }
    stages_.push_back(std::move(compiled));
  }
}

template <class T>
void TermExecutor<T>::require(ScratchSizes& sizes) const {
  const auto raise = [](std::size_t& size, std::size_t needed) { size = std::max(size, needed); };
  raise(sizes.table, static_cast<std::size_t>(row_count_) * chunk_);
  raise(sizes.outputs, chunk_);
  raise(sizes.registers, std::max(sampler_.scratch_size(), integrand_.scratch_size()));
  for (const CompiledStage& stage : stages_) {
    raise(sizes.outputs, static_cast<std::size_t>(stage.seeds.output_count()) * stage.tile);
    raise(sizes.registers, stage.seeds.scratch_size());
    raise(sizes.activations, stage.activations);
  }
}

template <class T>
double TermExecutor<T>::run(Draw draw, std::int64_t first, std::int64_t end, bool want_loss,
                            T* gradient, Scratch& scratch) const {
  const Rows table{static_cast<double*>(scratch.table.data()), chunk_};
  auto* registers = static_cast<double*>(scratch.registers.data());
  double sum = 0;
  for (; first < end; first += chunk_) {
    const int count = static_cast<int>(std::min<std::int64_t>(chunk_, end - first));
    sampler_.run(draw, first, count, table, registers);
    for (const CompiledStage& stage : stages_) {
      for (int done = 0; done < count; done += stage.tile) {
        run_tile(stage, table.from_point(done), std::min(stage.tile, count - done), gradient,
                 scratch);
      }
    }
    if (want_loss) {
      auto* values = static_cast<double*>(scratch.outputs.data());
      integrand_.run({.inputs = table}, count, {values, 0}, registers);
      sum = std::accumulate(values, values + count, sum);
    }
  }
  return sum / static_cast<double>(count_);
}

template <class T>
void TermExecutor<T>::run_tile(const CompiledStage& stage, Rows table, int count, T* gradient,
                               Scratch& scratch) const {
  T* activations = static_cast<T*>(scratch.activations.data());
  for (const Use& use : stage.uses) {
    use.pass->forward(table, count, table.from_row(use.planned.first_row),
                      activations + use.first_activation);
  }
  Rows seeds{static_cast<double*>(scratch.outputs.data()), stage.tile};
  stage.seeds.run({.inputs = table}, count, seeds, static_cast<double*>(scratch.registers.data()));
  for (const Use& use : stage.uses) {
    if (!use.planned.trained) continue;
    use.pass->backward(seeds, 1 / static_cast<double>(count_), count,
                       gradient + use.first_parameter, activations + use.first_activation);
    seeds = seeds.from_row(use.planned.jet.rows());
  }
}

template class TermExecutor<float>;
template class TermExecutor<double>;

}  // namespace biritz::cpu
