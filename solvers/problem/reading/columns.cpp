#include "solvers/problem/reading/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "solvers/formula/spelling.h"
#include "solvers/problem/reading/values.h"
#include "solvers/storage/files.h"
#include "solvers/tables/point_reader.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxColumns = 1000;

/// The value that gives the path, unless the table is given as lists.
std::optional<JsonField> path_in(const JsonField& field) {
  if (field.is_text()) return field;
  const std::optional<JsonField> file = field.find("file");
  if (file && file->text().empty()) file->expected("the path of a table");
  return file;
}

/// None, beside a path.
NamedNumbers listed_columns(const JsonField& field, std::size_t most_rows,
                            std::vector<std::string> options) {
  NamedNumbers columns;
  if (field.is_text()) return columns;
  options.emplace_back("file");
  for (const auto& [name, list] : field.members(kMaxColumns)) {
    if (std::ranges::count(options, folded(name)) > 0) continue;
    if (field.find("file")) list.fail(unknown_name("key", name, options));
    columns.names.push_back(name);
    columns.numbers.push_back(list.numbers(most_rows));
    if (columns.numbers.back().empty()) list.fail("this list has no numbers");
    if (columns.numbers.back().size() != columns.numbers.front().size()) {
      list.fail(fmt::format("this list has {} numbers, but {} has {}",
                            columns.numbers.back().size(), columns.names.front(),
                            columns.numbers.front().size()));
    }
  }
  if (columns.names.empty() && !field.find("file")) {
    field.fail(R"(give either a "file", or a list of numbers for each column)");
  }
  return columns;
}

}  // namespace

std::optional<int> input_named(const Pde& pde, const std::string& name) {
  const auto input = std::ranges::find(pde.inputs, name, &Input::name);
  if (input != pde.inputs.end()) return input - pde.inputs.begin();
  const std::optional<int> axis = Vocabulary::axis_named(lower_case(name));
  return axis && *axis < pde.space ? axis : std::nullopt;
}

bool ColumnReader::is_table(const JsonField& field) {
  return field.is_object() &&
         (field.find("file") ||
          std::ranges::any_of(field.members(kMaxColumns),
                              [](const auto& member) { return member.second.is_list(); }));
}

NamedNumbers ColumnReader::read_file(const JsonField& path, int space,
                                     std::vector<std::string> names,
                                     const std::vector<std::string>& optional,
                                     std::size_t most_rows) {
  const std::string shown = (folder_ / path.text()).string();
  return path.blame([&] {
    std::ifstream file = open_input(shown);
    PointReader reader(file, shown, space, names, optional);
    const std::vector<double> rows = reader.read(most_rows);
    if (rows.empty()) throw InputError(shown + ": the table has no rows");
    if (!reader.read(1).empty()) {
      throw InputError(fmt::format("{}: it passes the limit of {} rows", shown, most_rows));
    }
    std::ranges::copy(reader.warnings(), std::back_inserter(warnings));
    NamedNumbers columns{reader.names()};
    columns.numbers.resize(columns.names.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
      columns.numbers[i % columns.names.size()].push_back(rows[i]);
    return columns;
  });
}

NamedNumbers ColumnReader::all(const JsonField& field, std::size_t most_rows) {
  NamedNumbers columns = listed_columns(field, most_rows, {});
  const std::optional<JsonField> path = path_in(field);
  if (!path) return columns;
  const std::vector<std::string> names = path->blame([&] {
    std::ifstream file = open_input(folder_ / path->text());
    return PointReader::all_names(file, (folder_ / path->text()).string());
  });
  return from_files.emplace_back(field, read_file(*path, 0, names, {}, most_rows)).second;
}

std::vector<Measurements> ColumnReader::samples(const JsonField& field, const Problem& problem,
                                                std::size_t most_rows,
                                                const std::vector<std::string>& options) {
  const Pde& pde = problem.pde;
  std::vector<std::string> fields = field_names(pde);
  NamedNumbers columns = listed_columns(field, most_rows, options);
  const std::optional<JsonField> path = path_in(field);
  if (path) {
    std::vector<std::string> names = names_after_space(pde);
    const bool is_one = fields.size() == 1;
    if (is_one) names.push_back(fields.front());
    columns =
        read_file(*path, pde.space, names, is_one ? std::vector<std::string>() : fields, most_rows);
  }
  const JsonField& blamed = path ? *path : field;
  const std::size_t width = pde.inputs.size();
  std::vector<double> points(columns.numbers.front().size() * width);
  std::vector<int> times_given(width);
  std::vector<Measurements> found;
  for (std::size_t column = 0; column < columns.names.size(); ++column) {
    const std::string& name = columns.names[column];
    const std::vector<double>& numbers = columns.numbers[column];
    if (const auto own = std::ranges::find(fields, name); own != fields.end()) {
      found.push_back({.name = child_path(field.path(), name),
                       .field = static_cast<int>(own - fields.begin()),
                       .values = numbers});
      continue;
    }
    const std::optional<int> axis = input_named(pde, name);
    if (!axis) {
      for (const Input& input : pde.inputs) fields.push_back(input.name);
      field.fail(unknown_name("column", name, fields));
    }
    ++times_given[*axis];
    for (std::size_t row = 0; row < numbers.size(); ++row)
      points[row * width + *axis] = numbers[row];
  }
  for (std::size_t axis = 0; axis < width; ++axis) {
    if (times_given[axis] != 1)
      blamed.fail("give exactly one column named " + pde.inputs[axis].name);
  }
  if (found.empty()) blamed.fail("no column has the name of a field: " + in_words(fields));
  for (std::size_t row = 0; row * width < points.size(); ++row) {
    const std::string cause = problem.why_outside(std::span(points).subspan(row * width, width));
    if (!cause.empty()) blamed.fail(fmt::format("in row {} of the numbers, {}", row + 1, cause));
  }
  for (Measurements& samples : found) samples.points = points;
  if (path) from_files.emplace_back(field, std::move(columns));
  return found;
}

}  // namespace biritz
