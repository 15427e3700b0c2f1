#include "solvers/storage/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "engine/error.h"

namespace biritz {

std::ifstream open_input(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(path.string() + ": " + std::generic_category().message(errno));
  if (std::filesystem::is_directory(path)) {
    throw InputError(path.string() + ": this is a folder, not a file");
  }
  return file;
}

// The draft's name is fixed, so the next run reuses what a killed one left behind.
AtomicFile::AtomicFile(std::filesystem::path path)
    : path_(std::move(path)),
      draft_(path_.parent_path() / ("." + path_.filename().string() + ".partial")),
      descriptor_(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail();
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void AtomicFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void AtomicFile::commit(Durability durability) {
  if (durability == Durability::power_cut && ::fsync(descriptor_) != 0) fail();
  // A network file system may report a full disk only at this point.
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
  if (::rename(draft_.c_str(), path_.c_str()) != 0) fail();
  draft_.clear();
}

void AtomicFile::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot write " + path_.string());
}

void write_file(const std::filesystem::path& path, std::string_view bytes, Durability durability) {
  AtomicFile file(path);
  file.append(bytes);
  file.commit(durability);
}

}  // namespace biritz
