#include "engine/machine/hardware.h"

#include <fstream>

#include "engine/cuda/cuda.h"

namespace biritz {

std::string hardware_name(Device device) {
  if (device.kind == Device::Kind::cuda) return cuda::survey().devices.at(device.index);
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unnamed processor";
}

}  // namespace biritz
