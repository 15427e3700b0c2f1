#include "engine/cpu/stage_executor.h"

#include <algorithm>

namespace biritz::cpu {

void ScratchSizes::raise_to(const ScratchSizes& needed) {
  table = std::max(table, needed.table);
  outputs = std::max(outputs, needed.outputs);
  registers = std::max(registers, needed.registers);
  activations = std::max(activations, needed.activations);
}

Scratch::Scratch(const ScratchSizes& sizes, DataType type)
    : table({sizes.table}, DataType::fp64),
      outputs({sizes.outputs}, DataType::fp64),
      registers({sizes.registers}, DataType::fp64),
      activations({sizes.activations}, type) {}

template <class T>
StageExecutor<T>::StageExecutor(const Plan& plan, const Stage& stage,
                                const std::vector<PackedNetwork<T>>& networks, int tile)
    : cotangents_(stage.cotangents),
      adjoints_(stage.adjoints),
      parameter_count_(plan.parameter_count),
      tile_(tile) {
  for (const NetworkUse& use : stage.uses) {
    uses_.push_back({use, plan.networks[use.network].first_parameter, activations_,
                     NetworkPass<T>::make(networks[use.network], use.jet, tile)});
    activations_ += uses_.back().pass->workspace_size();
  }
}

template <class T>
ScratchSizes StageExecutor<T>::scratch_sizes() const {
  return {.outputs = static_cast<std::size_t>(cotangents_.output_count()) * tile_,
          .registers = cotangents_.scratch_size(),
          .activations = activations_};
}

template <class T>
void StageExecutor<T>::forward(Rows table, int count, Scratch& scratch) const {
  T* activations = scratch.activations.address<T>();
  for (const Use& use : uses_) {
    use.pass->forward(table, count, table.from_row(use.planned.first_row),
                      activations + use.first_activation);
  }
}

template <class T>
void StageExecutor<T>::backward(Rows table, int count, double scale, GradientSink<T> gradient,
                                Scratch& scratch) const {
  T* activations = scratch.activations.address<T>();
  Rows cotangents{scratch.outputs.address<double>(), tile_};
  cotangents_.run({.inputs = table}, count, cotangents, scratch.registers.address<double>());
  for (const Adjoint& adjoint : adjoints_) {
    const Use& use = uses_[adjoint.use];
    use.pass->backward(cotangents, scale, count,
                       gradient.from(adjoint.output * parameter_count_ + use.first_parameter),
                       activations + use.first_activation);
    cotangents = cotangents.from_row(use.planned.jet.rows());
  }
}

template class StageExecutor<float>;
template class StageExecutor<double>;

}  // namespace biritz::cpu
