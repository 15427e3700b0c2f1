#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "kernels/math/ops.h"

namespace biritz {

/// Turns a run-time arithmetic `op` into a compile-time one: returns what `make` gives for
/// `std::integral_constant<Op, op>`, typically a pointer to a function instantiated for it.
template <class Make>
auto for_arithmetic_op(Op op, Make make) {
  constexpr auto kFirst = static_cast<std::size_t>(Op::negate);
  constexpr std::size_t kCount = static_cast<std::size_t>(Op::select) + 1 - kFirst;
  static const auto kTable = [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::array{make(std::integral_constant<Op, static_cast<Op>(kFirst + I)>())...};
  }(std::make_index_sequence<kCount>());
  return kTable.at(static_cast<std::size_t>(op) - kFirst);
}

}  // namespace biritz
