#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/plan/plan.h"
#include "engine/tensor.h"
#include "kernels/cpu/interpreter.h"
#include "kernels/cpu/network_pass.h"

namespace biritz::cpu {

struct ScratchSizes {
  std::size_t table = 0;
  std::size_t outputs = 0;
  std::size_t registers = 0;
  std::size_t activations = 0;

  void raise_to(const ScratchSizes& needed);
};

/// One thread's memory. It does not grow with the number of points.
struct Scratch {
  /// `type` is that of the networks.
  Scratch(const ScratchSizes& sizes, DataType type);

  Tensor table;
  Tensor outputs;
  Tensor registers;
  Tensor activations;
};

/// Takes one tile of points at a time through the networks of a stage.
template <class T>
class StageExecutor {
 public:
  /// `networks` follow `plan.networks`, and must outlive the executor.
  StageExecutor(const Plan& plan, const Stage& stage, const std::vector<PackedNetwork<T>>& networks,
                int tile);

  [[nodiscard]] int tile() const { return tile_; }
  [[nodiscard]] ScratchSizes scratch_sizes() const;

  /// Fills in the stage's rows of the table.
  void forward(Rows table, int count, Scratch& scratch) const;
  /// Follows `forward`. Adds `scale` times the integrand's gradient in the packed weights. Those of
  /// its outputs follow each other.
  void backward(Rows table, int count, double scale, GradientSink<T> gradient,
                Scratch& scratch) const;

 private:
  struct Use {
    NetworkUse planned;
    std::size_t first_parameter = 0;
    std::size_t first_activation = 0;
    std::unique_ptr<NetworkPass<T>> pass;
  };

  Interpreter cotangents_;
  std::vector<Adjoint> adjoints_;
  std::size_t parameter_count_;
  int tile_;
  std::size_t activations_ = 0;
  std::vector<Use> uses_;
};

extern template class StageExecutor<float>;
extern template class StageExecutor<double>;

}  // namespace biritz::cpu
