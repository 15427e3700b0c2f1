#include "engine/cuda/phases/sampling.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "engine/cuda/phases/program_source.h"
#include "engine/graph/lower.h"

namespace biritz::cuda {
namespace {

/// Small enough for the steps' points to stay in L2 beside the rest.
constexpr double kBytesAhead = 16 << 20;

int row_count(const PlannedTerm& term) {
  return static_cast<int>(term.sampler.rows.outputs.size());
}

std::string rates_source(const Adam& adam) {
  return source_file("sampler.cuh",
                     program_source("LearningRate", lower({adam.learning_rate})) +
                         "BIRITZ_KERNEL(biritz_learning_rates, kPlainThreads, RateArguments) {\n"
                         "  compute_rates<LearningRate>(arguments);\n}\n");
}

}  // namespace

std::string sampler_source(const Plan& plan, DataType type) {
  std::string body;
  for (std::size_t i = 0; i < plan.terms.size(); ++i) {
    const SamplerPrograms& sampler = plan.terms[i].sampler;
    const std::string accept = sampler.accept ? fmt::format("Accept{}", i) : "AcceptAll";
    if (sampler.accept) body += program_source(accept, *sampler.accept);
    body += program_source(fmt::format("Rows{}", i), sampler.rows);
    body += fmt::format(
        "BIRITZ_KERNEL(biritz_sample_term{0}, kPlainThreads, SampleArguments) {{\n"
        "  draw_points<{1}, {2}, Rows{0}>(arguments);\n}}\n",
        i, name_in_source(type), accept);
  }
  return source_file("sampler.cuh", body);
}

Kernel sampler_kernel(Runtime& runtime, const std::string& source, std::size_t term) {
  return runtime.kernel(source, fmt::format("biritz_sample_term{}", term), kPlainThreads, 0);
}

Sampling::Sampling(Runtime& runtime, const Plan& plan, const TrainingOptions& options,
                   DataType type, double step_bytes, int most_steps_ahead)
    : runtime_(runtime), seed_(options.seed) {
  // Sizes follow the largest share, so that all ranks cut their steps and graphs alike.
  const auto largest_share = [&](const PlannedTerm& term) {
    return divide_up<std::int64_t>(term.count, options.ranks.size());
  };
  double sample_bytes = 0;
  std::int64_t most_points = 1;
  for (const PlannedTerm& term : plan.terms) {
    sample_bytes += static_cast<double>(largest_share(term)) * row_count(term) * size_of(type);
    most_points = std::max(most_points, largest_share(term));
  }
  const double needed = std::ceil((step_bytes + sample_bytes) / runtime.limits().workspace_bytes);
  chunks_ = static_cast<int>(
      std::clamp<double>(needed, 1, divide_up<std::int64_t>(most_points, kWarpSize)));
  if (chunks_ == 1) {
    const double fitting = std::clamp<double>(kBytesAhead / sample_bytes, 1, most_steps_ahead);
    steps_ahead_ = static_cast<int>(std::bit_floor(static_cast<unsigned>(fitting)));
  }

  const std::string code = source(plan, options.adam, type);
  rates_kernel_ = runtime.kernel(code, "biritz_learning_rates", kPlainThreads, 0);
  for (const PlannedTerm& term : plan.terms) {
    const auto capacity = static_cast<int>(divide_up<std::int64_t>(largest_share(term), chunks_));
    // The kernels need a point, so a rank that has none takes one that weighs nothing.
    const IndexRange share = options.ranks.share(term.count);
    const bool is_idle = share.count() == 0;
    Tensor memory = runtime.zeros(std::size_t{1} * steps_ahead_ * row_count(term) * capacity, type);
    terms_.push_back({.share = is_idle ? IndexRange{0, 1} : share,
                      .first_chunk = {.numbers = memory.address(),
                                      .steps = steps_ahead_,
                                      .rows = row_count(term),
                                      .capacity = capacity,
                                      .count = capacity,
                                      .weight = is_idle ? 0 : 1 / static_cast<double>(term.count)},
                      .memory = std::move(memory),
                      .kernel = sampler_kernel(runtime, code, terms_.size()),
                      .series = term.series});
  }
}

std::string Sampling::source(const Plan& plan, const Adam& adam, DataType type) {
  return sampler_source(plan, type) + rates_source(adam);
}

Samples Sampling::samples(int term, int chunk) const {
  Samples samples = terms_[term].first_chunk;
  const std::int64_t left = terms_[term].share.count() - std::int64_t{chunk} * samples.capacity;
  samples.count = static_cast<int>(std::clamp<std::int64_t>(left, 0, samples.capacity));
  return samples;
}

void Sampling::draw(const Clock* clock, int chunk, int steps) const {
  for (int term = 0; term < std::ssize(terms_); ++term) {
    const Samples drawn = samples(term, chunk);
    runtime_.launch(
        {terms_[term].kernel, divide_up<long long>(1LL * drawn.count * steps, kPlainThreads)},
        SampleArguments{.clock = clock,
                        .samples = drawn,
                        .steps = steps,
                        .first_point = static_cast<unsigned>(terms_[term].share.first +
                                                             std::int64_t{chunk} * drawn.capacity),
                        .series = terms_[term].series,
                        .seed = seed_});
  }
}

void Sampling::compute_rates(const RateArguments& arguments) const {
  runtime_.launch({rates_kernel_, divide_up(arguments.steps, kPlainThreads)}, arguments);
}

}  // namespace biritz::cuda
