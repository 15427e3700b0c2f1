#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

namespace biritz {

/// Opens a file to read its bytes. Throws an InputError that names the file and the cause.
std::ifstream open_input(const std::filesystem::path& path);

/// What a file must survive once it is written.
enum class Durability : unsigned char {
  killed_process,  ///< Enough for what can be made again from a model.
  power_cut,       ///< Waits for the disk.
};

/// A file that replaces `path` when it is complete, and not before. If anything fails, such as a
/// full disk, it throws std::system_error and `path` keeps its earlier contents.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void append(std::string_view bytes);
  void commit(Durability durability);

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path draft_;
  int descriptor_;
};

/// Writes a whole `AtomicFile`.
void write_file(const std::filesystem::path& path, std::string_view bytes,
                Durability durability = Durability::killed_process);

}  // namespace biritz
