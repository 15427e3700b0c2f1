#include <fmt/format.h>

#include <algorithm>

#include "solvers/problem/reading/sections.h"

namespace biritz {
namespace {

constexpr std::int64_t kMaxSteps = 1'000'000'000;
constexpr std::int64_t kMaxPoints = 100'000'000;
constexpr std::int64_t kMaxWidth = 16384;
constexpr std::size_t kMaxLayers = 64;
constexpr std::size_t kMaxListLength = 16384;
constexpr NumberRange kFraction{.low = 0, .high = 1};
constexpr NumberRange kMomentum{.low = 0, .high = 1, .includes_high = false};

template <class T>
PerMethod<T> read_per_method(const std::optional<JsonField>& field,
                             const std::function<T(const JsonField&)>& read) {
  PerMethod<T> setting;
  if (!field) return setting;
  const std::vector<Method> methods = {Method::drm, Method::fdrm, Method::cdnn, Method::fcdnn};
  if (field->is_object()) field->allow_keys({"drm", "fdrm", "cdnn", "fcdnn"});
  for (const Method method : methods) {
    const std::optional<JsonField> own = field->is_object() ? field->find(name_of(method)) : field;
    if (own) setting.values.emplace(method, read(*own));
  }
  return setting;
}

std::vector<int> read_widths(const JsonField& list, ValueReader& values) {
  std::vector<int> widths;
  for (const JsonField& item : list.items(kMaxLayers)) {
    widths.push_back(static_cast<int>(values.whole_number(item, 1, kMaxWidth)));
  }
  if (widths.empty()) list.fail("a network needs at least one layer");
  return widths;
}

std::optional<std::vector<double>> read_numbers(const std::optional<JsonField>& list,
                                                NumberRange range, ValueReader& values) {
  if (!list) return std::nullopt;
  std::vector<double> numbers;
  for (const JsonField& item : list->items(kMaxListLength))
    numbers.push_back(values.number(item, range));
  return numbers;
}

void read_penalty(const JsonField& solver, ValueReader& values, SolverSettings& settings) {
  settings.penalty = values.number_at(solver, "penalty", kPositive);
  settings.value_weight = values.number_at(solver, "value_weight", kPositive);
  settings.laplacian_weight = values.number_at(solver, "laplacian_weight", kNotNegative);
  auto& factors = settings.penalty_factors;
  auto& stages = settings.penalty_stages;
  factors = read_numbers(solver.find("penalty_factors"), kPositive, values);
  stages = read_numbers(solver.find("penalty_stages"), kFraction, values);
  if (!factors && !stages) return;
  if (!stages) stages.emplace();
  if (!factors || factors->size() != stages->size() + 1) {
    solver.fail(fmt::format(R"("penalty_factors" needs one more entry than "penalty_stages", but )"
                            "they have {} and {}",
                            factors ? factors->size() : 0, stages->size()));
  }
  if (!std::ranges::is_sorted(*stages)) solver.at("penalty_stages").fail("the stages must ascend");
}

/// After the method and the precision.
void read_optimizer(const JsonField& solver, SolverSettings& settings) {
  const std::optional<JsonField> field = solver.find("optimizer");
  if (!field) return;
  settings.optimizer =
      static_cast<Optimizer>(field->choice("optimizer", names_up_to(Optimizer::gauss_newton)));
  if (settings.optimizer != Optimizer::gauss_newton) return;
  const Method method = settings.method;
  if (method != Method::automatic && method != Method::cdnn && method != Method::fcdnn) {
    field->fail(fmt::format(
        "gauss_newton trains the coupled networks, and the method is {}. Use the method cdnn, "
        "fcdnn or auto, or leave out the optimizer",
        name_of(method)));
  }
  if (settings.precision != Precision::automatic && settings.precision != Precision::fp64) {
    solver.at("precision").fail("gauss_newton works in fp64 alone. Use auto or fp64");
  }
}

void read_adam(const JsonField& solver, ValueReader& values, SolverSettings& settings) {
  settings.learning_rate = values.number_at(solver, "learning_rate", kPositive);
  settings.learning_rate_decay = values.number_at(solver, "learning_rate_decay", {0, 1, false});
  settings.warmup = values.number_at(solver, "warmup", kFraction);
  settings.averaging = values.number_at(solver, "averaging", kFraction);
  settings.beta1 = values.number_at(solver, "beta1", kMomentum);
  settings.beta2 = values.number_at(solver, "beta2", kMomentum);
  settings.epsilon = values.number_at(solver, "epsilon", kPositive);
  if (const auto sampling = solver.find("sampling")) {
    settings.sampling = static_cast<Sampling>(sampling->choice("sampling", {"sobol", "random"}));
  }
}

void read_counts(const JsonField& solver, ValueReader& values, SolverSettings& settings) {
  const auto count = [&](std::string_view key, std::int64_t limit) {
    const std::optional<JsonField> field = solver.find(key);
    return field ? std::optional(values.whole_number(*field, 1, limit)) : std::nullopt;
  };
  settings.steps = count("steps", kMaxSteps);
  settings.interior_points = count("interior_points", kMaxPoints);
  settings.boundary_points = count("boundary_points", kMaxPoints);
  settings.test_every = count("test_every", kMaxSteps);
  settings.test_points = count("test_points", kMaxPoints);
  settings.test_grid = count("test_grid", kMaxPoints);
  if (settings.test_points && settings.test_grid) {
    solver.fail(R"(give "test_points" or "test_grid", but not both)");
  }
  if (settings.test_grid && std::pow(*settings.test_grid + 1, values.dimension()) > kMaxPoints) {
    solver.at("test_grid")
        .fail(fmt::format("in {}-D this grid passes the limit of {} points", values.dimension(),
                          kMaxPoints));
  }
}

}  // namespace

SolverSettings read_settings(const JsonField& field, ValueReader& values) {
  // clang-format off
  field.allow_keys({
      "method", "tolerance", "max_seconds", "precision", "seed", "normalize",
      "widths", "frequencies", "fourier_scale",
      "steps", "interior_points", "boundary_points", "test_every", "test_points", "test_grid",
      "optimizer", "learning_rate", "learning_rate_decay", "warmup", "averaging",
      "beta1", "beta2", "epsilon", "sampling",
      "penalty", "penalty_factors", "penalty_stages", "value_weight", "laplacian_weight"});
  // clang-format on
  SolverSettings settings;
  if (const auto method = field.find("method")) {
    settings.method =
        static_cast<Method>(method->choice("method", names_up_to(Method::least_squares)));
  }
  if (const auto precision = field.find("precision")) {
    settings.precision =
        static_cast<Precision>(precision->choice("precision", {"auto", "mixed", "fp32", "fp64"}));
  }
  if (const auto seed = field.find("seed")) {
    const std::optional<std::uint64_t> digits = seed->as_unsigned();
    settings.seed = digits ? *digits : values.whole_number(*seed, 0, std::int64_t{1} << 53);
  }
  if (const auto normalize = field.find("normalize")) settings.normalize = normalize->boolean();
  settings.tolerance = values.number_at(field, "tolerance", kPositive);
  settings.max_seconds = values.number_at(field, "max_seconds", kPositive);

  settings.widths = read_per_method<std::vector<int>>(
      field.find("widths"), [&](const JsonField& list) { return read_widths(list, values); });
  settings.fourier_scale =
      read_per_method<double>(field.find("fourier_scale"),
                              [&](const JsonField& one) { return values.number(one, kPositive); });
  settings.frequencies = read_numbers(field.find("frequencies"), kPositive, values);
  if (settings.frequencies && settings.frequencies->empty()) {
    field.at("frequencies").fail("the list needs at least one frequency");
  }
  read_counts(field, values, settings);
  read_optimizer(field, settings);
  read_adam(field, values, settings);
  read_penalty(field, values, settings);
  return settings;
}

}  // namespace biritz
