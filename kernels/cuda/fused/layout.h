// What the host tells the fused kernels: their compile-time description, and their arguments.
//
// An array is a set of tiles of 16 features × 8 points in fp16, ordered [stream][group of 8 points]
// [tile of features]. A matrix of weights is a set of 16 × 16 fragments. Each number of a matrix or
// of its biases has a slot, which is its place both in the working copy and in a partial gradient.
#pragma once

#include "kernels/cuda/arguments.h"
#include "kernels/cuda/fused/loss_scale.h"

namespace biritz::cuda {

constexpr int kTileFeatures = 16;
constexpr int kGroupPoints = 8;
constexpr int kTileBytes = 2 * kTileFeatures * kGroupPoints;
constexpr int kFragmentSlots = kTileFeatures * kTileFeatures;

constexpr int kMaxFusedTerms = 8;
/// All streams of a tile sit in one thread's registers.
constexpr int kMaxFusedStreams = 11;

constexpr int kMaxGroups = 16;
constexpr int kLossSumsPerBlock = kMaxGroups * kGroupPoints / kWarpSize;

constexpr int kPassWarps = 16;
constexpr int kPassThreads = kPassWarps * kWarpSize;
constexpr int kSplitPatch = 4;  ///< Fragments each way.
constexpr int kSplitWarps = 4;
constexpr int kSplitThreads = kSplitWarps * kWarpSize;
/// A block of the update kernel owns one fragment's worth of slots, and each warp some partials.
constexpr int kUpdateWarps = 16;
constexpr int kUpdateThreads = kUpdateWarps * kWarpSize;
constexpr int kUpdateSharedBytes = kUpdateWarps * kFragmentSlots * 4;

/// Where a block keeps an array, in bytes, or -1. The tape is the block's own global memory.
struct Placement {
  int shared = -1;
  int low = -1;  ///< In shared memory: what rounding to fp16 took off.
  int tape = -1;
  int streams = 0;  ///< Those that the phase reads or writes.

  bool operator==(const Placement&) const = default;
};

/// Two arrays whose product over the points goes into a weight gradient: where they start, and
/// their groups of points in all streams.
struct Factors {
  int features = 0;
  int inputs = 0;
  int groups = 0;
};

struct GradientLayout {
  int tiles = 0;
  int depth = 0;
  int weights = 0;
  int biases = 0;
  bool fourier = false;
  int groups = 0;  ///< Of one stream.
  Factors of_adjoints;
  Factors of_deltas;

  [[nodiscard]] BIRITZ_INLINE constexpr int patches(int rows, int columns) const {
    return divide_up(tiles, rows) * divide_up(depth, columns);
  }
};

struct FusedPhase {
  Operation operation;
  bool barrier = false;  ///< Before the phase.
  int tiles = 0;         ///< Of features.
  int depth = 0;         ///< Tiles of the operand, or of a weight gradient's inputs.
  int weights = 0;       ///< The matrix's first slot.
  int biases = 0;
  bool split_weights = false;
  /// A warp's job is one tile of features for this many groups of points.
  int job_groups = 0;
  /// For a weight gradient on chip it is a patch of this many fragments each way.
  int patch_tiles = 0;
  int patch_depth = 0;
  Placement arrays[kRoleCount];
  StreamPair hessian[kMaxFusedStreams];

  bool operator==(const FusedPhase&) const = default;

  [[nodiscard]] BIRITZ_INLINE constexpr GradientLayout gradient_layout(int groups) const {
    return {tiles,
            depth,
            weights,
            biases,
            operation.fourier,
            groups,
            factors(Role::adjoints, Role::inputs, groups),
            factors(Role::deltas, Role::tangents, groups)};
  }
  /// A weight gradient's arrays are all in shared memory, or all on the tape.
  [[nodiscard]] BIRITZ_INLINE constexpr Factors factors(Role left, Role right, int groups) const {
    const bool on_chip = arrays[left].shared >= 0;
    return {on_chip ? arrays[left].shared : arrays[left].tape,
            on_chip ? arrays[right].shared : arrays[right].tape, arrays[left].streams * groups};
  }
};

/// The working copy of the weights is these four runs of fp16 numbers, each with one for each slot.
enum class Plane : unsigned char { forward, forward_low, backward, backward_low };
constexpr int kPlaneCount = 4;

/// The place in a fragment that the tensor cores take as the entry (row, column).
BIRITZ_INLINE constexpr int fragment_slot(int row, int column) {
  const int lane = row % 8 * 4 + column % 8 / 2;
  return 8 * lane + column / 8 * 4 + row / 8 * 2 + column % 2;
}

/// The same for a tile's biases, among which each lane finds its two side by side.
BIRITZ_INLINE constexpr int bias_slot(int feature) { return feature % 8 * 2 + feature / 8; }

struct alignas(16) Slot {
  int parameter = -1;  ///< -1 for padding.
  int backward = -1;   ///< Its place in the backward planes, or -1 for a bias.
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
  int first_block = 0;  ///< Of the pass kernel.
  int blocks = 0;
  int first_stage = 0;
  int end_stage = 0;
};

/// A routine is the compiled phases of a stage. Stages that differ only in these numbers share one,
/// as the two networks of a coupled loss do: that halves the code to compile and to fetch.
struct StageArguments {
  int routine = 0;
  int term = 0;
  // What the routine's networks, slots, rows of jets and rows of seeds count from.
  int network = 0;
  int first_slot = 0;
  int jet_row = 0;
  int seed_row = 0;

  char* tapes = nullptr;  ///< One for each block.
};

struct StepArguments {
  Clock* clock = nullptr;
  ScaleControl* scales = nullptr;
  WorkingWeights weights;
  void* partials = nullptr;  ///< [block][slot], on chip.
  LossSums loss;
  TermArguments terms[kMaxFusedTerms];
  StageArguments stages[kMaxFusedTerms * kMaxFusedNetworks];
};

/// One warp's work on the tapes: a patch of one matrix, through every `slices`-th tape.
struct SplitJob {
  GradientLayout layout;
  int patch = 0;
  int network = 0;
  char* tapes = nullptr;
  int tape_bytes = 0;
  int last_tape = 0;
  int slices = 0;
  long long first_slot = 0;  ///< Of its stage, in its slice's partial.
};

struct SplitArguments {
  const SplitJob* jobs = nullptr;
  int job_count = 0;
  ScaleControl* scales = nullptr;
  void* partials = nullptr;  ///< [slice][slot].
  bool add = false;          ///< To what the earlier chunks left.
};

struct UpdateArguments {
  Clock* clock = nullptr;
  ScaleControl* scales = nullptr;
  WorkingWeights weights;
  const Slot* slots = nullptr;
  const void* partials = nullptr;
  int partial_count = 0;
  Optimizer optimizer;
};

/// An `Observation` in the type that the ranks sum.
struct PooledObservation {
  float largest_seed = 0;
  float overflow = 0;
};

struct PoolArguments {
  UpdateArguments own;  ///< As if this rank were alone.
  float* pool = nullptr;
  int rank = 0;
  int ranks = 0;
};

}  // namespace biritz::cuda
