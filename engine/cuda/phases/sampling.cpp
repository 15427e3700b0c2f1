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

TermSampler::TermSampler(Runtime& runtime, const std::string& source, const Plan& plan,
                         std::size_t term, std::uint64_t seed, DeviceTables& tables)
    : runtime_(&runtime),
      kernel_(runtime.kernel(source, fmt::format("biritz_sample_term{}", term), kPlainThreads, 0)),
      arguments_{.series = plan.terms[term].series, .seed = seed} {
  const SamplerPrograms& programs = plan.terms[term].sampler;
  if (programs.accept) arguments_.accept_tables = tables.add(*programs.accept);
  arguments_.row_tables = tables.add(programs.rows);
}

void TermSampler::draw(const Clock* clock, const Samples& samples, std::int64_t first_point,
                       int steps) const {
  SampleArguments arguments = arguments_;
  arguments.clock = clock;
  arguments.samples = samples;
  arguments.steps = steps;
  arguments.first_point = static_cast<unsigned>(first_point);
  runtime_->launch({kernel_, divide_up<long long>(1LL * samples.count * steps, kPlainThreads)},
                   arguments);
}

Sampling::Sampling(Runtime& runtime, const Plan& plan, const TrainingOptions& options,
                   DataType type, double step_bytes, int most_steps_ahead)
    : runtime_(runtime),
      tables_(runtime),
      rate_tables_(tables_.add(lower({options.adam.learning_rate}))) {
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
                      .sampler = {runtime, code, plan, terms_.size(), options.seed, tables_}});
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
    terms_[term].sampler.draw(
        clock, drawn, terms_[term].share.first + std::int64_t{chunk} * drawn.capacity, steps);
  }
}

void Sampling::compute_rates(RateArguments arguments) const {
  arguments.tables = rate_tables_;
  runtime_.launch({rates_kernel_, divide_up(arguments.steps, kPlainThreads)}, arguments);
}

}  // namespace biritz::cuda
