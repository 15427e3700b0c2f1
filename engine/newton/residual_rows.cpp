#include "engine/newton/residual_rows.h"

#include <algorithm>
#include <vector>

namespace biritz::newton {

ResidualRows::ResidualRows(const ResidualPlan& plan, const NewtonBackend& backend,
                           std::uint64_t seed)
    : plan_(plan), algebra_(backend.algebra), residuals_(backend.prepare(plan, seed)) {
  std::size_t per_point = 0;
  std::size_t most_points = 1;
  for (std::size_t i = 0; i < plan.sets.size(); ++i) {
    if (!plan.sets[i].is_summed) continue;
    per_point = std::max(per_point, plan.plan.terms[i].outputs() * plan.unknowns);
    most_points = std::max<std::size_t>(most_points, plan.plan.terms[i].count);
  }
  if (per_point == 0) return;
  constexpr std::size_t kPartsOfBlock = 16;
  const std::size_t points =
      std::clamp<std::size_t>(backend.block_size / kPartsOfBlock / per_point, 1, most_points);
  points_at_once_ = static_cast<int>(points);
  addends_ = Tensor({points * per_point}, DataType::fp64, algebra_->device());
  ones_ = Tensor::from(std::vector<double>(points, 1)).to(algebra_->device(), DataType::fp64);
}

void ResidualRows::evaluate(PointRange points, double* values) {
  if (!plan_.sets[points.term].is_summed) return residuals_->evaluate(points, values);
  std::ranges::copy(sums_over(points, plan_, *residuals_), values);
}

void ResidualRows::differentiate(PointRange points, MatrixView jacobian) {
  if (!plan_.sets[points.term].is_summed) return residuals_->differentiate(points, jacobian);
  for (std::int64_t done = 0; done < points.count; done += points_at_once_) {
    const auto count =
        static_cast<int>(std::min<std::int64_t>(points_at_once_, points.count - done));
    const int rows = count * jacobian.rows;
    const MatrixView addends{addends_.address<double>(), rows, jacobian.columns, rows};
    residuals_->differentiate({points.term, points.first + done, count}, addends);
    for (std::int64_t output = 0; output < jacobian.rows; ++output) {
      algebra_->multiply({ones_.address<double>(), 1, count, 1},
                         addends.part(output * count, 0, count, jacobian.columns),
                         jacobian.part(output, 0, 1, jacobian.columns), done > 0);
    }
  }
}

}  // namespace biritz::newton
