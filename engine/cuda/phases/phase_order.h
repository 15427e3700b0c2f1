#pragma once

#include <array>
#include <vector>

#include "engine/plan/plan.h"
#include "kernels/cuda/phase.h"

namespace biritz::cuda {

constexpr int kNoArray = -1;

/// Numbers for each feature, stream and point, which one phase writes and later ones read.
struct Array {
  int features = 0;
  int streams = 0;
  int written = 0;  ///< In this interval.
  int last_read = 0;
};

struct Phase {
  Operation operation;
  int layer = 0;   ///< Whose weights the product or the weight gradient is about.
  int output = 0;  ///< Of the integrand, for a phase of an adjoint.
                   /// The phases of one interval do not depend on each other.
  int interval = 0;
  std::array<int, kRoleCount> arrays{};
  std::vector<StreamPair> hessian;
  std::vector<InputSource> sources;     ///< For `Rule::inputs`, by stream and then by input.
  std::vector<StreamProduct> products;  ///< For the composed rules.
};

/// One stage's jets, cotangents and gradient as a list of phases, for either path to execute.
struct Pipeline {
  std::vector<Array> arrays;
  std::vector<Phase> phases;
  int table_rows = 0;  ///< The term's rows, then the stage's cotangents.
};

/// With `keep_in_range`, derivative streams are scaled for fp16: see `Streams::reach`.
Pipeline make_pipeline(const Plan& plan, const PlannedTerm& term, const Stage& stage,
                       bool keep_in_range);

}  // namespace biritz::cuda
