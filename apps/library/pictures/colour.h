#pragma once

#include <cstdint>

namespace biritz::app {

struct Colour {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;

  bool operator==(const Colour&) const = default;
};

constexpr Colour kPaper{255, 255, 255};
constexpr Colour kInk{33, 37, 41};
constexpr Colour kFaintInk{105, 112, 119};
constexpr Colour kWarningInk{190, 25, 25};
constexpr Colour kGridInk{228, 231, 235};

/// `from` at 0, and `to` at 1.
inline Colour mix(Colour from, Colour to, double share) {
  const auto channel = [share](int a, int b) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround is a call a pixel.
    return static_cast<std::uint8_t>(a + (b - a) * share + 0.5);
  };
  return {channel(from.red, to.red), channel(from.green, to.green), channel(from.blue, to.blue)};
}

/// All read with any colour vision. The first two rise evenly in lightness, and `two_sided` goes
/// from blue through grey to red.
enum class ColourMap : unsigned char { viridis, magma, two_sided };

/// `share` is clamped to [0, 1].
Colour colour_at(ColourMap map, double share);

/// Colours that tell curves or boundary parts apart. They repeat after seven.
Colour series_colour(std::size_t index);

}  // namespace biritz::app
