#include "engine/cpu/residuals.h"

#include <algorithm>
#include <vector>

#include "engine/cpu/stage_executor.h"
#include "engine/machine/parallel.h"
#include "kernels/cpu/point_sampler.h"

namespace biritz::cpu {
namespace {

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
    int outputs = 0;
    for (const PlannedTerm& term : plan_.terms) {
      terms_.push_back(compile(term, sizes));
      if (group.unknowns > 0) outputs = std::max(outputs, term.outputs());
    }
    for (int i = 0; i < threads; ++i) {
      workers_.push_back({{sizes, DataType::fp64},
                          Tensor({outputs * plan_.parameter_count * panel_}, DataType::fp64)});
    }
  }

  void draw(std::int64_t step) override {
    step_ = static_cast<unsigned>(step);
    for (int index = 0; index < std::ssize(terms_); ++index) {
      if (terms_[index].kept.empty()) continue;
      for_each_piece({index, 0, plan_.terms[index].count},
                     [&](newton::PointRange piece, Worker& worker) {
                       sample(piece, kept_rows(piece), worker);
                     });
    }
  }

  void set_parameters(std::span<const double> parameters) override {
    for (std::size_t i = 0; i < networks_.size(); ++i) {
      networks_[i].pack(parameters.data() + plan_.networks[i].first_parameter);
    }
  }

  void evaluate(newton::PointRange points, double* values) override {
    const CompiledTerm& term = terms_[points.term];
    for_each_piece(points, [&](newton::PointRange piece, Worker& worker) {
      const Rows table = load(piece, worker);
      const auto count = static_cast<int>(piece.count);
      for (const StageExecutor<double>& stage : term.stages) {
        for (int done = 0; done < count; done += panel_) {
          stage.forward(table.from_point(done), std::min(panel_, count - done), worker.scratch);
        }
      }
      term.outputs.run({.inputs = table}, count,
                       {values + (piece.first - points.first), points.count},
                       worker.scratch.registers.address<double>());
    });
  }

  void differentiate(newton::PointRange points, MatrixView jacobian) override {
    const CompiledTerm& term = terms_[points.term];
    for_each_piece(points, [&](newton::PointRange piece, Worker& worker) {
      const Rows table = load(piece, worker);
      const GradientSink<double> panels{worker.panels.address<double>(), true};
      for (int done = 0; done < piece.count; done += panel_) {
        const int count = std::min(panel_, static_cast<int>(piece.count) - done);
        for (const StageExecutor<double>& stage : term.stages) {
          stage.forward(table.from_point(done), count, worker.scratch);
          stage.backward(table.from_point(done), count, 1, panels, worker.scratch);
        }
        for (int output = 0; output < term.outputs.output_count(); ++output) {
          const std::int64_t row = output * points.count + piece.first - points.first + done;
          move_panel(panels.from(output * plan_.parameter_count).data,
                     jacobian.part(row, 0, count, 0));
        }
      }
    });
  }

 private:
  struct CompiledTerm {
    PointSampler sampler;
    Interpreter outputs;
    std::vector<StageExecutor<double>> stages;
    std::vector<double> kept;  ///< See `kept_numbers`.
  };

  struct Worker {
    Scratch scratch;
    Tensor panels;  ///< For each output, one panel's rows of the Jacobian. Zero between uses.
  };

  CompiledTerm compile(const PlannedTerm& term, ScratchSizes& sizes) const {
    CompiledTerm compiled{.sampler = {term.sampler.accept, term.sampler.rows},
                          .outputs = Interpreter(term.integrand),
                          .kept = std::vector<double>(kept_numbers(term))};
    sizes.raise_to(
        {.table = static_cast<std::size_t>(term.row_count) * piece_size_,
         .registers = std::max(compiled.sampler.scratch_size(), compiled.outputs.scratch_size())});
    for (const Stage& stage : term.stages) {
      sizes.raise_to(compiled.stages.emplace_back(plan_, stage, networks_, panel_).scratch_sizes());
    }
    return compiled;
  }

  /// Points do not affect each other, so the bits do not depend on who takes which.
  template <class Work>
  void for_each_piece(newton::PointRange points, const Work& work) {
    const auto run_piece = [&](std::int64_t index, int thread) {
      const std::int64_t offset = index * piece_size_;
      work({points.term, points.first + offset, std::min(piece_size_, points.count - offset)},
           workers_[thread]);
    };
    run_in_parallel((points.count + piece_size_ - 1) / piece_size_,
                    static_cast<int>(workers_.size()), run_piece);
  }

  Rows kept_rows(newton::PointRange piece) {
    return {&terms_[piece.term].kept[piece.first], plan_.terms[piece.term].count};
  }

  void sample(newton::PointRange piece, Rows to, Worker& worker) const {
    terms_[piece.term].sampler.run({seed_, step_, plan_.terms[piece.term].series}, piece.first,
                                   static_cast<int>(piece.count), to,
                                   worker.scratch.registers.address<double>());
  }

  /// The worker's table, with the sampler's rows filled in.
  Rows load(newton::PointRange piece, Worker& worker) {
    const Rows table{worker.scratch.table.address<double>(), piece_size_};
    if (terms_[piece.term].kept.empty()) {
      sample(piece, table, worker);
      return table;
    }
    for (int row = 0; row < std::ssize(plan_.terms[piece.term].sampler.rows.outputs); ++row) {
      std::copy_n(kept_rows(piece)[row], piece.count, table[row]);
    }
    return table;
  }

  void move_panel(double* panel, MatrixView to) const {
    // The columns lie too far apart for the hardware to see these writes coming.
    constexpr int kColumnsAhead = 16;
    constexpr int kLine = 8;
    std::size_t left = unfolding_.size();
    for (const double factor : unfolding_) {
      for (int point = 0; left > kColumnsAhead && point < to.rows; point += kLine) {
        __builtin_prefetch(to.data + kColumnsAhead * to.stride + point, 1);
      }
      --left;
#pragma omp simd
      for (int point = 0; point < to.rows; ++point) to.data[point] = factor * panel[point];
      panel += panel_;
      to.data += to.stride;
    }
    std::fill(panel - unfolding_.size() * panel_, panel, 0.0);
  }

  Plan plan_;
  std::uint64_t seed_;
  unsigned step_ = 0;
  int panel_ = primitives<double>().panel_points;
  std::int64_t piece_size_ = std::int64_t{4} * panel_;
  std::vector<double> unfolding_;  ///< For each unknown, what `unfold_gradient` multiplies it by.
  std::vector<PackedNetwork<double>> networks_;
  std::vector<CompiledTerm> terms_;
  std::vector<Worker> workers_;
};

}  // namespace

std::size_t kept_numbers(const PlannedTerm& term) {
  const std::size_t all = term.count * term.sampler.rows.outputs.size();
  return all <= kJacobianBlockSize ? all : 0;
}

newton::NewtonBackend make_newton_backend(int threads, std::size_t block_size) {
  return {
      make_cpu_algebra(threads), block_size,
      [threads = resolve_threads(threads)](const newton::ResidualPlan& plan, std::uint64_t seed) {
        return std::make_unique<CpuResiduals>(plan, seed, threads);
      }};
}

}  // namespace biritz::cpu
