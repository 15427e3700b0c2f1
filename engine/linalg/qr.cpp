#include "engine/linalg/qr.h"

#include <fmt/format.h>
#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/cuda/cuda.h"
#include "engine/error.h"
#include "engine/linalg/dense.h"
#include "engine/machine/device_policy.h"
#include "engine/machine/parallel.h"

namespace biritz {
namespace {

constexpr double kRidge = 1e-14;
/// About a second of a small CPU. Less would not repay the loading of cuSOLVER, even on a GPU that
/// was asked for.
constexpr double kLeastGpuOperations = 5e10;

/// Less work than this is done before a second thread could help.
constexpr double kLeastSharedOperations = 2e7;

/// The system with a row more for each unknown, which holds it back.
Matrix with_ridge(const Matrix& system, int unknowns, double least_norm) {
  Matrix stacked(system.rows() + unknowns, system.columns());
  for (int column = 0; column < system.columns(); ++column) {
    std::ranges::copy(system.column(column), stacked.column(column).begin());
    if (column >= unknowns) continue;
    const double norm = std::max(norm_of(system.column(column)), least_norm);
    stacked(system.rows() + column, column) = norm > 0 ? kRidge * norm : 1;
  }
  return stacked;
}

/// Reflections keep the length of every column, which a faulty factorisation will hardly do.
void check_lengths(const Matrix& triangle, const std::vector<double>& lengths) {
  constexpr double kTolerance = 1e-8;
  for (int column = 0; column < triangle.columns(); ++column) {
    const double length =
        norm_of(triangle.column(column).first(std::min(column + 1, triangle.rows())));
    const double expected = lengths[column];
    // Data that are not finite are the caller's to report.
    if (std::abs(length - expected) <= kTolerance * expected || !std::isfinite(expected)) continue;
    throw DeviceFailure("its QR factorisation changed the length of a column");
  }
}

/// False, with the matrix as it was, if the GPU has no room for it.
bool triangularize_on(Device gpu, Matrix& matrix, FitPlace& place) {
  std::vector<double> lengths(matrix.columns());
  for (int column = 0; column < matrix.columns(); ++column) {
    lengths[column] = norm_of(matrix.column(column));
  }
  if (!cuda::factorize_qr(gpu.index, matrix.view())) {
    if (place.on_note) {
      place.on_note(fmt::format("using the CPU: {} has no room for a matrix", to_string(gpu)));
    }
    return false;
  }
  check_lengths(matrix, lengths);
  place.used = gpu;
  return true;
}

/// The Householder reflections of some columns of a matrix from `with_ridge`. They leave out the
/// ridge's later rows, which are still 0 in these columns.
class Panel {
 public:
  Panel() = default;
  Panel(Matrix& matrix, int unknowns, int first, int width)
      : first_(first), rows_(matrix.rows() - unknowns + width), factor_(width, width) {
    LAPACKE_dgeqrt3_work(LAPACK_COL_MAJOR, rows_, width, &matrix(first, first), matrix.rows(),
                         &factor_(0, 0), width);
  }

  void reflect(Matrix& matrix, int first_column, int count) const {
    const int width = factor_.rows();
    Matrix work(count, width);
    LAPACKE_dlarfb_work(LAPACK_COL_MAJOR, 'L', 'T', 'F', 'C', rows_, count, width,
                        &matrix(first_, first_), matrix.rows(), &factor_(0, 0), width,
                        &matrix(first_, first_column), matrix.rows(), &work(0, 0), count);
  }

 private:
  int first_ = 0;
  int rows_ = 0;
  Matrix factor_;
};

/// Householder QR, which leaves R in the upper triangle. The threads share each panel's reflections
/// by columns, and one goes on to the next panel meanwhile. So they meet once for a panel, where
/// OpenBLAS's own threads would meet hundreds of times, and there the run can be stopped.
void triangularize(Matrix& matrix, int unknowns) {
  const bool is_small = qr_operations(matrix.rows(), unknowns) < kLeastSharedOperations;
  const int threads = is_small ? 1 : resolve_threads(0);
  const ThreadScope serial_blas(1);
  const int width = unknowns < 700 ? 32 : 96;
  const int chunk = std::clamp(unknowns / (3 * threads), width, 4 * width);
  Panel panel(matrix, unknowns, 0, std::min(width, unknowns));
  for (int first = 0; first < unknowns; first += width) {
    const int next = std::min(first + width, unknowns);
    const int after_next = std::min(next + width, unknowns);
    Panel following;
    const int chunks = (matrix.columns() - after_next + chunk - 1) / chunk;
    run_in_parallel(1 + chunks, threads, [&](int job) {
      if (job > 0) {
        const int column = after_next + (job - 1) * chunk;
        panel.reflect(matrix, column, std::min(chunk, matrix.columns() - column));
      } else if (after_next > next) {
        panel.reflect(matrix, next, after_next - next);
        following = Panel(matrix, unknowns, next, after_next - next);
      }
    });
    panel = std::move(following);
  }
}

/// R of the system with its ridge, in the upper triangle.
Matrix triangle_of(const Matrix& system, int unknowns, double least_norm, FitPlace* place) {
  const double operations = qr_operations(system.rows() + unknowns, system.columns());
  Matrix matrix;
  const auto start = [&] {
    matrix = {};  // Frees what a GPU has spoilt first.
    matrix = with_ridge(system, unknowns, least_norm);
  };
  if (place == nullptr || operations < kLeastGpuOperations) {
    start();
    triangularize(matrix, unknowns);
    return matrix;
  }
  DevicePolicy policy(place->device, {.flops = operations, .is_fp64 = true}, {}, place->on_note);
  policy.run(start, [&] {
    const Device device = policy.device();
    if (device.kind == Device::Kind::cuda && triangularize_on(device, matrix, *place)) return;
    triangularize(matrix, unknowns);
  });
  return matrix;
}

}  // namespace

Matrix fit_columns(Matrix system, int sides, FitPlace* place, double least_norm) {
  const int unknowns = system.columns() - sides;
  system = triangle_of(system, unknowns, least_norm, place);
  Matrix solution(unknowns, sides);
  for (int side = 0; side < sides; ++side) {
    std::copy_n(&system(0, unknowns + side), unknowns, &solution(0, side));
  }
  cpu::solve_upper(system.view(), solution.view(), 0);
  return solution;
}

}  // namespace biritz
