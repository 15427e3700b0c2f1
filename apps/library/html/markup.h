#pragma once

#include <string>
#include <string_view>

namespace biritz::app {

/// For an element's content or a quoted attribute. Control characters become spaces, and bytes that
/// are no UTF-8 become U+FFFD.
std::string escaped(std::string_view text);

/// The text, escaped, in an element with no attributes.
std::string element(std::string_view tag, std::string_view text);

/// As in a data: address.
std::string base64(std::string_view bytes);

}  // namespace biritz::app
