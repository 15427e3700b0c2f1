// What does not depend on the weights, computed in fp64 for many steps at once.
#pragma once

#include "kernels/cuda/program.cuh"
#include "kernels/math/adam_rule.h"
#include "kernels/math/sobol.h"

namespace biritz::cuda {

template <class T>
struct DrawnPoint {
  using Real = double;

  Draw draw;
  long long step_index;
  unsigned point;
  unsigned attempt;
  T* outputs;
  long long stride;
  TableList tables;

  BIRITZ_DEVICE PhiloxBlock random_bits(unsigned group) const {
    return point_bits(draw, point, attempt, group);
  }
  BIRITZ_DEVICE double step() const { return static_cast<double>(step_index); }
  BIRITZ_DEVICE double table_entry(int table, long long first, long long per_point) const {
    return tables[table][first + per_point * point];
  }
  BIRITZ_DEVICE void output(int row, double value) const {
    outputs[row * stride] = static_cast<T>(value);
  }
};

struct AcceptAll {
  template <class Point>
  static BIRITZ_DEVICE void run(Point& point) {
    point.output(0, 1);
  }
};

template <class T, class Accept, class Rows>
BIRITZ_DEVICE void draw_points(const SampleArguments& arguments) {
  const Samples& samples = arguments.samples;
  const long long ahead = global_thread_index() / samples.count;
  const auto index = static_cast<unsigned>(global_thread_index() % samples.count);
  if (ahead >= arguments.steps) return;
  const long long step = arguments.clock->next + ahead;
  const Draw draw{arguments.seed, static_cast<unsigned>(step), arguments.series};

  double accepted = 0;
  DrawnPoint<double> trial{draw,      step, arguments.first_point + index, 0,
                           &accepted, 0,    arguments.accept_tables};
  for (; trial.attempt < kMaxAttempts; ++trial.attempt) {
    Accept::run(trial);
    if (accepted != 0) break;
  }

  T* const column = static_cast<T*>(samples.numbers) +
                    step % samples.steps * samples.rows * samples.capacity + index;
  DrawnPoint<T> point{
      draw, step, trial.point, trial.attempt, column, samples.capacity, arguments.row_tables};
  if (accepted != 0) return Rows::run(point);
  for (int row = 0; row < samples.rows; ++row) point.output(row, not_a_number());
}

template <class LearningRate>
BIRITZ_DEVICE void compute_rates(const RateArguments& arguments) {
  if (global_thread_index() >= arguments.steps) return;
  const AdamArrays& optimizer = arguments.optimizer;
  const long long step = arguments.clock->next + global_thread_index();
  double rate = 0;
  DrawnPoint<double> point{{}, step, 0, 0, &rate, 0, arguments.tables};
  LearningRate::run(point);
  optimizer.rates[step % optimizer.rate_count] =
      rate * adam_bias_correction(optimizer.beta1, optimizer.beta2, point.step());
}

}  // namespace biritz::cuda
