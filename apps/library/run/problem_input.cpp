#include "apps/library/run/problem_input.h"

#include <fmt/format.h>

#include <fstream>
#include <span>

#include "engine/error.h"
#include "solvers/problem/reader.h"
#include "solvers/problem/reading/values.h"
#include "solvers/storage/files.h"
#include "solvers/tables/point_reader.h"

namespace biritz::app {
namespace {

constexpr std::size_t kMostReferenceRows = 10'000'000;

void load_table(const std::filesystem::path& path, const Domain& domain, Reference& reference,
                Console& console) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(path.string() + ": " + cause);
  };
  std::ifstream file = open_input(path);
  PointReader reader(file, path.string(), domain.dimension(), {"u"});
  const std::vector<double> rows = reader.read(kMostReferenceRows);
  if (rows.empty()) refuse("the table has no rows");
  if (!reader.read(1).empty())
    refuse(fmt::format("it passes the limit of {} rows", kMostReferenceRows));
  for (const std::string& warning : reader.warnings()) console.warn("Warning: " + warning);

  const std::size_t dimension = domain.dimension();
  for (std::size_t first = 0; first < rows.size(); first += dimension + 1) {
    const auto point = std::span(rows).subspan(first, dimension);
    if (!domain.contains(point, domain.boundary_tolerance())) {
      refuse(fmt::format("the point {} lies outside the domain", point_in_words(point)));
    }
    reference.points.insert(reference.points.end(), point.begin(), point.end());
    reference.values.push_back(rows[first + dimension]);
  }
}

}  // namespace

Problem load_problem(const std::filesystem::path& path, const std::optional<std::string>& text,
                     const std::vector<std::string>& overrides, bool resume, Console& console) {
  const Doubts doubts = resume ? Doubts::keep : Doubts::refuse;
  Problem problem = text ? read_problem(*text, path, overrides, doubts)
                         : read_problem_file(path, overrides, doubts);
  if (!problem.reference || problem.reference->formula) return problem;
  try {
    load_table(path.parent_path() / problem.reference->file, problem.domain, *problem.reference,
               console);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: reference.file: {}", path.string(), error.what()));
  }
  return problem;
}

}  // namespace biritz::app
