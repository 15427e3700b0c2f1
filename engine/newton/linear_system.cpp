#include "engine/newton/linear_system.h"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include "engine/error.h"
#include "engine/machine/parallel.h"

namespace biritz::newton {
namespace {

int checked_size(std::int64_t size) {
  if (size > std::numeric_limits<int>::max()) {
    throw std::invalid_argument("Gauss-Newton takes at most 2^31 - 1 residuals or parameters");
  }
  return static_cast<int>(size);
}

/// Of nearly equal blocks.
std::int64_t rows_in_block(std::int64_t rows, std::size_t unknowns, std::size_t block_size) {
  const auto most = std::max<std::int64_t>(1, static_cast<std::int64_t>(block_size / unknowns));
  const std::int64_t blocks = (rows - 1) / most + 1;
  return (rows - 1) / blocks + 1;
}

/// Calls work(points, offset) for each term's part of these rows.
template <class Work>
void for_each_term(const Plan& plan, std::int64_t first_row, std::int64_t rows, const Work& work) {
  std::int64_t start = 0;
  for (int term = 0; term < std::ssize(plan.terms); start += plan.terms[term++].count) {
    const std::int64_t first = std::max(first_row, start);
    const std::int64_t end = std::min(first_row + rows, start + plan.terms[term].count);
    if (first < end) work(PointRange{term, first - start, end - first}, first - first_row);
  }
}

}  // namespace

LinearSystem::LinearSystem(const ResidualPlan& plan, const NewtonBackend& backend,
                           std::uint64_t seed, Ranks ranks)
    : plan_(plan),
      algebra_(backend.algebra),
      ranks_(std::move(ranks)),
      residuals_(backend.prepare(plan, seed)),
      rows_(checked_size(plan.rows())),
      unknowns_(checked_size(static_cast<std::int64_t>(plan.unknowns))),
      own_rows_(in_point_space() ? IndexRange{0, rows_} : ranks_.share(rows_)) {
  if (std::max(rows_, unknowns_) < ranks_.size()) {
    throw InputError("Gauss-Newton needs a point or a parameter for each rank: use fewer ranks");
  }
  block_rows_ =
      static_cast<int>(rows_in_block(own_rows_.count(), plan.unknowns, backend.block_size));
  const auto allocate = [&](std::size_t count) {
    return Tensor({count}, DataType::fp64, algebra_->device());
  };
  const auto matrix = [&](int rows, int columns) {
    memory_.push_back(allocate(static_cast<std::size_t>(rows) * columns));
    return MatrixView{memory_.back().address<double>(), rows, columns, rows};
  };
  const int size = std::min(rows_, unknowns_);
  gram_ = matrix(size, size);
  if (ranks_.rank() == 0) factor_ = matrix(size, size);
  by_row_ = matrix(rows_, 1);
  by_unknown_ = matrix(unknowns_, 1);
  // Not on first use, so that a lack of memory shows before the ranks depend on each other.
  slot_.memory = allocate(plan.unknowns * block_rows_);
  if (in_point_space() && block_rows_ < rows_) {
    second_slot_.memory = allocate(plan.unknowns * block_rows_);
  }
}

double LinearSystem::bytes(const ResidualPlan& plan, std::size_t block_size) {
  const auto unknowns = static_cast<double>(plan.unknowns);
  const double size = std::min(static_cast<double>(plan.rows()), unknowns);
  const auto block_rows =
      static_cast<double>(rows_in_block(plan.rows(), plan.unknowns, block_size));
  return sizeof(double) * 2 * (size * size + block_rows * unknowns);
}

std::vector<double> LinearSystem::residuals_at(std::span<const double> parameters) {
  residuals_->set_parameters(parameters);
  std::vector<double> values(rows_);
  for_each_term(plan_.plan, 0, rows_, [&](PointRange points, std::int64_t offset) {
    const IndexRange own = ranks_.share(points.count);
    if (own.count() == 0) return;
    residuals_->evaluate({points.term, own.first, own.count()}, values.data() + offset + own.first);
  });
  ranks_.sum(values);
  return values;
}

MatrixView LinearSystem::block(std::int64_t first_row, Slot& slot) {
  const auto rows =
      static_cast<int>(std::min<std::int64_t>(block_rows_, own_rows_.end - first_row));
  const MatrixView jacobian{slot.memory.address<double>(), rows, unknowns_, rows};
  if (slot.first_row == first_row) return jacobian;
  stop_point();
  residuals_->set_parameters(linearized_);
  for_each_term(plan_.plan, first_row, rows, [&](PointRange points, std::int64_t offset) {
    residuals_->differentiate(points,
                              jacobian.part(offset, 0, static_cast<int>(points.count), unknowns_));
  });
  slot.first_row = first_row;
  return jacobian;
}

void LinearSystem::linearize_at(std::span<const double> parameters) {
  linearized_.assign(parameters.begin(), parameters.end());
  slot_.first_row = second_slot_.first_row = -1;
  if (in_point_space()) {
    form_in_point_space();
  } else {
    form_in_parameter_space();
  }
  algebra_->sum(ranks_, gram_.data, static_cast<std::size_t>(gram_.rows) * gram_.columns);
}

void LinearSystem::form_in_parameter_space() {
  for (std::int64_t first = own_rows_.first; first < own_rows_.end; first += block_rows_) {
    algebra_->multiply_by_transpose(block(first, slot_).transpose(), gram_,
                                    first > own_rows_.first);
  }
}

void LinearSystem::form_in_point_space() {
  const IndexRange columns = ranks_.share(unknowns_);
  const auto own_part = [&](std::int64_t first_row, Slot& slot) {
    const MatrixView rows = block(first_row, slot);
    return rows.part(0, columns.first, rows.rows, static_cast<int>(columns.count()));
  };
  for (std::int64_t first = 0; first < rows_; first += block_rows_) {
    const MatrixView rows = own_part(first, slot_);
    algebra_->multiply_by_transpose(rows, gram_.part(first, first, rows.rows, rows.rows), false);
    for (std::int64_t earlier = 0; earlier < first; earlier += block_rows_) {
      algebra_->multiply(rows, own_part(earlier, second_slot_).transpose(),
                         gram_.part(first, earlier, rows.rows, block_rows_), false);
    }
  }
}

bool LinearSystem::factorize(double damping) {
  return ranks_.of_first(ranks_.rank() == 0 && algebra_->factorize(gram_, damping, factor_));
}

void LinearSystem::multiply_by_transposed_jacobian() {
  for (std::int64_t first = own_rows_.first; first < own_rows_.end; first += block_rows_) {
    const MatrixView rows = block(first, slot_);
    algebra_->multiply(rows.transpose(), by_row_.part(first, 0, rows.rows, 1), by_unknown_,
                       first > own_rows_.first);
  }
}

std::vector<double> LinearSystem::solve(std::span<const double> side) {
  const bool has_factor = ranks_.rank() == 0;
  algebra_->copy(by_row_.data, side.data(), rows_);
  if (!in_point_space()) {
    multiply_by_transposed_jacobian();
    algebra_->sum(ranks_, by_unknown_.data, unknowns_);
    if (has_factor) algebra_->solve(factor_, by_unknown_);
  } else if (has_factor) {
    algebra_->solve(factor_, by_row_);
    multiply_by_transposed_jacobian();
  }
  std::vector<double> solution(unknowns_);
  if (has_factor) algebra_->copy(solution.data(), by_unknown_.data, unknowns_);
  ranks_.broadcast(std::as_writable_bytes(std::span(solution)));
  return solution;
}

}  // namespace biritz::newton
