#include "engine/machine/device_policy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "engine/cuda/cuda.h"
#include "engine/divergence.h"
#include "engine/error.h"

namespace biritz {
namespace {

/// Between a start with the kernels in the cache and one that compiles them.
constexpr double kGpuStartSeconds = 2;
/// In fp32, on a modest core with AVX2. fp64 has half the rate.
constexpr double kFlopsOfAThread = 40e9;
/// More add little on matrices of these sizes.
constexpr int kMostUsefulThreads = 32;

class SharedFailure : public DeviceFailure {
 public:
  using DeviceFailure::DeviceFailure;
};

/// That of the first rank that has one, on all ranks.
std::string first_complaint(const Ranks& ranks, const std::string& own) {
  if (ranks.size() == 1) return own;
  const std::vector<std::string> all = ranks.gather(own);
  const auto found = std::ranges::find_if_not(all, &std::string::empty);
  return found == all.end() ? "" : fmt::format("on rank {}, {}", found - all.begin(), *found);
}

}  // namespace

GpuOffer gpus_for(Device request, const Job& job, const Ranks& ranks) {
  if (request.kind == Device::Kind::cpu) return {};
  if (request.kind == Device::Kind::cuda) return {.gpus = {request}};

  const double cpu_rate = kFlopsOfAThread / (job.is_fp64 ? 2 : 1) *
                          std::min(ranks.threads(job.threads), kMostUsefulThreads);
  if (!job.wants_gpu && job.flops < kGpuStartSeconds * cpu_rate * ranks.size()) {
    return {.objection = "it ends small jobs before a GPU has started"};
  }

  const cuda::Inventory survey = cuda::survey();
  if (survey.devices.empty()) return {.objection = survey.why_none};
  GpuOffer offer;
  std::vector<std::string> objections;
  for (int index = 0; index < std::ssize(survey.devices); ++index) {
    const cuda::Fitness& fitness = survey.fitness[index];
    if (!fitness.obstacle.empty()) {
      objections.push_back(fitness.obstacle);
    } else if (!job.wants_gpu && job.is_fp64 && fitness.fp64_flops < cpu_rate) {
      objections.push_back(survey.devices[index] + " is slower than the CPU in fp64");
    } else {
      offer.gpus.push_back({Device::Kind::cuda, index});
    }
  }
  offer.objection = fmt::to_string(fmt::join(objections, "; "));
  // The other GPUs are those of the other ranks.
  if (ranks.size() > 1 && !offer.gpus.empty()) {
    offer.gpus = {offer.gpus[ranks.local_rank() % offer.gpus.size()]};
  }
  return offer;
}

DevicePolicy::DevicePolicy(Device request, const Job& job, Ranks ranks, Notify on_note,
                           Designs designs_on)
    : ranks_(std::move(ranks)), on_note_(std::move(on_note)), designs_on_(std::move(designs_on)) {
  if (request.kind != Device::Kind::automatic) {
    devices_ = {choose_device(to_string(request)).device};
    return;
  }
  GpuOffer offer = gpus_for(request, job, ranks_);
  if (const std::string lack = first_complaint(ranks_, offer.gpus.empty() ? offer.objection : "");
      !lack.empty()) {
    offer = {.objection = offer.gpus.empty() ? offer.objection : lack};
  }
  devices_.assign(offer.gpus.begin(), offer.gpus.end());
  devices_.push_back({Device::Kind::cpu});
  if (!offer.objection.empty()) note(offer.objection);
}

std::string DevicePolicy::place() const {
  if (device().kind == Device::Kind::cpu) return "the CPU";
  const std::string gpu = ranks_.size() > 1 ? "the GPUs" : to_string(device());
  return designs_.empty() ? gpu : fmt::format("the design {} on {}", design(), gpu);
}

void DevicePolicy::note(const std::string& reason) const {
  if (on_note_) on_note_(fmt::format("using {}: {}", place(), reason));
}

void DevicePolicy::list_designs() {
  try {
    const std::vector<std::string> names = designs_on_(device());
    designs_.assign(names.begin(), names.end());
  } catch (const InputError& misfit) {
    // The input is at fault only once no GPU is left that it might suit.
    if (devices_.size() == 1 || devices_[1].kind == Device::Kind::cpu) throw;
    throw DeviceFailure(misfit.what());
  }
}

void DevicePolicy::run(const Work& set_up, const Work& work) {
  while (true) {
    try {
      if (designs_on_ && designs_.empty() && device().kind == Device::Kind::cuda) list_designs();
      if (!is_set_up_) set_up();
      is_set_up_ = true;
      return work();
    } catch (const DeviceFailure& failure) {
      is_set_up_ = false;
      // Ranks that know nothing of it may be waiting in a sum on their GPUs, beyond recall.
      if (ranks_.size() > 1 && dynamic_cast<const SharedFailure*>(&failure) == nullptr) throw;
      if (is_last_place()) throw;
      move_on(failure, Move::next);
    } catch (const Divergence& divergence) {
      if (is_last_place()) throw;
      move_on(divergence, Move::last);
    }
  }
}

void DevicePolicy::move_on(const std::exception& cause, Move move) {
  const std::string failed = place();
  const auto advance = [move](auto& places) {
    places.erase(places.begin(), move == Move::next ? places.begin() + 1 : places.end() - 1);
  };
  if (designs_.size() > 1) {
    advance(designs_);
  } else {
    designs_.clear();
    advance(devices_);
  }
  is_set_up_ = false;
  note(fmt::format("{} failed: {}", failed, cause.what()));
}

void together(const Ranks& ranks, const std::function<void()>& work) {
  std::string failure;
  try {
    work();
  } catch (const DeviceFailure& own) {
    failure = own.what();
  }
  failure = first_complaint(ranks, failure);
  if (!failure.empty()) throw SharedFailure(failure);
}

}  // namespace biritz
