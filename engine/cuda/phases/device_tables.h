#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/cuda/runtime.h"
#include "kernels/cuda/arguments.h"
#include "kernels/program.h"

namespace biritz::cuda {

/// The GPU's copies of the `Table`s that programs read. They keep their addresses, so that recorded
/// graphs see new values too.
class DeviceTables {
 public:
  explicit DeviceTables(Runtime& runtime) : runtime_(runtime) {}

  /// Makes room for the program's tables, which the next `refresh` fills.
  TableList add(const Program& program);
  /// Copies those that have changed. It cannot be recorded.
  void refresh();

 private:
  struct Copy {
    Tensor values;
    std::optional<std::uint64_t> version;
  };

  Runtime& runtime_;
  std::map<std::shared_ptr<const TableContents>, Copy> copies_;
  std::vector<Memory> lists_;
};

}  // namespace biritz::cuda
