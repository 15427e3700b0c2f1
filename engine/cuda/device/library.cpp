#include "engine/cuda/device/library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <stdexcept>

namespace biritz::cuda {

Library::Library(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_NOW)) {
  if (handle_ == nullptr) handle_ = dlopen((BIRITZ_TOOLKIT_LIBRARIES "/" + name).c_str(), RTLD_NOW);
  if (handle_ == nullptr) {
    throw std::runtime_error(
        fmt::format("cannot load {}; add its folder to LD_LIBRARY_PATH ({})", name, dlerror()));
  }
}

void* Library::symbol(const char* name) const {
  void* const address = dlsym(handle_, name);
  if (address == nullptr) throw std::runtime_error(dlerror());
  return address;
}

}  // namespace biritz::cuda
