#include "apps/library/pictures/line_plot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

namespace biritz::app {
namespace {

constexpr Rectangle kArea{kLeftMargin, kHeadingHeight, 720, 440};
constexpr int kBeamHeight = 52;
constexpr std::size_t kMostDots =
    25;  // A series of counts with no more points than this shows each.

/// The stretches of a series between its gaps. A logarithmic plot is a history, whose line passes
/// over the steps that have no value.
std::vector<std::vector<Vec2>> stretches_of(const Series& series, bool is_logarithmic) {
  std::vector<std::vector<Vec2>> stretches(1);
  for (const Vec2 point : series.points) {
    if (std::isfinite(point.y) && (!is_logarithmic || point.y > 0)) {
      stretches.back().push_back(point);
    } else if (!is_logarithmic) {
      stretches.emplace_back();
    }
  }
  return stretches;
}

Axes axes_for(const LinePlot& plot) {
  std::vector<Vec2> all;
  for (const Series& series : plot.series) {
    for (const std::vector<Vec2>& stretch : stretches_of(series, plot.logarithmic))
      all.insert(all.end(), stretch.begin(), stretch.end());
  }
  std::ranges::transform(plot.markers, std::back_inserter(all), &Marker::at);
  if (all.empty()) all.push_back({1, 1});
  const auto [left, right] = std::ranges::minmax(all, {}, &Vec2::x);
  const auto [low, high] = std::ranges::minmax(all, {}, &Vec2::y);
  const double margin = (plot.markers.empty() ? 0.05 : 0.09) * (high.y - low.y);
  // A count's ticks are at whole numbers.
  const double start = plot.counts ? 0 : left.x;
  const int ticks = plot.counts ? static_cast<int>(std::clamp(right.x, 1.0, 10.0)) : 10;
  return {kArea, Axis::linear(plot.x_name, start, right.x, ticks),
          plot.logarithmic ? Axis::logarithmic(plot.y_name, low.y, high.y, 10)
                           : Axis::linear(plot.y_name, low.y - margin, high.y + margin, 10)};
}

/// With room for what is drawn at the ends of the x axis.
Rectangle with_overhang(Rectangle area) {
  constexpr int kOverhang = 8;
  return {area.left - kOverhang, area.top - kOverhang, area.width + 2 * kOverhang,
          area.height + 2 * kOverhang};
}

/// In the top of the plot's area, which it takes away.
void draw_beam(Canvas& canvas, const std::vector<Pictogram>& pictograms, Axes& axes) {
  const Rectangle area = axes.area;
  const Axes strip{
      {area.left, area.top, area.width, kBeamHeight - 12}, axes.x, Axis::linear("", -1, 1, 1)};
  const double level = strip.pixel({}).y;
  Labeller labeller(canvas, with_overhang(strip.area));
  draw_pictograms(labeller, strip, pictograms, Aspect::side, [&] {
    canvas.line({1.0 * area.left, level}, {1.0 * area.right(), level}, {kInk, 3});
  });
  axes.area = {area.left, area.top + kBeamHeight, area.width, area.height - kBeamHeight};
}

}  // namespace

Canvas draw(const LinePlot& plot) {
  std::vector<LegendEntry> legend;
  for (const Series& series : plot.series) {
    if (plot.series.size() > 1) legend.push_back({series.name, series_colour(legend.size())});
  }

  Axes axes = axes_for(plot);
  if (plot.points_down) axes.y.reverse();
  const int width = std::max(plot.heading.width(), kArea.right() + 16 + legend_width(legend));
  const PictogramKey key(plot.pictograms, Aspect::side, width);
  Canvas canvas(width, kArea.bottom() + kBottomMargin + key.height());
  plot.heading.draw(canvas);
  key.draw(canvas);
  if (!plot.pictograms.empty()) draw_beam(canvas, plot.pictograms, axes);
  axes.draw_grid(canvas);
  axes.draw_x_axis(canvas);
  axes.draw_y_axis(canvas);
  draw_legend(canvas, legend, axes.area);
  const double zero = axes.y.share(0);
  if (!plot.logarithmic && zero > 0 && zero < 1) {
    const int row =
        axes.area.bottom() - static_cast<int>(std::lround(zero * (axes.area.height + 1)));
    canvas.fill({axes.area.left, row, axes.area.width, 1}, kFaintInk);
  }
  Labeller labeller(canvas, with_overhang(axes.area));
  const double foot = axes.area.bottom();
  labeller.keep_clear(
      std::array<Pixel, 2>{{{1.0 * axes.area.left, foot}, {1.0 * axes.area.right(), foot}}}, 2);
  for (std::size_t i = 0; i < plot.series.size(); ++i) {
    const Series& series = plot.series[i];
    for (const std::vector<Vec2>& stretch : stretches_of(series, plot.logarithmic)) {
      const std::vector<Pixel> pixels = axes.pixels(stretch);
      if (!series.is_scattered) labeller.stroke(pixels, {series_colour(i), 2});
      const bool has_few = pixels.size() <= kMostDots;
      if (!series.is_scattered && !(plot.counts && has_few)) continue;
      for (const Pixel dot : pixels) canvas.line(dot, dot, {series_colour(i), has_few ? 7 : 4.5});
    }
  }
  labeller.mark(axes.pixels(plot.markers));
  return canvas;
}

}  // namespace biritz::app
