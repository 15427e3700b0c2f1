#include "kernels/cpu/point_sampler.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>

namespace biritz::cpu {
namespace {

constexpr int kBlock = Interpreter::kBlock;

int philox_groups(const Interpreter& program) { return (program.uniform_count() + 3) / 4; }

/// Room for the random numbers, then for the registers.
std::size_t scratch_for(const Interpreter& program) {
  return std::size_t{4} * kBlock * philox_groups(program) + program.scratch_size();
}

}  // namespace

struct PointSampler::Block {
  int count = 0;
  std::array<unsigned, kBlock> points{};
  std::array<unsigned, kBlock> attempts{};
};

PointSampler::PointSampler(const std::optional<Program>& accept, Program rows)
    : accept_(accept), rows_(std::move(rows)) {}

std::size_t PointSampler::scratch_size() const {
  return std::max(scratch_for(rows_), accept_ ? scratch_for(*accept_) : 0);
}

void PointSampler::run_on(const Interpreter& program, Draw draw, const Block& block, Rows outputs,
                          double* scratch) {
  const Rows uniforms{scratch, kBlock};
  const std::ptrdiff_t groups = philox_groups(program);
  for (unsigned group = 0; group < groups; ++group) {
    draw_uniforms(draw, block.points.data(), block.attempts.data(), block.count, group,
                  uniforms[std::ptrdiff_t{4} * group], kBlock);
  }
  program.run(
      {.uniforms = uniforms, .step = static_cast<double>(draw.step), .points = block.points.data()},
      block.count, outputs, uniforms[4 * groups]);
}

void PointSampler::find_accepted_attempts(Draw draw, Block& block, double* scratch) const {
  Block pending = block;
  std::array<double, kBlock> verdicts{};
  for (unsigned attempt = 1; pending.count > 0 && attempt <= kMaxAttempts; ++attempt) {
    run_on(*accept_, draw, pending, {verdicts.data(), 0}, scratch);
    int rejected = 0;
    for (int i = 0; i < pending.count; ++i) {
      if (verdicts[i] != 0) continue;
      block.attempts[pending.points[i] - block.points[0]] = attempt;
      pending.points[rejected] = pending.points[i];
      pending.attempts[rejected++] = attempt;
    }
    pending.count = rejected;
  }
}

void PointSampler::run(Draw draw, std::int64_t first, int count, Rows outputs,
                       double* scratch) const {
  for (int done = 0; done < count; done += kBlock) {
    Block block{.count = std::min(kBlock, count - done)};
    std::iota(block.points.begin(), block.points.end(), static_cast<unsigned>(first + done));
    if (accept_) find_accepted_attempts(draw, block, scratch);
    run_on(rows_, draw, block, outputs.from_point(done), scratch);
    for (int i = 0; i < block.count; ++i) {
      if (block.attempts[i] < kMaxAttempts) continue;
      for (int row = 0; row < rows_.output_count(); ++row) {
        outputs[row][done + i] = std::numeric_limits<double>::quiet_NaN();
      }
    }
  }
}

}  // namespace biritz::cpu
