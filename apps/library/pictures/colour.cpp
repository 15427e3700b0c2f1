#include "apps/library/pictures/colour.h"

#include <algorithm>
#include <array>

namespace biritz::app {
namespace {

constexpr Colour rgb(std::uint32_t code) {
  return {static_cast<std::uint8_t>(code >> 16), static_cast<std::uint8_t>(code >> 8),
          static_cast<std::uint8_t>(code)};
}

// Evenly spaced samples of Smith and van der Walt's colour maps (CC0).
constexpr std::array kViridis{rgb(0x440154), rgb(0x472d7b), rgb(0x3b528b),
                              rgb(0x2c728e), rgb(0x21918c), rgb(0x28ae80),
                              rgb(0x5ec962), rgb(0xaddc30), rgb(0xfde725)};
constexpr std::array kMagma{rgb(0x000004), rgb(0x1d1147), rgb(0x51127c),
                            rgb(0x832681), rgb(0xb73779), rgb(0xe75263),
                            rgb(0xfc8961), rgb(0xfec488), rgb(0xfcfdbf)};

// The same of Moreland's cool-warm map.
constexpr std::array kCoolWarm{rgb(0x3b4cc0), rgb(0x6282ea), rgb(0x8db0fe),
                               rgb(0xb8d0f9), rgb(0xdddddd), rgb(0xf5c4ad),
                               rgb(0xf49a7b), rgb(0xde604d), rgb(0xb40426)};

// Okabe and Ito's palette for colour-blind readers, without its pale yellow.
constexpr std::array kSeries{rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7),
                             rgb(0xe69f00), rgb(0x56b4e9), rgb(0x000000)};

}  // namespace

Colour colour_at(ColourMap map, double share) {
  static constexpr std::array kMaps{kViridis, kMagma, kCoolWarm};
  const auto& stops = kMaps[static_cast<std::size_t>(map)];
  const double position = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  return mix(stops[below], stops[below + 1], position - static_cast<double>(below));
}

Colour series_colour(std::size_t index) { return kSeries[index % kSeries.size()]; }

}  // namespace biritz::app
