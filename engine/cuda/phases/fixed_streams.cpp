#include "engine/cuda/phases/fixed_streams.h"

#include <span>

namespace biritz::cuda {
namespace {

/// Those that `Streams::skipped_axes` has a bit for.
constexpr int kSkippableAxes = 31;

bool reads_coordinates(const InputStream& values) {
  for (int input = 0; input < values.size(); ++input) {
    if (values.sources[input].row != input) return false;
  }
  return true;
}

/// Whether the stream starts with a unit vector, which `streams` can have as its next axis.
bool add_first_order(const InputStream& input, Streams& streams) {
  const int next = streams.axis_of(streams.first_order + 1);
  if (input.size() != 1 || input.sources[0].constant != 1 || input.first < next) return false;
  if (input.first > next && input.first > kSkippableAxes) return false;
  for (int axis = next; axis < input.first; ++axis) streams.skipped_axes |= 1U << axis;
  ++streams.first_order;
  return true;
}

bool sums_all_squares(std::span<const StreamProduct> products, int first_order) {
  int stream = 0;
  for (const StreamProduct& product : products) {
    ++stream;
    if (product.factors[0] != stream || product.factors[1] != stream) return false;
  }
  return stream == first_order;
}

}  // namespace

std::optional<FixedStreams> fixed_streams(const JetShape& jet) {
  if (!reads_coordinates(jet.inputs.front())) return std::nullopt;
  FixedStreams fixed{.streams = {.count = static_cast<int>(jet.inputs.size())}};
  Streams& streams = fixed.streams;
  auto next = jet.products.begin();
  for (int stream = 1; stream < streams.count; ++stream) {
    const auto first = next;
    for (; next != jet.products.end() && next->stream == stream; ++next) {
      if (next->factor_count != 2 || next->coefficient != 1) return std::nullopt;
    }
    const std::span products(first, next);
    if (products.empty() && add_first_order(jet.inputs[stream], streams)) continue;
    if (products.empty() || jet.inputs[stream].size() > 0) return std::nullopt;
    if (stream == streams.laplacian_stream() && sums_all_squares(products, streams.first_order)) {
      streams.laplacian = true;
    } else if (products.size() == 1) {
      fixed.hessian.push_back({first->factors[0], first->factors[1]});
    } else {
      return std::nullopt;
    }
  }
  return fixed;
}

}  // namespace biritz::cuda
