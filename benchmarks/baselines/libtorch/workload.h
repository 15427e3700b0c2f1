#pragma once

#include <ATen/ATen.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "benchmarks/baselines/libtorch/network.h"

namespace biritz::libtorch {

/// Some or all of one set's points, with the data there.
struct Batch {
  bool on_boundary = false;
  std::int64_t set_size = 0;
  std::map<std::string, at::Tensor> fields;

  [[nodiscard]] const at::Tensor& operator[](const std::string& name) const {
    return fields.at(name);
  }
  [[nodiscard]] std::int64_t size() const { return fields.at("points").size(0); }
  /// One of `count` parts of nearly equal size. It may be empty.
  [[nodiscard]] Batch part(std::int64_t index, std::int64_t count) const;
};

enum class Energy : unsigned char { poisson, coupled, direct };

struct AdamSettings {
  double learning_rate = 0;
  double beta1 = 0;
  double beta2 = 0;
  double epsilon = 0;
};

/// What benchmarks/baselines/workload.h describes, as tensors.
struct Workload {
  Energy energy = Energy::poisson;
  double laplacian_size = 1;
  AdamSettings adam;
  std::vector<Network> networks;
  std::vector<at::Tensor> parameters;  ///< Those of `networks`, in the engine's order.
  Batch interior;
  Batch boundary;
};

Workload read_workload(const std::filesystem::path& folder, const at::TensorOptions& options);

}  // namespace biritz::libtorch
