#include "apps/library/pictures/axes.h"

#include <algorithm>
#include <cmath>

#include "apps/library/pictures/text.h"

namespace biritz::app {
namespace {

constexpr double kTitleSize = 20;
constexpr double kTextSize = 14;
constexpr double kAxisTitleSize = 15;
constexpr int kTickLength = 5;
constexpr int kLegendIndent = 56;
constexpr int kRightPadding = 24;
constexpr double kMostSlender = 10;

int tick_column(const Axes& axes, const Tick& tick) {
  return axes.area.left - 1 +
         static_cast<int>(std::lround(axes.x.share(tick.value) * (axes.area.width + 1)));
}

int tick_row(const Axes& axes, const Tick& tick) {
  return axes.area.bottom() -
         static_cast<int>(std::lround(axes.y.share(tick.value) * (axes.area.height + 1)));
}

}  // namespace

int Heading::width() const {
  const double text = std::max({text_width(title, kTitleSize), text_width(subtitle, kTextSize),
                                text_width(warning, kTextSize)});
  return kLeftMargin + static_cast<int>(text) + kRightPadding;
}

void Heading::draw(Canvas& canvas) const {
  canvas.title = title;
  const bool warns = !warning.empty();
  draw_text(canvas, title, {kLeftMargin, warns ? 20.0 : 30.0}, {.size = kTitleSize});
  draw_text(canvas, subtitle, {kLeftMargin, warns ? 44.0 : 57.0},
            {.size = kTextSize, .colour = kFaintInk});
  if (warns)
    draw_text(canvas, warning, {kLeftMargin, 65}, {.size = kTextSize, .colour = kWarningInk});
}

Axes Axes::around(const Box& bounds, int size, int padding) {
  const double aspect =
      std::clamp((bounds.max[0] - bounds.min[0]) / (bounds.max[1] - bounds.min[1]),
                 1 / kMostSlender, kMostSlender);
  // A slender region may be longer than a square one, as it covers less.
  const double longer = size * std::min(1.4, std::sqrt(std::max(aspect, 1 / aspect)));
  const auto width = static_cast<int>(longer * std::min(1.0, aspect));
  const auto height = static_cast<int>(longer * std::min(1.0, 1 / aspect));

  const auto axis = [&](int index, int length) {
    const double margin = (bounds.max[index] - bounds.min[index]) * padding / length;
    return Axis::linear(axis_name(index), bounds.min[index] - margin, bounds.max[index] + margin,
                        std::max(3, (length + 2 * padding) / 60));
  };
  return {{kLeftMargin, kHeadingHeight, width + 2 * padding, height + 2 * padding},
          axis(0, width),
          axis(1, height)};
}

std::vector<Pixel> Axes::pixels(const std::vector<Vec2>& points) const {
  std::vector<Pixel> result;
  result.reserve(points.size());
  for (const Vec2 point : points) result.push_back(pixel(point));
  return result;
}

std::vector<std::pair<Pixel, std::string>> Axes::pixels(const std::vector<Marker>& markers) const {
  std::vector<std::pair<Pixel, std::string>> result;
  result.reserve(markers.size());
  for (const auto& [at, text] : markers) result.emplace_back(pixel(at), text);
  return result;
}

void Axes::draw_grid(Canvas& canvas) const {
  for (const Tick& tick : x.ticks()) {
    canvas.fill({tick_column(*this, tick), area.top, 1, area.height}, kGridInk);
  }
  for (const Tick& tick : y.ticks()) {
    canvas.fill({area.left, tick_row(*this, tick), area.width, 1}, kGridInk);
  }
}

void Axes::draw_x_axis(Canvas& canvas) const {
  canvas.fill({area.left - 1, area.bottom(), area.width + 2, 1}, kFaintInk);
  double free_from = 0;
  for (const Tick& tick : x.ticks()) {
    const int column = tick_column(*this, tick);
    canvas.fill({column, area.bottom(), 1, kTickLength + 1}, kFaintInk);
    const double half_width = text_width(tick.label, kTextSize) / 2 + 4;
    if (column - half_width < free_from) continue;
    free_from = column + half_width;
    draw_text(canvas, tick.label, {column + 0.5, area.bottom() + 18.0},
              {.size = kTextSize, .align = Align::centre});
  }
  draw_text(canvas, x.title(), {area.left + area.width / 2.0, area.bottom() + 45.0},
            {.size = kAxisTitleSize, .align = Align::centre});
}

void Axes::draw_y_axis(Canvas& canvas) const {
  canvas.fill({area.left - 1, area.top - 1, 1, area.height + 2}, kFaintInk);
  double widest = 0;
  for (const Tick& tick : y.ticks()) {
    const int row = tick_row(*this, tick);
    canvas.fill({area.left - 1 - kTickLength, row, kTickLength, 1}, kFaintInk);
    draw_text(canvas, tick.label, {area.left - 10.0, row + 0.5},
              {.size = kTextSize, .align = Align::right});
    widest = std::max(widest, text_width(tick.label, kTextSize));
  }
  // A single letter on its side would look like another.
  draw_text(canvas, y.title(),
            {std::max(area.left - widest - 28, 10.0), area.top + area.height / 2.0},
            {.size = kAxisTitleSize, .align = Align::centre, .upward = y.title().size() > 1});
}

int legend_width(const std::vector<LegendEntry>& entries) {
  double widest = 0;
  for (const LegendEntry& entry : entries) {
    widest = std::max(widest, kLegendIndent + text_width(entry.name, kTextSize));
  }
  return static_cast<int>(widest) + kRightPadding;
}

void draw_legend(Canvas& canvas, const std::vector<LegendEntry>& entries, Rectangle plot) {
  const double left = plot.right();
  double y = plot.top + 12;
  for (const LegendEntry& entry : entries) {
    canvas.line({left + 22, y}, {left + kLegendIndent - 10, y}, {entry.colour, 3});
    draw_text(canvas, entry.name, {left + kLegendIndent, y}, {.size = kTextSize});
    y += 24;
  }
}

}  // namespace biritz::app
