#include "engine/cuda/designs/fused/registers/homes.h"

#include <algorithm>
#include <ranges>

#include "engine/cuda/designs/fused/slots.h"

namespace biritz::cuda {
namespace {

constexpr int kSquareRegisters = 4;
/// What addresses and the like leave of a thread's 255 registers.
constexpr int kFreeSquares = 55;
/// For the sums and weights of a product, and the temporaries of its rule.
constexpr int kWorkingSquares = 7;
/// With more of the arrays on the tape, the design has lost its point.
constexpr double kMostTapedShare = 0.2;

}  // namespace

int Homes::Life::last() const { return std::max({written, last_product, last_rule, gradient}); }

bool Homes::Life::only_waits() const {
  return last_rule < 0 && gradient > std::max(written, last_product) + 2;
}

bool Homes::Life::is_in_registers(int phase) const {
  if (home == Home::tape && phase >= gradient - 1 && phase <= gradient) return true;
  return phase >= written && phase <= (home == Home::registers ? last() : last_product);
}

int Homes::Life::registers_at(int phase) const {
  if (!is_in_registers(phase) || (replaced && phase == last())) return 0;
  return split && phase <= last_product ? 2 * squares : squares;
}

Homes::Homes(const Pipeline& pipeline, int warps, int fragments)
    : pipeline_(pipeline), warps_(warps), fragments_(fragments), lives_(pipeline.arrays.size()) {
  for (int index = 0; index < std::ssize(pipeline.phases); ++index) {
    const Phase& phase = pipeline.phases[index];
    for (int role = 0; role < kRoleCount; ++role) {
      if (phase.arrays[role] == kNoArray) continue;
      Life& life = lives_[phase.arrays[role]];
      if (life.written < 0) {
        life.written = index;
      } else if (phase.operation.rule == Rule::weight_gradient) {
        life.gradient = index;
      } else if (role == Role::operand || role == Role::skip) {
        life.last_product = index;
        life.split = phase.operation.is_split();
      } else {
        life.last_rule = index;
        life.replaced = role == Role::saved;
      }
    }
  }
  for (std::size_t i = 0; i < lives_.size(); ++i) {
    Life& life = lives_[i];
    life.squares = tiles_for(pipeline.arrays[i].features);
    life.registers = squares_;
    squares_ += life.split ? 2 * life.squares : life.squares;
    if (life.only_waits()) life.home = Home::shared;
  }
}

bool Homes::has_room(int phase) const {
  int squares = kWorkingSquares;
  for (const Life& life : lives_) squares += life.registers_at(phase);
  return squares <= kFreeSquares;
}

bool Homes::relieve_registers() {
  for (int phase = 0; phase < std::ssize(pipeline_.phases); ++phase) {
    while (!has_room(phase)) {
      // The passes nest, so the first array to be written is the last to be done with.
      const auto evicted = std::ranges::find_if(lives_, [&](const Life& life) {
        return life.home == Home::registers && life.registers_at(phase) > 0 &&
               life.last_product < phase && life.gradient != phase;
      });
      if (evicted == lives_.end()) return false;
      evicted->home = Home::shared;
    }
  }
  return true;
}

int Homes::next_barrier(int phase) const {
  for (int later = phase + 1; later < std::ssize(pipeline_.phases); ++later) {
    const Rule rule = pipeline_.phases[later].operation.rule;
    if (rule == Rule::cotangents_program || rule == Rule::weight_gradient) return later;
  }
  return phase;
}

void Homes::pack_shared() {
  std::vector<Lease> leases;
  leases.reserve(lives_.size() + 1);
  for (const Life& life : lives_) {
    const bool stays = life.home == Home::shared;
    // Other warps may be reading a factor until they all meet again.
    const int released =
        std::max(life.gradient, next_barrier(life.gradient) - int{extra_barriers_});
    leases.push_back({.size = stays || life.gradient >= 0 ? std::size_t(life.squares) : 0,
                      .first = stays ? life.written : life.gradient,
                      .last = life.gradient >= 0 ? released : life.last()});
  }
  leases.push_back({.size = std::size_t(divide_up(fragments_, warps_)), .last = next_barrier(0)});
  shared_ = pack(leases);
}

bool Homes::overflows(int bytes) {
  pack_shared();
  return shared_bytes() > bytes;
}

bool Homes::relieve_shared(int bytes) {
  extra_barriers_ = overflows(bytes);

  // The registers are fullest at the widest layer, so arrays that come after it may find room.
  const auto fits = [&](int phase) { return has_room(phase); };
  for (Life& life : lives_ | std::views::reverse) {
    if (life.home != Home::shared || !life.only_waits() || !overflows(bytes)) continue;
    life.home = Home::registers;
    if (!std::ranges::all_of(std::views::iota(life.written, life.gradient + 1), fits)) {
      life.home = Home::shared;
    }
  }

  const auto relief = [](const Life& life) {
    const bool can_move = life.home == Home::shared && life.only_waits();
    return can_move ? life.squares * (life.gradient - life.written) : 0;
  };
  while (overflows(bytes)) {
    Life& moved = *std::ranges::max_element(lives_, {}, relief);
    if (relief(moved) == 0) return false;
    moved.home = Home::tape;
    moved.tape = taped_squares_;
    taped_squares_ += moved.squares;
  }
  return taped_squares_ <= kMostTapedShare * squares_;
}

int Homes::shared_offset(std::size_t squares) const {
  return fragments_ * kSquareBytes + static_cast<int>(squares) * stride();
}

Residence Homes::place(int phase, Role role) const {
  const int array = pipeline_.phases[phase].arrays[role];
  if (array == kNoArray) return {};
  const Life& life = lives_[array];
  const bool is_factor = phase == life.gradient;
  Residence residence;
  if (life.is_in_registers(phase)) residence.registers = life.registers;
  if (life.split && phase <= life.last_product) residence.low = life.registers + life.squares;
  if (life.home == Home::shared || is_factor)
    residence.shared = shared_offset(shared_.offsets[array]);
  if (life.home == Home::tape && (is_factor || phase == life.written)) {
    residence.tape = life.tape * stride();
  }
  return residence;
}

int Homes::room_after_barrier(int phase) const {
  int room = kFreeSquares;
  for (const Life& life : lives_) room -= life.gradient == phase ? 0 : life.registers_at(phase);
  return room * kSquareRegisters;
}

}  // namespace biritz::cuda
