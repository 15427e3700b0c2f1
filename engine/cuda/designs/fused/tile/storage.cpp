#include "engine/cuda/designs/fused/tile/storage.h"

#include "engine/cuda/designs/fused/slots.h"

namespace biritz::cuda {
namespace {

/// How the phases use one array.
struct Usage {
  int last_product = -1;  ///< The interval.
  bool split = false;
  bool in_weight_gradient = false;
};

std::vector<Usage> find_usage(const Pipeline& pipeline) {
  std::vector<Usage> usage(pipeline.arrays.size());
  for (const Phase& phase : pipeline.phases) {
    if (const int operand = phase.arrays[Role::operand]; operand != kNoArray) {
      usage[operand].last_product = phase.interval;
      usage[operand].split = phase.operation.is_split();
    }
    for (const int array : phase.arrays) {
      if (array != kNoArray && phase.operation.rule == Rule::weight_gradient) {
        usage[array].in_weight_gradient = true;
      }
    }
  }
  return usage;
}

}  // namespace

Storage::Storage(const Pipeline& pipeline, bool on_chip) : pipeline_(pipeline), on_chip_(on_chip) {
  const std::vector<Usage> usage = find_usage(pipeline);
  const int end = pipeline.phases.back().interval;
  for (std::size_t i = 0; i < usage.size(); ++i) {
    const Array& array = pipeline.arrays[i];
    const std::size_t bytes = std::size_t{kTileBytes} * tiles_for(array.features) * array.streams;
    const int last_shared = on_chip ? array.last_read : usage[i].last_product;
    const bool taped = !on_chip && (usage[i].in_weight_gradient || array.last_read > last_shared);
    shared_leases_.push_back({last_shared >= 0 ? bytes : 0, array.written, last_shared});
    shared_leases_.push_back({usage[i].split ? bytes : 0, array.written, usage[i].last_product});
    tape_leases_.push_back(
        {taped ? bytes : 0, array.written, usage[i].in_weight_gradient ? end : array.last_read});
  }
  shared_ = pack(shared_leases_);
  tape_ = pack(tape_leases_);
}

Placement Storage::place(const Phase& phase, Role role, int groups) const {
  const int index = phase.arrays[role];
  if (index == kNoArray) return {};
  const Array& array = pipeline_.arrays[index];
  const auto offset = [&](const std::vector<Lease>& leases, const Packing& packing, int lease) {
    const bool is_there = leases[lease].size > 0 && phase.interval <= leases[lease].last;
    return is_there ? static_cast<int>(packing.offsets[lease]) * groups : -1;
  };

  Placement placement{.tape = offset(tape_leases_, tape_, index),
                      .streams = role == Role::activation ? 1 : array.streams};
  if (on_chip_ || phase.operation.rule != Rule::weight_gradient) {
    placement.shared = offset(shared_leases_, shared_, 2 * index);
  }
  if (phase.interval == array.written || phase.operation.is_split()) {
    placement.low = offset(shared_leases_, shared_, 2 * index + 1);
  }
  return placement;
}

}  // namespace biritz::cuda
