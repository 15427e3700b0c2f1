#include "engine/point_selector.h"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "engine/cpu/selection.h"
#include "engine/cuda/cuda.h"
#include "engine/error.h"
#include "engine/machine/device_policy.h"
#include "engine/plan/random_series.h"

namespace biritz {
namespace {

newton::ResidualPlan plan_candidates(const PointSet& candidates, const Expr& size,
                                     ExprVector outputs, const std::vector<Network>& networks) {
  outputs.insert(outputs.begin(), size);
  return newton::plan_values(outputs, candidates, candidates.series(kCandidateSeries), networks);
}

Device device_for_selection(const Plan& plan, const SelectionOptions& options) {
  constexpr double kUsualRounds = 100;
  const Job job{
      .flops = kUsualRounds * product_flops(plan), .is_fp64 = true, .threads = options.threads};
  const GpuOffer offer = gpus_for(options.device, job, {});
  return offer.gpus.empty() ? Device{} : choose_device(to_string(offer.gpus.front())).device;
}

}  // namespace

PointSelector::PointSelector(const PointSet& candidates, const Expr& size,
                             const ExprVector& columns, const std::vector<Network>& networks,
                             const SelectionOptions& options)
    : networks_(networks),
      options_(options),
      plan_(plan_candidates(candidates, size, columns, networks)),
      columns_(static_cast<int>(columns.size())),
      device_(device_for_selection(plan_.plan, options)) {}

double PointSelector::choose(std::vector<double>& chosen, const Weights& weights,
                             std::int64_t round) {
  const newton::PointRange all = plan_.all_points(0);
  if (!values_) {
    candidates_ = Tensor({static_cast<std::size_t>(plan_.rows())}, DataType::fp64, device_);
    values_ = newton::make_residuals(plan_, options_.seed, device_, options_.threads);
  }
  values_->draw(round);
  values_->set_parameters(weights.parameters);
  values_->evaluate(all, candidates_.address<double>());
  const Selection selection{.candidates = candidates_.address<double>(),
                            .count = all.count,
                            .columns = columns_,
                            .rows = std::ssize(chosen) / columns_,
                            .draw = {options_.seed, static_cast<unsigned>(round), kSelectionSeries},
                            .chosen = chosen.data()};
  return device_.kind == Device::Kind::cuda ? cuda::select_points(device_.index, selection)
                                            : cpu::select_points(selection);
}

double PointSelector::fill(Table& table, const Weights& weights, std::int64_t round) {
  check_weights(weights);
  if (weights.networks != networks_)
    throw std::invalid_argument("the weights are not those of the selector's networks");
  if (table.columns() != columns_) {
    throw std::invalid_argument(fmt::format("the table has {} columns, and the selector gives {}",
                                            table.columns(), columns_));
  }
  std::vector<double> chosen(table.values().size());
  double mean_size = 0;
  try {
    mean_size = choose(chosen, weights, round);
  } catch (const DeviceFailure& failure) {
    if (options_.on_note)
      options_.on_note(fmt::format("using the CPU to select points: {} failed: {}",
                                   to_string(device_), failure.what()));
    device_ = {};
    values_.reset();
    mean_size = choose(chosen, weights, round);
  }
  table.assign(std::move(chosen));
  return mean_size;
}

}  // namespace biritz
