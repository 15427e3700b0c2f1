#include "apps/library/pictures/canvas.h"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace biritz::app {
namespace {

/// The pixels from `low` to `high` that lie from `start` up to `end`, as a half-open range.
std::pair<int, int> pixel_range(double low, double high, int start, int end) {
  return {static_cast<int>(std::clamp<double>(low, start, end)),
          static_cast<int>(std::clamp<double>(high + 1, start, end))};
}

}  // namespace

std::vector<Station> stations_along(std::span<const Pixel> line, double spacing) {
  constexpr double kMostStations = 1000;
  std::vector<double> ends{0};
  ends.reserve(line.size());
  for (std::size_t i = 1; i < line.size(); ++i)
    ends.push_back(ends.back() + std::hypot(line[i].x - line[i - 1].x, line[i].y - line[i - 1].y));
  if (!(ends.back() > 0)) return {};
  std::vector<Station> stations(
      static_cast<std::size_t>(std::clamp(std::round(ends.back() / spacing), 1.0, kMostStations)));
  for (std::size_t k = 0; k < stations.size(); ++k) {
    const double length = (k + 0.5) / static_cast<double>(stations.size()) * ends.back();
    const auto i = std::ranges::upper_bound(ends, length) - ends.begin();
    const Pixel along = 1 / (ends[i] - ends[i - 1]) * (line[i] - line[i - 1]);
    stations[k] = {line[i - 1] + (length - ends[i - 1]) * along, {-along.y, along.x}};
  }
  return stations;
}

Canvas::Canvas(int width, int height)
    : width_(width), height_(height), pixels_(static_cast<std::size_t>(width) * height, kPaper) {}

void Canvas::fill(Rectangle area, Colour colour, double opacity) {
  for (int y = area.top; y < area.bottom(); ++y) {
    for (int x = area.left; x < area.right(); ++x) blend(x, y, colour, opacity);
  }
}

void Canvas::border(Rectangle area, Colour colour) {
  fill({area.left - 1, area.top - 1, area.width + 2, 1}, colour);
  fill({area.left - 1, area.bottom(), area.width + 2, 1}, colour);
  fill({area.left - 1, area.top, 1, area.height}, colour);
  fill({area.right(), area.top, 1, area.height}, colour);
}

void Canvas::line(Pixel from, Pixel to, Pen pen, Rectangle area) {
  const double dx = to.x - from.x;
  const double dy = to.y - from.y;
  const double squared_length = dx * dx + dy * dy;
  if (!std::isfinite(squared_length)) return;
  // How far along the line the nearest point is, from 0 to 1.
  const auto along = [](double length, double total) {
    return total == 0 ? 0 : std::clamp(length / total, 0.0, 1.0);
  };

  const double reach = pen.width / 2 + 0.5;
  const auto [top, bottom] = pixel_range(std::min(from.y, to.y) - reach,
                                         std::max(from.y, to.y) + reach, area.top, area.bottom());
  for (int y = top; y < bottom; ++y) {
    const double down = y + 0.5 - from.y;
    const double first = dy == 0 ? from.x : from.x + dx * along(down - reach, dy);
    const double last = dy == 0 ? to.x : from.x + dx * along(down + reach, dy);
    const auto [left, right] = pixel_range(std::min(first, last) - reach,
                                           std::max(first, last) + reach, area.left, area.right());
    for (int x = left; x < right; ++x) {
      const double across = x + 0.5 - from.x;
      const double t = along(across * dx + down * dy, squared_length);
      const double off_x = across - t * dx;
      const double off_y = down - t * dy;
      const double coverage = std::min(1.0, reach - std::sqrt(off_x * off_x + off_y * off_y));
      if (coverage > 0) blend(x, y, pen.colour, coverage * pen.opacity);
    }
  }
}

void Canvas::polyline(std::span<const Pixel> points, Pen pen) {
  for (std::size_t i = 1; i < points.size(); ++i) line(points[i - 1], points[i], pen);
}

std::string Canvas::png() const {
  static_assert(sizeof(Colour) == 3);
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;  // Full compression takes longer than solving a plate.
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    throw std::runtime_error(std::string("cannot encode a picture: ") + image.message);
  }
  file.resize(size);
  return file;
}

}  // namespace biritz::app
