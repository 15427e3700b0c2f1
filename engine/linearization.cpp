#include "engine/linearization.h"

#include <numeric>

namespace biritz {

Linearization::Linearization(const Loss& loss, const Weights& weights,
                             const LinearizationOptions& options)
    : plan_(
          std::make_unique<newton::ResidualPlan>(newton::plan_whole_loss(loss, weights.networks))),
      rows_(*plan_, newton::make_backend({}, options.threads), options.seed),
      residuals_(plan_->rows()),
      first_rows_(loss.terms.size() + 1) {
  check_weights(weights);
  rows_.draw(options.step);
  rows_.set_parameters(weights.parameters);
  double* next = residuals_.data();
  for (int term = 0; term < std::ssize(plan_->sets); ++term) {
    const std::int64_t rows = plan_->rows(plan_->all_points(term));
    rows_.evaluate(plan_->all_points(term), next);
    next += rows;
    const std::vector<int>& loss_terms = plan_->sets[term].loss_terms;
    for (const int index : loss_terms) first_rows_[index + 1] += rows / std::ssize(loss_terms);
  }
  std::partial_sum(first_rows_.begin(), first_rows_.end(), first_rows_.begin());
}

std::vector<double> Linearization::jacobian() {
  std::vector<double> entries(residuals_.size() * plan_->unknowns);
  double* next = entries.data();
  for (int term = 0; term < std::ssize(plan_->sets) && !entries.empty(); ++term) {
    const auto rows = static_cast<int>(plan_->rows(plan_->all_points(term)));
    rows_.differentiate(plan_->all_points(term),
                        {next, rows, static_cast<int>(plan_->unknowns), plan_->rows()});
    next += rows;
  }
  return entries;
}

}  // namespace biritz
