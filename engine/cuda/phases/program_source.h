#pragma once

#include <string>
#include <string_view>

#include "kernels/program.h"

namespace biritz::cuda {

/// The program as a struct of this name, in the form that kernels/cuda/program.cuh describes.
std::string program_source(const std::string& name, const Program& program);

/// A whole source file: `body`, in the kernels' namespace, after this header of kernels/cuda.
std::string source_file(std::string_view header, std::string_view body);

}  // namespace biritz::cuda
