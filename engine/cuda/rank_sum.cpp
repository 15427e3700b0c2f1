#include "engine/cuda/rank_sum.h"

#include <vector>

namespace biritz::cuda {
namespace {

template <class T>
void sum_through_host(Runtime& runtime, const Ranks& ranks, void* numbers, std::size_t count) {
  std::vector<T> host(count);
  runtime.copy(host.data(), numbers, count * sizeof(T));
  ranks.sum(host);
  runtime.copy(numbers, host.data(), count * sizeof(T));
}

}  // namespace

RankSum::RankSum(Runtime& runtime, const Ranks& ranks)
    : runtime_(runtime), ranks_(ranks), link_(ranks.size() > 1 ? runtime.link(ranks) : nullptr) {}

const char* RankSum::suffix() const {
  if (link_) return "-nccl";
  return goes_through_host() ? "-mpi" : "";
}

void RankSum::operator()(void* numbers, std::size_t count, DataType type) const {
  if (link_) return link_(numbers, count, type);
  if (!goes_through_host()) return;
  const auto sum = type == DataType::fp32 ? sum_through_host<float> : sum_through_host<double>;
  sum(runtime_, ranks_, numbers, count);
}

}  // namespace biritz::cuda
