#include "solvers/problem/reading/split_edges.h"

#include <algorithm>

#include "engine/evaluator.h"

namespace biritz {
namespace {

/// Closer than the least piece that `cover_boundary` allows.
constexpr int kScanPoints = 2048;

/// Tells which covers hold along one edge.
class EdgeScan {
 public:
  EdgeScan(const Curve& edge, const std::vector<Cover>& covers)
      : edge_(edge), masks_(masks_on(edge.part, covers)), evaluate_(masks_, 2) {}

  /// 1 or 0 for each cover.
  [[nodiscard]] std::vector<double> at(double t) const {
    return evaluate_(Point{edge_.point(t).x, edge_.point(t).y}, 1);
  }

  /// The values of t at which pieces end, over a range of 1.
  [[nodiscard]] std::vector<double> ends() const {
    std::vector<double> found{0};
    const bool is_whole =
        std::ranges::all_of(masks_, [](const Expr& mask) { return mask.constant().has_value(); });
    for (int i = 1; !is_whole && i < kScanPoints; ++i) {
      // Off the round numbers, at which "x < 0.5" and "x > 0.5" both fail.
      double low = (i - 0.618) / kScanPoints;
      double high = (i + 0.382) / kScanPoints;
      const std::vector<double> before = at(low);
      if (at(high) == before) continue;
      for (int halving = 0; halving < 50; ++halving) {
        const double middle = (low + high) / 2;
        (at(middle) == before ? low : high) = middle;
      }
      found.push_back(high);
    }
    // A circle needs no vertex where its parameter starts.
    const bool is_seamless = edge_.is_closed() && found.size() > 2 &&
                             at(0.618 * found[1]) == at(0.382 + 0.618 * found.back());
    if (is_seamless) found.erase(found.begin());
    found.push_back(found.front() + 1);
    return found;
  }

 private:
  static ExprVector masks_on(int part, const std::vector<Cover>& covers) {
    ExprVector masks(covers.size());
    std::ranges::transform(covers, masks.begin(), [&](const Cover& cover) {
      return std::ranges::binary_search(cover.parts, part) ? cover.where : 0.0;
    });
    return masks;
  }

  const Curve& edge_;
  ExprVector masks_;
  Evaluator evaluate_;
};

}  // namespace

void split_edges(Domain& domain, std::vector<Cover>& covers) {
  if (domain.dimension() != 2) return;
  std::vector<bool> is_cut(domain.outline().size());  // By shape.
  for (const Cover& cover : covers) {
    for (const int part : cover.where.constant() ? std::vector<int>() : cover.parts) {
      const Curve& edge = domain.curve(part);
      if (edge.is_closed() && edge.oval()->radii.x != edge.oval()->radii.y) return;
      is_cut[domain.parts()[part].shape] = true;
    }
  }
  if (std::ranges::count(is_cut, true) == 0) return;

  Shape outer = domain.outer();
  std::vector<Hole> holes = domain.holes();
  std::vector<std::vector<double>> holders;  // By new part.
  for (int shape = 0; shape < std::ssize(is_cut); ++shape) {
    if (!is_cut[shape]) {
      for (int part = 0; part < std::ssize(domain.parts()); ++part) {
        if (domain.parts()[part].shape == shape)
          holders.push_back(EdgeScan(domain.curve(part), covers).at(0.5));
      }
      continue;
    }
    const auto* whole = std::get_if<Polygon>(&domain.shape(shape));
    Polygon polygon{.slack = whole != nullptr ? whole->slack : 0};
    for (const Curve& edge : domain.outline()[shape]) {
      const EdgeScan scan(edge, covers);
      std::vector<double> ends = scan.ends();
      if (edge.is_closed() && ends.size() == 2) ends = {0, 0.5, 1};
      for (std::size_t i = 1; i < ends.size(); ++i) {
        polygon.vertices.push_back(edge.point(ends[i - 1]));
        polygon.turns.push_back(edge.turn() * (ends[i] - ends[i - 1]));
        holders.push_back(scan.at(0.618 * ends[i - 1] + 0.382 * ends[i]));
      }
    }
    (shape == 0 ? outer : holes[shape - 1].shape) = polygon;
  }
  domain = Domain(outer, holes);
  for (std::size_t index = 0; index < covers.size(); ++index) {
    covers[index] = {covers[index].entry};
    for (int part = 0; part < std::ssize(holders); ++part) {
      if (holders[part][index] != 0) covers[index].parts.push_back(part);
    }
  }
}

}  // namespace biritz
