#include "engine/cpu/term_executor.h"

#include <algorithm>
#include <numeric>

#include "engine/machine/parallel.h"

namespace biritz::cpu {
namespace {

/// A multiple of every tile of up to four panels.
constexpr int kChunkPanels = 24;

}  // namespace

template <class T>
TermExecutor<T>::TermExecutor(const Plan& plan, const PlannedTerm& term,
                              const std::vector<PackedNetwork<T>>& networks)
    : series_(term.series),
      count_(term.count),
      row_count_(term.row_count),
      chunk_(kChunkPanels * primitives<T>().panel_points),
      sampler_(term.sampler.accept, term.sampler.rows),
      integrand_(term.integrand) {
  for (const Stage& stage : term.stages) {
    int tile = chunk_;
    for (const NetworkUse& use : stage.uses) {
      tile = std::min(tile, NetworkPass<T>::preferred_tile(use.jet));
    }
    stages_.emplace_back(plan, stage, networks, tile);
  }
}

template <class T>
void TermExecutor<T>::require(ScratchSizes& sizes) const {
  sizes.raise_to({.table = static_cast<std::size_t>(row_count_) * chunk_,
                  .outputs = static_cast<std::size_t>(chunk_),
                  .registers = std::max(sampler_.scratch_size(), integrand_.scratch_size())});
  for (const StageExecutor<T>& stage : stages_) sizes.raise_to(stage.scratch_sizes());
}

template <class T>
double TermExecutor<T>::run(std::uint64_t seed, std::int64_t step, std::int64_t first,
                            std::int64_t end, bool want_loss, T* gradient, Scratch& scratch) const {
  const Rows table{scratch.table.address<double>(), chunk_};
  auto* registers = scratch.registers.address<double>();
  const Draw draw{seed, static_cast<unsigned>(step), series_};
  double sum = 0;
  for (; first < end; first += chunk_) {
    stop_point();
    const int count = static_cast<int>(std::min<std::int64_t>(chunk_, end - first));
    sampler_.run(draw, first, count, table, registers);
    for (const StageExecutor<T>& stage : stages_) {
      for (int done = 0; done < count; done += stage.tile()) {
        const int size = std::min(stage.tile(), count - done);
        stage.forward(table.from_point(done), size, scratch);
        stage.backward(table.from_point(done), size, 1 / static_cast<double>(count_), {gradient},
                       scratch);
      }
    }
    if (want_loss) {
      auto* values = scratch.outputs.address<double>();
      integrand_.run({.inputs = table}, count, {values, 0}, registers);
      sum = std::accumulate(values, values + count, sum);
    }
  }
  return sum / static_cast<double>(count_);
}

template class TermExecutor<float>;
template class TermExecutor<double>;

}  // namespace biritz::cpu
