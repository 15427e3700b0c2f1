// How the stages of a term, each in blocks of its own, pass their jets on.
//
// A block's work follows from a ticket that it draws when it starts, and it waits only for blocks
// with earlier tickets. Those are running or done, so no order of the GPU's scheduler and no lack
// of room can leave it waiting for ever. Each number travels in one word with the count of its
// launch, so there is no flag to order against it and nothing to clear.
//
// The mail is the counter of the tickets, and then a word for each entry of each warp's table.
#pragma once

#include "kernels/cuda/fused/block.cuh"
#include "kernels/cuda/fused/registers/layout.h"

namespace biritz::cuda {

/// All threads of a block call this. It may come before `wait_for_previous_kernel`, since no kernel
/// starts before all blocks of the last launch of this one have ended.
template <class Design>
BIRITZ_DEVICE Ticket draw_ticket(unsigned long long* counter, unsigned blocks) {
  auto& ticket = *reinterpret_cast<Ticket*>(&shared_scales<Design>() + 1);
  if (thread_index() == 0) {
    unsigned long long drawn = atomic_add(counter, 1);
    const auto place = static_cast<unsigned>(drawn);
    // The last block starts the count afresh. Using the result makes it wait until that is done.
    if (place == blocks - 1) drawn = atomic_add(counter, (1ULL << 32U) - blocks);
    ticket = {place, static_cast<unsigned>(drawn >> 32U) + 1};
  }
  sync_block();
  return {same_in_warp(ticket.place), ticket.launch};
}

/// The table of one warp's points, as [row][point], and its copy in the mail.
template <class Design>
class WarpTable {
  static constexpr int kEntries = Design::kTableRows * kWarpPoints;

 public:
  BIRITZ_DEVICE WarpTable(unsigned long long* mail, Ticket ticket, int block, unsigned warp)
      : entries_(table<Design>() + warp * kEntries),
        words_(mail + 1 + (static_cast<long long>(block) * Design::kWarps + warp) * kEntries),
        launch_(ticket.launch) {}

  BIRITZ_DEVICE float* row(int index) const { return entries_ + index * kWarpPoints; }

  /// Clears the other rows, for the cotangents that a program does not write.
  BIRITZ_DEVICE void load_samples(const Samples& samples, long long step, int first_point) const {
    constexpr int kRounds = divide_up(Design::kTableRows, 2);
    const float* const column = sample_column<float>(samples, slot_of_step(samples, step),
                                                     first_point + lane() % kWarpPoints);
    float numbers[kRounds];
    repeat<kRounds>([&](int round) BIRITZ_INLINED {
      const int index = 2 * round + lane() / kWarpPoints;
      numbers[round] = index < samples.rows ? column[index * samples.capacity] : 0;
    });
    repeat<kRounds>([&](int round) BIRITZ_INLINED {
      const int entry = round * kWarpSize + lane();
      if (entry < kEntries) entries_[entry] = numbers[round];
    });
  }

  BIRITZ_DEVICE void post(Rows rows) const {
    sync_warp();
    for_each_entry(rows, [&](unsigned i) BIRITZ_INLINED {
      post_word(words_ + i,
                static_cast<unsigned long long>(launch_) << 32U | float_bits(entries_[i]));
    });
  }

  BIRITZ_DEVICE void collect(Rows rows) const {
    for_each_entry(rows, [&](unsigned i) BIRITZ_INLINED {
      unsigned long long word = 0;
      for (unsigned polls = 0; (word = peek_word(words_ + i)) >> 32U != launch_; ++polls)
        keep_waiting(polls);
      entries_[i] = float_from_bits(static_cast<unsigned>(word));
    });
    sync_warp();
  }

 private:
  template <class Visit>
  static BIRITZ_DEVICE void for_each_entry(Rows rows, Visit visit) {
    const int end = rows.end * kWarpPoints;
#pragma unroll 1
    for (int i = rows.first * kWarpPoints + lane(); i < end; i += kWarpSize) visit(i);
  }

  float* entries_;
  unsigned long long* words_;
  unsigned launch_;
};

}  // namespace biritz::cuda
