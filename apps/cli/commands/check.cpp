#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/commands/commands.h"
#include "apps/library/output/report.h"
#include "apps/library/pictures/domain_plot.h"
#include "apps/library/run/problem_input.h"
#include "apps/library/run/runner.h"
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
  for (const Part& part : problem.domain.parts()) {
    const BoundaryCondition& condition = problem.condition_on(static_cast<int>(parts.size()));
    parts.push_back({{"name", part.name}, {"type", condition.type}});
  }
  return parts;
}

}  // namespace

int run_check(const std::string& problem_path, const CommonOptions& common) {
  Console console(common.quiet);
  const Problem problem =
      load_problem(problem_path, std::nullopt, common.overrides, /*resume=*/false, console);
  const std::string method = check_solvable(problem, solve_options_for(common, {}, console));

  const fs::path picture = picture_path(problem_path, common);
  require_writable_folder(picture.parent_path());
  writer_for(console).write(picture, draw_domain(problem).png());

  if (common.json) {
    print_output(json_text({{"valid", true},
                            {"method", method},
                            {"dimension", problem.dimension()},
                            {"parts", parts_json(problem)},
                            {"description", describe(problem)},
                            {"picture", picture.string()}}));
  } else {
    print_output(
        fmt::format("{}\nThe problem is valid, and solve will use {}.\nThe domain is drawn in {}\n",
                    describe(problem), method, picture.string()));
  }
  return kExitSuccess;
}

}  // namespace biritz::app
