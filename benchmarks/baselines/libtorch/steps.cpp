#include "benchmarks/baselines/libtorch/steps.h"

#include <ATen/Parallel.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/optim/adam.h>

#include <memory>

#include "benchmarks/baselines/libtorch/energy.h"

namespace biritz::libtorch {
namespace {

at::Tensor two_pass_loss(const Workload& workload, JetRule rule) {
  return batch_loss(workload, workload.interior, rule) +
         batch_loss(workload, workload.boundary, rule);
}

Evaluation differentiate(const at::Tensor& loss, const Workload& workload) {
  Evaluation result{loss.detach(), torch::autograd::grad({loss}, workload.parameters)};
  // The fused and foreach kernels need the layout of the parameters.
  for (at::Tensor& gradient : result.gradients) gradient = gradient.contiguous();
  return result;
}

void accumulate(Evaluation& sum, const Evaluation& part) {
  if (!part.loss.defined()) return;
  if (!sum.loss.defined()) {
    sum = part;
    return;
  }
  sum.loss += part.loss;
  at::_foreach_add_(sum.gradients, part.gradients);
}

std::vector<at::Tensor> zeros_like_each(const std::vector<at::Tensor>& tensors) {
  std::vector<at::Tensor> zeros(tensors.size());
  std::ranges::transform(tensors, zeros.begin(), [](const auto& t) { return at::zeros_like(t); });
  return zeros;
}

/// The step count lives on the device, so a CUDA graph can replay the update.
Step with_fused_adam(const Workload& workload, std::function<Evaluation()> evaluate) {
  const std::vector<at::Tensor>& parameters = workload.parameters;
  const at::Tensor count = at::zeros({}, parameters[0].options().dtype(at::kFloat));
  return [&parameters, adam = workload.adam, evaluate = std::move(evaluate),
          first_moments = zeros_like_each(parameters), second_moments = zeros_like_each(parameters),
          counts = std::vector(parameters.size(), count)] {
    Evaluation result = evaluate();
    const at::NoGradGuard no_grad;
    counts[0].add_(1);
    at::_fused_adam_(parameters, result.gradients, first_moments, second_moments, {}, counts,
                     adam.learning_rate, adam.beta1, adam.beta2, /*weight_decay=*/0, adam.epsilon,
                     /*amsgrad=*/false, /*maximize=*/false);
    return result;
  };
}

/// Each thread's tiles.
std::vector<std::vector<Batch>> deal_tiles(const Workload& workload, std::int64_t tile_size) {
  const int threads = at::get_num_threads();
  std::vector<std::vector<Batch>> tiles(threads);
  for (int thread = 0; thread < threads; ++thread) {
    for (const Batch* set : {&workload.interior, &workload.boundary}) {
      const Batch share = set->part(thread, threads);
      const std::int64_t count = at::divup(share.size(), tile_size);
      for (std::int64_t i = 0; i < count; ++i) tiles[thread].push_back(share.part(i, count));
    }
  }
  return tiles;
}

}  // namespace

Step plain_step(const Workload& workload) {
  const AdamSettings& adam = workload.adam;
  const auto optimizer = std::make_shared<torch::optim::Adam>(
      workload.parameters, torch::optim::AdamOptions(adam.learning_rate)
                               .betas({adam.beta1, adam.beta2})
                               .eps(adam.epsilon));
  return [&workload, optimizer] {
    optimizer->zero_grad();
    const at::Tensor loss = two_pass_loss(workload, autograd_jet);
    loss.backward();
    optimizer->step();
    Evaluation result{loss.detach()};
    for (const at::Tensor& parameter : workload.parameters) {
      result.gradients.push_back(parameter.grad());
    }
    return result;
  };
}

Step two_pass_step(const Workload& workload) {
  return with_fused_adam(workload, [&workload] {
    return differentiate(two_pass_loss(workload, written_jet), workload);
  });
}

Step one_pass_step(const Workload& workload) {
  const at::Tensor points = at::cat({workload.interior["points"], workload.boundary["points"]});
  return with_fused_adam(workload, [&workload, points] {
    return differentiate(joint_loss(workload, points), workload);
  });
}

Step tiled_step(const Workload& workload, std::int64_t tile_size) {
  return with_fused_adam(workload, [&workload, tiles = deal_tiles(workload, tile_size)] {
    std::vector<Evaluation> sums(tiles.size());
    at::parallel_for(0, std::ssize(tiles), 1, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t thread = begin; thread < end; ++thread) {
        for (const Batch& tile : tiles[thread]) {
          accumulate(sums[thread],
                     differentiate(batch_loss(workload, tile, written_jet), workload));
        }
      }
    });
    Evaluation total;
    for (const Evaluation& sum : sums) accumulate(total, sum);
    return total;
  });
}

}  // namespace biritz::libtorch
