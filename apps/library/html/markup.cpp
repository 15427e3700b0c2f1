#include "apps/library/html/markup.h"

#include <fmt/format.h>

#include <cstdint>
#include <nlohmann/json.hpp>

namespace biritz::app {

std::string escaped(std::string_view text) {
  using nlohmann::json;
  // A file's name need not be UTF-8.
  const std::string valid =
      json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
  std::string markup;
  for (const unsigned char letter : valid) {
    if (std::string_view("<>&\"'").find(letter) != std::string_view::npos) {
      markup += fmt::format("&#{};", letter);
    } else {
      markup += letter == '\n' || (letter >= ' ' && letter != 0x7f) ? letter : ' ';
    }
  }
  return markup;
}

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::string_view group = bytes.substr(first, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < group.size(); ++i)
      bits |= std::uint32_t{static_cast<unsigned char>(group[i])} << (16 - 8 * i);
    for (std::size_t i = 0; i <= group.size(); ++i)
      text[first / 3 * 4 + i] = kDigits[(bits >> (18 - 6 * i)) & 63];
  }
  return text;
}

}  // namespace biritz::app
