#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/commands/commands.h"
#include "apps/library/output/report.h"
#include "apps/library/pictures/domain_plot.h"
#include "apps/library/run/problem_input.h"
#include "apps/library/run/runner.h"
#include "solvers/methods.h"
#include "solvers/problem/describe.h"
#include "solvers/storage/files.h"

namespace biritz::app {
namespace {

namespace fs = std::filesystem;

fs::path picture_path(const std::string& problem_path, const CommonOptions& common) {
  if (!common.out.empty()) return fs::path(common.out) / "domain.png";
  return fs::path(kDefaultOut) / (fs::path(problem_path).stem().string() + "-domain.png");
}

nlohmann::ordered_json parts_json(const Problem& problem) {
  auto parts = nlohmann::ordered_json::array();
  if (problem.pde.space == 0) return parts;
  for (const Part& part : problem.domain.parts()) {
    parts.push_back({{"name", part.name},
                     {"type", condition_in_words(problem, static_cast<int>(parts.size()))}});
  }
  return parts;
}

}  // namespace

int run_check(const std::string& problem_path, const CommonOptions& common) {
  Console console(common.quiet);
  const Problem problem =
      load_problem(problem_path, std::nullopt, common.overrides, /*resume=*/false, console);
  const std::string method = check_solvable(problem, solve_options_for(common, {}, console));

  const Method& row = choose_method(problem);
  const auto choices = row.choices ? row.choices(problem) : Choices();
  nlohmann::ordered_json json = {{"valid", true},
                                 {"method", method},
                                 {"dimension", problem.pde.space},
                                 {"inputs", input_names(problem.pde)},
                                 {"fields", field_names(problem.pde)},
                                 {"parts", parts_json(problem)},
                                 {"description", describe(problem)},
                                 {"choices", nlohmann::ordered_json::object()},
                                 {"picture", nullptr}};
  std::string text =
      fmt::format("{}\nThe problem is valid, and solve will use {}.\n", describe(problem), method);
  for (const auto& [topic, words] : choices) {
    json["choices"][topic] = words;
    text += fmt::format("  {}: {}\n", topic, words);
  }
  if (problem.pde.space > 0) {
    const fs::path picture = picture_path(problem_path, common);
    require_writable_folder(picture.parent_path());
    writer_for(console).write(picture, draw_domain(problem).png());
    json["picture"] = picture.string();
    text += fmt::format("The domain is drawn in {}\n", picture.string());
  }
  print_output(common.json ? json_text(json) : text);
  return kExitSuccess;
}

}  // namespace biritz::app
