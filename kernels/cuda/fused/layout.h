// What the host tells the kernels of every fused design.
//
// A matrix of weights is a set of 16 × 16 fragments. Each number of a matrix or of its biases has a
// slot, which is its place both in the working copy and in a partial gradient.
#pragma once

#include "kernels/cuda/arguments.h"
#include "kernels/cuda/fused/loss_scale.h"

namespace biritz::cuda {

constexpr int kTileFeatures = 16;
constexpr int kFragmentSlots = kTileFeatures * kTileFeatures;

constexpr int kMaxFusedTerms = 8;
constexpr int kLossSumsPerBlock = 8;

/// A block of the update kernel owns one fragment's worth of slots, and each warp some partials.
constexpr int kUpdateWarps = 16;
constexpr int kUpdateThreads = kUpdateWarps * kWarpSize;
constexpr int kUpdateSharedBytes = kUpdateWarps * kFragmentSlots * 4;

/// The weights and biases of one layer, from the side of a phase.
struct MatrixLayout {
  int tiles = 0;    ///< Of the phase's features.
  int depth = 0;    ///< Tiles of the operand, or of a weight gradient's inputs.
  int weights = 0;  ///< The first slot.
  int biases = 0;
};

/// A warp's share of a weight gradient, in fragments.
struct Patch {
  int rows = 0;
  int columns = 0;

  [[nodiscard]] BIRITZ_INLINE constexpr int count_in(MatrixLayout matrix) const {
    return divide_up(matrix.tiles, rows) * divide_up(matrix.depth, columns);
  }
};

/// The working copy of the weights is these three runs of fp16 numbers, each with one for each
/// slot.
enum class Plane : unsigned char { forward, forward_low, backward };
constexpr int kPlaneCount = 3;

/// The place in a fragment that the tensor cores take as the entry (row, column).
BIRITZ_INLINE constexpr int fragment_slot(int row, int column) {
  const int lane = row % 8 * 4 + column % 8 / 2;
  return 8 * lane + column / 8 * 4 + row / 8 * 2 + column % 2;
}

/// The same for a tile's biases, among which each lane finds its two side by side.
BIRITZ_INLINE constexpr int bias_slot(int feature) { return feature % 8 * 2 + feature / 8; }

struct alignas(16) Slot {
  int parameter = -1;  ///< -1 for padding.
  int backward = -1;   ///< Its place in the backward plane, or -1 for a bias.
  float gain = 1;      ///< The working copy is the parameter times this: a frequency, or 1.
  short network = 0;
  /// A Fourier unit's numbers serve its cosine in this slot, and its sine 8 features further on.
  bool fourier = false;
};

struct WorkingWeights {
  unsigned short* planes = nullptr;
  float* biases = nullptr;  ///< By slot.
};

struct TermArguments {
  Samples samples;
  int first_block = 0;
  int blocks = 0;  ///< Of points. Each has a partial gradient, loss sums and mail of its own.
  int first_stage = 0;
  int end_stage = 0;
};

struct Rows {
  int first = 0;
  int end = 0;
};

/// A routine is the compiled phases of a stage. Stages that differ only in these numbers share one,
/// as the two networks of a coupled loss do: that halves the code to compile and to fetch.
struct StageArguments {
  int routine = 0;
  int term = 0;
  // What the routine's networks, slots, rows of jets and rows of cotangents count from.
  int network = 0;
  int first_slot = 0;
  int jet_row = 0;
  int cotangent_row = 0;

  // Where each stage has blocks of its own: see registers/mail.cuh.
  int posted_end = 0;  ///< The stage posts the rows of its jets that lie before this one.
  Rows read_by_cotangents;

  char* tapes = nullptr;  ///< One for each block.
};

struct StepArguments {
  Clock* clock = nullptr;
  ScaleControl* scales = nullptr;
  WorkingWeights weights;
  void* partials = nullptr;  ///< [block][slot], on chip.
  LossSums loss;
  unsigned long long* mail = nullptr;
  int blocks = 0;  ///< Of the kernel.
  TermArguments terms[kMaxFusedTerms];
  StageArguments stages[kMaxFusedTerms * kMaxFusedNetworks];
};

struct UpdateArguments {
  Clock* clock = nullptr;
  ScaleControl* scales = nullptr;
  WorkingWeights weights;
  const Slot* slots = nullptr;
  const void* partials = nullptr;
  int partial_count = 0;
  AdamArrays optimizer;
};

/// An `Observation` in the type that the ranks sum.
struct RankObservation {
  float largest_cotangent = 0;
  float overflow = 0;
};

struct RankUpdateArguments {
  UpdateArguments own;  ///< As if this rank were alone.
  float* message = nullptr;
  int rank = 0;
  int ranks = 0;
};

}  // namespace biritz::cuda
