#include "apps/library/pictures/field_plot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "apps/library/mesh/section.h"
#include "apps/library/pictures/shading.h"
#include "apps/library/pictures/text.h"

namespace biritz::app {
namespace {

constexpr int kPadding = 14;
constexpr int kPanelGap = 28;
constexpr int kCaptionHeight = 22;
constexpr int kColourBarRoom = 110;
constexpr int kLeastColourBarHeight = 220;
constexpr int kMostContours = 20;
constexpr int kSmoothBands = 64;
/// In pixels. Where contours lie closer, as in a shock, a label would not show which it names.
constexpr double kLeastLabelledSpacing = 7;
constexpr double kPeakWidth = 26;  // In pixels. No contour's label comes so close to a peak.
/// In pixels, the height that a contour's label keeps to itself. A crowd of them would hide the
/// field.
constexpr double kLabelSurround = 44;
constexpr int kPanelsInRow = 3;
/// Less than this share of the other sign, such as an overshoot, leaves a scale one-sided.
constexpr double kLeastOtherSign = 0.05;
/// Keeps the two bands beside 0 apart in colour.
constexpr double kLeastTint = 0.02;
constexpr double kCutOffShare = 0.003;  // Of the nodes of an unbounded field, at each end.

std::pair<double, double> range_of(const FieldPlot& plot) {
  std::vector<double> values = plot.extremes;
  for (const Panel& panel : plot.panels) {
    std::ranges::copy_if(panel.values, std::back_inserter(values),
                         [](double value) { return std::isfinite(value); });
  }
  if (values.empty()) return widen_if_flat(0, 0);
  const auto cut = static_cast<std::ptrdiff_t>(
      plot.unbounded ? kCutOffShare * static_cast<double>(values.size()) : 0);
  std::ranges::nth_element(values, values.begin() + cut);
  const double low = values[cut];
  std::ranges::nth_element(values, values.end() - 1 - cut);
  return widen_if_flat(low, *(values.end() - 1 - cut));
}

Bands bands_for(const FieldPlot& plot) {
  const auto [low, high] = range_of(plot);
  const bool smooth = plot.style == FieldPlot::Style::magnitude;
  Bands bands{0, high / kSmoothBands};
  int count = kSmoothBands;
  if (!smooth) {
    bands.step = round_step((high - low) / kMostContours);
    // A boundary value of almost exactly 0 adds no band, and nor does an overshoot that is
    // unmarked.
    constexpr double kOverhang = 0.02;
    const double slack = plot.extremes.empty() ? kOverhang : 1e-4;
    const auto in_steps = [&](double value) {
      return std::abs(value) < kOverhang * bands.step ? 0 : value / bands.step;
    };
    const double first = std::floor(in_steps(low) + slack);
    bands.first = first * bands.step;
    count = static_cast<int>(std::ceil(in_steps(high) - slack) - first);
  }
  const double reach = std::max(-low, high);
  const bool is_two_sided =
      !smooth && (plot.is_signed || std::min(-low, high) > kLeastOtherSign * reach);
  for (int i = 0; i < count; ++i) {
    const double middle = (bands.level(i) + bands.step / 2) / reach;
    const double tint = std::copysign(kLeastTint, middle) + (0.5 - kLeastTint) * middle;
    bands.colours.push_back(is_two_sided ? colour_at(ColourMap::two_sided, 0.5 + tint)
                                         : colour_at(smooth ? ColourMap::magma : ColourMap::viridis,
                                                     (i + 0.5) / count));
  }
  return bands;
}

Axis scale_for(const FieldPlot& plot, const Bands& bands, int most_ticks) {
  const double top = bands.level(bands.count());
  if (plot.style == FieldPlot::Style::magnitude)
    return Axis::linear(plot.value_name, bands.first, top, most_ticks);
  // Every tick is at a contour.
  int stride = 1;
  while (bands.count() > stride * most_ticks) stride *= 2;
  return Axis::stepped(plot.value_name, bands.first, top, stride * bands.step);
}

/// A node without a finite value, such as one under a point load, takes that of its neighbours.
std::vector<double> fill_gaps(const Panel& panel) {
  std::vector<double> values = panel.values;
  for (const auto& corners : panel.surface->triangles) {
    for (const int node : corners) {
      for (const int neighbour : corners) {
        if (!std::isfinite(values[node])) values[node] = panel.values[neighbour];
      }
    }
  }
  std::ranges::replace_if(values, [](double value) { return !std::isfinite(value); }, 0.0);
  return values;
}

/// Tells the labeller of the nodes that no neighbour passes, upward or downward.
void keep_peaks_clear(Labeller& labeller, const Surface& surface, const std::vector<Pixel>& nodes,
                      const std::vector<double>& values, const Bands& bands) {
  std::vector<std::pair<double, double>> ranges(values.size(), {INFINITY, -INFINITY});
  for (const auto& corners : surface.triangles) {
    const auto [low, high] =
        std::minmax({values[corners[0]], values[corners[1]], values[corners[2]]});
    for (const int node : corners)
      ranges[node] = {std::min(ranges[node].first, low), std::max(ranges[node].second, high)};
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto [low, high] = ranges[i];
    if ((values[i] == low || values[i] == high) && high - low > 0.1 * bands.step)
      labeller.keep_clear({&nodes[i], 1}, kPeakWidth);
  }
}

/// Labels each tick's contour once, as near the plot's rising diagonal as there is room. The labels
/// then line up like a scale.
void label_contours(Labeller& labeller, const std::vector<ContourPiece>& pieces, const Bands& bands,
                    const Axis& scale, Rectangle area) {
  const auto off_diagonal = [&](const ContourPiece& piece) {
    const double across = (piece.from.x - area.left) / area.width;
    const double up = (area.bottom() - piece.from.y) / area.height;
    // The second term prefers the upper of two crossings.
    return std::abs(across - up) - 0.05 * (across + up);
  };
  for (const Tick& tick : scale.ticks()) {
    std::vector<ContourPiece> line;
    std::ranges::copy_if(pieces, std::back_inserter(line), [&](const ContourPiece& piece) {
      return piece.spacing >= kLeastLabelledSpacing &&
             std::abs(bands.level(piece.level) - tick.value) < 0.01 * bands.step;
    });
    std::ranges::sort(line, {}, off_diagonal);
    for (const ContourPiece& piece : line) {
      if (!labeller.label(tick.label, piece.from)) continue;
      const Pixel half{text_width(tick.label, Labeller::kSize) / 2, 0};
      labeller.keep_clear(std::array{piece.from - half, piece.from + half}, kLabelSurround);
      break;
    }
  }
}

void draw_streamline(Canvas& canvas, const std::vector<Pixel>& line) {
  constexpr Pen kPen{kPaper, 1.3};
  constexpr double kBarb = 6;
  canvas.polyline(line, kPen);
  const Pixel tip = line[line.size() / 2];
  const Pixel before = line[line.size() / 2 - 1];
  const double backwards = std::atan2(before.y - tip.y, before.x - tip.x);
  for (const double angle : {backwards - 0.5, backwards + 0.5}) {
    canvas.line(tip, {tip.x + kBarb * std::cos(angle), tip.y + kBarb * std::sin(angle)}, kPen);
  }
}

void draw_panel(Canvas& canvas, const FieldPlot& plot, const Panel& panel, const Axes& axes,
                const Bands& bands, const Axis& scale) {
  const Surface& surface = *panel.surface;
  const std::vector<Pixel> nodes = axes.pixels(surface.nodes);
  const std::vector<double> values = fill_gaps(panel);
  shade(canvas, surface, nodes, values, bands);

  std::vector<ContourPiece> pieces;
  if (plot.style == FieldPlot::Style::contours && plot.streamlines.empty())
    pieces = contours(surface, nodes, values, bands);
  Labeller labeller(canvas, axes.area);
  for (const ContourPiece& piece : pieces) {
    canvas.line(piece.from, piece.to, {mix(bands.colours[piece.level], kInk, 0.45), 0.9});
    labeller.keep_clear({&piece.from, 1}, 4, Labeller::Cover::detail);
  }
  for (const std::vector<Vec2>& line : plot.streamlines) draw_streamline(canvas, axes.pixels(line));
  draw_pictograms(labeller, axes, plot.pictograms, Aspect::plan, [&] {
    for (const Loop& loop : surface.outline) {
      for (const Curve& curve : loop) labeller.stroke(axes.pixels(trace(curve)), {kInk, 1.8});
    }
  });
  if (!pieces.empty()) keep_peaks_clear(labeller, surface, nodes, values, bands);
  labeller.mark(axes.pixels(plot.markers));
  label_contours(labeller, pieces, bands, scale, axes.area);
  draw_text(canvas, panel.caption, {axes.area.left + axes.area.width / 2.0, axes.area.top - 6.0},
            {.align = Align::centre});
  axes.draw_x_axis(canvas);
}

void draw_colour_bar(Canvas& canvas, Rectangle bar, const Bands& bands, const Axis& scale) {
  for (int row = 0; row < bar.height; ++row) {
    const Colour colour = bands.colours[row * bands.count() / bar.height];
    canvas.fill({bar.left, bar.bottom() - 1 - row, bar.width, 1}, colour);
  }
  canvas.border(bar, kFaintInk);
  for (const Tick& tick : scale.ticks()) {
    const double y = bar.bottom() - scale.share(tick.value) * bar.height;
    canvas.fill({bar.right(), static_cast<int>(y), 6, 1}, kFaintInk);
    draw_text(canvas, tick.label, {bar.right() + 10.0, y});
  }
  draw_text(canvas, scale.title(), {bar.left + 0.0, bar.top - 20.0});
}

}  // namespace

Canvas draw(const FieldPlot& plot) {
  const int panels = std::min(static_cast<int>(plot.panels.size()), kPanelsInRow);
  const int rows = (static_cast<int>(plot.panels.size()) + panels - 1) / panels;
  Axes axes = plot.axes ? *plot.axes : Axes::around(plot.bounds, panels == 1 ? 560 : 340, kPadding);
  if (panels > 1) axes.area.top += kCaptionHeight;
  const int stride = axes.area.width + kPanelGap;
  const Rectangle bar{axes.area.left + panels * stride - kPadding, axes.area.top + kPadding, 22,
                      std::max(kLeastColourBarHeight, axes.area.height - 2 * kPadding)};

  const Bands bands = bands_for(plot);
  const Axis scale = scale_for(plot, bands, std::min(12, bar.height / 26));

  const int row_height = axes.area.height + kBottomMargin + kCaptionHeight;
  const int bar_room = std::max(
      kColourBarRoom, static_cast<int>(text_width(scale.title(), TextStyle{}.size)) + kPanelGap);
  const int width = std::max(plot.heading.width(), bar.left + bar_room);
  const PictogramKey key(plot.pictograms, Aspect::plan, width);
  Canvas canvas(width, key.height() + std::max(axes.area.top + rows * row_height - kCaptionHeight,
                                               bar.bottom() + 2 * kPadding));
  plot.heading.draw(canvas);
  key.draw(canvas);
  const Rectangle first = axes.area;
  for (int i = 0; i < std::ssize(plot.panels); ++i) {
    axes.area.left = first.left + i % panels * stride;
    axes.area.top = first.top + i / panels * row_height;
    if (i % panels == 0) axes.draw_y_axis(canvas);
    draw_panel(canvas, plot, plot.panels[i], axes, bands, scale);
  }
  draw_colour_bar(canvas, bar, bands, scale);
  return canvas;
}

}  // namespace biritz::app
