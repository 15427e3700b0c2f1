#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/cuda/phases/phase_order.h"
#include "engine/cuda/runtime.h"
#include "engine/plan/plan.h"
#include "kernels/cuda/arguments.h"

namespace biritz::cuda {

/// Where a stage keeps what in the workspace, in rows of one number for each point. The table is
/// at the start.
struct StageLayout {
  Pipeline pipeline;
  std::size_t product = 0;
  std::vector<std::size_t> arrays;
  std::size_t rows = 0;
};

/// The numbers that `LayeredTerms` keeps for each point of this term.
std::size_t layered_rows(const Plan& plan, const PlannedTerm& term);

inline int whole_warps(int points) { return divide_up(points, kWarpSize) * kWarpSize; }

/// Whether the input of this layer has a unit vector for each axis, which needs no product.
inline bool has_unit_vectors(const Streams& streams, const NetworkShape& shape, int layer) {
  return layer == 0 && streams.first_order > 0 && streams.first_order == shape.dimension();
}

/// An array from this feature on, with a column for each stream of each point.
GemmOperand view_of(LayeredArray array, DataType type, int points, int feature = 0);

/// Takes a chunk of one term's points through its networks, with a cuBLAS product and an
/// elementwise kernel for each layer of each pass. Its calls only enqueue.
class LayeredTerms {
 public:
  /// What becomes of the integrand.
  enum class Result : unsigned char {
    mean,    ///< Each warp's share goes to `TableArguments::loss`.
    values,  ///< Its outputs fill the rows from `TableArguments::first_cotangent_row` on.
  };

  /// Enqueues what reads the factors of one layer's weight gradient, which are the arrays from
  /// `Role::inputs` on.
  using FactorSink = std::function<void(const PlannedNetwork&, const Phase&, const RuleArguments&)>;

  /// `capacities` has the most points in a chunk of each term. `parameters` is on the device. The
  /// runtime and the plan must outlive this.
  LayeredTerms(Runtime& runtime, const Plan& plan, DataType type, void* parameters,
               const std::vector<int>& capacities, Result result);

  /// All that one compiles.
  static std::vector<std::string> sources(const Plan& plan, DataType type, Result result);

  /// Any kernel of layered.cuh.
  [[nodiscard]] Kernel kernel(const std::string& name) const;

  [[nodiscard]] TableArguments table(int term, const Samples& samples, Clock* clock) const;
  /// Starts a chunk, in place of the previous one.
  void load(const TableArguments& table) const;
  /// Fills in the jets, and keeps nothing for an adjoint.
  void run_forward(int term, const TableArguments& table) const;
  /// Fills in the jets, and runs their adjoints.
  void run_both_ways(int term, const TableArguments& table, const FactorSink& sink) const;
  /// Follows either of those two.
  void run_integrand(int term, const TableArguments& table) const;

 private:
  /// Those of a `Phase`, on the device.
  struct PhaseTables {
    Memory hessian;
    Memory sources;
    Memory products;
  };

  struct PreparedStage {
    StageLayout layout;
    std::optional<Kernel> cotangents;
    std::vector<PhaseTables> tables;  ///< By phase.
  };

  struct PreparedTerm {
    std::vector<PreparedStage> forward;
    std::vector<PreparedStage> both_ways;
    Kernel integrand;
  };

  [[nodiscard]] PreparedStage prepare(const PlannedTerm& term, const Stage& stage,
                                      std::optional<Kernel> cotangents) const;
  void run_stages(const std::vector<PreparedStage>& stages, const TableArguments& table,
                  const FactorSink& sink) const;
  void launch_on_table(const Kernel& table_kernel, const TableArguments& table) const;
  void run_phase(const PreparedStage& stage, std::size_t index, const TableArguments& table,
                 const FactorSink& sink) const;
  void multiply(const RuleArguments& arguments, const LayerShape& layer, void* weights) const;

  Runtime& runtime_;
  const Plan& plan_;
  DataType type_;
  void* parameters_;
  std::vector<Kernel> rule_kernels_;
  Kernel load_kernel_;
  std::vector<PreparedTerm> terms_;
  std::vector<Tensor> frequencies_;
  Tensor workspace_;
};

}  // namespace biritz::cuda
