#include "apps/library/output/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "apps/library/output/case_report.h"
#include "apps/library/output/mode_report.h"
#include "apps/library/output/plate_report.h"
#include "apps/library/output/text_table.h"
#include "apps/library/run/console.h"
#include "engine/machine/parallel.h"
#include "solvers/fields/law_summary.h"
#include "solvers/formula/spelling.h"
#include "solvers/problem/reading/values.h"

namespace biritz::app {
namespace {

using nlohmann::ordered_json;

/// In the order of `Outcome`.
constexpr std::array kOutcomeNames{"converged", "not_converged", "diverged", "interrupted"};

ordered_json or_null(std::optional<double> value) {
  return value ? ordered_json(*value) : ordered_json();
}

std::optional<double> relative_l2(const Result& result) {
  return result.rel ? std::optional(std::sqrt(*result.rel)) : std::nullopt;
}

ordered_json probes_json(const Report& report) {
  ordered_json probes = ordered_json::array();
  if (report.problem->has_cases()) return probes;
  for (std::size_t i = 0; i < report.problem->probes.size(); ++i) {
    ordered_json probe = {{"point", report.problem->probes[i]}};
    for (const Column& column : report.probes) {
      probe[column.name] = column.values[i];
      if (std::isfinite(column.values[i])) continue;
      probe[column.unconverged.contains(i) ? kUnconvergedKey : kUnbounded].push_back(column.name);
    }
    probes.push_back(std::move(probe));
  }
  return probes;
}

ordered_json warnings_json(const Report& report) {
  ordered_json warnings = ordered_json::array();
  for (const Warning& warning : report.warnings) {
    warnings.push_back({{"name", warning.name}, {"message", warning.message}});
  }
  return warnings;
}

/// The keys that only a method which knows the terms of its loss can fill.
void add_training(ordered_json& json, const Result& result) {
  json["parameters"] = json["losses"] = json["choices"] = ordered_json::object();
  for (const auto& [name, value, deviation] : result.parameters) {
    json["parameters"][name] = {{"value", value}, {"deviation", or_null(deviation)}};
  }
  for (const auto& [name, loss] : result.losses) json["losses"][name] = loss;
  for (const auto& [topic, words] : result.choices) json["choices"][topic] = words;
}

Section parameters_section(const Result& result) {
  std::vector<TextRow> rows{{"parameter", "value", "deviation"}};
  for (const auto& [name, value, deviation] : result.parameters) {
    rows.push_back(
        {name, number_text(value), deviation ? fmt::format("{:.2g}", *deviation) : "not known"});
  }
  return {"Parameters", rows};
}

Section losses_section(const Result& result) {
  std::vector<TextRow> rows{{"term", "loss"}};
  for (const auto& [name, loss] : result.losses)
    rows.push_back({name, fmt::format("{:.2e}", loss)});
  return {"Losses",
          rows,
          {},
          result.outcome == Outcome::not_converged ? Section::Kind::plain : Section::Kind::detail};
}

Section choices_section(const Result& result) {
  Section section{.title = "What the solver chose", .kind = Section::Kind::detail};
  for (const auto& [topic, words] : result.choices) section.notes.push_back(topic + ": " + words);
  return section;
}

Section signs_section(const Problem& problem) {
  return {.title = "Signs",
          .notes = {fmt::format(
              "A positive load gives a positive deflection u, and a positive reaction "
              "opposes it. A sagging moment is positive.{}",
              problem.dimension() == 1
                  ? ""
                  : " Moments and shear forces are per length, and mx causes stress along x.")},
          .kind = Section::Kind::detail};
}

Section probes_section(const Report& report) {
  const bool plate = report.problem->is_plate();
  std::vector<TextRow> rows{{"probe"}};
  for (const Point& point : report.problem->probes) {
    rows.push_back({point_in_words(point)});
  }
  for (const Column& column : report.probes) {
    // The rest is in result.json. It would make the table too wide.
    if (column.order == 1 || (plate && column.name == "laplacian")) continue;
    rows[0].push_back(column.name);
    for (std::size_t i = 0; i < column.values.size(); ++i) {
      rows[i + 1].push_back(column.unconverged.contains(i) ? kNotConverged
                                                           : number_text(column.values[i]));
    }
  }
  return {"Probes", rows};
}

/// The console shows only what the envelope does not: the probes and the cuts.
Sections case_sections(const Report& report) {
  const Problem& problem = *report.problem;
  const bool has_cuts = !report.plate->cuts.empty();
  const bool is_shown = has_cuts || !problem.probes.empty();
  Sections sections{{.title = "Under " + problem.equation.plate.case_name,
                     .kind = is_shown ? Section::Kind::chapter : Section::Kind::detail_chapter}};
  if (!problem.probes.empty()) sections.push_back(probes_section(report));
  for (Section& section : plate_sections(*report.plate, problem.domain.size())) {
    section.kind = Section::Kind::detail;
    sections.push_back(std::move(section));
  }
  if (has_cuts) sections.back().kind = Section::Kind::plain;
  return sections;
}

std::string verdict(const Result& result) {
  switch (result.outcome) {
    case Outcome::converged:
      return "Solved";
    case Outcome::not_converged:
      return "NOT CONVERGED";
    case Outcome::diverged:
      return "DIVERGED";
    case Outcome::interrupted:
      break;
  }
  return "Interrupted";
}

void add_probes_and_warnings(Report& report, int threads) {
  const Problem& problem = *report.problem;
  std::vector<double> points;
  for (const Point& probe : problem.probes) points.insert(points.end(), probe.begin(), probe.end());
  const Solution& solution = *report.result.solution;
  std::vector<std::string> fields = field_names(problem.pde);
  fields.emplace_back("error");
  if (problem.is_built_in()) {
    fields = names_of_fields([](const OutputField& field) { return !field.is_on_request; });
  }
  if (problem.analysis) fields = {"modes"};
  report.probes = FieldEvaluator(problem, solution, fields)(points, threads);
  report.warnings = warnings_about(problem, solution, threads);
}

}  // namespace

void complete(Report& report, int threads) {
  const Problem& problem = *report.problem;
  if (!report.result.solution) return;
  if (problem.has_cases()) {
    std::vector<Report> cases = bare_case_reports(report);
    run_in_parallel(cases.size(), threads,
                    [&](std::size_t i) { add_probes_and_warnings(cases[i], 1); });
    return add_cases(std::move(cases), report, threads);
  }
  add_probes_and_warnings(report, threads);
  const Solution& solution = *report.result.solution;
  if (!problem.is_plate() || problem.analysis) return;
  report.plate = problem.has_plate_law() ? summarize_law(problem, solution, threads)
                                         : summarize_plate(solution, threads);
}

Report make_report(const Problem& problem, Result result, int threads) {
  Report report{&problem, std::move(result)};
  complete(report, threads);
  return report;
}

ordered_json to_json(const Report& report) {
  const Result& result = report.result;
  ordered_json json = {
      {"method", result.method},
      {"optimizer", result.optimizer.empty() ? ordered_json() : ordered_json(result.optimizer)},
      {"device", to_string(result.device)},
      {"path", result.path},
      {"design", result.design.empty() ? ordered_json() : ordered_json(result.design)},
      {"notes", result.notes},
      {"threads", result.threads},
      {"ranks", result.ranks},
      {"seed", report.problem->solver.seed},
      {"steps", result.steps},
      {"seconds", result.seconds},
      {"converged", result.outcome == Outcome::converged},
      {"outcome", kOutcomeNames[static_cast<std::size_t>(result.outcome)]},
      {"reason", result.reason.empty() ? ordered_json() : ordered_json(result.reason)},
      {"warnings", warnings_json(report)},
      {"rel", or_null(result.rel)},
      {"relative_l2", or_null(relative_l2(result))},
      {"estimated_error", or_null(result.estimated_error)},
      {"probes", probes_json(report)}};
  add_training(json, result);
  if (report.plate) json.update(to_json(*report.plate));
  if (report.envelope) add_cases_json(report, json);
  if (report.problem->analysis && result.solution) json["modes"] = modes_json(report);
  if (!report.folder.empty()) json["out"] = report.folder;
  return json;
}

std::string json_text(const ordered_json& value) {
  // A path need not be UTF-8.
  return value.dump(2, ' ', false, ordered_json::error_handler_t::replace) + "\n";
}

std::vector<std::string> verdict_lines(const Report& report) {
  const Result& result = report.result;
  std::vector lines{fmt::format("{}: {}{}, {} {}{} in {} ({})", verdict(result), result.method,
                                result.wording.by, result.steps, result.wording.step,
                                result.steps == 1 ? "" : "s", format_duration(result.seconds),
                                describe_hardware(result))};
  if (result.estimated_error && !report.problem->analysis)
    lines.push_back(fmt::format("Estimated relative L2 error: {:.1e}", *result.estimated_error));
  if (result.rel) {
    lines.push_back(fmt::format("Relative L2 error against {}: {:.2e} (REL {:.2e})",
                                report.problem->exact ? "exact" : "reference", *relative_l2(result),
                                *result.rel));
  }
  if (const auto& taken = report.problem->taken_from_exact; !taken.empty())
    lines.push_back("Taken from exact: " + in_words(taken, 4));
  if (report.problem->equation.plate.is_strip)
    lines.emplace_back(
        "This is a plate strip: loads, moments and shears are per unit of its width.");
  std::ranges::transform(report.warnings, std::back_inserter(lines), warning_line);
  return lines;
}

Sections sections_of(const Report& report) {
  const Problem& problem = *report.problem;
  const Result& result = report.result;
  Sections sections;
  if (problem.analysis && result.solution) sections.push_back(modes_section(report));
  if (!result.parameters.empty()) sections.push_back(parameters_section(result));
  if (!result.losses.empty()) sections.push_back(losses_section(result));
  if (!report.probes.empty() && !problem.probes.empty()) sections.push_back(probes_section(report));
  const auto add = [&](Sections more) { std::ranges::move(more, std::back_inserter(sections)); };
  if (report.plate) add(plate_sections(*report.plate, problem.domain.size()));
  if (report.envelope) add(envelope_sections(report));
  if (report.plate || report.envelope) sections.push_back(signs_section(problem));
  for (const Report& each : report.cases) add(case_sections(each));
  if (!result.choices.empty()) sections.push_back(choices_section(result));
  return sections;
}

std::string summary(const Report& report) {
  return fmt::format("{}\n{}", fmt::join(verdict_lines(report), "\n"),
                     as_text(sections_of(report)));
}

std::string warning_line(const Warning& warning) { return "Warning: " + warning.message + '.'; }

std::string describe_hardware(const Result& result) {
  const bool is_shared = result.ranks > 1;
  if (result.device.kind == Device::Kind::cuda) {
    return is_shared ? fmt::format("cuda, {} ranks", result.ranks) : to_string(result.device);
  }
  return fmt::format("cpu, {}{} thread{}",
                     is_shared ? fmt::format("{} ranks of ", result.ranks) : "", result.threads,
                     result.threads == 1 ? "" : "s");
}

std::string history_rows(const Result& result, const std::string& prefix) {
  std::string text;
  for (const HistoryRow& row : result.history) {
    text += fmt::format("{}{},{:.6f},{},{}\n", prefix, row.step, row.seconds, row.loss,
                        row.rel ? fmt::to_string(*row.rel) : "");
  }
  return text;
}

}  // namespace biritz::app
