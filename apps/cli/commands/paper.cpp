#include "apps/cli/commands/paper.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "embedded/examples.h"
#include "solvers/problem/reader.h"

namespace biritz::app {

const NetworkMethod* paper_method(const std::string& name) {
  const auto* found = std::ranges::find(kPaperMethods, name, &NetworkMethod::name);
  return found == kPaperMethods.end() ? nullptr : found;
}

std::optional<PaperFigures> paper_figures(int example, const std::string& method) {
  static const std::map<std::pair<int, std::string>, PaperFigures> kTables{
      {{1, "drm"}, {1.64e-4, 1.05}},  {{1, "fdrm"}, {1.45e-4, 1.37}},
      {{1, "cdnn"}, {1.12e-4, 0.42}}, {{1, "fcdnn"}, {4.06e-6, 0.55}},
      {{2, "drm"}, {1.65e-4, 1.10}},  {{2, "fdrm"}, {1.03e-4, 1.26}},
      {{2, "cdnn"}, {5.73e-5, 0.44}}, {{2, "fcdnn"}, {1.15e-5, 0.55}},
      {{3, "drm"}, {0.192, 2.97}},    {{3, "fdrm"}, {2.11e-4, 4.16}},
      {{3, "cdnn"}, {1.99e-3, 0.50}}, {{3, "fcdnn"}, {1.49e-5, 0.54}},
      {{4, "cdnn"}, {0.0793, 3.57}},  {{4, "fcdnn"}, {4.2e-4, 4.03}},
  };
  const auto found = kTables.find({example, method});
  return found == kTables.end() ? std::nullopt : std::optional(found->second);
}

Problem read_example(int example, const std::vector<std::string>& overrides) {
  const std::string name = fmt::format("example{}.json", example);
  return read_problem(embedded::examples().at(name), name, overrides);
}

std::vector<std::string> recipe_of(const std::string& problem_text) {
  using nlohmann::json;
  const json solver = json::parse(problem_text).value("solver", json::object());
  std::vector<std::string> overrides;
  for (const char* key :
       {"normalize", "fourier_scale", "learning_rate", "learning_rate_decay", "penalty",
        "penalty_factors", "penalty_stages", "value_weight", "laplacian_weight"}) {
    overrides.push_back(fmt::format("solver.{}={}", key, solver.value(key, json()).dump()));
  }
  return overrides;
}

double relative_work(const Problem& problem) {
  const NetworkMethod* method = paper_method(problem.solver.method);
  if (method == nullptr) return 0;
  const std::vector<int> widths =
      problem.solver.widths.of(method->name).value_or(std::vector<int>());
  double weights = 0;
  for (std::size_t i = 1; i < widths.size(); ++i) {
    weights += (method->is_fourier && i == 1 ? 2.0 : 1.0) * widths[i - 1] * widths[i];
  }
  // Matrix products a layer: three for each of d + 2 streams, or six for each of two nets.
  return (method->is_coupled ? 2 * 6 : 3 * (problem.dimension() + 2)) * weights;
}

}  // namespace biritz::app
