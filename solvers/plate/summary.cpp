#include "solvers/plate/summary.h"

#include "solvers/least_squares/fitted_solution.h"
#include "solvers/plate/balance.h"
#include "solvers/plate/extremes.h"

namespace biritz {

PlateSummary summarize_plate(const Problem& problem, const Solution& solution, int threads) {
  const ThreadScope scope(threads);
  const lsq::ScaledProblem scaled(problem);
  const lsq::Field& field = dynamic_cast<const lsq::FittedSolution&>(solution).field();
  // Where an extreme may be too narrow for random points to find.
  std::vector<lsq::Position> landmarks;
  std::vector<lsq::Edge> edges;
  lsq::Balance balance;
  if (problem.dimension() == 1) {
    const lsq::Beam beam(scaled);
    for (const double at : beam.breaks) landmarks.push_back({at});
    balance = beam_balance(scaled, beam, field);
  } else {
    const lsq::Loads loads = sort_loads(scaled);
    const lsq::Outline outline(scaled, loads);
    for (const lsq::PointForce& force : outline.inner_forces) landmarks.push_back(force.at);
    for (const auto& patch : loads.patches)
      landmarks.push_back(lsq::position_of(patch->load().centre));
    for (const lsq::Cell& cell : loads.cells) {
      if (cell.feature_size > 0) landmarks.push_back(cell.centre());
    }
    edges = outline.edges;
    balance = plate_balance(scaled, loads, outline, field);
  }
  return {find_ranges(scaled, solution, edges, landmarks, threads),
          balance.load * scaled.unit_force(), balance.reaction * scaled.unit_force()};
}

}  // namespace biritz
