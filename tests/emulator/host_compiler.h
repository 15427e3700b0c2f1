#pragma once

#include <memory>
#include <string>

namespace biritz::emulator {

/// Compiles a generated source into a shared library, through a cache in the build folder, and
/// returns its handle from dlopen.
std::shared_ptr<void> load_kernels(const std::string& source);

}  // namespace biritz::emulator
