#include "apps/library/pictures/text.h"

#define STB_TRUETYPE_IMPLEMENTATION
#include <fmt/format.h>
#include <stb_truetype.h>

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "embedded/fonts.h"

namespace biritz::app {
namespace {

constexpr double kDigitHeight = 0.73;  // In ems.

const stbtt_fontinfo* font() {
  static const stbtt_fontinfo info = [] {
    stbtt_fontinfo loaded{};
    const std::string_view file = embedded::fonts().begin()->second;
    stbtt_InitFont(&loaded, reinterpret_cast<const unsigned char*>(file.data()), 0);
    return loaded;
  }();
  return &info;
}

float font_scale(double size) {
  return stbtt_ScaleForMappingEmToPixels(font(), static_cast<float>(size));
}

struct Glyph {
  int index;
  double offset;  ///< From the start of the line, in pixels.
};

struct TypesetLine {
  std::vector<Glyph> glyphs;
  double width = 0;
};

/// A letter that the font lacks is spelled by its code, so that such names can still be told apart.
std::u32string drawable(const std::string& text) {
  // A path is the one UTF-8 decoder of the standard library that is not deprecated.
  const std::filesystem::path decoder(std::u8string(text.begin(), text.end()));
  std::u32string letters;
  for (const char32_t code : decoder.u32string()) {
    if (stbtt_FindGlyphIndex(font(), static_cast<int>(code)) != 0) {
      letters += code;
    } else {
      const std::string spelled = fmt::format("\\u{:04x}", std::uint32_t{code});
      letters.append(spelled.begin(), spelled.end());
    }
  }
  return letters;
}

TypesetLine typeset(const std::string& text, double size) {
  TypesetLine line;
  for (const char32_t code : drawable(text)) {
    const int index = stbtt_FindGlyphIndex(font(), static_cast<int>(code));
    int advance = 0;
    stbtt_GetGlyphHMetrics(font(), index, &advance, nullptr);
    line.glyphs.push_back({index, line.width});
    line.width += advance * static_cast<double>(font_scale(size));
  }
  return line;
}

/// `start` lies on the baseline, `along` pixels before the glyph.
void draw_glyph(Canvas& canvas, int glyph, Pixel start, double along, const TextStyle& style) {
  const double whole = std::floor(along);
  const float scale = font_scale(style.size);
  int width = 0;
  int height = 0;
  int left = 0;
  int top = 0;
  unsigned char* coverage =
      stbtt_GetGlyphBitmapSubpixel(font(), scale, scale, static_cast<float>(along - whole), 0,
                                   glyph, &width, &height, &left, &top);
  const auto x = static_cast<int>(std::lround(start.x));
  const auto y = static_cast<int>(std::lround(start.y));
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const int forward = static_cast<int>(whole) + left + column;
      const int down = top + row;
      canvas.blend(x + (style.upward ? down : forward), y + (style.upward ? -forward : down),
                   style.colour, coverage[row * width + column] / 255.0);
    }
  }
  stbtt_FreeBitmap(coverage, nullptr);
}

}  // namespace

void draw_text(Canvas& canvas, const std::string& text, Pixel anchor, const TextStyle& style) {
  const TypesetLine line = typeset(text, style.size);
  double shift = 0;
  if (style.align == Align::centre) shift = line.width / 2;
  if (style.align == Align::right) shift = line.width;
  (style.upward ? anchor.x : anchor.y) += kDigitHeight * style.size / 2;
  for (const Glyph& glyph : line.glyphs) {
    draw_glyph(canvas, glyph.index, anchor, glyph.offset - shift, style);
  }
}

double text_width(const std::string& text, double size) { return typeset(text, size).width; }

}  // namespace biritz::app
