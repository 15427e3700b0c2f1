#include "engine/cpu/residuals.h"

#include <algorithm>
#include <vector>

#include "engine/cpu/stage_executor.h"
#include "engine/machine/parallel.h"
#include "kernels/cpu/point_sampler.h"

namespace biritz::cpu {
namespace {

/// A step evaluates its residuals many times, so it keeps the table of all its points.
class CpuResiduals final : public newton::Residuals {
 public:
  CpuResiduals(const newton::ResidualPlan& group, std::uint64_t seed, int threads)
      : plan_(group.plan), seed_(seed), unfolding_(plan_.parameter_count, 1) {
    for (const PlannedNetwork& planned : plan_.networks) {
      const PackedNetwork<double>& network = networks_.emplace_back(planned.shape);
      for (const WeightSlice& slice : network.slices()) {
        network.unfold_gradient(slice, unfolding_.data() + planned.first_parameter);
      }
    }
    unfolding_.resize(group.unknowns);

    ScratchSizes sizes;
    for (const PlannedTerm& term : plan_.terms) terms_.push_back(compile(term, sizes));
    for (int i = 0; i < threads; ++i) {
      workers_.push_back({{sizes, DataType::fp64}, std::vector<double>(group.unknowns * panel_)});
    }
  }

  void draw(std::int64_t step) override {
    for (int index = 0; index < std::ssize(terms_); ++index) {
      const PlannedTerm& term = plan_.terms[index];
      const Draw draw{seed_, static_cast<unsigned>(step), term.series};
      for_each_piece({index, 0, term.count}, [&](const Piece& piece, Worker& worker) {
        piece.term.sampler.run(draw, piece.offset, piece.count, piece.table, registers(worker));
      });
    }
  }

  void set_parameters(std::span<const double> parameters) override {
    for (std::size_t i = 0; i < networks_.size(); ++i) {
      networks_[i].pack(parameters.data() + plan_.networks[i].first_parameter);
    }
  }

  void evaluate(newton::PointRange points, double* values) override {
    for_each_piece(points, [&](const Piece& piece, Worker& worker) {
      for (const StageExecutor<double>& stage : piece.term.stages) {
        for (int done = 0; done < piece.count; done += panel_) {
          stage.forward(piece.table.from_point(done), std::min(panel_, piece.count - done),
                        worker.scratch);
        }
      }
      piece.term.residual.run({.inputs = piece.table}, piece.count, {values + piece.offset, 0},
                              registers(worker));
    });
  }

  void differentiate(newton::PointRange points, MatrixView jacobian) override {
    for_each_piece(points, [&](const Piece& piece, Worker& worker) {
      for (int done = 0; done < piece.count; done += panel_) {
        const Rows table = piece.table.from_point(done);
        const int count = std::min(panel_, piece.count - done);
        for (const StageExecutor<double>& stage : piece.term.stages) {
          stage.forward(table, count, worker.scratch);
          stage.backward(table, count, 1, {worker.panel.data(), true}, worker.scratch);
        }
        move_panel(worker.panel.data(), jacobian.part(piece.offset + done, 0, count, 0));
      }
    });
  }

 private:
  struct CompiledTerm {
    PointSampler sampler;
    Interpreter residual;
    std::vector<StageExecutor<double>> stages;
    std::vector<double> table;
  };

  struct Worker {
    Scratch scratch;
    std::vector<double> panel;  ///< One panel's rows of the Jacobian. Zero between uses.
  };

  struct Piece {
    const CompiledTerm& term;
    std::int64_t offset;  ///< From the first point of the range.
    int count;
    Rows table;
  };

  static double* registers(Worker& worker) { return worker.scratch.registers.address<double>(); }

  CompiledTerm compile(const PlannedTerm& term, ScratchSizes& sizes) const {
    CompiledTerm compiled{.sampler = {term.sampler.accept, term.sampler.rows},
                          .residual = Interpreter(term.integrand),
                          .table = std::vector<double>(term.count * term.row_count)};
    sizes.raise_to(
        {.registers = std::max(compiled.sampler.scratch_size(), compiled.residual.scratch_size())});
    for (const Stage& stage : term.stages) {
      sizes.raise_to(compiled.stages.emplace_back(plan_, stage, networks_, panel_).scratch_sizes());
    }
    return compiled;
  }

  /// Points do not affect each other, so the bits do not depend on who takes which.
  template <class Work>
  void for_each_piece(newton::PointRange points, const Work& work) {
    CompiledTerm& term = terms_[points.term];
    const Rows table{term.table.data() + points.first, plan_.terms[points.term].count};
    const int size = 4 * panel_;
    const auto run_piece = [&](std::int64_t index, int thread) {
      const std::int64_t offset = index * size;
      const auto count = static_cast<int>(std::min<std::int64_t>(size, points.count - offset));
      work(Piece{term, offset, count, table.from_point(offset)}, workers_[thread]);
    };
    run_in_parallel((points.count + size - 1) / size, static_cast<int>(workers_.size()), run_piece);
  }

  void move_panel(double* panel, MatrixView to) const {
    for (const double factor : unfolding_) {
#pragma omp simd
      for (int point = 0; point < to.rows; ++point) to.data[point] = factor * panel[point];
      panel += panel_;
      to.data += to.stride;
    }
    std::fill(panel - unfolding_.size() * panel_, panel, 0.0);
  }

  const Plan& plan_;
  std::uint64_t seed_;
  int panel_ = primitives<double>().panel_points;
  std::vector<double> unfolding_;  ///< For each unknown, what `unfold_gradient` multiplies it by.
  std::vector<PackedNetwork<double>> networks_;
  std::vector<CompiledTerm> terms_;
  std::vector<Worker> workers_;
};

}  // namespace

newton::NewtonBackend make_newton_backend(int threads, std::size_t block_size) {
  return {
      make_cpu_algebra(threads), block_size,
      [threads = resolve_threads(threads)](const newton::ResidualPlan& plan, std::uint64_t seed) {
        return std::make_unique<CpuResiduals>(plan, seed, threads);
      }};
}

}  // namespace biritz::cpu
