#include "apps/library/output/plate_figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solvers/formula/spelling.h"

namespace biritz::app {
namespace {

constexpr double kNegligibleShare = 1e-3;  // A smaller extreme, such as 0 on an edge, gets no mark.
constexpr std::size_t kLongestGoverningName = 24;

/// Marks the extremes, or the places where there are none. A `sign` that is not 0 picks one.
void mark_extremes(FieldPlot& plot, const QuantityRange& range, int sign) {
  for (const Singularity& place : range.unbounded)
    plot.pictograms.push_back({Pictogram::Kind::unbounded, {{place.at[0], place.at[1]}}});
  const auto [least, greatest] = range.finite_extremes();
  if (range.design) {
    plot.unbounded = !least || !greatest;
    plot.heading.title += plot.unbounded ? " (scale cut off)"
                                         : fmt::format(" (scale cut off {:g} from singular points)",
                                                       range.design->distance);
  }
  for (const Extreme& rough : range.unconverged)
    plot.pictograms.push_back({Pictogram::Kind::unconverged, {{rough.at[0], rough.at[1]}}});
  std::ranges::stable_sort(plot.pictograms, {}, &Pictogram::kind);
  const Extreme min = sign > 0 ? Extreme() : least.value_or(Extreme());
  const Extreme max = sign < 0 ? Extreme() : greatest.value_or(Extreme());
  const double largest = std::max(std::abs(min.value), std::abs(max.value));
  for (const auto& [name, extreme] :
       {std::pair(range.is_unbounded[1] ? "design max" : "max", max),
        std::pair(range.is_unbounded[0] ? "design min" : "min", min)}) {
    if (std::abs(extreme.value) <= kNegligibleShare * largest) continue;
    plot.extremes.push_back(extreme.value);
    std::string label = fmt::format("{} {}", name, short_number(extreme.value));
    if (!extreme.load_case.empty())
      label += " under " + in_quotes(extreme.load_case, kLongestGoverningName);
    // A beam's picture has the value on its second axis.
    const double second = extreme.at.size() > 1 ? extreme.at[1] : extreme.value;
    plot.markers.push_back({{extreme.at[0], second}, label});
  }
}

/// What lies beyond them is a swing, noise or a singular peak, which must not stretch the scale.
void keep_within_extremes(std::vector<double>& values, const QuantityRange& range) {
  const auto [least, greatest] = range.finite_extremes();
  for (double& value : values) {
    if (least && value < least->value) value = least->value;
    if (greatest && value > greatest->value) value = greatest->value;
  }
}

}  // namespace

Canvas draw_with_extremes(const View& view, FieldPlot plot, const Column& column,
                          std::span<const QuantityRange> ranges, int sign) {
  plot.is_signed = column.order >= 2 && plot.value_name != "stress";
  std::vector<double> values = column.rough_values();
  const auto range = std::ranges::find(ranges, plot.value_name, &QuantityRange::quantity);
  if (range != ranges.end()) {
    mark_extremes(plot, *range, sign);
    keep_within_extremes(values, *range);
  }
  return view.draw(plot, values);
}

std::vector<Figure> envelope_figures(const Report& whole, const View& view,
                                     const Columns& envelope) {
  std::vector<Figure> figures;
  for (const std::string quantity : {"u", "mx", "my", "qx", "qy", "stress"}) {
    for (const int sign : {1, -1}) {
      const char* side = sign > 0 ? "max" : "min";
      const Column* column = find_column(envelope, quantity + '_' + side);
      if (column == nullptr || (sign < 0 && quantity == "stress")) continue;
      const std::string title =
          fmt::format("Envelope: the {} {}", sign > 0 ? "greatest" : "least", quantity);
      const auto draw = [=, &whole, &view] {
        return draw_with_extremes(view,
                                  {.heading = heading_for(whole, title),
                                   .value_name = quantity,
                                   .pictograms = pictograms_of(*whole.problem)},
                                  *column, whole.envelope->ranges, sign);
      };
      figures.push_back({fmt::format("envelope-{}-{}.png", quantity, side), draw});
    }
  }
  return figures;
}

}  // namespace biritz::app
