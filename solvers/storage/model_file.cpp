#include "solvers/storage/model_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <fstream>
#include <nlohmann/json.hpp>

#include "engine/error.h"
#include "solvers/problem/reader.h"
#include "solvers/solve.h"
#include "solvers/storage/files.h"
#include "solvers/storage/safetensors.h"

namespace biritz {
namespace {

using Metadata = std::map<std::string, std::string>;

constexpr const char* kModelFormat = "biritz model";
constexpr const char* kCheckpointFormat = "biritz checkpoint";

/// 64-bit FNV-1a of the contents in order of name, so another program may lay the file out anew.
std::string checksum_of(const std::map<std::string, Tensor>& tensors, const Metadata& metadata) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](std::string_view bytes) {
    for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  };
  for (const auto& [key, text] : metadata) {
    add(key);
    add(text);
  }
  for (const auto& [name, tensor] : tensors) {
    const Tensor host = tensor.to(Device{}, tensor.type());
    add(name);
    add({static_cast<const char*>(host.data()), host.bytes()});
  }
  return fmt::format("{:016x}", hash);
}

void save(const std::filesystem::path& path, const Problem& problem, const Archive& archive,
          Metadata metadata) {
  metadata["format_version"] = std::to_string(kFormatVersion);
  metadata["problem"] = problem.text;
  metadata.insert(archive.metadata.begin(), archive.metadata.end());
  const std::string checksum = checksum_of(archive.tensors, metadata);
  metadata["checksum"] = checksum;
  write_file(path, encode_safetensors(archive.tensors, metadata), Durability::power_cut);
}

/// Removes an entry and returns its text, which is empty if there was none.
std::string take(Metadata& metadata, const std::string& key) {
  const auto entry = metadata.extract(key);
  return entry ? entry.mapped() : std::string();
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
std::pair<Archive, std::string> load(const std::filesystem::path& path, std::string_view format) {
  std::ifstream file = open_input(path);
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
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
  std::string problem = take(archive.metadata, "problem");
  return {std::move(archive), std::move(problem)};
}

/// Such as "solver.steps".
std::string first_difference(const Problem& a, const Problem& b) {
  using nlohmann::json;
  for (const json& change : json::diff(json::parse(a.text), json::parse(b.text))) {
    std::string key = change.at("path").get<std::string>().substr(1);
    std::ranges::replace(key, '/', '.');
    if (!key.starts_with("probes") && key != "solver.max_seconds") return key;
  }
  return "its settings";
}

}  // namespace

void save_model(const std::filesystem::path& path, const Problem& problem, const Solution& solution,
                const std::string& warning) {
  save(path, problem, solution.archive(), {{"format", kModelFormat}, {"warning", warning}});
}

Model load_model(const std::filesystem::path& path) {
  auto [archive, text] = load(path, kModelFormat);
  Model model{.problem = read_problem(text, path.string()),
              .warning = take(archive.metadata, "warning")};
  try {
    model.solution = restore_solution(model.problem, archive);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
  return model;
}

void save_checkpoint(const std::filesystem::path& path, const Problem& problem,
                     const Archive& state) {
  save(path, problem, state, {{"format", kCheckpointFormat}});
}

Archive load_checkpoint(const std::filesystem::path& path, const Problem& problem) {
  auto [state, text] = load(path, kCheckpointFormat);
  // Reading the text again lets a later release work out fingerprints in another way.
  const Problem saved = read_problem(text, path.string());
  if (saved.fingerprint != problem.fingerprint) {
    throw InputError(fmt::format(
        "{}: this checkpoint is of a different problem: it differs from {} in {}. Give the file "
        "and the options of the first run, or leave out --resume",
        path.string(), problem.file_name, first_difference(saved, problem)));
  }
  return std::move(state);
}

}  // namespace biritz
