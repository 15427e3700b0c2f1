#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "apps/library/run/console.h"
#include "solvers/storage/files.h"

namespace biritz::app {

/// Where files go without --out.
constexpr const char* kDefaultOut = "out";

/// The files that `solve` and `reproduce` write, beside the pictures of fields.
enum class Output : unsigned char {
  model,
  checkpoint,
  result,
  report,
  history,
  table,
  vtk,
  exact_picture,
  error_picture,
  convergence_picture,
};

/// `method` tells apart the files of `reproduce`, as in "model-fcdnn.safetensors".
std::filesystem::path file_name(Output output, std::string_view method = {});

/// The path itself, or for the folder of a `solve`, the model in it.
std::filesystem::path model_file(const std::filesystem::path& path);

/// Creates the folder if need be. Throws InputError unless files can be made in it.
void require_writable_folder(const std::filesystem::path& folder);

/// A writer that says on the console where it has put earlier files.
FileWriter writer_for(Console& console);

/// The folder of one run, which no other run can take while this object lives.
class RunFolder {
 public:
  /// An empty `requested` means a new folder out/NAME-001, -002, …, or to resume, the last of
  /// those. A new run moves an earlier one's files to a subfolder. Throws InputError if the folder
  /// is not writable, is in use, or has nothing to resume for any of `methods` (see `file_name`).
  RunFolder(const std::filesystem::path& requested, const std::string& name,
            const std::vector<std::string>& methods, bool resume, Console& console);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder() = default;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path file(Output output, std::string_view method = {}) const;
  [[nodiscard]] FileWriter& writer() const { return writer_; }
  void write(Output output, std::string_view bytes) const { writer_.write(file(output), bytes); }

 private:
  /// The system drops the lock when the process ends, however it ends.
  class Lock {
   public:
    explicit Lock(const std::filesystem::path& folder);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

   private:
    int descriptor_;
  };

  std::filesystem::path path_;
  Lock lock_;
  mutable FileWriter writer_;
};

}  // namespace biritz::app
