#include "solvers/problem/reading/boundary_cover.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "engine/evaluator.h"
#include "solvers/geometry/checks.h"
#include "solvers/problem/places.h"

namespace biritz {
namespace {

/// Points are drawn on whole parts, and redrawn until they land on the piece.
constexpr double kLeastPiece = 2e-3;

struct Claim {
  JsonField entry;
  int rank = 0;  ///< The higher one goes first.
  Expr where = 1.0;
};

/// Whether rounding decides it, as it does x^2 + y^2 >= 1 on the unit circle.
bool is_on_the_brink(const Problem& problem, int part, const Expr& where) {
  const ExprVector normal = sampler_of(problem, {.place = Place::boundary, .parts = {part}}).normal;
  const auto shifted = [&](double distance) {
    ExprVector point = coordinates(problem.input_count());
    for (int axis = 0; axis < problem.pde.space; ++axis)
      point[axis] = point[axis] + distance * normal[axis];
    return substitute(where, point);
  };
  const double step = 1e-9 * problem.domain.size();
  return share_of_part(problem, part, abs(shifted(step) - shifted(-step))) > 0.01;
}

class Coverer {
 public:
  Coverer(const Problem& problem, bool is_partition)
      : problem_(problem),
        is_partition_(is_partition),
        open_(bounding_parts(problem)),
        claimants_(problem.domain.parts().size()) {}

  void add(const JsonField& entry, const PartNames& names, ValueReader& values) {
    const int index = static_cast<int>(claims_.size());
    const std::optional<JsonField> on = entry.find("on");
    const std::optional<JsonField> where = entry.find("where");
    if (const auto rest = std::ranges::find(claims_, 0, &Claim::rank);
        is_partition_ && !on && !where && rest != claims_.end()) {
      entry.fail(fmt::format(
          R"(only one entry may leave out "on", and boundary[{}] already covers the rest)",
          rest - claims_.begin()));
    }
    claims_.push_back({entry, (on ? 2 : 0) + (where ? 1 : 0),
                       where ? select(values.expression(*where), 1.0, 0.0) : 1.0});
    if (!on) {
      if (open_.empty())
        entry.fail("every axis is periodic, so there is no boundary for this condition");
      for (const int part : open_) claimants_[part].push_back(index);
      return;
    }
    const std::vector<JsonField> picks = on->is_list() ? on->items(kMaxVertices) : std::vector{*on};
    if (picks.empty()) on->fail("this list names no part");
    for (const JsonField& pick : picks) claim(pick, names.find(pick));
  }

  std::vector<Cover> covers(const JsonField& list) {
    std::vector<int> bare;
    for (const int part : open_) {
      const Expr left = share_out(part);
      if (is_partition_ && share_of_part(problem_, part, left) > 0) bare.push_back(part);
    }
    for (int index = 0; index < std::ssize(claims_); ++index) {
      const auto first = covers_.lower_bound({index, {}});
      if (claims_[index].rank == 0 || (first != covers_.end() && first->second.entry == index))
        continue;
      const JsonField& entry = claims_[index].entry;
      entry.find("where").value_or(entry).fail(
          "this holds nowhere on the boundary, or only where more specific entries do");
    }
    if (!bare.empty()) {
      list.fail(
          fmt::format(R"(there is no condition on {}{}. An entry without "on" covers the rest)",
                      has_cut_ ? "some of " : "", parts_in_words(problem_.domain, bare)));
    }
    std::vector<Cover> all;
    all.reserve(covers_.size());
    for (const auto& [key, cover] : covers_) all.push_back(cover);
    return all;
  }

 private:
  void claim(const JsonField& pick, const std::vector<int>& parts) {
    const int index = static_cast<int>(claims_.size()) - 1;
    bool names_any = false;
    for (const int part : parts) {
      if (!std::ranges::binary_search(open_, part)) continue;
      names_any = true;
      std::vector<int>& claimants = claimants_[part];
      if (!claimants.empty() && claimants.back() == index) continue;
      for (const int other : claimants) {
        if (is_partition_ && claims_[other].rank == 2 && claims_[index].rank == 2)
          refuse_two(pick, part, other);
      }
      claimants.push_back(index);
    }
    if (!names_any) pick.fail("this face is on a periodic axis, and so takes no condition");
  }

  [[noreturn]] void refuse_two(const JsonField& field, int part, int other) const {
    field.fail(fmt::format("the part {} has two conditions: boundary[{}] already names it",
                           problem_.domain.parts()[part].name, other));
  }

  /// Returns what is left of the part.
  Expr share_out(int part) {
    Expr left = 1.0;
    std::vector<int> cutters;  // The entries whose "where" shapes what is left.
    for (int rank = 3; rank >= 0; --rank) {
      const Expr offered = left;
      const std::vector<int> earlier = cutters;
      for (const int index : claimants_[part]) {
        const Claim& claim = claims_[index];
        if (claim.rank != rank) continue;
        const Expr own = offered * claim.where;
        const double share = share_of_part(problem_, part, own);
        if (share == 0) continue;
        if (is_partition_ && share_of_part(problem_, part, left * claim.where) < share) {
          refuse_two(claim.entry, part, cutters.back());
        }
        if (share < 1) check_piece(claim, part, share);
        Cover& cover = covers_[{index, share < 1 ? std::optional(earlier) : std::nullopt}];
        if (cover.parts.empty()) cover = {index, {}, share < 1 ? own : 1.0};
        cover.parts.push_back(part);
        left = share < 1 ? left * (1 - claim.where) : 0.0;
        cutters.push_back(index);
      }
    }
    return left;
  }

  void check_piece(const Claim& claim, int part, double share) {
    has_cut_ = true;
    const JsonField blamed = claim.entry.find("where").value_or(claim.entry);
    const std::string& name = problem_.domain.parts()[part].name;
    if (is_on_the_brink(problem_, part, claim.where)) {
      blamed.fail(fmt::format(
          R"(the two sides of this test are equal along {}, so rounding would decide it. Leave some room, or use "on")",
          name));
    }
    if (share < kLeastPiece) {
      blamed.fail(fmt::format("this holds on less of {} than the limit of {:g} %", name,
                              100 * kLeastPiece));
    }
  }

  const Problem& problem_;
  bool is_partition_;
  bool has_cut_ = false;
  std::vector<int> open_;
  std::vector<Claim> claims_;
  std::vector<std::vector<int>> claimants_;  ///< By part.
  /// By the entry, and for a piece of a part also by the entries that went before it.
  std::map<std::pair<int, std::optional<std::vector<int>>>, Cover> covers_;
};

}  // namespace

double share_of_part(const Problem& problem, int part, const Expr& where) {
  if (where.constant()) return *where.constant();
  const auto count = std::clamp<std::int64_t>(
      100'000 / std::ssize(problem.domain.parts()) / problem.input_count(), 32, 8192);
  const PointSet points =
      sampler_of(problem, {.place = Place::boundary, .parts = {part}}).points(count);
  const std::vector<double> values = sample(points.spread_evenly(), {where}, 0);
  return std::reduce(values.begin(), values.end()) / static_cast<double>(count);
}

std::vector<Cover> cover_boundary(const JsonField& list, const PartNames& names,
                                  ValueReader& values, const Problem& problem, bool is_partition) {
  Coverer coverer(problem, is_partition);
  for (const JsonField& entry : list.items(kMaxBoundaryEntries)) coverer.add(entry, names, values);
  return coverer.covers(list);
}

}  // namespace biritz
