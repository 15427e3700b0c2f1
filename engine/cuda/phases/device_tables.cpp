#include "engine/cuda/phases/device_tables.h"

namespace biritz::cuda {

TableList DeviceTables::add(const Program& program) {
  std::vector<const double*> addresses;
  for (const auto& table : program.contents) {
    if (!copies_.contains(table)) copies_[table].values = runtime_.zeros(table->values.size());
    addresses.push_back(copies_[table].values.address<double>());
  }
  return static_cast<TableList>(lists_.emplace_back(runtime_.upload(addresses)).get());
}

void DeviceTables::refresh() {
  for (auto& [table, copy] : copies_) {
    if (copy.version == table->version) continue;
    runtime_.copy(copy.values.data(), table->values.data(), copy.values.bytes());
    copy.version = table->version;
  }
}

}  // namespace biritz::cuda
