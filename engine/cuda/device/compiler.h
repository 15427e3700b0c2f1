#pragma once

#include <string>

namespace biritz::cuda {

struct Compiled {
  std::string cubin;
  std::string log;  ///< With the assembler's report of registers and spills.
};

// NVRTC needs no GPU. Each of these throws if it cannot be loaded.

bool compiler_supports(int architecture);
/// A failure throws, with the compiler's messages.
Compiled compile(const std::string& source, int architecture);
/// The cubin, through the user's cache.
std::string compile_cached(const std::string& source, int architecture);

}  // namespace biritz::cuda
