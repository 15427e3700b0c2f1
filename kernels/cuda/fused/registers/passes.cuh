// A warp takes 16 points through every pass of one stage. A block's warps share the weights, and
// read each other's arrays only to sum the weight gradients.
#pragma once

#include "kernels/cuda/fused/registers/gradient.cuh"
#include "kernels/cuda/fused/registers/mail.cuh"
#include "kernels/cuda/fused/registers/product.cuh"
#include "kernels/cuda/fused/registers/site.cuh"

namespace biritz::cuda {

/// What a ticket gives a warp to do.
template <class Design>
struct WarpJob {
  const StepArguments& arguments;
  const TermArguments& term;
  int stage;
  int block;  ///< Of points, within the term.
  unsigned warp;
  long long step;
  WarpTable<Design> table;

  BIRITZ_DEVICE int first_point() const { return (block * Design::kWarps + warp) * kWarpPoints; }
  BIRITZ_DEVICE double weight_of_lane() const {
    return lane() < kWarpPoints ? point_weight(term.samples, first_point() + lane()) : 0;
  }

  /// Ends with a barrier.
  BIRITZ_DEVICE void begin() const {
    table.load_samples(term.samples, step, first_point());
    sync_block();
  }
};

template <class Routine, class Design>
class WarpRunner {
 public:
  BIRITZ_DEVICE explicit WarpRunner(const WarpJob<Design>& job)
      : job_(job),
        stage_(job.arguments.stages[job.stage]),
        squares_(stage_.tapes + static_cast<long long>(job.block) * Routine::kTapeBytes) {}

  template <int... indices>
  BIRITZ_DEVICE void run(Indices<indices...> /*phases*/) {
    copy_weights(squares_, job_.arguments.weights.planes + stage_.first_slot, job_.warp);
    job_.begin();
    (run_phase<indices>(), ...);
  }

 private:
  template <int index>
  BIRITZ_DEVICE void run_phase() {
    constexpr Operation kOperation = Routine::kPhases[index].operation;
    if constexpr (index + 1 < Routine::kPhaseCount) {
      if constexpr (Routine::kPhases[index + 1].operation.rule == Rule::weight_gradient) {
        BlockGradient<Routine, index + 1>::fetch(squares_);
      }
    }
    if constexpr (kOperation.rule == Rule::cotangents_program) {
      run_cotangents();
    } else if constexpr (kOperation.rule == Rule::weight_gradient) {
      auto writer = partial_of<Design>(job_.arguments, job_.term.first_block + job_.block, stage_);
      BlockGradient<Routine, index>::run(squares_, job_.warp, writer);
      writer.report(observation_of<Design>(job_.arguments, stage_.network + kOperation.network));
    } else {
      run_squares<index>();
    }
    if constexpr (kOperation.rule == Rule::emit) post(kOperation.first_row, kOperation.features);
  }

  /// The barrier frees the room of the weights' low parts.
  BIRITZ_DEVICE void run_cotangents() const {
    sync_block();
    job_.table.collect(stage_.read_by_cotangents);
    if (lane() < kWarpPoints) {
      write_cotangents(typename Design::Cotangents{job_.stage}, job_.table.row(0) + lane(),
                       kWarpPoints, stage_.cotangent_row,
                       static_cast<float>(job_.weight_of_lane()));
    }
    sync_warp();
  }

  BIRITZ_DEVICE void post(int first_row, int count) const {
    const int first = stage_.jet_row + first_row;
    if (first + count <= stage_.posted_end) job_.table.post({first, first + count});
  }

  /// The sums of two squares are in flight together, so that no product waits for the one before.
  template <int index>
  BIRITZ_DEVICE void run_squares() {
    constexpr int kTiles = Routine::kPhases[index].matrix.tiles;
    constexpr int kBatch = kTiles < 2 ? 1 : 2;
#pragma unroll
    for (int first = 0; first < kTiles; first += kBatch) {
      Square<FloatPair> products[kBatch] = {};
      if constexpr (Routine::kPhases[index].operation.product != Product::none) {
        SquareProduct<Routine, index>::multiply(products, squares_, first);
      }
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        if (first + i < kTiles) run_rule<index>(first + i, products[i]);
      }
    }
  }

  template <int index>
  BIRITZ_DEVICE void run_rule(int square, const Square<FloatPair>& product) {
    constexpr Operation kOperation = Routine::kPhases[index].operation;
    constexpr int kBiases = Routine::kPhases[index].matrix.biases;
    constexpr bool kCotangents = kOperation.rule == Rule::cotangent;
    const int network = stage_.network + kOperation.network;
    const int origin = kCotangents                     ? stage_.cotangent_row
                       : kOperation.rule == Rule::emit ? stage_.jet_row
                                                       : 0;
    RegisterSite<Routine, index> site(square, job_.table.row(origin),
                                      job_.arguments.weights.biases + stage_.first_slot + kBiases);
    site.set_product(0, product);
    if constexpr (kCotangents)
      site.scale_cotangent = CotangentScaler(shared_scales<Design>().networks[network]);
    site.apply(squares_, square);
    if constexpr (kCotangents)
      site.scale_cotangent.report(observation_of<Design>(job_.arguments, network));
  }

  const WarpJob<Design>& job_;
  const StageArguments& stage_;
  Squares<Routine> squares_;
};

template <class Routine, class Design>
BIRITZ_DEVICE bool run_if_chosen(const WarpJob<Design>& job) {
  if (job.arguments.stages[job.stage].routine != Routine::kIndex) return false;
  WarpRunner<Routine, Design>(job).run(typename Routine::Phases());
  return true;
}

template <class Design, class... Routines>
BIRITZ_DEVICE void run_passes(const StepArguments& arguments) {
  const Ticket ticket = draw_ticket<Design>(arguments.mail, arguments.blocks);
  // The tickets go through the terms, their stages, and the blocks of points.
  int term_index = 0;
  int stage = 0;
  int block = static_cast<int>(ticket.place);
  while (block >= arguments.terms[term_index].blocks) {
    block -= arguments.terms[term_index].blocks;
    if (++stage >= arguments.terms[term_index].end_stage) {
      stage = arguments.terms[++term_index].first_stage;
    }
  }
  const TermArguments& term = arguments.terms[term_index];
  const unsigned warp = warp_index();

  wait_for_previous_kernel();
  const WarpJob<Design> job{arguments,
                            term,
                            stage,
                            block,
                            warp,
                            arguments.clock->next,
                            {arguments.mail, ticket, term.first_block + block, warp}};
  if (thread_index() == 0) begin_step<Design>(arguments);
  const bool has_networks = stage < term.end_stage;
  if (!has_networks || !(run_if_chosen<Routines>(job) || ...)) job.begin();
  if (arguments.loss.sums == nullptr || stage + 1 < term.end_stage) return;

  if (has_networks) job.table.collect({term.samples.rows, arguments.stages[stage].jet_row});
  add_to_loss(typename Design::Integrands{term_index}, job.table.row(0) + lane() % kWarpPoints,
              kWarpPoints, job.weight_of_lane(), arguments.loss,
              (term.first_block + block) * kLossSumsPerBlock + warp);
}

}  // namespace biritz::cuda
