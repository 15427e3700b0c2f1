#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <optional>

#include "apps/cli/commands/commands.h"
#include "apps/library/output/point_table.h"
#include "apps/library/output/report.h"
#include "apps/library/run/run_folder.h"
#include "engine/error.h"
#include "engine/machine/parallel.h"
#include "solvers/formula/spelling.h"
#include "solvers/storage/files.h"
#include "solvers/storage/model_file.h"
#include "solvers/tables/point_reader.h"

namespace biritz::app {
namespace {

namespace fs = std::filesystem;

constexpr double kMostGridPoints = 1e8;

/// Gives up to so many more points, row-major, and none at the end.
using PointSource = std::function<std::vector<double>(std::size_t)>;

/// For each input of a point, the value that --at gives it, if any.
using HeldInputs = std::vector<std::optional<double>>;

HeldInputs read_held_inputs(const EvalOptions& options, const Pde& pde) {
  HeldInputs held(pde.inputs.size());
  for (const std::string& assignment : options.at) {
    const std::size_t sign = assignment.find('=');
    const auto value =
        sign == std::string::npos ? std::nullopt : parse_number(assignment.substr(sign + 1), '.');
    if (!value)
      throw InputError(
          fmt::format("--at: expected such as t=0.5, but found {}", in_quotes(assignment)));
    const std::string name = assignment.substr(0, sign);
    const auto axis = std::ranges::find(pde.inputs, name, &Input::name) - pde.inputs.begin();
    if (axis == std::ssize(held))
      throw InputError("--at: " + unknown_name("input", name, input_names(pde)));
    if (axis < pde.space && !options.points.empty()) {
      throw InputError(fmt::format("--at: with --points, {} must come from the file", name));
    }
    held[axis] = value;
  }
  if (!options.points.empty() && std::count(held.begin(), held.end(), std::nullopt) == 0) {
    throw InputError("--at: it gives every input, which leaves nothing to read from --points");
  }
  return held;
}

/// Along the inputs that are not held, of which the first runs fastest.
PointSource grid_source(const Pde& pde, const HeldInputs& held, int side) {
  const auto dimension = std::count(held.begin(), held.end(), std::nullopt);
  const double size = std::pow(side, dimension);
  if (size > kMostGridPoints) {
    throw InputError(fmt::format(
        "--grid: {} points a side make {:.3g} in {} dimensions, and the limit is {:.0f}. Use a "
        "smaller grid, --at or --points",
        side, size, dimension, kMostGridPoints));
  }
  return [&pde, held, side, size, next = std::size_t{0}](std::size_t count) mutable {
    std::vector<double> points;
    for (const auto end = std::min(next + count, static_cast<std::size_t>(size)); next < end;
         ++next) {
      for (std::size_t axis = 0, rest = next; axis < held.size(); ++axis) {
        const double share = static_cast<double>(rest % side) / (side - 1);
        points.push_back(
            held[axis].value_or(std::lerp(pde.inputs[axis].min, pde.inputs[axis].max, share)));
        if (!held[axis]) rest /= side;
      }
    }
    return points;
  };
}

/// The reader gives the inputs that are not held.
PointSource table_source(PointReader& reader, const HeldInputs& held) {
  return [&reader, held](std::size_t count) {
    const std::vector<double> rows = reader.read(count);
    std::vector<double> points;
    for (auto next = rows.begin(); next != rows.end();) {
      for (const std::optional<double>& value : held) points.push_back(value ? *value : *next++);
    }
    return points;
  };
}

/// --out is the file itself if it ends in .csv or .json, and otherwise its folder.
fs::path output_path(const EvalOptions& options, const CommonOptions& common) {
  fs::path path = common.out;
  if (path.extension() != ".csv" && path.extension() != ".json") {
    path /= common.json ? "values.json" : "values.csv";
  }
  const auto protect = [&](const fs::path& input, const char* what) {
    std::error_code missing;
    if (!fs::equivalent(path, input, missing)) return;
    throw InputError(fmt::format("--out: {} would replace {}", path.string(), what));
  };
  protect(options.points == "-" ? "/dev/stdin" : options.points, "the file of points");
  protect(model_file(options.model), "the model");
  require_writable_folder(fs::absolute(path).parent_path());
  return path;
}

/// Points that one thread takes from their numbers to their text.
struct Batch {
  std::vector<double> points;
  std::string text;
  std::size_t outside = 0;
  std::size_t unconverged = 0;
};

struct Tally {
  std::size_t points = 0;
  std::size_t outside = 0;
  std::size_t unconverged = 0;
};

Tally stream_table(const PointSource& source, const Model& model,
                   const std::vector<std::string>& fields, PointTable::Format format, int threads,
                   const std::function<void(std::string_view)>& write) {
  const int dimension = model.problem.input_count();
  const FieldEvaluator evaluate(model.problem, *model.solution, fields);
  const PointTable table(format, input_names(model.problem.pde), evaluate({}, 1));
  const std::size_t batch_size = evaluate.batch_size();

  Tally tally;
  std::vector<Batch> batches(4 * resolve_threads(threads));
  do {
    for (Batch& batch : batches) batch.points = source(batch_size);
    const bool first = tally.points == 0;
    run_in_parallel(batches.size(), threads, [&](std::size_t i) {
      Batch& batch = batches[i];
      const SampledFields samples = evaluate.sample(batch.points);
      batch.outside = std::ranges::count(samples.inside, false);
      batch.unconverged = samples.unconverged;
      batch.text = table.rows(batch.points, samples, first && i == 0);
    });
    // Not earlier, so that a fault in a short file of points leaves no output at all.
    if (first) write(table.opening());
    for (const Batch& batch : batches) {
      write(batch.text);
      tally.points += batch.points.size() / dimension;
      tally.outside += batch.outside;
      tally.unconverged += batch.unconverged;
    }
  } while (!batches.back().points.empty());
  write(table.closing());
  return tally;
}

}  // namespace

int run_eval(const EvalOptions& options, const CommonOptions& common) {
  Console console(common.quiet);
  if (options.points.empty() && options.grid == 0) {
    throw InputError("eval needs --points FILE.csv or --grid N");
  }
  if (common.device != "auto" && choose_device(common.device).device != Device{}) {
    console.note("eval runs on the CPU.");
  }
  Model model = load_model(model_file(options.model));
  if (options.load_case) model = model_of_case(model, *options.load_case);
  if (!model.warning.empty())
    console.warn("Warning: this model did not converge: " + model.warning);
  for (const Warning& warning : warnings_about(model.problem, *model.solution, common.threads)) {
    console.warn(warning_line(warning));
  }
  const auto fields = read_field_names(options.fields, model.problem, *model.solution, "--fields");
  const Pde& pde = model.problem.pde;
  const HeldInputs held = read_held_inputs(options, pde);

  std::ifstream file;
  std::optional<PointReader> reader;
  if (!options.points.empty()) {
    std::vector<std::string> further;
    for (int axis = pde.space; axis < std::ssize(held); ++axis) {
      if (!held[axis]) further.push_back(pde.inputs[axis].name);
    }
    const bool is_piped = options.points == "-";
    if (!is_piped) file = open_input(options.points);
    reader.emplace(is_piped ? std::cin : file, is_piped ? "standard input" : options.points,
                   pde.space, further);
  }
  const PointSource source =
      reader ? table_source(*reader, held) : grid_source(pde, held, options.grid);

  const fs::path path = common.out.empty() ? "" : output_path(options, common);
  std::optional<Draft> output;
  if (!path.empty()) output.emplace(path);
  const bool json = common.json || path.extension() == ".json";
  const Tally tally = stream_table(
      source, model, fields, json ? PointTable::Format::json : PointTable::Format::csv,
      common.threads,
      [&](std::string_view text) { output ? output->append(text) : print_output(text); });
  if (output) {
    writer_for(console).commit(*output);
    console.note(fmt::format("Wrote {} points to {}", tally.points, path.string()));
  }
  if (reader) {
    for (const std::string& warning : reader->warnings()) console.warn("Warning: " + warning);
  }
  if (tally.outside > 0) {
    console.note(fmt::format("{} of {} points are outside the domain, and have no values.",
                             tally.outside, tally.points));
  }
  if (tally.unconverged > 0) {
    console.warn(
        fmt::format("Warning: at {} of {} points some values have not converged, "
                    "and are withheld.",
                    tally.unconverged, tally.points));
  }
  return kExitSuccess;
}

}  // namespace biritz::app
