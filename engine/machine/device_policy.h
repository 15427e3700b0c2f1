#pragma once

#include <cmath>
#include <deque>
#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "engine/device.h"
#include "engine/ranks/ranks.h"

namespace biritz {

/// What the choice of a device needs to know of some work.
struct Job {
  double flops = INFINITY;  ///< Of its matrix products, over all ranks.
  bool is_fp64 = false;
  int threads = 0;         ///< That each rank would use on the CPU.
  bool wants_gpu = false;  ///< Even where the CPU would be faster.
};

struct GpuOffer {
  std::vector<Device> gpus;  ///< Best first.
  std::string objection;     ///< To all GPUs if none is offered, or else to those left out.
};

/// The GPUs that this rank should try. No clock, cache or load enters into it, so it does not
/// change from run to run. For a small job it does not touch CUDA.
GpuOffer gpus_for(Device request, const Job& job, const Ranks& ranks);

/// Decides where a job runs, and where it goes on after a DeviceFailure: with the GPU's next
/// design, and for an automatic device then on the next GPU, and at last on the CPU. It tells of
/// each move. All its calls that are not const are collective.
///
/// A Divergence, which all ranks throw together, may come from fp16's range or a faulty kernel. It
/// is more often the job's own, so only the GPU's last design and the CPU try that step again.
class DevicePolicy {
 public:
  using Work = std::function<void()>;
  /// The names of the designs to try on a GPU, in order. Throws InputError if there is none.
  using Designs = std::function<std::vector<std::string>(Device)>;

  /// Throws InputError for a named GPU that is not there, or that the kernels cannot run on.
  DevicePolicy(Device request, const Job& job, Ranks ranks, Notify on_note,
               Designs designs_on = nullptr);

  /// Where the job is now. Never automatic.
  [[nodiscard]] Device device() const { return devices_.front(); }
  /// Empty on the CPU, and for a job without designs.
  [[nodiscard]] std::string design() const { return designs_.empty() ? "" : designs_.front(); }

  /// Runs `work`, and first `set_up` if that has not yet succeeded in this place. After a failure
  /// both run again in the next place, so neither may leave a half-made result. Throws the failure
  /// if there is no place left, or if the other ranks do not know of it: see `together`.
  void run(const Work& set_up, const Work& work);

 private:
  enum class Move : unsigned char { next, last };

  [[nodiscard]] bool is_last_place() const { return designs_.size() <= 1 && devices_.size() == 1; }
  [[nodiscard]] std::string place() const;
  void note(const std::string& reason) const;
  void list_designs();
  /// Among the designs, or if none is left among the devices.
  void move_on(const std::exception& cause, Move move);

  Ranks ranks_;
  Notify on_note_;
  Designs designs_on_;
  std::deque<Device> devices_;
  std::deque<std::string> designs_;  ///< Those left on the first device.
  bool is_set_up_ = false;
};

/// Runs `work`, which makes no collective call. If a rank's device fails in it, all ranks throw the
/// same DeviceFailure, and so can move on together.
void together(const Ranks& ranks, const std::function<void()>& work);

}  // namespace biritz
