#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "solvers/problem/reading/sections.h"
#include "solvers/storage/files.h"
#include "solvers/tables/point_reader.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxReferenceRows = 10'000'000;

void load_table(const std::filesystem::path& path, Reference& reference, Problem& problem) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(path.string() + ": " + cause);
  };
  std::ifstream file = open_input(path);
  const Domain& domain = problem.domain;
  PointReader reader(file, path.string(), domain.dimension(), {"u"});
  const std::vector<double> rows = reader.read(kMaxReferenceRows);
  if (rows.empty()) refuse("the table has no rows");
  if (!reader.read(1).empty()) {
    refuse(fmt::format("it passes the limit of {} rows", kMaxReferenceRows));
  }
  std::ranges::copy(reader.warnings(), std::back_inserter(problem.warnings));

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

Reference read_reference(const JsonField& field, ValueReader& values, Problem& problem) {
  if (!field.is_object()) return {.formula = read_function(field, problem.domain, values)};
  field.allow_keys({"u", "file"});
  const std::optional<JsonField> formula = field.find("u");
  const std::optional<JsonField> file = field.find("file");
  if (formula.has_value() == file.has_value()) field.fail(R"(give either "u" or "file")");
  if (formula) return {.formula = read_function(*formula, problem.domain, values)};
  if (file->text().empty()) file->expected("the path of a table");
  Reference reference{.file = file->text()};
  const auto folder = std::filesystem::path(problem.file_name).parent_path();
  file->blame([&] { load_table(folder / reference.file, reference, problem); });
  return reference;
}

}  // namespace biritz
