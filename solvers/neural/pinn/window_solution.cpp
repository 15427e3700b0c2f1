#include "solvers/neural/pinn/window_solution.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/evaluator.h"
#include "engine/graph/calculus.h"
#include "engine/graph/symbols.h"

namespace biritz::pinn {
namespace {

std::string prefix_of(std::size_t window) { return fmt::format("window.{}.", window); }

}  // namespace

WindowSolution::WindowSolution(const Problem& problem, std::vector<Window> windows)
    : pde_(problem.pde), windows_(std::move(windows)) {
  for (const Window& window : windows_) expressed_.push_back(express(problem, window));
}

std::shared_ptr<const Solution> WindowSolution::restore(const Problem& problem,
                                                        const Archive& archive) {
  std::vector<Window> windows;
  do {
    windows.push_back(read_window(problem.pde, archive, prefix_of(windows.size())));
  } while (archive.tensors.contains(prefix_of(windows.size()) + "times"));
  return std::make_shared<WindowSolution>(problem, std::move(windows));
}

Derivatives WindowSolution::evaluate(std::span<const double> points, DerivativeRequest request,
                                     int threads) const {
  const Expr u = symbol(pde_.fields.front().name, pde_.fields.front().inputs);
  const ExprVector slopes = gradient(u, pde_.space);
  Derivatives result{.value = values_of({u}, points, threads)};
  if (request.gradient) result.gradient = values_of(slopes, points, threads);
  if (request.laplacian) result.laplacian = values_of({laplacian(u)}, points, threads);
  if (!request.hessian) return result;
  ExprVector entries;
  for (const Expr& slope : slopes) {
    std::ranges::copy(gradient(slope, pde_.space), std::back_inserter(entries));
  }
  result.hessian = values_of(entries, points, threads);
  return result;
}

std::vector<double> WindowSolution::values_of(const ExprVector& expressions,
                                              std::span<const double> points, int threads) const {
  const std::size_t inputs = pde_.inputs.size();
  const std::size_t outputs = expressions.size();
  const double last_time = early_end().value_or(INFINITY);
  std::map<const TimeWindow*, std::vector<std::size_t>> rows_in;
  for (std::size_t row = 0; row < points.size() / inputs; ++row) {
    const double time = pde_.has_time ? points[row * inputs + pde_.space] : 0;
    if (time > last_time) continue;
    const auto window = std::ranges::lower_bound(expressed_.begin(), expressed_.end() - 1, time, {},
                                                 &TimeWindow::end);
    rows_in[&*window].push_back(row);
  }
  std::vector<double> values(points.size() / inputs * outputs, NAN);
  for (const auto& [window, rows] : rows_in) {
    ExprVector bound;
    for (const Expr& expression : expressions)
      bound.push_back(window->ansatz.put_into(pde_, expression));
    std::vector<double> own;
    for (const std::size_t row : rows) {
      own.insert(own.end(), &points[row * inputs], &points[row * inputs] + inputs);
    }
    own = Evaluator(bound, static_cast<int>(inputs), window->weights)(own, threads);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::copy_n(own.data() + i * outputs, outputs, values.data() + rows[i] * outputs);
    }
  }
  return values;
}

std::optional<double> WindowSolution::early_end() const {
  const double end = expressed_.back().end;
  return pde_.has_time && end < whole_span(pde_).end ? std::optional(end) : std::nullopt;
}

Archive WindowSolution::archive() const {
  Archive archive{.metadata = {{"kind", kKind}}};
  for (std::size_t i = 0; i < windows_.size(); ++i)
    write_window(windows_[i], prefix_of(i), archive);
  return archive;
}

}  // namespace biritz::pinn
