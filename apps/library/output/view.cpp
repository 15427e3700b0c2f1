#include "apps/library/output/view.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "apps/library/mesh/section.h"
#include "apps/library/pictures/line_plot.h"

namespace biritz::app {
namespace {

// About six pixels from node to node, which the eye does not see in a smooth field.
constexpr int kLineCells = 720;
constexpr int kPlaneResolution = 96;
constexpr int kSliceResolution = 56;

}  // namespace

Point middle_of(const Pde& pde) {
  Point middle;
  for (const Input& input : pde.inputs) middle.push_back(std::midpoint(input.min, input.max));
  return middle;
}

std::vector<double> with_inputs(const Mesh& mesh, const Point& held) {
  std::vector<double> points;
  for (auto node = mesh.nodes.begin(); node != mesh.nodes.end(); node += mesh.dimension) {
    points.insert(points.end(), node, node + mesh.dimension);
    points.insert(points.end(), held.begin() + mesh.dimension, held.end());
  }
  return points;
}

View::View(const Domain& domain) : bounds_(domain.bounds()) {
  const int dimension = domain.dimension();
  Point through = centre_of(bounds_);
  if (dimension == 1) {
    mesh_ = line_mesh(domain, kLineCells);
  } else if (dimension == 2) {
    add_slice(domain, through, kPlaneResolution, "");
  } else {
    for (const double share : {0.25, 0.5, 0.75}) {
      through[2] = std::lerp(bounds_.min[2], bounds_.max[2], share);
      add_slice(domain, through, kSliceResolution,
                fmt::format("{} = {:.10g}{}", axis_name(2), through[2],
                            dimension > 3 ? ", the rest at the centre" : ""));
    }
  }
}

View::View(const Domain& domain, const std::vector<std::string>& captions)
    : bounds_(domain.bounds()) {
  add_slice(domain, centre_of(bounds_), kSliceResolution, captions.front());
  for (std::size_t i = 1; i < captions.size(); ++i)
    slices_.push_back({captions[i], slices_.front().surface});
}

void View::add_slice(const Domain& domain, const Point& through, int resolution,
                     std::string caption) {
  slices_.push_back({std::move(caption), triangulate(section_of(domain, through), resolution)});
  const Mesh slice = surface_mesh(slices_.back().surface, through);
  if (slices_.size() == 1) {
    mesh_ = slice;
  } else {
    mesh_.nodes.insert(mesh_.nodes.end(), slice.nodes.begin(), slice.nodes.end());
  }
}

Canvas View::draw(FieldPlot plot, const std::vector<double>& values) const {
  if (slices_.empty()) {
    Series curve;
    for (std::size_t i = 0; i < values.size(); ++i)
      curve.points.push_back({mesh_.nodes[i], values[i]});
    return app::draw(LinePlot{.heading = plot.heading,
                              .x_name = "x",
                              .y_name = plot.value_name,
                              .series = {curve},
                              .markers = plot.markers,
                              .points_down = plot.points_down,
                              .pictograms = plot.pictograms});
  }
  plot.bounds = bounds_;
  auto next = values.begin();
  for (const Slice& slice : slices_) {
    const auto end = next + std::ssize(slice.surface.nodes);
    plot.panels.push_back({slice.caption, &slice.surface, {next, end}});
    next = end;
  }
  return app::draw(plot);
}

}  // namespace biritz::app
