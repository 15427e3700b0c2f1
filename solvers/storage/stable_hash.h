#pragma once

#include <cstdint>
#include <string_view>

namespace biritz {

/// 64-bit FNV-1a. Unlike std::hash, it is the same in every build.
class StableHash {
 public:
  void add(std::string_view bytes) {
    for (const unsigned char byte : bytes) value_ = (value_ ^ byte) * 0x100000001B3;
  }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0xCBF29CE484222325;
};

}  // namespace biritz
