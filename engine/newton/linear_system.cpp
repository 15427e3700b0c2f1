#include "engine/newton/linear_system.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>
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

}  // namespace

LinearSystem::LinearSystem(const ResidualPlan& plan, const NewtonBackend& backend,
                           std::uint64_t seed, Ranks ranks)
    : plan_(plan),
      algebra_(backend.algebra),
      ranks_(std::move(ranks)),
      residuals_(plan, backend, seed),
      rows_(checked_size(plan.rows())),
      unknowns_(checked_size(static_cast<std::int64_t>(plan.unknowns))),
      blocks_(cut_into_blocks(plan, ranks_, backend.block_size, !in_point_space())) {
  std::set<int> busy_ranks;
  for (const RowBlock& block : blocks_) {
    pieces_.insert(pieces_.end(), block.pieces.begin(), block.pieces.end());
    busy_ranks.insert(block.pieces.front().rank);
  }
  if ((in_point_space() ? unknowns_ : std::ssize(busy_ranks)) < ranks_.size()) {
    throw InputError("Gauss-Newton needs a point or a parameter for each rank: use fewer ranks");
  }
  std::erase_if(blocks_, [&](const RowBlock& block) {
    return !in_point_space() && block.pieces.front().rank != ranks_.rank();
  });
  const std::size_t block_size =
      plan.unknowns * std::ranges::max_element(blocks_, {}, &RowBlock::rows)->rows;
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
  slot_.memory = allocate(block_size);
  if (in_point_space() && blocks_.size() > 1) second_slot_.memory = allocate(block_size);
}

double LinearSystem::bytes(const ResidualPlan& plan, std::size_t block_size) {
  const auto unknowns = static_cast<double>(plan.unknowns);
  const double size = std::min(static_cast<double>(plan.rows()), unknowns);
  const auto block_rows =
      static_cast<double>(rows_in_block(plan.rows(), plan.unknowns, block_size));
  return sizeof(double) * 2 * (size * size + block_rows * unknowns);
}

std::vector<double> LinearSystem::residuals_at(std::span<const double> parameters) {
  residuals_.set_parameters(parameters);
  std::vector<double> values(rows_);
  for (const RowPiece& piece : pieces_) {
    if (piece.rank == ranks_.rank()) residuals_.evaluate(piece.points, &values[piece.first_row]);
  }
  ranks_.sum(values);
  return values;
}

void LinearSystem::add_squares(std::span<const double> residuals,
                               std::span<double> by_loss_term) const {
  for (const RowPiece& piece : pieces_) {
    const std::vector<int>& terms = plan_.sets[piece.points.term].loss_terms;
    const std::size_t count = piece.rows / terms.size();
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const std::span own = residuals.subspan(piece.first_row + i * count, count);
      by_loss_term[terms[i]] += std::inner_product(own.begin(), own.end(), own.begin(), 0.0);
    }
  }
}

MatrixView LinearSystem::jacobian_of(const RowBlock& block, Slot& slot) {
  const MatrixView jacobian{slot.memory.address<double>(), block.rows, unknowns_, block.rows};
  if (slot.first_row == block.first_row) return jacobian;
  stop_point();
  residuals_.set_parameters(linearized_);
  for (const RowPiece& piece : block.pieces) {
    residuals_.differentiate(
        piece.points, jacobian.part(piece.first_row - block.first_row, 0, piece.rows, unknowns_));
  }
  slot.first_row = block.first_row;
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
  for (const RowBlock& block : blocks_) {
    algebra_->multiply_by_transpose(jacobian_of(block, slot_).transpose(), gram_,
                                    &block != blocks_.data());
  }
}

void LinearSystem::form_in_point_space() {
  const IndexRange columns = ranks_.share(unknowns_);
  const auto own_part = [&](const RowBlock& block, Slot& slot) {
    return jacobian_of(block, slot)
        .part(0, columns.first, block.rows, static_cast<int>(columns.count()));
  };
  for (const RowBlock& block : blocks_) {
    const MatrixView rows = own_part(block, slot_);
    const auto place_with = [&](const RowBlock& other) {
      return gram_.part(block.first_row, other.first_row, block.rows, other.rows);
    };
    algebra_->multiply_by_transpose(rows, place_with(block), false);
    for (const RowBlock* earlier = blocks_.data(); earlier != &block; ++earlier) {
      algebra_->multiply(rows, own_part(*earlier, second_slot_).transpose(), place_with(*earlier),
                         false);
    }
  }
}

bool LinearSystem::factorize(double damping) {
  return ranks_.of_first(ranks_.rank() == 0 && algebra_->factorize(gram_, damping, factor_));
}

void LinearSystem::multiply_by_transposed_jacobian() {
  for (const RowBlock& block : blocks_) {
    algebra_->multiply(jacobian_of(block, slot_).transpose(),
                       by_row_.part(block.first_row, 0, block.rows, 1), by_unknown_,
                       &block != blocks_.data());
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
