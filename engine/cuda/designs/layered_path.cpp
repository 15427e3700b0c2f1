#include "engine/cuda/designs/layered_path.h"

#include <algorithm>
#include <functional>

#include "engine/cuda/phases/layered_terms.h"

namespace biritz::cuda {
namespace {

std::vector<int> chunk_capacities(const PathContext& context) {
  std::vector<int> capacities(context.plan.terms.size());
  for (int term = 0; term < std::ssize(capacities); ++term) {
    capacities[term] = context.sampling.samples(term, 0).capacity;
  }
  return capacities;
}

class LayeredPath final : public Path {
 public:
  LayeredPath(const PathContext& context, const std::vector<int>& capacities)
      : context_(context),
        runtime_(context.runtime),
        terms_(runtime_, context.plan, context.type, context.optimizer.parameters, capacities,
               LayeredTerms::Result::mean),
        adam_kernel_(terms_.kernel("biritz_adam")),
        gradient_(runtime_.zeros(context.plan.parameter_count, context.type)),
        ones_(runtime_.upload(std::vector<double>(whole_warps(std::ranges::max(capacities)), 1),
                              context.type)) {
    std::size_t warps = 0;
    for (const int capacity : capacities) {
      first_losses_.push_back(warps);
      warps += divide_up(capacity, kWarpSize);
    }
    losses_ = runtime_.zeros(warps);
  }

  [[nodiscard]] std::string name() const override {
    return context_.type == DataType::fp32 ? "cuda-layered-fp32" : "cuda-layered-fp64";
  }

  /// A step that was stopped has left some of its gradient.
  void restore(const std::vector<double>& /*adaptive*/) override {
    runtime_.copy(gradient_.data(), Tensor(gradient_.shape(), context_.type).data(),
                  gradient_.bytes());
  }

  void add_chunk(int chunk, bool with_loss) override {
    for (int term = 0; term < std::ssize(context_.plan.terms); ++term) {
      const Samples samples = context_.sampling.samples(term, chunk);
      if (samples.count == 0) continue;
      TableArguments table = terms_.table(term, samples, context_.clock);
      table.loss = {losses_.address<double>(first_losses_[term]), chunk > 0};
      terms_.load(table);
      terms_.run_both_ways(term, table, std::bind_front(&LayeredPath::add_weight_gradient, this));
      if (with_loss) terms_.run_integrand(term, table);
    }
  }

  void end_step(const AdamArrays& optimizer) override {
    const auto count = static_cast<long long>(context_.plan.parameter_count);
    context_.sum(gradient_.address(), count, context_.type);
    runtime_.launch({adam_kernel_, count / kPlainThreads + 1},
                    AdamArguments{context_.clock, optimizer, gradient_.address(), count});
  }

  [[nodiscard]] std::vector<double> loss_sums() const override {
    return runtime_.download(losses_).to_vector();
  }

 private:
  void add_weight_gradient(const PlannedNetwork& network, const Phase& phase,
                           const RuleArguments& factors) {
    const LayerShape& layer = network.shape.layers[phase.layer];
    const DataType type = context_.type;
    const auto view = [&](Role role, int feature = 0) {
      return view_of(factors.arrays[role], type, factors.points, feature);
    };
    const auto add = [&](GemmOperand left, int rows, GemmOperand right, std::size_t first) {
      right.transposed = true;
      runtime_.gemm({.type = type,
                     .rows = rows,
                     .columns = layer.units,
                     .depth = left.row_stride,
                     .left = left,
                     .right = right,
                     .result = {gradient_.address(network.first_parameter + first), layer.units},
                     .add = true});
    };
    // A Fourier layer's cosines and sines both add to the weights that they share.
    for (int feature = 0; feature < layer.outputs(); feature += layer.units) {
      add({ones_.address(), factors.points}, 1, view(Role::adjoints, feature), layer.biases);
      if (layer.inputs == 0) continue;
      add(view(Role::inputs), layer.inputs, view(Role::adjoints, feature), layer.weights);
      if (factors.arrays[Role::tangents].numbers != nullptr) {
        add(view(Role::tangents), layer.inputs, view(Role::deltas, feature), layer.weights);
      }
    }
  }

  PathContext context_;
  Runtime& runtime_;
  LayeredTerms terms_;
  Kernel adam_kernel_;
  Tensor gradient_;
  Tensor ones_;
  Tensor losses_;
  std::vector<std::size_t> first_losses_;  ///< By term.
};

}  // namespace

double layered_step_bytes(const Plan& plan, DataType type) {
  double numbers = 0;
  for (const PlannedTerm& term : plan.terms) {
    numbers = std::max(numbers, static_cast<double>(term.count) * layered_rows(plan, term));
  }
  return numbers * size_of(type);
}

std::unique_ptr<Path> make_layered_path(const PathContext& context) {
  return std::make_unique<LayeredPath>(context, chunk_capacities(context));
}

}  // namespace biritz::cuda
