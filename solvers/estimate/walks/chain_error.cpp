#include "solvers/estimate/walks/chain_error.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/graph/lower.h"
#include "engine/machine/parallel.h"
#include "solvers/estimate/walks/residuals.h"
#include "solvers/estimate/walks/small_parts.h"
#include "solvers/estimate/walks/smooth_residuals.h"
#include "solvers/estimate/walks/starts.h"
#include "solvers/estimate/walks/unmet_data.h"
#include "solvers/estimate/walks/walker.h"

namespace biritz::walks {
namespace {

/// The walks of a batch share one stream of random numbers, whichever thread runs them.
constexpr std::int64_t kBatchWalks = 256;
constexpr std::int64_t kFirstRoundWalks = 1024;
/// Some sixteen of these meet the narrowest feature that `find_unmet_data` leaves to them.
constexpr std::int64_t kFirstRoundWalksIfSharp = 8192;
constexpr std::int64_t kMostWalks = 65536;
constexpr std::int64_t kMostStarts = 256;
constexpr std::int64_t kFewestStarts = 32;

/// In nanoseconds of one core, roughly. Counted rather than timed, so that the estimate repeats.
double most_work(int dimension) { return std::clamp(0.15e9 * dimension, 0.5e9, 3e9); }

/// The more dimensions, the rarer the points that can hold most of the error.
std::int64_t pool_size(int dimension, double work_per_point) {
  const double affordable = most_work(dimension) / (4 * work_per_point);
  return std::llround(std::clamp(std::min(1024.0 * dimension, affordable), 2048.0, 32768.0));
}

/// The mean of e² over the starts of one round of walks.
struct MeanSquare {
  double error = 0;    ///< Without bias, and so at times negative.
  double noise = 0;    ///< The standard deviation that `error` would have if e were 0.
  double spread = 0;   ///< That of `error` as it is, over other starts and other walks.
  double overlap = 0;  ///< The mean of u·e.
};

/// Each start has an equal run of the scores.
MeanSquare mean_square(std::span<const double> scores, const Starts& starts) {
  const std::size_t walks = scores.size() / starts.weights.size();
  const auto count = static_cast<double>(walks);
  MeanSquare result;
  double norm_of_terms = 0;
  for (std::size_t start = 0; start < starts.weights.size(); ++start) {
    const double weight = starts.weights[start];
    const auto own = scores.subspan(start * walks, walks);
    const double mean = std::accumulate(own.begin(), own.end(), 0.0) / count;
    const double square = std::inner_product(own.begin(), own.end(), own.begin(), 0.0) / count;
    // The noise of a mean adds its variance to its square.
    const double variance = std::max(0.0, square - mean * mean) / (count - 1);
    const double term = weight * (mean * mean - variance);
    result.error += term;
    norm_of_terms = std::hypot(norm_of_terms, term);
    result.noise = std::hypot(result.noise, weight * std::sqrt(2) * variance);
    result.overlap += weight * mean * starts.solution[start];
  }
  const double norm_if_equal = std::abs(result.error) / std::sqrt(starts.weights.size());
  result.spread = std::sqrt(std::max(0.0, norm_of_terms - norm_if_equal)) *
                  std::sqrt(norm_of_terms + norm_if_equal);
  return result;
}

class ErrorWalks {
 public:
  ErrorWalks(const Problem& problem, const Scaling& scaling, const Weights& chain, int threads,
             const Ranks& ranks)
      : problem_(problem),
        threads_(threads),
        ranks_(ranks),
        dimension_(problem.dimension()),
        walker_(problem),
        residuals_(problem, scaling, chain, walker_.thickness()),
        step_work_(50 + 8.0 * dimension_ +
                   3.0 * static_cast<double>(problem.domain.parts().size())),
        network_work_(0.1 * (dimension_ + 4) *
                      static_cast<double>(chain.networks.front().shape().parameter_count())),
        source_work_(static_cast<double>(lower({problem.equation.source}).code.size())),
        pool_(problem.domain, walker_, residuals_,
              pool_size(dimension_, residuals_.order() * network_work_ + source_work_), threads,
              ranks) {
    for (int link = 0; link < residuals_.order(); ++link) {
      const std::optional<SmoothResiduals>& smooth =
          smooth_.emplace_back(smooth_residuals(problem.domain, walker_, residuals_, link));
      if (smooth) error_from_rough_parts_ += smooth->error_from_rest;
    }
  }

  [[nodiscard]] int dimension() const { return dimension_; }
  [[nodiscard]] double work() const { return work_; }
  [[nodiscard]] double unseen_error() const {
    return error_from_rough_parts_ + error_from_small_parts(problem_, walker_, residuals_);
  }
  [[nodiscard]] double mean_square_of_solution() const { return pool_.mean_square_of_solution(); }

  MeanSquare run_round(std::int64_t start_count, std::int64_t walks) {
    const Starts starts = pool_.pick(start_count);
    const std::int64_t walks_per_start = walks / start_count;
    std::vector<double> scores(walks);
    std::vector<double> works(walks / kBatchWalks);
    const auto own = ranks_.share(std::ssize(works));
    run_in_parallel(own.count(), threads_, [&](std::int64_t job) {
      const std::int64_t batch = own.first + job;
      std::mt19937_64 random(batches_done_ + batch);
      const std::int64_t first = batch * kBatchWalks;
      works[batch] = score(batch_starts(starts, first, walks_per_start), random,
                           std::span(scores).subspan(first, kBatchWalks));
    });
    batches_done_ += works.size();
    ranks_.sum(scores);
    ranks_.sum(works);
    work_ = std::accumulate(works.begin(), works.end(), work_);
    return mean_square(scores, starts);
  }

 private:
  [[nodiscard]] Visits batch_starts(const Starts& starts, std::int64_t first_walk,
                                    std::int64_t walks_per_start) const {
    Visits batch;
    for (int walk = 0; walk < kBatchWalks; ++walk) {
      const auto start = starts.points.begin() + (first_walk + walk) / walks_per_start * dimension_;
      batch.points.insert(batch.points.end(), start, start + dimension_);
      batch.credits.push_back({.owner = walk});
    }
    return batch;
  }

  /// Adds up a sample of e_0 for each start. The error of the next link is part of each source, so
  /// that link's walks start where this one's sources were sampled. Returns the work done.
  double score(Visits starts, std::mt19937_64& random, std::span<double> scores) const {
    const auto add = [&](const Visits& visits, const std::vector<double>& values) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        scores[visits.credits[i].owner] += visits.credits[i].weight * values[i];
      }
    };
    double work = 0;
    for (int link = 0; link < residuals_.order(); ++link) {
      Trail trail = walker_.walk(starts, random);
      const std::vector<double>& sources = trail.sources.points;
      const std::optional<SmoothResiduals>& smooth = smooth_[link];
      add(trail.feet,
          smooth ? smooth->on_boundary(trail.feet.points) : residuals_.on_boundary(link, trail));
      add(trail.sources, smooth ? smooth->inside(sources) : residuals_.inside(link, sources));
      const bool reads_source = !smooth && link + 1 == residuals_.order();
      work += step_work_ * trail.steps + (network_work_ + (reads_source ? source_work_ : 0)) *
                                             static_cast<double>(trail.sources.credits.size());
      starts = std::move(trail.sources);
      for (Credit& credit : starts.credits) credit.weight *= residuals_.factor_of_next(link);
    }
    return work;
  }

  const Problem& problem_;
  int threads_;
  Ranks ranks_;
  int dimension_;
  Walker walker_;
  ChainResiduals residuals_;
  double step_work_;
  double network_work_;  ///< At one point, as is the source's.
  double source_work_;
  StartPool pool_;
  std::vector<std::optional<SmoothResiduals>> smooth_;  ///< By link.
  double error_from_rough_parts_ = 0;
  double work_ = 0;
  std::uint64_t batches_done_ = 0;
};

ErrorEstimate walk_until_clear(ErrorWalks& walks, std::int64_t first_count, double effort) {
  const double size = walks.mean_square_of_solution();
  if (!std::isfinite(size)) return {.difference = INFINITY};

  MeanSquare last;
  // Early rounds have many starts, to find an error that is large in a small region. Later ones
  // have many walks from each, to find a smooth error beneath the noise.
  for (std::int64_t count = first_count, starts = kMostStarts;;
       starts = std::max(starts / 2, kFewestStarts)) {
    const double work_before = walks.work();
    last = walks.run_round(starts, count);
    if (last.error >= 4 * last.noise) break;
    const double affordable = std::min(
        effort * kMostWalks / static_cast<double>(count),
        (effort * most_work(walks.dimension()) - walks.work()) / (walks.work() - work_before));
    if (affordable < 2) break;
    count *= affordable < 4 ? 2 : 4;
  }
  const double error = std::max(last.error, 0.0);
  const double at_most =
      std::hypot(std::sqrt(error + 2 * std::hypot(last.noise, last.spread)), walks.unseen_error());
  if (at_most == 0) return {};  // Even if u is 0 too.
  // The true solution is u + e. If that seems to vanish, the error is simply large.
  const double true_size = std::max(size + 2 * last.overlap + error, 0.01 * at_most * at_most);
  const double difference = std::sqrt(error / true_size);
  return {difference, at_most / std::sqrt(true_size) - difference};
}

}  // namespace
}  // namespace biritz::walks

namespace biritz {

ErrorEstimate estimate_chain_error(const Problem& problem, const Scaling& scaling,
                                   const Weights& chain, int threads, double effort,
                                   const Ranks& ranks) {
  walks::ErrorWalks walks(problem, scaling, chain, ranks.threads(threads), ranks);
  const std::int64_t first_count =
      has_sharp_data(problem) ? walks::kFirstRoundWalksIfSharp : walks::kFirstRoundWalks;
  ErrorEstimate estimate = walks::walk_until_clear(walks, first_count, effort);
  // Walks only approximate a clamped edge, and fall short most of all round a hole.
  if (problem.has_condition({Trace::value, Trace::slope}))
    estimate.of_reference += estimate.total();
  return estimate;
}

}  // namespace biritz
