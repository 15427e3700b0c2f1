#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace biritz {

// Matching the names that users type, and quoting their text back to them.

std::string lower_case(std::string_view text);

/// The form in which names are compared: "Simply-Supported" and "simply_supported" are the same.
std::string folded(std::string_view name);

/// The shortest candidate that takes the fewest edits to reach. There is at least one.
std::string nearest_name(std::string_view name, const std::vector<std::string>& candidates);

/// Whether a few edits lead from one to the other.
bool is_slip_for(std::string_view typed, std::string_view name);

/// Such as: unknown key "stpes"; the nearest valid one is "steps". Valid here: …
std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& candidates);

/// On one line and in quotes, cut short after `limit` bytes.
std::string in_quotes(std::string_view text, std::size_t limit = 200);

/// "a", "a and b", "a, b and c", or past `limit` items, "a, b and 7 more".
std::string in_words(const std::vector<std::string>& items, std::size_t limit = 12);

}  // namespace biritz
