#include "engine/ranks/mpi_ranks.h"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

namespace biritz::mpi {
namespace {

/// MPI counts in `int`, and takes scratch memory of a message's size.
constexpr std::size_t kLargestMessage = 1 << 24;

template <class T, class Send>
void in_messages(std::span<T> items, const Send& send) {
  for (std::size_t done = 0; done < items.size(); done += kLargestMessage) {
    send(items.data() + done, static_cast<int>(std::min(kLargestMessage, items.size() - done)));
  }
}

class MpiTransport final : public Ranks::Transport {
 public:
  explicit MpiTransport(const Interface& mpi) : mpi_(mpi) {}

  void sum(std::span<float> numbers) override { in_messages(numbers, mpi_.sum_floats); }
  void sum(std::span<double> numbers) override { in_messages(numbers, mpi_.sum_doubles); }

  void broadcast(std::span<std::byte> bytes, int from) override {
    in_messages(bytes, [&](void* data, int count) { mpi_.broadcast(data, count, from); });
  }

  /// A blocking barrier would spin. Each nap is a small part of the wait so far.
  void meet() override {
    using namespace std::chrono_literals;
    mpi_.enter_barrier();
    const auto start = std::chrono::steady_clock::now();
    while (!mpi_.have_all_entered()) {
      const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
      if (waited > 2ms) std::this_thread::sleep_for(std::min<decltype(waited)>(waited / 32, 5ms));
    }
  }

 private:
  const Interface& mpi_;
};

int count_core_sharers(const Interface& mpi) {
  cpu_set_t mine{};
  sched_getaffinity(0, sizeof mine, &mine);
  std::vector<cpu_set_t> all(mpi.on_machine().size);
  mpi.gather_on_machine(&mine, all.data(), sizeof mine);
  const auto overlaps = [&](cpu_set_t other) {
    CPU_AND(&other, &other, &mine);
    return CPU_COUNT(&other) > 0;
  };
  return std::max(1, static_cast<int>(std::ranges::count_if(all, overlaps)));
}

}  // namespace

Ranks make_ranks(const Interface& mpi) {
  const Membership position = mpi.in_job();
  return {{.rank = position.rank,
           .size = position.size,
           .local_rank = mpi.on_machine().rank,
           .core_sharers = count_core_sharers(mpi)},
          std::make_shared<MpiTransport>(mpi)};
}

}  // namespace biritz::mpi
