#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>

#include "apps/cli/commands/commands.h"
#include "apps/library/output/report.h"
#include "apps/library/output/text_table.h"
#include "apps/library/run/console.h"
#include "engine/checks/adam_checks.h"
#include "engine/checks/newton_checks.h"
#include "engine/checks/qr_check.h"
#include "engine/error.h"
#include "engine/machine/hardware.h"
#include "engine/machine/stopwatch.h"

namespace biritz::app {
namespace {

struct PathRow {
  Device device;
  std::string hardware;
  checks::PathCheck check;
  checks::Finding outcome;
};

std::vector<PathRow> rows_of_devices(const CommonOptions& common) {
  std::vector<Device> devices{choose_device(common.device).device};
  if (common.device == "auto" && devices.front() != Device{})
    devices.insert(devices.begin(), Device{});
  std::vector<PathRow> rows;
  for (const Device device : devices) {
    const std::string hardware = hardware_name(device);
    for (const auto make_checks : {checks::adam_checks, checks::newton_checks}) {
      for (const auto& check : make_checks(device, common.threads))
        rows.push_back({device, hardware, check});
    }
    rows.push_back({device, hardware, checks::qr_check(device, common.threads)});
  }
  return rows;
}

void keep_named(std::vector<PathRow>& rows, const std::vector<std::string>& words) {
  std::vector<std::string> paths;
  std::ranges::transform(rows, std::back_inserter(paths),
                         [](const PathRow& row) { return row.check.path; });
  const auto has_word = [](const std::string& path, const std::string& word) {
    return path.find(word) != std::string::npos;
  };
  for (const std::string& word : words) {
    if (std::ranges::any_of(paths, [&](const auto& path) { return has_word(path, word); }))
      continue;
    throw InputError(fmt::format("no path here has \"{}\" in its name. They are {}", word,
                                 fmt::join(paths, ", ")));
  }
  std::erase_if(rows, [&](const PathRow& row) {
    return std::ranges::none_of(words,
                                [&](const auto& word) { return has_word(row.check.path, word); });
  });
}

std::string json_of_rows(const std::vector<PathRow>& rows) {
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (const auto& [device, hardware, check, outcome] : rows) {
    list.push_back({{"path", check.path},
                    {"passed", outcome.passed},
                    {"device", to_string(device)},
                    {"hardware", hardware},
                    {"cases", outcome.cases},
                    {"error", outcome.error ? Json(*outcome.error) : Json()},
                    {"tolerance", check.tolerance},
                    {"microseconds", outcome.seconds ? Json(1e6 * *outcome.seconds) : Json()},
                    {"note", outcome.note}});
  }
  return json_text(list);
}

std::string table_of_rows(const std::vector<PathRow>& rows) {
  std::vector<TextRow> table{{"Path", "Cases", "Error", "Tolerance", "Microseconds", "Result"}};
  for (const auto& [device, hardware, check, outcome] : rows) {
    table.push_back({check.path, std::to_string(outcome.cases),
                     outcome.error ? fmt::format("{:.1e}", *outcome.error) : "",
                     fmt::format("{:.0e}", check.tolerance),
                     outcome.seconds ? fmt::format("{:.1f}", 1e6 * *outcome.seconds) : "",
                     outcome.passed ? "passed" : "FAILED"});
  }
  return format_table(table);
}

}  // namespace

int run_selftest(const SelftestOptions& options, const CommonOptions& common) {
  const Stopwatch watch;
  // First, since a GPU may answer nothing more after a fault.
  const std::string machine = describe_machine(common);
  std::vector<PathRow> rows = rows_of_devices(common);
  if (!options.words.empty()) keep_named(rows, options.words);

  Console console(common.quiet);
  std::string notes;
  for (auto& [device, hardware, check, outcome] : rows) {
    // If a path ends the process, this line tells which.
    console.status("Checking " + check.path);
    outcome = checks::run_check(check, !options.quick);
    if (outcome.note.empty()) continue;
    notes += fmt::format("- {}{}: {}\n", check.path, outcome.cases == 0 ? " is left out" : "",
                         outcome.note);
  }
  console.clear_status();
  std::erase_if(rows, [](const PathRow& row) { return row.outcome.cases == 0; });
  if (rows.empty()) throw InputError("this machine has none of these paths\n" + notes);

  const auto passed =
      std::ranges::count_if(rows, [](const auto& row) { return row.outcome.passed; });
  if (common.json) {
    if (!notes.empty()) console.note(notes.substr(0, notes.size() - 1));
    print_output(json_of_rows(rows));
  } else {
    print_output(fmt::format("{}\n{}\n{}{} of {} paths passed, in {}.\n", machine,
                             table_of_rows(rows), notes.empty() ? "" : notes + "\n", passed,
                             rows.size(), format_duration(watch.seconds())));
  }
  return passed == std::ssize(rows) ? kExitSuccess : kExitFailure;
}

}  // namespace biritz::app
