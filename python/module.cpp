// biritz._core: converts between Python's types and ours. biritz/_core.pyi declares it.

#include <fmt/format.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <sstream>
#include <system_error>

#include "apps/cli/command_line.h"
#include "apps/library/output/solution_files.h"
#include "apps/library/run/problem_input.h"
#include "apps/library/run/run_folder.h"
#include "engine/error.h"
#include "python/answers.h"
#include "python/evaluation.h"
#include "solvers/fields/mode_fields.h"

namespace biritz::python {
namespace {

namespace nb = nanobind;
using Path = std::filesystem::path;
using Points = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Values = nb::ndarray<nb::numpy, double, nb::ndim<2>>;
using AnswerPair = std::pair<std::optional<Model>, std::string>;

/// A message may quote a path or a file that is not UTF-8.
nb::str to_text(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), text.size(), "replace"));
}

nb::bytes to_bytes(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

void translate_exception(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(PyExc_ValueError, to_text(error.what()).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError,
                    nb::make_tuple(error.code().value(), to_text(error.what())).ptr());
  }
}

int checked_threads(int threads) {
  if (threads >= 0 && threads <= app::kMostThreads) return threads;
  throw InputError(
      fmt::format("threads: expected 0 to {}, but found {}", app::kMostThreads, threads));
}

AnswerPair solve_source(const Path& name, const std::optional<std::string>& text,
                        const std::vector<std::string>& overrides, const std::string& device,
                        const std::optional<std::string>& design, int threads,
                        const std::optional<Path>& out, bool resume, bool quiet, bool eager,
                        std::optional<double> checkpoint_seconds, const nb::callable& write,
                        bool is_terminal) {
  const app::CommonOptions common{.device = device,
                                  .threads = checked_threads(threads),
                                  .out = out.value_or(""),
                                  .quiet = quiet};
  app::RunOptions run{.resume = resume, .eager = eager, .design = design.value_or("")};
  if (checkpoint_seconds) run.checkpoint_seconds = *checkpoint_seconds;

  Interpreter interpreter;
  Answer answer;
  interpreter.run_unlocked([&] {
    app::Console console(quiet, is_terminal, [&](std::string_view message) {
      interpreter.run_locked([&] { write(to_text(message)); });
    });
    const Problem problem = app::load_problem(name, text, overrides, resume, console);
    answer = solve_problem(problem, common, run, console, interpreter);
  });
  return {std::move(answer.model), std::move(answer.json)};
}

AnswerPair load_path(const Path& path) {
  Answer answer = answer_of(load_model(app::model_file(path)));
  return {std::move(answer.model), std::move(answer.json)};
}

AnswerPair choose_case(const Model& model, const std::string& name) {
  Answer answer = answer_of(model_of_case(model, name));
  return {std::move(answer.model), std::move(answer.json)};
}

std::pair<std::vector<std::string>, Values> evaluate_model(const Model& model, const Points& points,
                                                           const std::vector<std::string>& fields,
                                                           int threads) {
  ColumnArrays table;
  Interpreter().run_unlocked([&] {
    table =
        evaluate_fields(model, {points.data(), points.size()}, fields, checked_threads(threads));
  });
  const nb::capsule owner(table.values.get(),
                          [](void* values) noexcept { delete[] static_cast<double*>(values); });
  return {table.names,
          Values(table.values.release(), {table.names.size(), points.shape(0)}, owner)};
}

nb::bytes draw_model(const Model& model, const std::string& name) {
  std::string png;
  Interpreter().run_unlocked([&] {
    png = app::draw_by_name(app::make_report(model.problem, result_of(model), 0), name, 0).png();
  });
  return to_bytes(png);
}

void unpickle_model(Model& uninitialised, const nb::bytes& state) {
  std::istringstream file(std::string(state.c_str(), state.size()));
  new (&uninitialised) Model(decode_model(file, "pickle"));
}

int run_command(const std::vector<nb::bytes>& arguments) {
  std::vector<std::string> words(arguments.size());
  std::ranges::transform(arguments, words.begin(), &nb::bytes::c_str);
  const nb::gil_scoped_release unlocked;
  return app::run_command_line(std::move(words));
}

}  // namespace

NB_MODULE(_core, module) {
  using namespace nb::literals;
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  nb::register_exception_translator(translate_exception);
  module.attr("version") = BIRITZ_VERSION;

  nb::class_<Model>(module, "Model")
      .def_prop_ro("inputs", [](const Model& model) { return input_names(model.problem.pde); })
      .def_prop_ro("fields",
                   [](const Model& model) { return own_fields(model.problem, *model.solution); })
      .def("evaluate", evaluate_model, "points"_a, "fields"_a, "threads"_a)
      .def("case", choose_case, "name"_a, unlocked)
      .def("picture", draw_model, "name"_a)
      .def(
          "save",
          [](const Model& model, const Path& path) {
            std::string told;
            Interpreter().run_unlocked([&] { told = save_model(app::model_file(path), model); });
            return to_text(told);
          },
          "path"_a)
      .def("__getstate__", [](const Model& model) { return to_bytes(encode_model(model)); })
      .def("__setstate__", unpickle_model, "state"_a);

  module.def("solve", solve_source, "name"_a, "text"_a.none(), "overrides"_a, "device"_a,
             "design"_a.none(), "threads"_a, "out"_a.none(), "resume"_a, "quiet"_a, "eager"_a,
             "checkpoint_seconds"_a.none(), "write"_a, "is_terminal"_a);
  module.def("load", load_path, "path"_a, unlocked);
  module.def("run_command_line", run_command, "arguments"_a);
}

}  // namespace biritz::python
