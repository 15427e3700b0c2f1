#include "solvers/fundamental/cases/joint_evaluation.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "engine/linalg/dense.h"
#include "engine/linalg/matrix.h"
#include "engine/machine/parallel.h"
#include "solvers/fundamental/basis/multiple.h"

namespace biritz::fundamental {
namespace {

constexpr std::size_t kPointsInJob = 64;

/// The distinct terms of some expansions, sorted by the neurons that they share.
class SharedTerms {
 public:
  /// `owner` counts the expansions.
  void add(const Expansion& expansion, int owner) {
    for (const auto& held : expansion) {
      const auto* multiple = dynamic_cast<const Multiple*>(held.get());
      const Term* term = multiple != nullptr ? multiple->term.get() : held.get();
      const auto [uses, is_new] = uses_.try_emplace(term);
      uses->second.push_back({owner, multiple != nullptr ? multiple->factor : 1});
      if (is_new) family_of(*term).push_back(term);
    }
  }

  /// By owner.
  void add_to(std::span<const Position> points, int order,
              std::vector<std::vector<Jet>>& sums) const {
    const auto spread = [&](const Term* term, std::span<const Jet> jets) {
      for (const auto& [owner, factor] : uses_.at(term)) {
        for (std::size_t i = 0; i < jets.size(); ++i) sums[owner][i] += factor * jets[i];
      }
    };
    for (const Family& family : families_) {
      std::vector<Jet> jets(family.size() * points.size());
      const auto jets_of = [&](std::size_t member) {
        return std::span(jets).subspan(member * points.size(), points.size());
      };
      const bool shares =
          family.size() > 1 && std::ssize(family) >= as_sum(family[0])->least_sharers();
      if (shares) sum_neurons(family, points, order, jets);
      for (std::size_t member = 0; member < family.size(); ++member) {
        if (!shares) family[member]->add_to(points, order, jets_of(member));
        spread(family[member], jets_of(member));
      }
    }
  }

 private:
  using Family = std::vector<const Term*>;
  struct Use {
    int owner;
    double factor;
  };

  static const NeuronSum* as_sum(const Term* term) { return static_cast<const NeuronSum*>(term); }

  Family& family_of(const Term& term) {
    const auto* sum = dynamic_cast<const NeuronSum*>(&term);
    if (sum == nullptr) return families_.emplace_back();
    const auto found = std::ranges::find_if(
        families_, [&](const Family& family) { return sum->can_share_with(*family.front()); });
    return found == families_.end() ? families_.emplace_back() : *found;
  }

  /// `jets` has all the points of one member after those of the other.
  static void sum_neurons(const Family& family, std::span<const Position> points, int order,
                          std::span<Jet> jets) {
    const NeuronSum& first = *as_sum(family.front());
    const int count = static_cast<int>(first.coefficients().size());
    const int members = static_cast<int>(family.size());
    Matrix coefficients(count, members);
    for (int member = 0; member < members; ++member)
      std::ranges::copy(as_sum(family[member])->coefficients(), &coefficients(0, member));
    std::vector<Jet> neurons(count);
    const int stride = kJetSize * static_cast<int>(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      first.neuron_jets(points[i], order, neurons);
      cpu::multiply({neurons[0].data(), kJetSize, count, kJetSize}, coefficients.view(),
                    {jets[i].data(), kJetSize, members, stride}, false, 1);
    }
  }

  std::unordered_map<const Term*, std::vector<Use>> uses_;
  std::vector<Family> families_;
};

/// Points that the same requests ask for.
struct CommonPoints {
  std::vector<Position> points;
  std::vector<std::size_t> indices;  ///< For each point, its place in each of those requests.
};

/// By the ascending indices of the requests.
std::map<std::vector<int>, CommonPoints> sort_by_askers(std::span<const JetRequest> requests) {
  struct Asked {
    Position point;
    int request;
    std::size_t index;
  };
  std::vector<Asked> all;
  for (int request = 0; request < std::ssize(requests); ++request) {
    const std::span<const Position> points = requests[request].points;
    for (std::size_t i = 0; i < points.size(); ++i) all.push_back({points[i], request, i});
  }
  std::ranges::stable_sort(all, {}, &Asked::point);
  std::map<std::vector<int>, CommonPoints> sorted;
  for (auto first = all.begin(); first != all.end();) {
    const auto last = std::find_if(first + 1, all.end(),
                                   [&](const Asked& asked) { return asked.point != first->point; });
    std::vector<int> askers(last - first);
    std::ranges::transform(first, last, askers.begin(), &Asked::request);
    CommonPoints& common = sorted[askers];
    common.points.push_back(first->point);
    for (; first != last; ++first) common.indices.push_back(first->index);
  }
  return sorted;
}

}  // namespace

std::vector<std::vector<Jet>> evaluate_jointly(std::span<const JetRequest> requests, int order) {
  if (requests.size() == 1) return {evaluate(requests[0].expansion, requests[0].points, order)};
  std::vector<std::vector<Jet>> found;
  found.reserve(requests.size());
  for (const JetRequest& request : requests) found.emplace_back(request.points.size());

  const auto sorted = sort_by_askers(requests);
  std::vector<std::pair<decltype(sorted.begin()), std::size_t>> jobs;  // Each with its first point.
  for (auto group = sorted.begin(); group != sorted.end(); ++group) {
    for (std::size_t first = 0; first < group->second.points.size(); first += kPointsInJob)
      jobs.emplace_back(group, first);
  }
  run_in_parallel(jobs.size(), 0, [&](std::size_t job) {
    const auto& [askers, common] = *jobs[job].first;
    const std::size_t first = jobs[job].second;
    const std::size_t count = std::min(kPointsInJob, common.points.size() - first);
    SharedTerms terms;
    for (int owner = 0; owner < std::ssize(askers); ++owner)
      terms.add(requests[askers[owner]].expansion, owner);
    std::vector<std::vector<Jet>> sums(askers.size(), std::vector<Jet>(count));
    terms.add_to(std::span(common.points).subspan(first, count), order, sums);
    for (std::size_t owner = 0; owner < askers.size(); ++owner) {
      for (std::size_t i = 0; i < count; ++i)
        found[askers[owner]][common.indices[(first + i) * askers.size() + owner]] = sums[owner][i];
    }
  });
  return found;
}

}  // namespace biritz::fundamental
