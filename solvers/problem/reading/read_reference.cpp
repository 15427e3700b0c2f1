#include <algorithm>

#include "solvers/formula/spelling.h"
#include "solvers/problem/reading/sections.h"
#include "solvers/problem/typed/checks.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxReferenceRows = 10'000'000;

Expr read_compared(const JsonField& field, ValueReader& values, const Problem& problem) {
  if (problem.input_count() == problem.pde.space)
    return read_function(field, problem.domain, values);
  Expr formula = values.expression(field);
  if (values.audits) check_data(problem, {.residual = formula}, field);
  return formula;
}

}  // namespace

void read_reference(const JsonField& field, ValueReader& values, Problem& problem) {
  const std::vector<Unknown>& fields = problem.pde.fields;
  if (ColumnReader::is_table(field)) {
    ColumnReader tables(problem.file_name);
    for (Measurements& samples : tables.samples(field, problem, kMaxReferenceRows)) {
      problem.references.push_back(
          {samples.field, {}, std::move(samples.points), std::move(samples.values)});
    }
    std::ranges::copy(tables.warnings, std::back_inserter(problem.warnings));
    return;
  }
  if (!field.is_object()) {
    if (std::ssize(fields) - problem.pde.auxiliary_fields > 1) {
      field.fail(R"(there are several fields, so give a formula under each name, as in {")" +
                 fields[0].name + R"(": FORMULA})");
    }
    return problem.references.push_back({.formula = read_compared(field, values, problem)});
  }
  for (const auto& [name, formula] : field.members(fields.size() + 1)) {
    const int index = field_keyed(problem.pde, name, formula, {"file"});
    problem.references.push_back({index, read_compared(formula, values, problem)});
  }
  if (problem.references.empty())
    field.fail(R"(give either a formula under a field's name, or a "file")");
}

int field_keyed(const Pde& pde, const std::string& key, const JsonField& value,
                const std::vector<std::string>& other_keys) {
  std::vector<std::string> names = field_names(pde);
  auto found = std::ranges::find(names, key);
  if (found == names.end()) found = std::ranges::find(names, folded(key), folded);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  names.insert(names.end(), other_keys.begin(), other_keys.end());
  value.fail(unknown_name("field", key, names));
}

}  // namespace biritz
