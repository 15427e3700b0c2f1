#include "engine/ranks/plugins.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>

#include "embedded/mpi_plugins.h"
#include "engine/error.h"
#include "engine/machine/memory_file.h"
#include "engine/ranks/launch.h"

namespace biritz::mpi {
namespace {

/// The path of the family's plugin.
std::string unpack(std::string_view family) {
  const auto plugin = embedded::mpi_plugins().find(family);
  if (plugin == embedded::mpi_plugins().end()) {
    throw InputError(fmt::format(
        "this build found no mpi.h for it. Install lib{}-dev or load your MPI's module, and build "
        "again",
        family));
  }
  const std::optional<std::string> path = make_memory_file(plugin->second);
  if (!path) throw InputError(fmt::format("it cannot be unpacked ({})", std::strerror(errno)));
  return *path;
}

const Interface& open_plugin(std::string_view name) {
  const std::string path = name == kOpenMpi || name == kMpich ? unpack(name) : std::string(name);
  // Global, since MPI's own plugins may look for its symbols.
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* const entry = library == nullptr ? nullptr : dlsym(library, BIRITZ_MPI_ENTRY_POINT);
  if (entry == nullptr) throw InputError(dlerror());
  return *reinterpret_cast<const Interface* (*)()>(entry)();
}

bool is_in_program(const char* symbol) { return dlsym(RTLD_DEFAULT, symbol) != nullptr; }

}  // namespace

const Interface& load_plugin(const std::vector<std::string_view>& likely) {
  std::vector<std::string_view> families = likely;
  // Any plugin's calls would reach the program's own MPI.
  if (is_in_program("MPI_Init")) {
    families = {is_in_program("ompi_mpi_comm_world") ? kOpenMpi : kMpich};
  }
  const char* const chosen = std::getenv("BIRITZ_MPI_PLUGIN");
  if (chosen != nullptr && *chosen != '\0') families = {chosen};

  std::vector<std::string> failures;
  for (const std::string_view name : families) {
    try {
      return open_plugin(name);
    } catch (const InputError& error) {
      failures.push_back(fmt::format("\n  {}: {}", name, error.what()));
    }
  }
  throw InputError(fmt::format("no MPI plugin can be loaded:{}", fmt::join(failures, "")));
}

}  // namespace biritz::mpi
