#include "solvers/storage/model_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <ranges>

#include "engine/error.h"
#include "solvers/estimate/verdict.h"
#include "solvers/fundamental/cases/case_solutions.h"
#include "solvers/problem/reader.h"
#include "solvers/problem/reading/document.h"
#include "solvers/storage/safetensors.h"
#include "solvers/storage/stable_hash.h"

namespace biritz {
namespace {

using Metadata = std::map<std::string, std::string>;

constexpr const char* kModelFormat = "biritz model";
constexpr const char* kCheckpointFormat = "biritz checkpoint";

/// Of the contents in order of name, so another program may lay the file out anew.
std::string checksum_of(const std::map<std::string, Tensor>& tensors, const Metadata& metadata) {
  StableHash hash;
  for (const auto& [key, text] : metadata) {
    hash.add(key);
    hash.add(text);
  }
  for (const auto& [name, tensor] : tensors) {
    const Tensor host = tensor.to(Device{}, tensor.type());
    hash.add(name);
    hash.add({static_cast<const char*>(host.data()), host.bytes()});
  }
  return fmt::format("{:016x}", hash.value());
}

std::string encode(const Problem& problem, const Archive& archive, Metadata metadata) {
  metadata["format_version"] = std::to_string(kFormatVersion);
  metadata["problem"] = problem.text;
  metadata.insert(archive.metadata.begin(), archive.metadata.end());
  const std::string checksum = checksum_of(archive.tensors, metadata);
  metadata["checksum"] = checksum;
  return encode_safetensors(archive.tensors, metadata);
}

/// Removes an entry and returns its text, which is empty if there was none.
std::string take(Metadata& metadata, const std::string& key) {
  const auto entry = metadata.extract(key);
  return entry ? entry.mapped() : std::string();
}

std::optional<double> take_number(Metadata& metadata, const std::string& key) {
  const std::string text = take(metadata, key);
  double number = 0;
  const bool found =
      std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
  return found ? std::optional(number) : std::nullopt;
}

void check_version(const std::string& text) {
  int version = 0;
  std::from_chars(text.data(), text.data() + text.size(), version);
  if (version < 1) throw InputError("the file is damaged: it has no valid format_version");
  if (version > kFormatVersion) {
    throw InputError(
        fmt::format("the file has format version {}, but this biritz reads versions up to {}; use "
                    "a newer biritz",
                    version, kFormatVersion));
  }
}

/// The archive as it was saved, and the problem's text.
std::pair<Archive, std::string> decode(std::istream& file, const std::string& file_name,
                                       std::string_view format) {
  Archive archive;
  try {
    archive = decode_safetensors(file);
    Metadata& metadata = archive.metadata;
    const std::string checksum = take(metadata, "checksum");
    const bool intact = checksum == checksum_of(archive.tensors, metadata);
    const std::string found = take(metadata, "format");
    if (found != format) {
      const bool ours = found == kModelFormat || found == kCheckpointFormat;
      throw InputError(fmt::format("this is not a {}{}", format, ours ? ", but a " + found : ""));
    }
    // A newer format may have another kind of checksum, so its message comes first.
    check_version(take(metadata, "format_version"));
    if (!intact) throw InputError("the file is damaged: its contents do not match its checksum");
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file_name, error.what()));
  }
  std::string problem = take(archive.metadata, "problem");
  return {std::move(archive), std::move(problem)};
}

std::string training_text(const Model& model) {
  nlohmann::json parameters = nlohmann::json::array();
  for (const auto& [name, value, deviation] : model.parameters)
    parameters.push_back({name, value, deviation.value_or(NAN)});
  return nlohmann::json::array({parameters, model.losses, model.choices}).dump();
}

/// JSON has null for a number that is not finite.
void read_training(const std::string& text, Model& model) try {
  const auto number = [](const nlohmann::json& value) {
    return value.is_null() ? NAN : value.get<double>();
  };
  const nlohmann::json lists = nlohmann::json::parse(text);
  for (const nlohmann::json& row : lists.at(0)) {
    model.parameters.push_back({row.at(0), number(row.at(1))});
    if (!row.at(2).is_null()) model.parameters.back().deviation = row.at(2);
  }
  for (const nlohmann::json& row : lists.at(1))
    model.losses.emplace_back(row.at(0), number(row.at(1)));
  lists.at(2).get_to(model.choices);
} catch (const nlohmann::json::exception&) {
  throw InputError("the file is damaged: its record of the training cannot be read");
}

/// Such as "solver.steps".
std::string first_difference(const Problem& a, const Problem& b) {
  using nlohmann::json;
  for (const json& change : json::diff(json::parse(a.text), json::parse(b.text))) {
    std::string key = change.at("path").get<std::string>().substr(1);
    std::ranges::replace(key, '/', '.');
    const auto is_unseen = [](const auto& step) {
      return is_unseen_by_training(std::string(step.begin(), step.end()));
    };
    if (std::ranges::none_of(std::views::split(key, '.'), is_unseen)) return key;
  }
  return "its settings";
}

}  // namespace

Model model_of(const Problem& problem, const Result& result) {
  return {.problem = problem,
          .solution = result.solution,
          .warning = result.outcome == Outcome::converged ? "" : result.reason,
          .method = result.method,
          .rel = result.rel,
          .estimated_error = result.estimated_error,
          .parameters = result.parameters,
          .losses = result.losses,
          .choices = result.choices};
}

Result result_of(const Model& model) {
  Result result{.method = model.method,
                .outcome = model.warning.empty() ? Outcome::converged : Outcome::not_converged,
                .reason = model.warning,
                .rel = model.rel,
                .estimated_error = model.estimated_error,
                .solution = model.solution};
  result.parameters = model.parameters;
  result.losses = model.losses;
  result.choices = model.choices;
  return result;
}

Model model_of_case(const Model& model, const std::string& name) {
  const int index = case_named(model.problem.equation.plate.cases, name);
  return model_of(*cases_of(*model.solution)[index].problem,
                  result_of_case(result_of(model), index));
}

std::string encode_model(const Model& model) {
  Metadata metadata{{"format", kModelFormat}, {"warning", model.warning}, {"method", model.method}};
  if (model.rel) metadata["rel"] = fmt::format("{}", *model.rel);
  if (model.estimated_error)
    metadata["estimated_error"] = fmt::format("{}", *model.estimated_error);
  if (!model.losses.empty()) metadata["training"] = training_text(model);
  return encode(model.problem, model.solution->archive(), std::move(metadata));
}

Model decode_model(std::istream& file, const std::string& file_name) {
  auto [archive, text] = decode(file, file_name, kModelFormat);
  Model model{.problem = read_problem(text, file_name, {}, Doubts::keep),
              .warning = take(archive.metadata, "warning"),
              .method = take(archive.metadata, "method"),
              .rel = take_number(archive.metadata, "rel"),
              .estimated_error = take_number(archive.metadata, "estimated_error")};
  try {
    if (archive.metadata.contains("training"))
      read_training(take(archive.metadata, "training"), model);
    model.solution = restore_solution(model.problem, archive);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file_name, error.what()));
  }
  // `reproduce` of release 0.2 stored its networks unjudged.
  const double error = std::sqrt(model.rel.value_or(0));
  if (model.warning.empty() && model.problem.exact && !model.estimated_error &&
      error > kLargestError) {
    model.warning = fmt::format("the relative error is about {:.2g}", error);
  }
  if (model.method.empty()) model.method = archive.metadata.at("kind");
  return model;
}

void save_model(FileWriter& writer, const std::filesystem::path& path, const Model& model) {
  writer.write(path, encode_model(model), Durability::power_cut);
}

std::string save_model(const std::filesystem::path& path, const Model& model) {
  std::string told;
  FileWriter writer([&](const std::string& message) { told = message; });
  save_model(writer, path, model);
  return told;
}

Model load_model(const std::filesystem::path& path) {
  std::ifstream file = open_input(path);
  return decode_model(file, path.string());
}

void save_checkpoint(FileWriter& writer, const std::filesystem::path& path, const Problem& problem,
                     const Archive& state) {
  writer.write(path, encode(problem, state, {{"format", kCheckpointFormat}}),
               Durability::power_cut);
}

std::string problem_of_checkpoint(const std::filesystem::path& path) {
  std::ifstream file = open_input(path);
  return decode(file, path.string(), kCheckpointFormat).second;
}

Archive load_checkpoint(const std::filesystem::path& path, const Problem& problem) {
  std::ifstream file = open_input(path);
  auto [state, text] = decode(file, path.string(), kCheckpointFormat);
  // Reading the text again lets a later release work out fingerprints in another way.
  const Problem saved = read_problem(text, path.string(), {}, Doubts::keep);
  if (saved.fingerprint != problem.fingerprint) {
    throw InputError(fmt::format(
        "{}: this checkpoint is of a different problem: it differs from {} in {}. Give the file "
        "and the options of the first run, or leave out --resume",
        path.string(), problem.file_name, first_difference(saved, problem)));
  }
  return std::move(state);
}

}  // namespace biritz
