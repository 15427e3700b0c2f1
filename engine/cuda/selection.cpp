#include <fmt/format.h>

#include "embedded/selection_plugin.h"
#include "engine/cuda/cuda.h"
#include "engine/cuda/device/driver.h"
#include "engine/error.h"
#include "engine/machine/memory_file.h"

namespace biritz::cuda {
namespace {

SelectionRoutine* load_selection_plugin() {
  if (embedded::selection_plugin().empty())
    throw DeviceFailure("this build had no nvcc that compiles Thrust and cuRAND");
  static const std::optional<std::string> kPath =
      make_memory_file(embedded::selection_plugin().begin()->second);
  if (!kPath) throw DeviceFailure("its plugin cannot be unpacked");
  static const Library kPlugin(*kPath);
  return reinterpret_cast<SelectionRoutine*>(kPlugin.symbol("biritz_select"));
}

}  // namespace

double select_points(int device, const Selection& selection) {
  SelectionRoutine* const routine = load_selection_plugin();
  // The runtime inside the plugin takes up the thread's context, and with it our memory.
  Context(device).select();
  double mean_size = 0;
  if (const char* failure = routine(&selection, &mean_size))
    throw DeviceFailure(fmt::format("Thrust failed: {}", failure));
  return mean_size;
}

}  // namespace biritz::cuda
