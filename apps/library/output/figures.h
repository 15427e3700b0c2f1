#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "apps/library/output/report.h"
#include "apps/library/output/view.h"
#include "apps/library/run/run_folder.h"

namespace biritz::app {

/// A picture that is yet to be drawn.
struct Figure {
  std::filesystem::path file;  ///< Within the run's folder. Empty for the report's own.
  std::function<Canvas()> draw;
};

/// One that has been drawn.
struct Picture {
  std::filesystem::path file;
  std::string title;
  std::string png;
};

/// With the method, the estimated error and the warnings.
Heading heading_for(const Report& report, const std::string& title);

/// Draws and writes them, several at a time.
std::vector<Picture> write_figures(const std::vector<Figure>& figures, const RunFolder& folder,
                                   int threads);

/// |ũ − u|, from the signed error at the view's nodes.
Canvas draw_error(const View& view, Heading heading, std::vector<double> error,
                  const std::string& against = "exact");

struct History {
  std::string label;
  const Result* result;
};

/// REL against the step where it is known, and otherwise the loss.
Canvas draw_convergence(Heading heading, const std::vector<History>& histories);

}  // namespace biritz::app
