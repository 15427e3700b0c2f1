#include "apps/library/run/run_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <map>
#include <system_error>
#include <vector>

#include "engine/error.h"
#include "solvers/fields/output_fields.h"
#include "solvers/methods.h"

namespace biritz::app {
namespace {

namespace fs = std::filesystem;

const std::map<Output, fs::path> kFileNames{
    {Output::model, "model.safetensors"}, {Output::checkpoint, "checkpoint.safetensors"},
    {Output::result, "result.json"},      {Output::report, "report.html"},
    {Output::history, "history.csv"},     {Output::table, "table.md"},
    {Output::vtk, "solution.vtk"},        {Output::exact_picture, "exact.png"},
    {Output::error_picture, "error.png"}, {Output::convergence_picture, "convergence.png"},
};

constexpr std::array kKindsOfPicture{"solution",    "snapshots", "error", "fit",
                                     "streamlines", "modes",     "cut",   "envelope"};

[[noreturn]] void refuse_folder(const fs::path& folder, std::error_code cause) {
  throw InputError(fmt::format("{}: cannot write to this folder: {}. Name another with --out",
                               folder.string(), cause.message()));
}

fs::path create_default_folder(const std::string& name) {
  try {
    return create_numbered_folder(kDefaultOut, name);
  } catch (const std::system_error& error) {
    refuse_folder(kDefaultOut, error.code());
  }
}

fs::path choose_folder(const fs::path& requested, const std::string& name,
                       const std::vector<std::string>& methods, bool resume) {
  fs::path folder = requested;
  if (folder.empty()) {
    folder = resume ? last_numbered_folder(kDefaultOut, name) : create_default_folder(name);
  }
  const auto has_checkpoint = [&](const std::string& method) {
    std::error_code unreadable;
    return fs::exists(folder / file_name(Output::checkpoint, method), unreadable);
  };
  if (resume && std::ranges::none_of(methods, has_checkpoint)) {
    throw InputError(fmt::format(
        "{}: there is no checkpoint to resume. Name the run's folder with --out, or leave out "
        "--resume to start a new run",
        folder.string()));
  }
  require_writable_folder(folder);
  return folder;
}

/// Such as mx.png, fit-v.png, solution-007.vtk or solution.vtk.series.
bool is_file_of_fields(const fs::path& file) {
  const std::string name = file.filename().string();
  const std::string kind = name.substr(0, name.find_first_of("-."));
  if (file.extension() != ".png")
    return kind == "solution" && (name.ends_with(".vtk") || name.ends_with(".vtk.series"));
  return std::ranges::count(kKindsOfPicture, kind) > 0 ||
         std::ranges::any_of(output_fields(), [&](const OutputField& field) {
           return *field.title != '\0' && file.stem() == field.column && kind != "u";
         });
}

}  // namespace

fs::path file_name(Output output, std::string_view method) {
  const fs::path& plain = kFileNames.at(output);
  if (method.empty()) return plain;
  return fmt::format("{}-{}{}", plain.stem().string(), method, plain.extension().string());
}

fs::path model_file(const fs::path& path) {
  return fs::is_directory(path) ? path / file_name(Output::model) : path;
}

void require_writable_folder(const fs::path& folder) {
  try {
    fs::create_directories(folder);
    // Only a real write finds a full disk or a spent quota.
    Draft trial(folder / ".biritz-trial");
    trial.append("biritz");
  } catch (const std::system_error& error) {
    refuse_folder(folder, error.code());
  }
}

FileWriter writer_for(Console& console) {
  return FileWriter([&console](const std::string& message) { console.warn(message); });
}

RunFolder::Lock::Lock(const fs::path& folder)
    : descriptor_(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  // Any other failure means a file system without locks, which is no reason to refuse the run.
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    ::close(descriptor_);
    throw InputError(
        fmt::format("{}: another run is using this folder. Wait for it, or name another with --out",
                    folder.string()));
  }
}

RunFolder::Lock::~Lock() { ::close(descriptor_); }

RunFolder::RunFolder(const fs::path& requested, const std::string& name,
                     const std::vector<std::string>& methods, bool resume, Console& console)
    : path_(choose_folder(requested, name, methods, resume)),
      lock_(path_),
      writer_(writer_for(console)) {
  if (resume) return;
  // Also those that this run will not write, which would pass for its own.
  for (const auto& kind : kFileNames) {
    writer_.set_aside(file(kind.first));
    writer_.set_aside(file(kind.first, kAutomaticMethod));
    for (const std::string& method : names_of_methods())
      writer_.set_aside(file(kind.first, method));
  }
  std::vector<fs::path> of_fields;
  for (const fs::path& file : fs::directory_iterator(path_)) {
    if (is_file_of_fields(file)) of_fields.push_back(file);
  }
  for (const fs::path& file : of_fields) writer_.set_aside(file);
}

fs::path RunFolder::file(Output output, std::string_view method) const {
  return path_ / file_name(output, method);
}

}  // namespace biritz::app
