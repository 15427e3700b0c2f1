#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace biritz {

/// The path of a file in memory with these bytes, from which an embedded plugin can be loaded, or
/// nothing, with `errno` set. It stays open: the loader knows a library by its path, and would take
/// a later file with the same number for this one.
std::optional<std::string> make_memory_file(std::string_view bytes);

}  // namespace biritz
