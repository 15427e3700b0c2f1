#pragma once

#include <vector>

#include "engine/cuda/phases/packing.h"
#include "engine/cuda/phases/phase_order.h"
#include "kernels/cuda/fused/registers/layout.h"

namespace biritz::cuda {

/// Where a warp keeps each array of a pipeline between its uses. Products always take their
/// operands from registers. What only a weight gradient still needs waits in shared memory, or if
/// that is full on a tape in global memory.
class Homes {
 public:
  /// Shared memory starts with this many fragments of weights.
  Homes(const Pipeline& pipeline, int warps, int fragments);

  /// These two move arrays outward until the rest fits, and come in this order.
  [[nodiscard]] bool relieve_registers();
  [[nodiscard]] bool relieve_shared(int bytes);

  [[nodiscard]] Residence place(int phase, Role role) const;
  /// The registers that a weight gradient may use.
  [[nodiscard]] int room_after_barrier(int phase) const;

  /// Whether the warps also meet before they move a weight gradient's factors to shared memory, so
  /// that those can take the place of the last one's.
  [[nodiscard]] bool extra_barriers() const { return extra_barriers_; }
  [[nodiscard]] int squares() const { return squares_; }
  [[nodiscard]] int low_weights() const { return shared_offset(shared_.offsets.back()); }
  [[nodiscard]] int shared_bytes() const { return shared_offset(shared_.size); }
  [[nodiscard]] int tape_bytes() const { return taped_squares_ * stride(); }

 private:
  enum class Home : unsigned char { registers, shared, tape };

  /// Times are indices of phases, or -1.
  struct Life {
    int squares = 0;
    int written = -1;
    int last_product = -1;  ///< As an operand or a skip.
    int last_rule = -1;
    int gradient = -1;
    bool split = false;
    bool replaced = false;  ///< Whether its last rule writes another array in its place.

    Home home = Home::registers;
    int registers = 0;
    int tape = -1;  ///< In squares.

    [[nodiscard]] int last() const;
    /// Whether some phases pass in which nothing but its weight gradient is left to read it.
    [[nodiscard]] bool only_waits() const;
    [[nodiscard]] bool is_in_registers(int phase) const;
    [[nodiscard]] int registers_at(int phase) const;
  };

  [[nodiscard]] int stride() const { return warps_ * kSquareBytes; }
  [[nodiscard]] int shared_offset(std::size_t squares) const;
  [[nodiscard]] bool has_room(int phase) const;
  [[nodiscard]] int next_barrier(int phase) const;
  void pack_shared();
  [[nodiscard]] bool overflows(int bytes);

  const Pipeline& pipeline_;
  int warps_;
  int fragments_;
  std::vector<Life> lives_;
  bool extra_barriers_ = false;
  int squares_ = 0;
  int taped_squares_ = 0;
  Packing shared_;  ///< In squares of each warp: the arrays, then the low parts of the weights.
};

}  // namespace biritz::cuda
