#include "solvers/fundamental/fitted_solution.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "solvers/fundamental/basis/laurent.h"
#include "solvers/fundamental/basis/line_forces.h"
#include "solvers/fundamental/basis/multiple.h"
#include "solvers/fundamental/basis/patch.h"
#include "solvers/fundamental/basis/series.h"
#include "solvers/fundamental/basis/sources.h"
#include "solvers/fundamental/beam/spline.h"
#include "solvers/fundamental/cases/joint_evaluation.h"
#include "solvers/fundamental/least_squares.h"
#include "solvers/fundamental/setup/refusals.h"
#include "solvers/fundamental/supports/joints.h"

namespace biritz::fundamental {
namespace {

/// The tensor with the frame and the operator. Each term is one more: "terms.INDEX.NAME".
constexpr const char* kFrameKey = "frame";
constexpr std::string_view kTermPrefix = "terms.";
/// The same for the comparison, which a model need not have.
constexpr const char* kComparisonKey = "comparison";
constexpr std::string_view kComparisonPrefix = "comparison.";
constexpr const char* kReactionsKey = "reactions";

std::shared_ptr<const Term> unpack_term(std::string_view name, const Operator& equation,
                                        Unpacker& numbers) {
  if (name == Sources::kName) return std::make_shared<Sources>(equation, numbers);
  if (name == LaurentSeries::kName) return std::make_shared<LaurentSeries>(equation, numbers);
  if (name == Series::kName) return std::make_shared<Series>(equation, numbers);
  if (name == Patch::kName) return std::make_shared<Patch>(equation, numbers);
  if (name == LineForces::kName) return std::make_shared<LineForces>(equation, numbers);
  if (name == Spline::kName) return std::make_shared<Spline>(equation, numbers);
  Unpacker::reject();
}

Expansion unpack_terms(const Archive& archive, std::string_view prefix, int count,
                       const Operator& equation) {
  Expansion expansion;
  for (const auto& [key, tensor] : archive.tensors) {
    if (!key.starts_with(prefix)) continue;
    const std::vector<double> stored = tensor.to_vector();
    Unpacker numbers(stored);
    const std::string_view name = std::string_view(key).substr(key.rfind('.') + 1);
    if (name.starts_with(Multiple::kPrefix)) {
      const double factor = numbers.number();
      expansion.push_back(std::make_shared<Multiple>(
          factor, unpack_term(name.substr(Multiple::kPrefix.size()), equation, numbers)));
    } else {
      expansion.push_back(unpack_term(name, equation, numbers));
    }
    if (!numbers.is_done()) Unpacker::reject();
  }
  if (std::ssize(expansion) != count) Unpacker::reject();
  return expansion;
}

void pack_terms(const Expansion& expansion, std::string_view prefix, Archive& archive) {
  for (std::size_t i = 0; i < expansion.size(); ++i) {
    archive.tensors.emplace(fmt::format("{}{:06}.{}", prefix, i, expansion[i]->name()),
                            Tensor::from(expansion[i]->pack()));
  }
}

/// The operators, in the user's units, of each number that a point has in an array of
/// `Derivatives`.
struct Outputs {
  std::vector<double> Derivatives::* array;
  std::vector<Jet> operators;
};

std::vector<Outputs> outputs_for(DerivativeRequest request, int dimension, double length) {
  if (request.laplacian_gradient && dimension > 2) {
    throw std::invalid_argument("the gradient of the Laplacian is known in 1-D and 2-D only");
  }
  std::vector<Outputs> outputs{{&Derivatives::value, {along(dimension, {})}},
                               {&Derivatives::gradient},
                               {&Derivatives::laplacian},
                               {&Derivatives::hessian},
                               {&Derivatives::laplacian_gradient}};
  const auto step = [&](int axis) {
    Position direction{};
    direction[axis] = 1 / length;
    return direction;
  };
  const double per_area = 1 / (length * length);
  if (request.laplacian) outputs[2].operators.push_back(per_area * laplacian_operator(dimension));
  for (int axis = 0; axis < dimension; ++axis) {
    if (request.gradient) outputs[1].operators.push_back(along(dimension, {step(axis)}));
    for (int other = 0; request.hessian && other < dimension; ++other) {
      outputs[3].operators.push_back(along(dimension, {step(axis), step(other)}));
    }
    if (request.laplacian_gradient) {
      outputs[4].operators.push_back(per_area * laplacian_operator(dimension, step(axis)));
    }
  }
  return outputs;
}

}  // namespace

FittedSolution::FittedSolution(std::shared_ptr<const PreparedProblem> prepared, Expansion expansion,
                               Comparison comparison, std::vector<double> reactions)
    : prepared_(std::move(prepared)),
      frame_(prepared_->scaled.frame),
      equation_(prepared_->scaled.equation),
      expansion_(std::move(expansion)),
      comparison_(std::move(comparison)),
      reactions_(std::move(reactions)) {
  if (comparison_.expansion.empty()) return;
  const auto shared = std::ranges::stable_partition(expansion_, [&](const auto& term) {
    return std::ranges::count(comparison_.expansion, term) == 0;
  });
  replaced_ = static_cast<int>(shared.begin() - expansion_.begin());
  for (const auto& term : shared) std::erase(comparison_.expansion, term);
}

FittedSolution::FittedSolution(const Problem& problem, const Archive& archive) {
  const std::vector<double> header = archive.at(kFrameKey).to_vector();
  Unpacker header_numbers(header);
  frame_ = {header_numbers.position(), header_numbers.number()};
  equation_ = {header_numbers.integer(1, kLeastSquaresDimensions), header_numbers.integer(0, 1) + 1,
               header_numbers.number()};
  const int term_count = header_numbers.integer(1, 1 << 20);
  if (frame_.length <= 0 || equation_.foundation < 0 || !header_numbers.is_done())
    Unpacker::reject();
  if (equation_.dimension != problem.dimension() || equation_.power != problem.equation.order) {
    Unpacker::reject();
  }
  prepared_ = std::make_shared<PreparedProblem>(problem);
  expansion_ = unpack_terms(archive, kTermPrefix, term_count, equation_);
  if (archive.tensors.contains(kReactionsKey))
    reactions_ = archive.numbers(kReactionsKey, {static_cast<std::size_t>(holder_count(problem))});

  int compared_count = 0;
  if (archive.tensors.contains(kComparisonKey)) {
    const std::vector<double> stored = archive.at(kComparisonKey).to_vector();
    Unpacker numbers(stored);
    comparison_.share = numbers.number();
    replaced_ = numbers.integer(1, term_count);
    compared_count = numbers.integer(1, 1 << 20);
    if (!numbers.is_done()) Unpacker::reject();
  }
  comparison_.expansion = unpack_terms(archive, kComparisonPrefix, compared_count, equation_);
  if (!has_comparison() && problem.is_plate() && problem.dimension() == 2) {
    again_ = std::async(std::launch::deferred,
                        [prepared = prepared_] { return solve_again(prepared->problem); });
  }
}

bool FittedSolution::errs_from_the_boundary() const {
  return has_comparison() && std::ranges::all_of(comparison_.expansion, &Term::is_homogeneous);
}

std::vector<FittedSolution::Estimated> FittedSolution::with_errors(
    std::span<const Request> requests) {
  std::vector<JetRequest> of_own;
  std::vector<JetRequest> of_shared;
  std::vector<JetRequest> of_comparison;
  for (const auto& [solution, points, checked] : requests) {
    const Expansion& terms = solution->expansion_;
    const auto first_shared = terms.begin() + solution->replaced_;
    of_own.push_back({{terms.begin(), first_shared}, points});
    of_shared.push_back({{first_shared, terms.end()}, points});
    of_comparison.push_back({solution->comparison_.expansion, points.first(checked)});
  }
  const std::vector<std::vector<Jet>> own = evaluate_jointly(of_own, 3);
  std::vector<std::vector<Jet>> shared = evaluate_jointly(of_shared, 3);
  std::vector<std::vector<Jet>> compared = evaluate_jointly(of_comparison, 3);
  std::vector<Estimated> all;
  for (std::size_t k = 0; k < requests.size(); ++k) {
    const auto& [solution, points, checked] = requests[k];
    Estimated& found = all.emplace_back(Estimated{std::move(shared[k]), std::move(compared[k])});
    for (std::size_t i = 0; i < points.size(); ++i) found.jets[i] += own[k][i];
    for (std::size_t i = 0; i < checked; ++i)
      found.errors[i] = solution->comparison_.share * (found.errors[i] - own[k][i]);
    found.errors.resize(points.size());
    if (solution->again_.valid()) solution->compare_with_new_solve(requests[k], found);
  }
  return all;
}

void FittedSolution::compare_with_new_solve(const Request& request, Estimated& found) const {
  // With nothing to compare with, no digit is known.
  if (!again_.get()) {
    found.errors = found.jets;
    return;
  }
  const Request checked{&as_fitted(*again_.get()), request.points.first(request.checked),
                        request.checked};
  const Estimated anew = with_errors({&checked, 1})[0];
  for (std::size_t i = 0; i < request.checked; ++i) {
    // The signs are unknown, so the two are made to add up.
    const Jet change = found.jets[i] - anew.jets[i];
    found.errors[i] = change + std::copysign(1.0, dot(change, anew.errors[i])) * anew.errors[i];
  }
}

const ForceChecks& FittedSolution::checks(const std::function<ForceChecks()>& find) const {
  const std::scoped_lock lock(mutex_);
  if (!checks_) checks_ = find();
  return *checks_;
}

Archive FittedSolution::archive() const {
  Archive archive{.metadata = {{"kind", kLeastSquaresKind}}};
  const std::vector<double> header{frame_.centre[0],
                                   frame_.centre[1],
                                   frame_.centre[2],
                                   frame_.length,
                                   static_cast<double>(equation_.dimension),
                                   equation_.power - 1.0,
                                   equation_.foundation,
                                   static_cast<double>(expansion_.size())};
  archive.tensors.emplace(kFrameKey, Tensor::from(header));
  pack_terms(expansion_, kTermPrefix, archive);
  if (!reactions_.empty()) archive.tensors.emplace(kReactionsKey, Tensor::from(reactions_));
  if (!comparison_.expansion.empty()) {
    const std::vector<double> numbers{comparison_.share, static_cast<double>(replaced_),
                                      static_cast<double>(comparison_.expansion.size())};
    archive.tensors.emplace(kComparisonKey, Tensor::from(numbers));
    pack_terms(comparison_.expansion, kComparisonPrefix, archive);
  }
  return archive;
}

Derivatives FittedSolution::evaluate(std::span<const double> points, DerivativeRequest request,
                                     int threads) const {
  const ThreadScope scope(threads);
  const int dimension = equation_.dimension;
  const std::vector<Outputs> outputs = outputs_for(request, dimension, frame_.length);
  int order = 0;
  for (const Outputs& output : outputs) {
    for (const Jet& weights : output.operators)
      order = std::max(order, order_of(dimension, weights));
  }
  // In batches, so that the jets take little memory beside the result.
  constexpr std::size_t kBatch = 1 << 14;
  Derivatives result;
  while (std::ssize(points) >= dimension) {
    std::vector<Position> batch;
    for (; batch.size() < kBatch && std::ssize(points) >= dimension;
         points = points.subspan(dimension)) {
      batch.push_back(frame_.to_scaled(points.first(dimension)));
    }
    for (const Jet& jet : fundamental::evaluate(expansion_, batch, order)) {
      for (const auto& [array, operators] : outputs) {
        for (const Jet& weights : operators) (result.*array).push_back(dot(weights, jet));
      }
    }
  }
  return result;
}

}  // namespace biritz::fundamental
