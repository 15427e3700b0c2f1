#include "solvers/problem/reader.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "engine/graph/node.h"
#include "solvers/formula/spelling.h"
#include "solvers/geometry/checks.h"
#include "solvers/problem/audit/chords.h"
#include "solvers/problem/audit/finite.h"
#include "solvers/problem/plates/limits.h"
#include "solvers/problem/plates/statement.h"
#include "solvers/problem/reading/document.h"
#include "solvers/problem/reading/sections.h"
#include "solvers/problem/typed/declarations.h"
#include "solvers/problem/typed/read_typed.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxProbes = 100'000;

/// The keys of a problem whose equation is a text.
const std::vector<std::string> kTypedKeys = {"fields",     "time",   "initial", "constraints",
                                             "parameters", "ranges", "data",    "tables"};

void check_keys(const JsonField& root) {
  std::vector<std::string> keys = {"domain",    "equation", "boundary", "exact", "reference",
                                   "constants", "solver",   "probes",   "title", "description",
                                   "comment",   "$schema",  "analysis"};
  keys.insert(keys.end(), kTypedKeys.begin(), kTypedKeys.end());
  root.allow_keys(keys);
  if (const auto reference = root.find("reference"); reference && root.find("exact")) {
    reference->fail(R"(give "exact" or "reference", but not both: there is one error)");
  }
  if (is_typed(root) || !root.find("equation")) return;
  for (const char* key : {"exact", "reference"}) {
    if (root.find(key) && root.at("equation").find("cases"))
      root.at(key).fail(R"(each of the "cases" has its own deflection, so this fits none)");
  }
  const std::string cause =
      R"(this goes with an equation as a text, such as "u_t = u_xx", and not with a "type")";
  for (const std::string& key : kTypedKeys) {
    if (const auto field = root.find(key)) field->fail(cause);
  }
  if (const auto field = root.at("domain").find("periodic")) field->fail(cause);
}

/// Gives `pde` its inputs and unknowns, as yet without numbers.
ValueReader value_reader(const JsonField& root, ColumnReader& tables, Pde& pde) {
  const bool is_ode = is_typed(root) && root.find("time") && !root.find("domain");
  const int space = is_ode ? 0 : read_dimension(root.at("domain"));
  const Vocabulary vocabulary = read_names(root, space, tables, pde);
  return {is_typed(root) ? vocabulary : Vocabulary{.dimension = space}, root.find("constants")};
}

Domain read_inputs(const JsonField& root, ValueReader& values, Pde& pde) {
  read_declared_numbers(root, values, pde);
  if (pde.space == 0) {
    return root.at("time").blame(
        [&] { return Domain(Box{{pde.inputs[0].min}, {pde.inputs[0].max}}); });
  }
  Domain domain = read_domain(root.at("domain"), values);
  for (int axis = 0; axis < pde.space; ++axis) {
    pde.inputs[axis].min = domain.bounds().min[axis];
    pde.inputs[axis].max = domain.bounds().max[axis];
  }
  read_periodic_axes(root.at("domain"), pde);
  return domain;
}

Point read_probe(const JsonField& field, ValueReader& values, const Problem& problem) {
  if (problem.input_count() == problem.pde.space) return values.point_in(problem.domain, field);
  Point point;
  for (const JsonField& item : field.one_or_items(kMaxDimension))
    point.push_back(values.number(item));
  if (std::ssize(point) != problem.input_count()) {
    field.fail(fmt::format("a point has a number for each of {}, but this has {}",
                           in_words(input_names(problem.pde)), point.size()));
  }
  if (const std::string cause = problem.why_outside(point); !cause.empty()) field.fail(cause);
  return point;
}

void read_built_in(const JsonField& root, ValueReader& values, Problem& problem) {
  std::optional<ExactAudit> exact;
  if (const std::optional<JsonField> field = root.find("exact")) {
    problem.exact = read_function(*field, problem.domain, values);
    exact.emplace(ExactSolution(*problem.exact, problem.dimension(), *field), problem.domain);
  }
  ExactAudit* const derive_from = exact ? &*exact : nullptr;
  const JsonField domain = root.at("domain");
  read_equation(root.at("equation"), derive_from, values, problem);
  read_boundary(root.at("boundary"), PartNames(problem.domain, domain), derive_from, values,
                problem);
  if (problem.has_plate_law()) {
    check_law_suffices(root, problem);
    state_plate(problem);
  } else {
    problem.pde.constraints = built_in_constraints(problem);
  }
  if (const auto doubt = doubt_about_chords(problem, domain)) problem.doubts.push_back(*doubt);
  if (exact) exact->conclude(problem);
  if (std::ranges::all_of(problem.conditions, [](const BoundaryCondition& c) {
        return c.where.constant().has_value();
      }))
    return;
  if (!problem.equation.plate.point_loads.empty()) {
    root.at("boundary")
        .fail(
            "beside point sources, a condition can change only along a straight edge or a circle");
  }
  // The methods of the built-in equations take one condition on each part.
  problem.equation = {.order = 0};
  problem.conditions.clear();
  problem.condition_of_part.clear();
  if (exact) problem.references.push_back({.formula = std::exchange(problem.exact, {})});
}

Problem read_sections(Document& document, const std::string& file_name, Doubts doubts) {
  const JsonField root = document.root();
  check_keys(root);
  Pde pde;
  ColumnReader tables(file_name);
  ValueReader values = value_reader(root, tables, pde);
  values.audits = doubts == Doubts::refuse;
  Problem problem{.domain = read_inputs(root, values, pde), .pde = pde, .file_name = file_name};

  // Before the derivatives of `exact`, which may take a moment.
  if (const auto solver = root.find("solver")) problem.solver = read_settings(*solver, values);
  for (const JsonField& probe : root.items_at("probes", kMaxProbes)) {
    problem.probes.push_back(read_probe(probe, values, problem));
  }
  if (is_typed(root)) {
    read_typed(root, values, tables, problem);
  } else {
    read_built_in(root, values, problem);
  }
  read_analysis(root, values, problem);
  // A typed equation leaves nothing for `exact` to supply.
  const std::string compared = is_typed(root) && root.find("exact") ? "exact" : "reference";
  if (const auto field = root.find(compared)) read_reference(*field, values, problem);
  // A misread index would explain the other doubts, so it comes first.
  if (const auto doubt = values.doubt_about_indices()) {
    problem.doubts.insert(problem.doubts.begin(), *doubt);
  }
  std::ranges::copy(tables.warnings, std::back_inserter(problem.warnings));
  for (const auto& [table, columns] : tables.from_files)
    document.put_columns(table, columns.names, columns.numbers);
  if (!problem.references.empty() && !problem.references.front().formula) document.erase(compared);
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
    Problem problem = read_sections(document, file_name, doubts);
    if (doubts == Doubts::refuse && !problem.doubts.empty()) throw InputError(problem.doubts[0]);
    problem.text = document.text();
    if (problem.text.size() > kMaxProblemBytes) {
      throw InputError(fmt::format("with its tables, the problem passes the limit of {} bytes",
                                   kMaxProblemBytes));
    }
    problem.fingerprint = document.fingerprint();
    return problem;
  } catch (const InputError& error) {
    throw InputError(file_name + ": " + error.what());
  }
}

Expr read_expression(const Problem& problem, std::string_view formula) {
  const Document document(problem.text, {});
  const JsonField root = document.root();
  Pde pde;
  ColumnReader tables(problem.file_name);
  Vocabulary vocabulary = read_names(root, problem.pde.space, tables, pde);
  // A built-in equation's constants may have names, such as u, that a typed one's cannot.
  ValueReader values(vocabulary, is_typed(root) ? root.find("constants") : std::nullopt);
  return values.of_unknowns(formula);
}

Problem read_problem_file(const std::string& path, const std::vector<std::string>& overrides,
                          Doubts doubts) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  // It stops soon past the limit, whatever the file's length.
  for (std::array<char, 1 << 16> block{}; file && text.size() <= kMaxProblemBytes;) {
    file.read(block.data(), block.size());
    text.append(block.data(), file.gcount());
  }
  if (!file.is_open() || file.bad()) {
    throw InputError(path + ": cannot read the problem file: " + std::strerror(errno));
  }
  return read_problem(text, path, overrides, doubts);
}

}  // namespace biritz
