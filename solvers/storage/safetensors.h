#pragma once

#include <istream>
#include <map>
#include <string>

#include "solvers/solution.h"

namespace biritz {

/// The contents of a file in the safetensors format. The same arguments give the same bytes.
std::string encode_safetensors(const std::map<std::string, Tensor>& tensors,
                               const std::map<std::string, std::string>& metadata);

/// Reads a seekable stream into CPU tensors. Throws InputError, with the cause but no file name.
/// It allocates no more than the stream really holds, whatever the header claims.
Archive decode_safetensors(std::istream& file);

}  // namespace biritz
