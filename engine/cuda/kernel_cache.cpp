#include "engine/cuda/kernel_cache.h"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

#include "embedded/kernel_headers.h"

namespace biritz::cuda {
namespace {

std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

/// Renames a finished file into place, so that no other process can read half of it.
void write_whole(const std::filesystem::path& file, const std::string& bytes) {
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  const std::filesystem::path draft = fmt::format("{}.{:x}", file.string(), std::random_device()());
  std::ofstream out(draft, std::ios::binary);
  out << bytes;
  out.close();
  if (out) std::filesystem::rename(draft, file, ignored);
  std::filesystem::remove(draft, ignored);
}

}  // namespace

const std::map<std::string_view, std::string_view>& kernel_headers() {
  return embedded::kernel_headers();
}

std::filesystem::path user_cache_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  if (variable("XDG_CACHE_HOME").is_absolute())
    return variable("XDG_CACHE_HOME") / "biritz/kernels";
  if (variable("HOME").is_absolute()) return variable("HOME") / ".cache/biritz/kernels";
  return {};
}

std::string cached(const std::filesystem::path& folder, std::string key,
                   const std::function<std::string()>& compile) {
  if (folder.empty()) return compile();
  for (const auto& [name, text] : kernel_headers()) key += digest(text);

  // An entry is its key, the digest of its contents, and those.
  const std::filesystem::path file = folder / digest(key);
  std::ostringstream stream;
  stream << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string entry = stream.str();
  const std::size_t start = key.size() + digest("").size();
  if (entry.size() >= start) {
    std::string contents = entry.substr(start);
    if (entry.starts_with(key + digest(contents))) return contents;
  }
  std::string contents = compile();
  write_whole(file, key + digest(contents) + contents);
  return contents;
}

}  // namespace biritz::cuda
