#include "solvers/problem/reader.h"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "solvers/formula/spelling.h"
#include "solvers/problem/audit/chords.h"
#include "solvers/problem/audit/finite.h"
#include "solvers/problem/reading/document.h"
#include "solvers/problem/reading/sections.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxProbes = 100'000;

Problem read_sections(const JsonField& root, const std::string& file_name, Doubts doubts) {
  root.allow_keys({"domain", "equation", "boundary", "exact", "reference", "constants", "solver",
                   "probes", "title", "description", "comment", "$schema"});
  const JsonField domain = root.at("domain");
  ValueReader values(read_dimension(domain), root.find("constants"));
  values.audits = doubts == Doubts::refuse;
  Problem problem{.domain = read_domain(domain, values), .file_name = file_name};

  std::optional<ExactAudit> exact;
  if (const std::optional<JsonField> field = root.find("exact")) {
    problem.exact = read_function(*field, problem.domain, values);
    exact.emplace(ExactSolution(*problem.exact, problem.dimension(), *field), problem.domain);
  }
  if (const std::optional<JsonField> field = root.find("reference")) {
    if (exact) field->fail(R"(give "exact" or "reference", but not both: there is one error)");
    problem.reference = read_reference(*field, values, problem);
  }
  ExactAudit* const derive_from = exact ? &*exact : nullptr;
  // Before the derivatives of `exact`, which may take a moment.
  if (const auto solver = root.find("solver")) problem.solver = read_settings(*solver, values);
  for (const JsonField& probe : root.items_at("probes", kMaxProbes)) {
    problem.probes.push_back(values.point_in(problem.domain, probe));
  }
  read_equation(root.at("equation"), derive_from, values, problem);
  read_boundary(root.at("boundary"), PartNames(problem.domain, domain), derive_from, values,
                problem);
  problem.pde = built_in_pde(problem);

  // A misread index would explain the other doubts, so it comes first.
  if (const auto doubt = values.doubt_about_indices()) {
    problem.doubts.insert(problem.doubts.begin(), *doubt);
  }
  if (const auto doubt = doubt_about_chords(problem, domain)) problem.doubts.push_back(*doubt);
  if (exact) exact->conclude(problem);
  return problem;
}

}  // namespace

Expr read_function(const JsonField& field, const Domain& domain, ValueReader& values) {
  Expr function = values.expression(field);
  if (!values.audits) return function;
  require_finite_inside(function, domain, field, in_quotes(field.formula()));
  require_bounded(function, domain, field, in_quotes(field.formula()));
  return function;
}

Problem read_problem(std::string_view text, const std::string& file_name,
                     const std::vector<std::string>& overrides, Doubts doubts) {
  try {
    Document document(text, overrides);
    Problem problem = read_sections(document.root(), file_name, doubts);
    if (doubts == Doubts::refuse && !problem.doubts.empty()) throw InputError(problem.doubts[0]);
    if (problem.reference && !problem.reference->formula) document.erase("reference");
    problem.text = document.text();
    problem.fingerprint = document.fingerprint();
    return problem;
  } catch (const InputError& error) {
    throw InputError(file_name + ": " + error.what());
  }
}

Problem read_problem_file(const std::string& path, const std::vector<std::string>& overrides,
                          Doubts doubts) {
  std::ifstream file(path, std::ios::binary);
  // One byte past the limit shows that a file is too long, whatever its length.
  std::string text(kMaxProblemBytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) {
    throw InputError(path + ": cannot read the problem file: " + std::strerror(errno));
  }
  text.resize(file.gcount());
  return read_problem(text, path, overrides, doubts);
}

}  // namespace biritz
