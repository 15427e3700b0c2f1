#include "apps/library/pictures/labeller.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "apps/library/pictures/text.h"

namespace biritz::app {
namespace {

constexpr int kCell = 3;
constexpr int kLabelHeight = 17;
constexpr unsigned char kLabelled = 255;
/// Between a label and what it names. One that is further off gets a leader.
constexpr double kLabelGap = 12;

Rectangle box_round(Pixel centre, int width, int height) {
  return {static_cast<int>(centre.x - width / 2.0), static_cast<int>(centre.y - height / 2.0),
          width, height};
}

}  // namespace

Labeller::Labeller(Canvas& canvas, Rectangle area)
    : canvas_(&canvas),
      area_(area),
      columns_(area.width / kCell + 1),
      covers_(static_cast<std::size_t>(columns_) * (area.height / kCell + 1)) {}

template <class Visit>
void Labeller::visit_cells(Rectangle box, const Visit& visit) const {
  const int left = std::max(box.left - area_.left, 0) / kCell;
  const int right = std::min(box.right() - area_.left, area_.width);
  const int bottom = std::min(box.bottom() - area_.top, area_.height);
  for (int row = std::max(box.top - area_.top, 0) / kCell; row * kCell < bottom; ++row) {
    for (int column = left; column * kCell < right; ++column) visit(row * columns_ + column);
  }
}

template <class Visit>
void Labeller::visit_segments(std::span<const Pixel> line, const Visit& visit) {
  if (line.size() == 1) visit(line[0], line[0]);
  for (std::size_t i = 1; i < line.size(); ++i) visit(line[i - 1], line[i]);
}

void Labeller::keep_clear(std::span<const Pixel> line, double width, Cover cover) {
  // A load may reach far out of the picture.
  constexpr double kFar = 1e4;
  const int side = static_cast<int>(std::ceil(width));
  visit_segments(line, [&](Pixel from, Pixel to) {
    const double length = std::abs(to.x - from.x) + std::abs(to.y - from.y);
    const int steps = 1 + static_cast<int>(std::min(length, kFar) / kCell);
    for (int step = length > 0 ? 0 : steps; step <= steps; ++step) {
      const Pixel at = from + 1.0 * step / steps * (to - from);
      if (std::abs(at.x) + std::abs(at.y) > kFar) continue;
      visit_cells(box_round(at, side, side), [&](int cell) {
        covers_[cell] = std::max(covers_[cell], static_cast<unsigned char>(cover));
      });
    }
  });
}

void Labeller::stroke(std::span<const Pixel> line, Pen pen) {
  visit_segments(line, [&](Pixel from, Pixel to) { canvas_->line(from, to, pen, area_); });
  keep_clear(line, pen.width);
}

std::optional<double> Labeller::cost_of(Rectangle box, bool may_cover_ink) const {
  if (box.left < area_.left || box.right() > area_.right() || box.top < area_.top ||
      box.bottom() > area_.bottom()) {
    return std::nullopt;
  }
  double cost = 0;
  unsigned char worst = 0;
  visit_cells(box, [&](int cell) {
    cost += covers_[cell];
    worst = std::max(worst, covers_[cell]);
  });
  const auto limit = may_cover_ink ? kLabelled : static_cast<unsigned char>(Cover::ink);
  return worst < limit ? std::optional(cost) : std::nullopt;
}

bool Labeller::place(const std::string& text, std::span<const Spot> spots, Colour colour,
                     bool must) {
  const int width = static_cast<int>(text_width(text, kSize)) + 8;
  const Spot* best = nullptr;
  Rectangle box;
  double least = INFINITY;
  for (const Spot& spot : spots) {
    // The box's side or corner lies at the spot's distance.
    const auto shift = [](double along) { return std::clamp(2 * along, -1.0, 1.0) / 2; };
    const Pixel offset{shift(spot.direction.x) * width, shift(spot.direction.y) * kLabelHeight};
    const Rectangle tried =
        box_round(spot.anchor + spot.distance * spot.direction + offset, width, kLabelHeight);
    const double cost = cost_of(tried, must).value_or(INFINITY) + spot.penalty;
    if (cost >= least) continue;
    least = cost;
    best = &spot;
    box = tried;
  }
  if (best == nullptr) return false;
  if (best->distance > kLabelGap) {
    stroke(std::array{best->anchor + 5 * best->direction,
                      best->anchor + best->distance * best->direction},
           {colour, 1});
  }
  visit_cells(box, [&](int cell) { covers_[cell] = kLabelled; });
  canvas_->fill(box, kPaper, 0.85);
  draw_text(*canvas_, text, {box.left + width / 2.0, box.top + kLabelHeight / 2.0},
            {.size = kSize, .colour = colour, .align = Align::centre});
  return true;
}

std::vector<Labeller::Spot> Labeller::spots_round(Pixel at, double reach) {
  constexpr int kDirections = 8;
  std::vector<Spot> spots;
  for (const double distance : {kLabelGap, 26.0, 44.0, 70.0, 110.0, 160.0, 220.0, 290.0}) {
    for (int i = 0; distance <= reach && i < kDirections; ++i) {
      const double angle = 2 * std::numbers::pi * i / kDirections;
      spots.push_back({at, {std::cos(angle), -std::sin(angle)}, distance, distance + i % 2});
    }
  }
  return spots;
}

bool Labeller::label(const std::string& text, Pixel centre) {
  return place(text, std::array{Spot{centre}}, kInk, false);
}

void Labeller::name_point(const std::string& text, Pixel at, Colour colour) {
  place(text, spots_round(at, 70), colour, false);
}

void Labeller::name_line(const std::string& text, std::span<const Pixel> line, Colour colour) {
  constexpr double kOtherSide = 10;
  const std::vector<Station> stations = stations_along(line, 6);
  std::vector<Spot> spots;
  for (std::size_t i = 0; i < stations.size(); ++i) {
    const double off_middle = std::abs((2.0 * i + 1) / static_cast<double>(stations.size()) - 1);
    const auto [at, right] = stations[i];
    for (const double distance : {7.0, kLabelGap, 26.0}) {
      spots.push_back({at, right, distance, distance + 8 * off_middle});
      spots.push_back({at, -1 * right, distance, distance + 8 * off_middle + kOtherSide});
    }
  }
  place(text, spots, colour, false);
}

void Labeller::mark(std::span<const std::pair<Pixel, std::string>> points) {
  for (const auto& [at, text] : points) {
    stroke({&at, 1}, {kPaper, 9});
    stroke({&at, 1}, {kInk, 6});
  }
  for (const auto& [at, text] : points) place(text, spots_round(at, INFINITY), kInk, true);
}

}  // namespace biritz::app
