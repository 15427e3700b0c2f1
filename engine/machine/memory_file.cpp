#include "engine/machine/memory_file.h"

#include <sys/mman.h>
#include <unistd.h>

namespace biritz {

std::optional<std::string> make_memory_file(std::string_view bytes) {
  const int file = memfd_create("biritz-plugin", MFD_CLOEXEC);
  if (file < 0 || write(file, bytes.data(), bytes.size()) != std::ssize(bytes)) return std::nullopt;
  return "/proc/self/fd/" + std::to_string(file);
}

}  // namespace biritz
