#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace biritz {

/// A new folder for the files of another program, which goes with this object.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] std::filesystem::path path() const { return path_; }

 private:
  std::string path_;
};

/// Waits for it, and throws unless it exits with 0. The first word is the program's path.
void run_program(std::vector<std::string> command);

}  // namespace biritz
